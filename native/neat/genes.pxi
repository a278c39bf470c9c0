# New genes, and the first genomes.

from libc.stdint cimport uint64_t

cdef enum:
    ACTIVATION_BITS = SUM - 1


cdef inline float fresh_value(const Trait* trait, Stream* stream) noexcept nogil:
    cdef float low, high
    if trait.init_uniform:
        low = max(trait.min_value, trait.init_mean - 2 * trait.init_stdev)
        high = min(trait.max_value, trait.init_mean + 2 * trait.init_stdev)
        return clamp(low + (high - low) * uniform(stream), trait.min_value, trait.max_value)
    cdef float value = trait.init_mean + trait.init_stdev * gaussian(stream, draw(stream))
    return clamp(value, trait.min_value, trait.max_value)


cdef struct Nudging:
    # A trait, made ready for the genes of one child.
    Trait trait
    int nudge_odds
    unsigned replace_odds  # of the luck from nudge_odds on
    float[2] power  # without a nudge, and with one


cdef inline void prepare_nudging(const Trait* trait, float scale, Nudging* it) noexcept nogil:
    it.trait = trait[0]
    it.nudge_odds = odds_of(trait.mutate_rate)
    it.replace_odds = odds_of(trait.mutate_rate + trait.replace_rate) - it.nudge_odds
    it.power[0], it.power[1] = 0, trait.mutate_power * scale


cdef inline float mutated_value(const Nudging* it, float value, Stream* stream) noexcept nogil:
    """Nudge, replace or keep a value. One draw both decides and sizes the nudge."""
    cdef uint64_t bits = draw(stream)
    cdef unsigned excess = luck_of(bits) - it.nudge_odds
    if excess < it.replace_odds:
        return fresh_value(&it.trait, stream)
    # Whether to nudge is a coin toss that no branch predictor can call, so it is never a branch.
    value += it.power[excess >> 31] * gaussian(stream, bits)
    return min(max(value, it.trait.min_value), it.trait.max_value)


cdef inline int one_of(int kinds, Stream* stream) noexcept nogil:
    """Return one bit of a set that is not empty."""
    cdef int count = 0, rest = kinds
    while rest:
        rest &= rest - 1
        count += 1
    for _ in range(below(stream, count)):
        kinds &= kinds - 1
    return kinds & -kinds


cdef Node fresh_node(const Settings* settings, int node_id, Stream* stream) noexcept nogil:
    cdef Node node
    node.id = node_id
    node.kind = one_of(settings.activation.initial, stream)
    node.kind |= one_of(settings.aggregation.initial, stream)
    node.bias = fresh_value(&settings.bias, stream)
    node.response = fresh_value(&settings.response, stream)
    return node


cdef int connect(
    const Settings* settings, int source, int target, Stream* stream, Genome* genome
) except -1 nogil:
    cdef float weight = fresh_value(&settings.weight, stream)
    cdef bint enabled = chance(stream, settings.enabled_share)
    return insert_connection(genome, Connection(innovation_of(source, target), weight, enabled))


cdef int fresh_genome(const Settings* settings, Stream* stream, Genome* genome) except -1 nogil:
    cdef int first_hidden = settings.n_inputs + settings.n_outputs
    cdef int n_ids = first_hidden + settings.n_hidden, source, target, index
    cdef int chosen = below(stream, settings.n_inputs)
    cdef bint is_output, wanted
    for target in range(settings.n_inputs, n_ids):
        insert_node(genome, fresh_node(settings, target, stream))
        is_output = target < first_hidden
        for source in range(n_ids):
            if source < settings.n_inputs:
                wanted = settings.direct if is_output else settings.to_hidden
                wanted &= source == chosen or not settings.one_input
            elif source == target:
                wanted = settings.recurrent and not settings.one_input
            else:
                wanted = is_output and source >= first_hidden and not settings.one_input
            if wanted:
                connect(settings, source, target, stream, genome)
    # Keep the asked share, with every subset as likely as any other.
    cdef int n_all = genome.n_connections
    cdef int n_wanted = <int>nearest(settings.connected_share * <float>n_all)
    genome.n_connections = 0
    for index in range(n_all):
        if below(stream, n_all - index) < n_wanted - genome.n_connections:
            genome.connections[genome.n_connections] = genome.connections[index]
            genome.n_connections += 1
    return 0
