# Several NEAT trainings in one world, advanced together so that the lanes stay full.
#
# With two launch queues, the episodes are played on a GPU instead, and each half of the trainings
# breeds while the other half plays.

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

# A generation's progress is a row of doubles.
cdef enum:
    BEST_SCORE
    MEAN_SCORE
    MEAN_SUCCESS
    MEAN_FAILURE
    DIVERSITY
    TICKS_SIMULATED
    BEST_TERMS  # then one for each reward: the terms of the genome that has the best score

cdef enum:
    EPISODE_STREAM = 1 << 30  # beyond any generation, which keys the streams that breed
    SPECIES_AT_FULL_DIVERSITY = 20


cpdef double diversity_of(int n_species) noexcept nogil:
    return min(<double>n_species / <double>SPECIES_AT_FULL_DIVERSITY, 1.0)


cdef struct Training:
    Evolution evolution
    int variant
    double* outcomes  # [episode, genome, outcome width]; merged into episode 0
    double* last_outcomes
    Genome best  # by the true score, then by the fewest ticks; if seeded, of the last generation
    double* best_outcome
    const Instructions* program  # of the last terms, which are signals; NULL if there are none
    double* sample  # if not NULL, a copy of the outcomes as they were played


@cython.final
cdef class TrainingBatch:
    cdef Arena arena
    cdef World world
    cdef Rollout rollout
    cdef LaunchQueue first_queue, second_queue
    cdef Training* trainings
    cdef int size, population, width
    cdef bint started
    cdef Episode* episodes
    cdef int* buckets  # [episode]
    cdef int* order
    cdef double* weights
    cdef double* terms
    cdef double* fitness
    cdef dict programs  # keeps each training's alive, and its sample

    def __cinit__(
        self, World world not None, Settings settings, list seeds, list variants, tuple queues=()
    ):
        cdef Arena* arena = &self.arena
        cdef int n_terms = 1 + world.table.n_rewards, index
        cdef size_t n_rows = <size_t>settings.population * world.table.n_episodes
        cdef size_t n_episodes = len(seeds) * n_rows
        cdef Training* training
        cdef uint64_t seed
        self.world, self.programs = world, {}
        if queues:
            self.first_queue, self.second_queue = queues
            if None in queues or self.first_queue is self.second_queue:
                raise ValueError("a batch takes two launch queues or none")
            self.first_queue.check_fit(&world.table, shape_of(&settings))
            self.second_queue.check_fit(&world.table, shape_of(&settings))
        self.population = settings.population
        self.width = outcome_width(&world.table)
        start_rollout(&world.table, shape_of(&settings), arena, &self.rollout)
        self.episodes = <Episode*>take(arena, n_episodes, sizeof(Episode))
        self.buckets = <int*>take(arena, n_episodes, sizeof(int))
        self.order = <int*>take(arena, n_episodes, sizeof(int))
        self.weights = <double*>take(arena, n_terms, sizeof(double))
        self.terms = <double*>take(arena, self.population, n_terms * sizeof(double))
        self.fitness = <double*>take(arena, self.population, sizeof(double))
        self.trainings = <Training*>take(arena, len(seeds), sizeof(Training))
        self.size = len(seeds)
        cdef size_t row_size = self.width * sizeof(double)
        for index, (seed, variant) in enumerate(zip(seeds, variants, strict=True)):
            world.check_variant(variant)
            training = self.trainings + index
            training.variant = variant
            training.outcomes = <double*>take(arena, n_rows, row_size)
            training.last_outcomes = <double*>take(arena, n_rows, row_size)
            training.best_outcome = <double*>take(arena, 1, row_size)
            with nogil:
                start_evolution(&settings, seed, n_terms, &training.evolution)

    def __dealloc__(self):
        cdef int index
        for index in range(self.size):
            free_evolution(&self.trainings[index].evolution)
            free_genome(&self.trainings[index].best)
        free_lanes(&self.rollout.lanes)
        release(&self.arena)

    cdef int enqueue(self, Training* training, int n_queued) noexcept nogil:
        """Queue the genomes whose outcome is not known, and return the queue's new length."""
        cdef Evolution* it = &training.evolution
        cdef uint64_t seed = keyed(keyed(it.seed, EPISODE_STREAM), it.generation)
        cdef const double* parents
        cdef double* outcome
        cdef int index, episode
        training.outcomes, training.last_outcomes = training.last_outcomes, training.outcomes
        for index in range(self.population):
            outcome = training.outcomes + index * self.width
            parents = training.last_outcomes + max(it.about[index].parent, 0) * self.width
            if self.is_known(it, index):
                memcpy(outcome, parents, self.width * sizeof(double))
                continue
            for episode in range(self.rollout.world.n_episodes):
                self.episodes[n_queued] = Episode(
                    it.genomes + index,
                    training.variant,
                    keyed(seed, episode),
                    outcome + <size_t>episode * self.population * self.width,
                )
                self.buckets[n_queued] = bucket_for(
                    simulated(parents), it.genomes[index].n_nodes > it.settings.n_outputs
                )
                n_queued += 1
        return n_queued

    cdef inline bint is_known(self, const Evolution* it, int genome) noexcept nogil:
        return it.about[genome].unchanged and not self.rollout.world.seeded

    cdef void pay_bonuses(self, Training* training) noexcept nogil:
        """Put the program's value in place of the signals, in each episode that was just played."""
        cdef int first = self.width - training.program.n_signals, column
        cdef size_t row
        cdef double* outcome
        for row in range(<size_t>self.population * self.rollout.world.n_episodes):
            if self.is_known(&training.evolution, row % self.population):
                continue
            outcome = training.outcomes + row * self.width
            if training.sample:
                memcpy(training.sample + row * self.width, outcome, self.width * sizeof(double))
            outcome[TERMS] += run_program(training.program, outcome + first)
            for column in range(first, self.width):
                outcome[column] = 0

    cdef void merge_episodes(self, Training* training) noexcept nogil:
        """Make one outcome of each genome's episodes: the sum of the ticks, and otherwise means."""
        cdef int n_episodes = self.rollout.world.n_episodes, episode
        cdef size_t size = <size_t>self.population * self.width, at
        if n_episodes == 1:
            return
        for at in range(size):
            for episode in range(1, n_episodes):
                training.outcomes[at] += training.outcomes[episode * size + at]
            if at % self.width not in (TICKS, SKIPPED):
                training.outcomes[at] /= n_episodes

    cdef void select(self, Training* training, const double* rewards) noexcept nogil:
        """Shape every outcome, the elites' old ones too, with this generation's rewards."""
        cdef int n_terms = self.width - TERMS, index
        cdef double* terms
        self.weights[0] = 1
        memcpy(self.weights + 1, rewards, (n_terms - 1) * sizeof(double))
        for index in range(self.population):
            terms = self.terms + index * n_terms
            memcpy(terms, training.outcomes + index * self.width + TERMS, n_terms * sizeof(double))
            self.fitness[index] = weigh(terms, self.weights, n_terms)
            if not -1e300 < self.fitness[index] < 1e300:
                self.fitness[index] = -1e300  # a world that overflows must not upset the ranking
        judge(&training.evolution, self.fitness, self.terms, self.weights)

    cdef int summarise(self, Training* training, double* progress) except -1 nogil:
        cdef Evolution* it = &training.evolution
        cdef const double* outcome
        cdef const double* best = training.outcomes
        cdef const WorldTable* world = self.rollout.world
        cdef int index, best_index = 0
        memset(progress, 0, BEST_TERMS * sizeof(double))
        for index in range(self.population):
            outcome = training.outcomes + index * self.width
            progress[MEAN_SCORE] += outcome[SCORE]
            progress[MEAN_SUCCESS] += outcome[SUCCESS]
            progress[MEAN_FAILURE] += outcome[FAILURE]
            progress[TICKS_SIMULATED] += 0 if self.is_known(it, index) else simulated(outcome)
            if outdoes(outcome, best, world.direction):
                best, best_index = outcome, index
        for index in range(MEAN_SCORE, MEAN_FAILURE + 1):
            progress[index] /= self.population
        progress[BEST_SCORE] = best[SCORE]
        memcpy(progress + BEST_TERMS, best + TERMS + 1, world.n_rewards * sizeof(double))
        progress[DIVERSITY] = diversity_of(it.n_species)
        # Scores from other seeds cannot be compared: the highest would only be the luckiest.
        if world.seeded or it.generation == 0 or outdoes(
            best, training.best_outcome, world.direction
        ):
            memcpy(training.best_outcome, best, self.width * sizeof(double))
            copy_genome(it.genomes + best_index, &training.best)
        return 0

    cdef int begin_generation(self, int index, int n_queued) except -1 nogil:
        if self.started:
            breed(&self.trainings[index].evolution)
        return self.enqueue(self.trainings + index, n_queued)

    cdef int end_generation(
        self, int index, const double* rewards, double* progress
    ) except -1 nogil:
        if self.trainings[index].program:
            self.pay_bonuses(self.trainings + index)
        self.merge_episodes(self.trainings + index)
        self.select(self.trainings + index, rewards)
        return self.summarise(self.trainings + index, progress)

    cdef int advance_in_lanes(
        self, const double[:, ::1] rewards, double[:, :, ::1] progress
    ) except -1 nogil:
        cdef int generation, index, n_queued
        for generation in range(progress.shape[1]):
            n_queued = 0
            for index in range(self.size):
                n_queued = self.begin_generation(index, n_queued)
            sort_buckets(self.buckets, n_queued, self.order)
            roll_out(&self.rollout, self.episodes, self.order, n_queued)
            for index in range(self.size):
                self.end_generation(index, &rewards[index, 0], &progress[index, generation, 0])
            self.started = True
        return 0

    cdef int step_half(
        self, LaunchQueue queue, int first, int stop, int generation,
        const double[:, ::1] rewards, double[:, :, ::1] progress,
    ) except -1 nogil:
        """End the generation before this one and launch this one, for some of the trainings.

        Each is ranked, bred and packed in one go, while its genomes are in the cache.
        """
        cdef int index, episode
        queue.collect()
        for index in range(first, stop):
            if generation > 0:
                self.end_generation(index, &rewards[index, 0], &progress[index, generation - 1, 0])
            if generation < progress.shape[1]:
                for episode in range(self.begin_generation(index, 0)):
                    queue.push(self.episodes + episode, self.buckets[episode])
        return queue.submit()

    cdef int advance_on_device(
        self, const double[:, ::1] rewards, double[:, :, ::1] progress
    ) except -1 nogil:
        cdef int half = (self.size + 1) // 2, generation
        for generation in range(progress.shape[1] + 1):
            self.step_half(self.first_queue, 0, half, generation, rewards, progress)
            self.step_half(self.second_queue, half, self.size, generation, rewards, progress)
            self.started |= progress.shape[1] > 0
        return 0

    def advance(self, const double[:, ::1] rewards, int n_generations):
        import numpy as np

        if (rewards.shape[0], rewards.shape[1]) != (self.size, self.world.table.n_rewards):
            raise ValueError("there must be one row of rewards for each training")
        result = np.empty((self.size, n_generations, BEST_TERMS + self.world.table.n_rewards))
        cdef double[:, :, ::1] progress = result
        with nogil:
            if self.first_queue is None:
                self.advance_in_lanes(rewards, progress)
            else:
                self.advance_on_device(rewards, progress)
        return result

    cdef Training* training(self, int index) except NULL:
        if not 0 <= index < self.size:
            raise IndexError(f"there is no training {index}")
        return self.trainings + index

    cdef Training* played(self, int index) except NULL:
        if not self.started:
            raise IndexError(f"training {index} has not played a generation")
        return self.training(index)

    def set_mutation(self, int index, Mutation mutation):
        apply_mutation(&mutation, &self.training(index).evolution.settings)

    def set_program(self, int index, Bytecode bytecode not None, double[:, ::1] sample=None):
        cdef Training* training = self.training(index)
        n_rows = self.population * self.world.table.n_episodes
        if bytecode.program.n_signals > self.world.table.n_rewards or (
            sample is not None and (sample.shape[0], sample.shape[1]) != (n_rows, self.width)
        ):
            raise ValueError("the program and its sample must fit the world's outcomes")
        self.programs[index] = bytecode, sample
        training.program = &bytecode.program
        training.sample = NULL if sample is None else &sample[0, 0]

    cdef tuple sizes(self, const Training* training):
        cdef const Settings* settings = &training.evolution.settings
        return (
            shape_of(settings), settings.max_nodes, settings.max_species, self.population,
            self.width, self.started, training.evolution.generation, training.variant,
        )

    def copy(self, int target, TrainingBatch others not None, int source, uint64_t seed):
        cdef Training* copy = self.training(target)
        cdef Training* original = others.training(source)
        cdef size_t row_size = self.width * sizeof(double)
        if copy == original or self.sizes(copy) != others.sizes(original):
            raise ValueError("a training is copied over another of its kind, as far along as it")
        copy_evolution(&original.evolution, seed, &copy.evolution)
        memcpy(copy.outcomes, original.outcomes, self.population * row_size)
        memcpy(copy.best_outcome, original.best_outcome, row_size)
        if self.started:
            copy_genome(&original.best, &copy.best)

    def best(self, int index):
        cdef Training* training = self.played(index)
        return export_genes(&training.best), [each for each in training.best_outcome[:self.width]]

    def genes(self, int index):
        cdef Genome* genomes = self.played(index).evolution.genomes
        return [export_genes(genomes + genome) for genome in range(self.population)]

    def species(self, int index):
        cdef Evolution* it = &self.played(index).evolution
        cdef Species each
        return [(each.id, each.size, each.improved) for each in it.species[:it.n_species]]

    @property
    def busy_share(self):
        return <double>self.rollout.n_busy_steps / max(self.rollout.n_lane_steps, 1)


cdef inline bint outdoes(const double* outcome, const double* rival, int direction) noexcept nogil:
    if outcome[SCORE] == rival[SCORE]:
        return outcome[TICKS] < rival[TICKS]
    return direction * outcome[SCORE] > direction * rival[SCORE] or rival[SCORE] != rival[SCORE]
