# One step of Q-learning or Sarsa, for several lives side by side in lanes.
#
# Each part of a step is a loop over the lanes. In `act` the processor overlaps their chains of
# loads, and `learn` has no branch, so the compiler vectorises it. It does so only because the block
# is a local variable, which no pointer into Q can alias.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint32_t, uint64_t

cdef enum:
    WIDTH = 16  # more lives crowd each other's tables out of the first cache
    MAX_ACTIONS = 256


cdef struct Lanes:
    # What lasts from one step to the next.
    Life* life[WIDTH]
    Stream stream[WIDTH]
    double learning_rate[WIDTH]
    double discount_factor[WIDTH]
    int64_t explore_below[WIDTH]  # epsilon, in units of 2**-32
    int64_t origin[WIDTH]  # where the life's table begins in the Q that all share
    int64_t pair[WIDTH]  # the state and action being taken, as an index of that table


cdef struct Block:
    Lanes lanes
    uint64_t luck[WIDTH]  # 32 bits for the transition, and 32 for whether to explore after it
    int64_t kind[WIDTH]
    double payoff[WIDTH]
    int64_t next_row[WIDTH]  # where the next state's row begins in the life's table
    int64_t next_pair[WIDTH]
    double value[WIDTH]  # the pair's new Q
    double ahead[MAX_ACTIONS][WIDTH]  # a copy of the next state's row


cdef inline void act(Block* block, int lane) noexcept nogil:
    cdef const Life* life = block.lanes.life[lane]
    cdef Outcome outcome = sample(life.rows, block.lanes.pair[lane], <uint32_t>block.luck[lane])
    block.kind[lane] = outcome.kind
    block.payoff[lane] = life.payoffs[outcome.kind]
    block.next_row[lane] = outcome.row


cdef inline double highest(const Block* block, int lane, int n_actions) noexcept nogil:
    cdef double best = block.ahead[0][lane]
    cdef int action
    for action in range(1, n_actions):
        best = block.ahead[action][lane] if block.ahead[action][lane] > best else best
    return best


cdef inline int64_t choose(Block* block, int lane, int n_actions) noexcept nogil:
    """Draw one of the best actions ahead, or with probability epsilon one of them all."""
    cdef double best = highest(block, lane, n_actions)
    cdef bint explores = <int64_t>(block.luck[lane] >> 32) < block.lanes.explore_below[lane]
    cdef double bar = -INFINITY if explores else best
    cdef int64_t n_eligible = 0, n_passed = 0, chosen = 0, rank
    cdef int action
    for action in range(n_actions):
        n_eligible += block.ahead[action][lane] >= bar
    rank = (draw(block.lanes.stream + lane) >> 32) * n_eligible >> 32
    for action in range(n_actions - 1):
        n_passed += block.ahead[action][lane] >= bar
        chosen += n_passed <= rank
    return chosen


cdef inline void learn(
    Block* block, int lane, const double* q, int n_actions, bint on_policy
) noexcept nogil:
    """Find the pair's new value and the next pair. Sarsa chooses first, and Q-learning last."""
    cdef int64_t taken = block.lanes.origin[lane] + block.lanes.pair[lane]
    cdef int64_t row = block.lanes.origin[lane] + block.next_row[lane], chosen = 0
    cdef double value = q[taken], discount = block.lanes.discount_factor[lane], target, other
    cdef int action
    for action in range(n_actions):
        block.ahead[action][lane] = q[row + action]
    if on_policy:
        chosen = choose(block, lane, n_actions)
        target = block.payoff[lane] + discount * q[row + chosen]
    else:
        target = block.payoff[lane] + discount * highest(block, lane, n_actions)
    value += block.lanes.learning_rate[lane] * (target - value)
    if not on_policy:
        for action in range(n_actions):  # if the life stayed where it was, the copy is stale
            other = block.ahead[action][lane]
            block.ahead[action][lane] = value if row + action == taken else other
        chosen = choose(block, lane, n_actions)
    block.value[lane] = value
    block.next_pair[lane] = block.next_row[lane] + chosen


cdef inline void settle(Block* block, int lane, double* q) noexcept nogil:
    q[block.lanes.origin[lane] + block.lanes.pair[lane]] = block.value[lane]
    block.lanes.life[lane].tallies[block.kind[lane]] += 1
    block.lanes.pair[lane] = block.next_pair[lane]


cdef inline int64_t take_steps(
    Lanes* lanes,
    int n_lives,
    double* q,
    int n_actions,
    bint on_policy,
    int64_t end_row,
    int64_t limit,
) noexcept nogil:
    """Step the first `n_lives` lanes `limit` times, or until one terminates. Return how often."""
    cdef Block block
    cdef int64_t n_steps = 0, n_terminated = 0
    cdef int lane
    block.lanes = lanes[0]
    while n_steps < limit and not n_terminated:
        for lane in range(n_lives):
            block.luck[lane] = draw(block.lanes.stream + lane)
        for lane in range(n_lives):
            act(&block, lane)
        for lane in range(n_lives):
            learn(&block, lane, q, n_actions, on_policy)
            n_terminated += block.next_row[lane] == end_row
        for lane in range(n_lives):
            settle(&block, lane, q)
        n_steps += 1
    lanes[0] = block.lanes
    return n_steps


cdef void move_lane(Lanes* lanes, int source, int target) noexcept nogil:
    lanes.life[target] = lanes.life[source]
    lanes.stream[target] = lanes.stream[source]
    lanes.learning_rate[target] = lanes.learning_rate[source]
    lanes.discount_factor[target] = lanes.discount_factor[source]
    lanes.explore_below[target] = lanes.explore_below[source]
    lanes.origin[target] = lanes.origin[source]
    lanes.pair[target] = lanes.pair[source]
