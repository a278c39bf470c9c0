"""Four learners, each of which trains on any world that is given as three compiled functions.

    reset(rng) -> state
    observe(state) -> a tuple of features, or for `q_learning` a row of its table
    step(state, action, rng) -> state, terms, points, done

`terms` is a tuple of floats, and the reward is their weighted sum. An episode's score is the sum of
its points, which no learner reads. A learner returns `scores[generation]` and
`terms[generation, reward]`, which are means over the same episodes.

Numba cannot cache a function that takes functions, so these are inlined into each world's own
cached `learn`. After changing this file, delete `worlds/__pycache__`.
"""

import numpy as np
from numba import njit

inlined = njit(inline="always")
N_EVALUATIONS = 8  # episodes that score a generation of a search over policies


@njit
def clip(x, low=-1.0, high=1.0):
    return min(max(x, low), high)


@njit
def act(policy, features, action):
    for i in range(len(action)):
        total = 0.0
        for j in range(len(features)):
            total += policy[i, j] * features[j]
        action[i] = total


@njit
def collect(terms, weights, totals):
    """Add a step's terms to the totals, and return its reward."""
    reward = 0.0
    for k in range(len(terms)):
        totals[k] += terms[k]
        reward += weights[k] * terms[k]
    return reward


@inlined
def play(observe, step, start, horizon, policy, weights, rng, totals):
    """Return the return and the score of a linear policy's episode, and add up its terms."""
    state, action = start, np.empty(len(policy))
    earned = score = 0.0
    for _ in range(horizon):
        act(policy, observe(state), action)
        state, terms, points, done = step(state, action, rng)
        earned += collect(terms, weights, totals)
        score += points
        if done:
            break
    return earned, score


@inlined
def evaluate(reset, observe, step, horizon, policy, weights, rng):
    score, totals = 0.0, np.zeros(len(weights))
    for _ in range(N_EVALUATIONS):
        score += play(observe, step, reset(rng), horizon, policy, weights, rng, totals)[1]
    return score / N_EVALUATIONS, totals / N_EVALUATIONS


@inlined
def cross_entropy(
    reset, observe, step, weights, rng, generations, horizon, n_actions, population, spread
):
    """The cross-entropy method over linear policies, with added noise (Szita and Lőrincz, 2006)."""
    scores, terms = np.empty(generations), np.empty((generations, len(weights)))
    mean = np.zeros((n_actions, len(observe(reset(rng)))))
    variance = np.full(mean.shape, spread**2)
    returns, unused = np.empty(population), np.zeros(len(weights))
    for generation in range(generations):
        policies = mean + np.sqrt(variance) * rng.standard_normal((population, *mean.shape))
        start = reset(rng)
        for i in range(population):
            returns[i] = play(observe, step, start, horizon, policies[i], weights, rng, unused)[0]
        elites = policies[np.argsort(-returns)[: population // 4]]
        mean = elites.sum(axis=0) / len(elites)
        added = (spread / 2) ** 2 / (1 + generation)
        variance = ((elites - mean) ** 2).sum(axis=0) / len(elites) + added
        scores[generation], terms[generation] = evaluate(
            reset, observe, step, horizon, mean, weights, rng
        )
    return scores, terms


@inlined
def random_search(
    reset, observe, step, weights, rng, generations, horizon, n_actions, n_pairs, spread, rate
):
    """Augmented random search over linear policies (Mania, Guy and Recht, 2018, version 1)."""
    scores, terms = np.empty(generations), np.empty((generations, len(weights)))
    policy = np.zeros((n_actions, len(observe(reset(rng)))))
    returns, unused = np.empty((n_pairs, 2)), np.zeros(len(weights))
    for generation in range(generations):
        for _ in range(2):
            change = np.zeros_like(policy)
            for i in range(n_pairs):
                start, direction = reset(rng), rng.standard_normal(policy.shape)
                for side in range(2):
                    moved = policy + (1 - 2 * side) * spread * direction
                    played = play(observe, step, start, horizon, moved, weights, rng, unused)
                    returns[i, side] = played[0]
                change += (returns[i, 0] - returns[i, 1]) * direction
            policy += rate / (n_pairs * returns.std() + 1e-12) * change
        scores[generation], terms[generation] = evaluate(
            reset, observe, step, horizon, policy, weights, rng
        )
    return scores, terms


@inlined
def policy_gradient(
    reset, observe, step, weights, rng, generations, horizon, n_actions, n_updates, rate, entropy
):
    """REINFORCE for a linear Gaussian policy with a learned deviation and an entropy bonus.

    Nothing is normalised or clipped, so small rewards learn slowly and large ones can diverge.
    A generation's score is that of its training episodes.
    """
    batch, discount = 6, 0.9
    scores, terms = np.zeros(generations), np.zeros((generations, len(weights)))
    policy = np.zeros((n_actions, len(observe(reset(rng)))))
    deviation, action = np.full(n_actions, 0.5), np.empty(n_actions)
    seen = np.zeros((batch, horizon, policy.shape[1]))
    noise = np.zeros((batch, horizon, n_actions))
    for update in range(generations * n_updates):
        generation = update // n_updates
        totals, start = terms[generation], reset(rng)
        returns, lengths = np.zeros((batch, horizon)), np.zeros(batch, np.int64)
        for episode in range(batch):
            state = start
            for t in range(horizon):
                features = observe(state)
                act(policy, features, action)
                for j in range(len(features)):
                    seen[episode, t, j] = features[j]
                for i in range(n_actions):
                    noise[episode, t, i] = rng.standard_normal()
                    action[i] += deviation[i] * noise[episode, t, i]
                state, stepped, points, done = step(state, action, rng)
                returns[episode, t] = collect(stepped, weights, totals)
                scores[generation] += points
                lengths[episode] += 1
                if done:
                    break
            for t in range(horizon - 2, -1, -1):
                returns[episode, t] += discount * returns[episode, t + 1]
        # The episodes of a batch share their start, so their mean return is a good baseline.
        advantages = (returns - returns.sum(axis=0) / batch) / (batch * horizon)
        widening = np.full(n_actions, entropy)
        for episode in range(batch):
            for t in range(lengths[episode]):
                for i in range(n_actions):
                    advantage, z = advantages[episode, t], noise[episode, t, i]
                    widening[i] += advantage * (z * z - 1)
                    push = rate * advantage * z / deviation[i]
                    for j in range(policy.shape[1]):
                        policy[i, j] += push * seen[episode, t, j]
        deviation *= np.exp(rate * widening)
        if not (np.isfinite(policy.sum() + deviation.sum()) and deviation.min() > 0):
            scores[generation:], terms[generation:] = np.nan, np.nan
            break
    return scores / (n_updates * batch), terms / (n_updates * batch)


@njit
def greedy(table, row):
    best = 0
    for action in range(1, table.shape[1]):
        if table[row, action] > table[row, best]:
            best = action
    return best


@inlined
def q_learning(reset, observe, step, weights, rng, generations, horizon, n_rows, n_episodes):
    """Tabular Q-learning over four moves. A generation's score is that of its training episodes."""
    rate, discount, epsilon = 0.3, 0.97, 0.1
    scores, terms = np.zeros(generations), np.zeros((generations, len(weights)))
    table = 1e-6 * rng.random((n_rows, 4))  # breaks ties
    for generation in range(generations):
        totals = terms[generation]
        for _ in range(n_episodes):
            state = reset(rng)
            for _ in range(horizon):
                row, draw = observe(state), rng.random()
                action = int(4 * draw / epsilon) if draw < epsilon else greedy(table, row)
                state, stepped, points, done = step(state, action, rng)
                target = collect(stepped, weights, totals)
                scores[generation] += points
                if not done:
                    target += discount * table[observe(state), greedy(table, observe(state))]
                table[row, action] += rate * (target - table[row, action])
                if done:
                    break
    return scores / n_episodes, terms / n_episodes
