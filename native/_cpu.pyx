# cython: language_level=3
"""Which instruction sets this CPU and its operating system can run."""

cdef extern from *:
    """
    #ifdef WIDE_BUILDS
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define HAS_AVX2 (HAS("avx2") && HAS("bmi") && HAS("bmi2"))
    #define HAS_AVX512 (HAS("avx512f") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw"))
    """
    bint HAS_AVX2
    bint HAS_AVX512


def usable():
    """Return the builds that can run here, slowest first."""
    return ["baseline"] + ["avx2"] * HAS_AVX2 + ["avx512"] * (HAS_AVX2 and HAS_AVX512)
