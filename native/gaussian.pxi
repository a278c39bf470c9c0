# Normal deviates by the ziggurat of Marsaglia and Tsang (2000), on our own exp and log.

from libc.stdint cimport uint64_t

cdef enum:
    N_STRIPS = 256

cdef float TAIL_START = 3.6541528853610088
cdef float STRIP_AREA = 0.00492867323399
cdef float[N_STRIPS + 1] strip_width
cdef float[N_STRIPS + 1] strip_floor


cdef inline float bell(float x) noexcept nogil:
    return exp(<float>-0.5 * x * x)


cdef void stack_strips() noexcept nogil:
    cdef int strip
    strip_width[0] = STRIP_AREA / bell(TAIL_START)
    strip_width[1] = TAIL_START
    strip_floor[1] = bell(TAIL_START)
    for strip in range(2, N_STRIPS):
        strip_floor[strip] = strip_floor[strip - 1] + STRIP_AREA / strip_width[strip - 1]
        strip_width[strip] = sqrtf(<float>-2 * log(strip_floor[strip]))
    strip_floor[N_STRIPS] = 1


stack_strips()


cdef float gaussian_edge(Stream* stream, int strip, float x) noexcept nogil:
    """Settle the one draw in a hundred that falls outside the rectangle under the curve."""
    cdef float beyond, height
    while strip == 0:
        beyond = -log(1 - uniform(stream)) / TAIL_START
        if <float>-2 * log(1 - uniform(stream)) > beyond * beyond:
            return TAIL_START + beyond if x > 0 else -TAIL_START - beyond
    height = strip_floor[strip] + uniform(stream) * (strip_floor[strip + 1] - strip_floor[strip])
    return x if height < bell(x) else gaussian(stream, draw(stream))


cdef inline float gaussian(Stream* stream, uint64_t bits) noexcept nogil:
    """Return a standard normal deviate from the top 40 of `bits`, drawing more only rarely."""
    cdef int strip = (bits >> 24) & (N_STRIPS - 1)
    cdef float x = <float><int>(bits >> 32) * <float>(1.0 / 2147483648.0) * strip_width[strip]
    return x if magnitude(x) < strip_width[strip + 1] else gaussian_edge(stream, strip, x)
