# cython: language_level=3
"""Which instruction sets this CPU and its operating system can run."""

cdef extern from *:
    """
    #if !defined(WIDE_BUILDS)
    #define HAS_AVX2 0
    #define HAS_AVX512 0
    #elif defined(_MSC_VER)
    #include <windows.h>
    #define HAS_AVX2 (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE) != 0)
    #define HAS_AVX512 0
    #else
    #define HAS(feature) __builtin_cpu_supports(feature)
    #define HAS_AVX2 (HAS("avx2") && HAS("bmi") && HAS("bmi2"))
    #define HAS_AVX512 (HAS("avx512f") && HAS("avx512vl") && HAS("avx512dq") && HAS("avx512bw"))
    #endif
    """
    bint HAS_AVX2
    bint HAS_AVX512


def usable():
    """Return the builds that can run here, slowest first."""
    return ["baseline"] + ["avx2"] * HAS_AVX2 + ["avx512"] * (HAS_AVX2 and HAS_AVX512)
