# Drawing a transition without a search: the alias method (Walker, 1977; Vose, 1991).
#
# There is a row of outcomes for each state and action. Two more states follow the world's own, so
# that a step has no special cases: the end, whose Q stays 0, and one whose first row is the start.

cimport cython
from libc.stdint cimport UINT32_MAX, uint32_t, uint64_t


cdef struct Outcome:
    uint32_t row  # the first of the next state
    uint32_t kind  # transitions of one kind are paid alike and counted together


cdef struct Slot:
    # A row has one equally likely slot for each transition, which it may share with one other.
    uint32_t own_share  # in units of 2**-32
    Outcome outcomes[2]  # its own, and the other


cdef struct Rows:
    const uint32_t* first  # [row], and the total at the end
    const Slot* slots
    size_t n_certain  # in a world without chance, all its own rows; otherwise none


cdef inline Outcome sample(Rows rows, size_t row, uint32_t bits) noexcept nogil:
    if row < rows.n_certain:
        return rows.slots[row].outcomes[0]  # a shorter wait, which a lone life cannot hide
    cdef uint32_t first = rows.first[row]
    # The product's whole part picks the slot, and its fraction picks within the slot.
    cdef uint64_t product = <uint64_t>bits * (rows.first[row + 1] - first)
    cdef const Slot* slot = rows.slots + first + (product >> 32)
    return slot.outcomes[<uint32_t>product >= slot.own_share]


cdef void share_out(Slot* slots, double* loads, int count) noexcept nogil:
    """Top up each slot whose load is below 1 from one whose load is above. Loads average 1."""
    cdef int scan, light, heavy = 0
    for scan in range(count):
        light = scan
        while loads[light] < 1:
            while heavy < count and loads[heavy] <= 1:
                heavy += 1
            if heavy == count:
                return  # what is still lacking is rounding error
            slots[light].own_share = <uint32_t>(loads[light] * 4294967296.0)
            slots[light].outcomes[1] = slots[heavy].outcomes[0]
            loads[heavy] -= 1 - loads[light]
            loads[light] = 1
            if heavy < scan:
                light = heavy  # it may have turned light, and the scan will not come back


@cython.final
cdef class Sampler:
    cdef Arena arena
    cdef Rows rows
    cdef readonly int n_states, n_actions, n_kinds

    def __cinit__(
        self,
        int n_actions,
        const int[::1] first,
        const double[::1] probabilities,
        const int[::1] states,
        const int[::1] kinds,
    ):
        cdef int n_rows = first.shape[0] - 1, total = first[n_rows], row, at, count
        cdef uint32_t* starts = <uint32_t*>take(&self.arena, n_rows + 1, sizeof(uint32_t))
        cdef Slot* slots = <Slot*>take(&self.arena, total, sizeof(Slot))
        cdef double[::1] loads = probabilities.copy()
        self.n_states, self.n_actions = (n_rows - 1) // n_actions - 1, n_actions
        cdef int n_pairs = self.n_states * n_actions
        self.rows = Rows(starts, slots, n_pairs if first[n_pairs] == n_pairs else 0)
        with nogil:
            for row in range(n_rows):
                starts[row + 1] = first[row + 1]
                count = first[row + 1] - first[row]
                for at in range(first[row], first[row + 1]):
                    loads[at] *= count
                    slots[at].own_share = UINT32_MAX
                    slots[at].outcomes[0] = Outcome(states[at] * n_actions, kinds[at])
                    slots[at].outcomes[1] = slots[at].outcomes[0]
                    self.n_kinds = max(self.n_kinds, kinds[at] + 1)
                share_out(slots + first[row], &loads[first[row]], count)

    def __dealloc__(self):
        release(&self.arena)
