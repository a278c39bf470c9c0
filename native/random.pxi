# Random streams: SplitMix64 (Steele, Lea and Flood, 2014), each keyed by what it is for.

from libc.math cimport sqrtf  # IEEE 754 fixes its result, unlike the rest of libm
from libc.stdint cimport uint64_t


cdef struct Stream:
    uint64_t state


cdef inline uint64_t draw(Stream* stream) noexcept nogil:
    stream.state += 0x9E3779B97F4A7C15ULL
    cdef uint64_t z = stream.state
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline uint64_t keyed(uint64_t seed, uint64_t key) noexcept nogil:
    """Return the seed of the stream that `seed` has for the purpose `key`."""
    cdef Stream stream = Stream(seed)
    stream.state = draw(&stream) ^ key
    return draw(&stream)


cdef inline int luck_of(uint64_t bits) noexcept nogil:
    """Return the low 24 bits, to compare with `odds_of` a probability."""
    return bits & 0xFFFFFF


cdef inline float unit(uint64_t bits) noexcept nogil:
    """Return a number in [0, 1) from the low 24 bits."""
    return <float>luck_of(bits) * <float>(1.0 / 0x1000000)


cdef inline float uniform(Stream* stream) noexcept nogil:
    return unit(draw(stream))


cdef inline bint chance(Stream* stream, float probability) noexcept nogil:
    return probability > 0 and uniform(stream) < probability


cdef inline int odds_of(float probability) noexcept nogil:
    """Return how many of the 2**24 values of `unit` are below a probability."""
    cdef double exact = <double>probability * 0x1000000
    return <int>exact + (exact > <int>exact)


cdef inline int below(Stream* stream, int count) noexcept nogil:
    return <int>(((draw(stream) >> 32) * <uint64_t>count) >> 32)
