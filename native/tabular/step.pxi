# One step of Q-learning or Sarsa, for several lives side by side in lanes.
#
# Each part of a step is a loop over the lanes. In `act` the processor overlaps their chains of
# loads, and `learn` has no branch, so the compiler vectorises it.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef enum:
    WIDTH = 32
    MAX_ACTIONS = 256


cdef struct Lanes:
    # What lasts from one step to the next.
    Life* life[WIDTH]
    Stream stream[WIDTH]
    double learning_rate[WIDTH]
    double discount_factor[WIDTH]
    int64_t explore_below[WIDTH]  # epsilon, in units of 2**-32
    int64_t pair[WIDTH]  # the state and action being taken, as an index of the life's table


cdef struct Step:
    uint64_t luck[WIDTH]  # 32 bits for the transition, and 32 for whether to explore after it
    double payoff[WIDTH]
    int64_t* tally[WIDTH]  # of the transition's kind
    double* place[WIDTH]  # of the pair's Q
    double value[WIDTH]  # that Q, which `learn` changes
    int64_t next_row[WIDTH]  # where the next state's row begins in the life's table
    int64_t ahead[WIDTH]  # and in the Q that all lives share


cdef inline void act(const Lanes* lanes, Step* step, int lane, const double* q) noexcept nogil:
    cdef const Life* life = lanes.life[lane]
    cdef Outcome outcome = sample(life.rows, lanes.pair[lane], <uint32_t>step.luck[lane])
    step.payoff[lane] = life.payoffs[outcome.kind]
    step.tally[lane] = life.tallies + outcome.kind
    step.place[lane] = life.q + lanes.pair[lane]
    step.value[lane] = step.place[lane][0]
    step.next_row[lane] = outcome.row
    step.ahead[lane] = life.q + outcome.row - q


cdef inline double highest(const double* row, int n_actions) noexcept nogil:
    cdef double best = row[0]
    cdef int action
    for action in range(1, n_actions):
        best = row[action] if row[action] > best else best
    return best


cdef inline int64_t choose(
    const double* row, int n_actions, bint explores, uint64_t bits, bint alone
) noexcept nogil:
    """Draw one of a row's best actions, or one of them all."""
    cdef double best = highest(row, n_actions)
    cdef double bar = -INFINITY if explores else best
    cdef int64_t n_eligible = 0, n_passed = 0, chosen = 0, rank
    cdef int action
    for action in range(n_actions):
        n_eligible += row[action] >= bar
    if alone and n_eligible == 1:
        # With no other life to overlap, the processor does best to guess the action and go on.
        for action in range(n_actions):
            if row[action] >= bar:
                return action
    rank = (bits >> 32) * n_eligible >> 32
    for action in range(n_actions - 1):
        n_passed += row[action] >= bar
        chosen += n_passed <= rank
    return chosen


cdef inline void learn(
    Lanes* lanes, Step* step, int lane, const double* q, int n_actions, bint on_policy, bint alone
) noexcept nogil:
    """Find the pair's new value and the next pair. Sarsa chooses first, and Q-learning last."""
    cdef double[MAX_ACTIONS] row
    cdef uint64_t bits = draw(lanes.stream + lane)
    cdef bint explores = <int64_t>(step.luck[lane] >> 32) < lanes.explore_below[lane]
    cdef int64_t chosen = 0, taken = lanes.pair[lane] - step.next_row[lane], action
    cdef double value = step.value[lane], ahead
    for action in range(n_actions):
        row[action] = q[step.ahead[lane] + action]
    ahead = highest(row, n_actions)
    if on_policy:
        chosen = choose(row, n_actions, explores, bits, alone)
        for action in range(n_actions):
            ahead = row[action] if action == chosen else ahead
    value += lanes.learning_rate[lane] * (
        step.payoff[lane] + lanes.discount_factor[lane] * ahead - value
    )
    if not on_policy:
        for action in range(n_actions):  # if the life stayed where it was, the copy is stale
            row[action] = value if action == taken else row[action]
        chosen = choose(row, n_actions, explores, bits, alone)
    step.value[lane] = value
    lanes.pair[lane] = step.next_row[lane] + chosen


cdef inline int64_t take_steps(
    Lanes* kept,
    int n_running,
    const double* q,
    int n_actions,
    bint on_policy,
    bint alone,
    int64_t end_row,
    int64_t limit,
) noexcept nogil:
    """Step the running lanes `limit` times, or until one terminates. Return how often."""
    cdef Step step
    cdef Lanes copy  # which no pointer into Q can alias, so that `learn` vectorises
    cdef Lanes* lanes = kept if alone else &copy
    cdef int64_t n_steps = 0, n_terminated = 0
    cdef int n_lives = 1 if alone else n_running, lane
    if not alone:
        copy = kept[0]
    while n_steps < limit and not n_terminated:
        for lane in range(n_lives):
            step.luck[lane] = draw(lanes.stream + lane)
        for lane in range(n_lives):
            act(lanes, &step, lane, q)
        for lane in range(n_lives):
            learn(lanes, &step, lane, q, n_actions, on_policy, alone)
            n_terminated += step.next_row[lane] == end_row
        for lane in range(n_lives):
            step.place[lane][0] = step.value[lane]
            step.tally[lane][0] += 1
        n_steps += 1
    if not alone:
        kept[0] = copy
    return n_steps


cdef void move_lane(Lanes* lanes, int source, int target) noexcept nogil:
    lanes.life[target] = lanes.life[source]
    lanes.stream[target] = lanes.stream[source]
    lanes.learning_rate[target] = lanes.learning_rate[source]
    lanes.discount_factor[target] = lanes.discount_factor[source]
    lanes.explore_below[target] = lanes.explore_below[source]
    lanes.pair[target] = lanes.pair[source]
