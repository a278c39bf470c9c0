# Stable sorts: equal keys keep their order, so a ranking never depends on the C library.

from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

cdef enum:
    FIRST_RUN = 160  # up to about here, comparing all pairs in vectors beats merging
    RUN_STEP = 16  # divides FIRST_RUN, and is a whole number of any processor's vectors
    N_BUCKETS = 256


cdef inline void rank_run(const double* keys, int start, int count, int* order) noexcept nogil:
    """Rank the keys from `start` on by counting, for each, those that are higher."""
    cdef double[FIRST_RUN] run
    cdef long long[RUN_STEP] n_higher
    cdef int[FIRST_RUN] n_tied
    cdef int step, at, rival, place
    for at in range(FIRST_RUN):
        run[at], n_tied[at] = -INFINITY, 0
    for at in range(count):
        run[at] = keys[start + at] if keys[start + at] > -INFINITY else -INFINITY  # NaN is last
    for step in range((count + RUN_STEP - 1) // RUN_STEP):
        for at in range(RUN_STEP):
            n_higher[at] = 0
        for rival in range(count):
            for at in range(RUN_STEP):
                n_higher[at] += run[rival] > run[step * RUN_STEP + at]
        for at in range(min(<int>RUN_STEP, count - step * RUN_STEP)):
            place = n_higher[at]
            order[start + place + n_tied[place]] = start + step * RUN_STEP + at
            n_tied[place] += 1


cdef void rank(const double* keys, int count, int* scratch, int* order) noexcept nogil:
    """Fill `order` with the indices of `keys` from highest to lowest, by merging runs."""
    cdef int run_length = FIRST_RUN, start = 0, left, right, middle, stop, at
    cdef bint from_right
    while start < count:
        rank_run(keys, start, min(run_length, count - start), order)
        start += run_length
    while run_length < count:
        memcpy(scratch, order, count * sizeof(int))
        start = 0
        while start + run_length < count:
            at = left = start
            middle = right = start + run_length
            stop = min(middle + run_length, count)
            while left < middle and right < stop:
                from_right = keys[scratch[right]] > keys[scratch[left]]
                order[at] = scratch[left + (right - left) * from_right]
                right += from_right
                left += 1 - from_right
                at += 1
            # What is left of the right run is in place already.
            memcpy(order + at, scratch + left, (middle - left) * sizeof(int))
            start = stop
        run_length *= 2


cdef void sort_buckets(const int* buckets, int count, int* order) noexcept nogil:
    """Fill `order` with the indices of `buckets` from lowest to highest."""
    cdef int[N_BUCKETS + 1] next_place
    cdef int at
    memset(next_place, 0, sizeof(next_place))
    for at in range(count):
        next_place[buckets[at] + 1] += 1
    for at in range(N_BUCKETS):
        next_place[at + 1] += next_place[at]
    for at in range(count):
        order[next_place[buckets[at]]] = at
        next_place[buckets[at]] += 1
