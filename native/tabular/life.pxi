# One learner with its Q-table, and the step by which it acts and learns.

from libc.stdint cimport int64_t, uint32_t, uint64_t


cdef struct Learning:
    # The fields of learners.tabular.Learning.
    bint on_policy
    double learning_rate, discount_factor
    double epsilon, max_epsilon, min_epsilon, decay_rate
    double initial_spread
    int max_steps
    bint continuing


cdef struct Greedy:
    # A summary of a state's row of Q, so that a step scans only the row that it changed.
    double value
    int action  # meaningful only without a tie
    int n_tied


cdef struct Life:
    Stream stream
    Rows rows
    double* q  # [state, action]
    Greedy* greedy  # [state]
    const double* payoffs  # [kind]
    int64_t* tallies  # [kind], of the generation under way
    uint64_t explore_below  # epsilon, in units of 2**-32
    int state, action, steps_left
    int64_t n_episodes  # begun


cdef inline void summarise(const double* row, int n_actions, Greedy* greedy) noexcept nogil:
    cdef double best = row[0]
    cdef int action, choice = 0, n_tied = 0
    for action in range(1, n_actions):
        best = row[action] if row[action] > best else best
    for action in range(n_actions):
        choice = pick(row[action] >= best, action, choice)
        n_tied += row[action] >= best
    greedy[0] = Greedy(best, choice, n_tied)


cdef inline int choose(Life* life, size_t state, int n_actions, uint32_t bits) noexcept nogil:
    """Return an epsilon-greedy action, with ties broken at random."""
    cdef const Greedy* greedy = life.greedy + state
    cdef int action, skip
    if bits < life.explore_below:
        return below(&life.stream, n_actions)
    if greedy.n_tied > 1:
        skip = below(&life.stream, greedy.n_tied)
        for action in range(n_actions):
            skip -= life.q[state * n_actions + action] >= greedy.value
            if skip < 0:
                return action
    return greedy.action


cdef inline bint step(
    Life* life, int n_actions, bint on_policy, double rate, double discount
) noexcept nogil:
    """Take the chosen action, learn from it and choose the next. Say if the episode goes on."""
    cdef uint64_t bits = draw(&life.stream)
    cdef size_t state = life.state, pair = state * n_actions + life.action
    cdef double* q = life.q
    cdef Greedy* greedy = life.greedy
    cdef Outcome outcome = sample(life.rows, pair, <uint32_t>bits)
    cdef double target = life.payoffs[outcome.kind]
    life.tallies[outcome.kind] += 1
    if outcome.state >= 0 and on_policy:
        life.action = choose(life, outcome.state, n_actions, bits >> 32)
        target += discount * q[<size_t>outcome.state * n_actions + life.action]
    elif outcome.state >= 0:
        target += discount * greedy[outcome.state].value
    q[pair] += rate * (target - q[pair])
    summarise(q + state * n_actions, n_actions, greedy + state)
    life.state = outcome.state
    if outcome.state < 0:
        return False
    if not on_policy:
        life.action = choose(life, outcome.state, n_actions, bits >> 32)
    life.steps_left -= 1
    return life.steps_left > 0


cdef void begin_episode(
    Life* life, const Learning* learning, int n_states, int n_actions
) noexcept nogil:
    cdef double epsilon = learning.epsilon
    cdef uint64_t bits
    if life.n_episodes:
        epsilon = learning.max_epsilon - learning.min_epsilon
        epsilon *= exp(<float>(-learning.decay_rate * (life.n_episodes - 1)))
        epsilon += learning.min_epsilon
    life.explore_below = <uint64_t>(epsilon * 4294967296.0)
    life.steps_left = learning.max_steps
    life.n_episodes += 1
    if life.state < 0 or not learning.continuing:
        bits = draw(&life.stream)
        life.state = sample(life.rows, <size_t>n_states * n_actions, <uint32_t>bits).state
        life.action = choose(life, life.state, n_actions, bits >> 32)
