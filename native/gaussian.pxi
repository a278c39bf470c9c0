# Normal deviates by the ziggurat of Marsaglia and Tsang (2000), on our own exp and log.

from libc.stdint cimport uint64_t
from libc.stdlib cimport llabs

cdef enum:
    N_STRIPS = 256

cdef float TAIL_START = 3.6541528853610088
cdef float STRIP_AREA = 0.00492867323399
cdef float[N_STRIPS + 1] strip_width
cdef float[N_STRIPS + 1] strip_floor
cdef unsigned[N_STRIPS] strip_inside  # a place nearer 0 than this is under the strip above


cdef inline float bell(float x) noexcept nogil:
    return exp(<float>-0.5 * x * x)


cdef inline float along(int strip, int place) noexcept nogil:
    return <float>place * <float>(1.0 / 2147483648.0) * strip_width[strip]


cdef void stack_strips() noexcept nogil:
    cdef int strip, bit, last_inside
    strip_width[0] = STRIP_AREA / bell(TAIL_START)
    strip_width[1] = TAIL_START
    strip_floor[1] = bell(TAIL_START)
    for strip in range(2, N_STRIPS):
        strip_floor[strip] = strip_floor[strip - 1] + STRIP_AREA / strip_width[strip - 1]
        strip_width[strip] = sqrtf(<float>-2 * log(strip_floor[strip]))
    strip_floor[N_STRIPS] = 1
    for strip in range(N_STRIPS - 1):
        last_inside = 0
        for bit in range(30, -1, -1):
            if along(strip, last_inside | 1 << bit) < strip_width[strip + 1]:
                last_inside |= 1 << bit
        strip_inside[strip] = last_inside + 1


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


cdef inline int strip_of(uint64_t bits) noexcept nogil:
    return (bits >> 24) & (N_STRIPS - 1)


cdef inline bint is_inside(uint64_t bits) noexcept nogil:
    """Say whether `gaussian` needs no more bits. A test of integers is settled far sooner."""
    return <uint64_t>llabs(<int>(bits >> 32)) < strip_inside[strip_of(bits)]


cdef inline float gaussian(Stream* stream, uint64_t bits) noexcept nogil:
    """Return a standard normal deviate from the top 40 of `bits`, drawing more only rarely."""
    cdef float x = along(strip_of(bits), <int>(bits >> 32))
    if is_inside(bits):
        return x
    cdef Stream spare = stream[0]  # so that a caller's own can stay in a register
    x = gaussian_edge(&spare, strip_of(bits), x)
    stream[0] = spare
    return x
