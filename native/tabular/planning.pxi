# Value iteration, in place. Sweeping in both directions by turns carries a value across a whole
# grid at once, where sweeps that read only the last one's values would move it a cell at a time.

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, fabs


def iterate_values(
    int n_actions,
    const int[::1] first,
    const double[::1] rewards,
    const double[::1] weights,
    const int[::1] states,
    double tolerance,
    int max_sweeps,
    double[::1] values,
):
    cdef int n_states = values.shape[0], sweep, turn, state, pair, at
    cdef double best, worth, change, largest
    for sweep in range(max_sweeps):
        change = largest = 0
        with nogil:
            for turn in range(n_states):
                state = turn if sweep % 2 else n_states - 1 - turn
                best = -INFINITY
                for pair in range(state * n_actions, (state + 1) * n_actions):
                    worth = rewards[pair]
                    for at in range(first[pair], first[pair + 1]):
                        worth += weights[at] * values[states[at]]
                    best = max(best, worth)
                change = max(change, fabs(best - values[state]))
                largest = max(largest, fabs(best))
                values[state] = best
        if change <= tolerance * largest:
            return True
        PyErr_CheckSignals()
    return False
