# One learner: what it is paid, and where it stands in its episodes.

from libc.stdint cimport int64_t, uint64_t


cdef struct Learning:
    # The fields of tabular.Learning.
    bint on_policy
    double learning_rate, discount_factor
    double epsilon, max_epsilon, min_epsilon, decay_rate
    double initial_spread
    int max_steps
    bint continuing


cdef struct Life:
    Rows rows
    Learning learning
    double* q  # [pair]
    const double* payoffs  # [kind]
    int64_t* tallies  # [kind], of the generation under way
    int64_t steps_left  # in the episode
    int64_t n_episodes  # begun
    # Between episodes; a lane holds them meanwhile.
    Stream stream
    int64_t pair  # the state and action that it takes next, as an index of its table


cdef double epsilon_of(const Learning* learning, int64_t episode) noexcept nogil:
    if episode == 0:
        return learning.epsilon
    cdef double left = exp(<float>(-learning.decay_rate * (episode - 1)))
    return learning.min_epsilon + (learning.max_epsilon - learning.min_epsilon) * left
