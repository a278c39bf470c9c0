# Mutation of a genome's structure and of its numbers.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memmove, memset


cdef struct InnovationTable:
    # The connections that were split in this generation, so the same split gives the same node.
    int next_id
    int mask  # the table has mask + 1 entries, at least twice the population
    int64_t* innovation
    int* node_id  # 0 marks a free entry
    int* walk  # [2 * max_nodes]: scratch for the search for cycles


cdef int node_for_split(InnovationTable* innovations, int64_t innovation) noexcept nogil:
    cdef int at = keyed(0, <uint64_t>innovation) & innovations.mask
    while innovations.node_id[at] and innovations.innovation[at] != innovation:
        at = (at + 1) & innovations.mask
    if not innovations.node_id[at]:
        innovations.innovation[at] = innovation
        innovations.node_id[at] = innovations.next_id
        innovations.next_id += 1
    return innovations.node_id[at]


cdef bint feeds(const Genome* genome, int upstream, int downstream, int* walk) noexcept nogil:
    """Say whether a path leads from one node to another. Disabled connections count."""
    cdef int* seen = walk + genome.n_nodes
    cdef int n_open = 1, node_id, at, index
    memset(seen, 0, genome.n_nodes * sizeof(int))
    walk[0] = downstream
    seen[find_node(genome, downstream)] = True
    while n_open:
        n_open -= 1
        node_id = walk[n_open]
        if node_id == upstream:
            return True
        at = find_connection(genome, innovation_of(genome.nodes[0].id, node_id))  # past the inputs
        while at < genome.n_connections and target_of(genome.connections + at) == node_id:
            index = find_node(genome, source_of(genome.connections + at))
            if not seen[index]:
                seen[index] = True
                walk[n_open] = genome.nodes[index].id
                n_open += 1
            at += 1
    return False


cdef int add_connection(
    const Settings* settings, InnovationTable* innovations, Stream* stream, Genome* genome
) except -1 nogil:
    for _ in range(settings.conn_add_tries):
        if try_connection(settings, innovations, stream, genome):
            break
    return 0


cdef int try_connection(
    const Settings* settings, InnovationTable* innovations, Stream* stream, Genome* genome
) except -1 nogil:
    """Pick two ends at random, and say whether joining them changed the genome."""
    cdef int target = genome.nodes[below(stream, genome.n_nodes)].id
    # Only a recurrent network reads its outputs back.
    cdef int skipped = 0 if settings.recurrent else settings.n_outputs
    cdef int source = below(stream, settings.n_inputs + genome.n_nodes - skipped)
    cdef bint from_node = source >= settings.n_inputs
    if from_node:
        source = genome.nodes[source - settings.n_inputs + skipped].id
    cdef int64_t innovation = innovation_of(source, target)
    cdef int at = find_connection(genome, innovation)
    if at < genome.n_connections and genome.connections[at].innovation == innovation:
        if genome.connections[at].enabled or not settings.structural_mutation_surer:
            return False
        genome.connections[at].enabled = True
    elif settings.recurrent or not (from_node and feeds(genome, target, source, innovations.walk)):
        connect(settings, source, target, stream, genome)
    else:
        return False
    return True


cdef int add_node(
    const Settings* settings, InnovationTable* innovations, Stream* stream, Genome* genome
) except -1 nogil:
    if genome.n_connections == 0 and settings.structural_mutation_surer:
        return add_connection(settings, innovations, stream, genome)
    if genome.n_connections == 0 or genome.n_nodes >= settings.max_nodes:
        return 0
    cdef Connection* split = genome.connections + below(stream, genome.n_connections)
    cdef int source = source_of(split), target = target_of(split)
    cdef float weight = split.weight
    cdef Node node = fresh_node(settings, node_for_split(innovations, split.innovation), stream)
    node.bias = 0
    split.enabled = False
    insert_node(genome, node)
    insert_connection(genome, Connection(innovation_of(source, node.id), 1, True))
    return insert_connection(genome, Connection(innovation_of(node.id, target), weight, True))


cdef void delete_node(const Settings* settings, Stream* stream, Genome* genome) noexcept nogil:
    if genome.n_nodes == settings.n_outputs:
        return
    cdef int at = settings.n_outputs + below(stream, genome.n_nodes - settings.n_outputs)
    cdef int node_id = genome.nodes[at].id, n_kept = 0
    cdef Connection connection
    genome.n_nodes -= 1
    memmove(genome.nodes + at, genome.nodes + at + 1, (genome.n_nodes - at) * sizeof(Node))
    for connection in genome.connections[:genome.n_connections]:
        genome.connections[n_kept] = connection
        n_kept += source_of(&connection) != node_id and target_of(&connection) != node_id
    genome.n_connections = n_kept


cdef void delete_connection(Stream* stream, Genome* genome) noexcept nogil:
    if genome.n_connections == 0:
        return
    cdef int at = below(stream, genome.n_connections)
    cdef Connection* place = genome.connections + at
    genome.n_connections -= 1
    memmove(place, place + 1, (genome.n_connections - at) * sizeof(Connection))


cdef int mutate_structure(
    const Settings* settings, InnovationTable* innovations, Stream* stream, Genome* genome
) except -1 nogil:
    cdef float[4] odds = [
        settings.node_add_prob, settings.node_delete_prob,
        settings.conn_add_prob, settings.conn_delete_prob,
    ]
    cdef float luck = uniform(stream) * max(<float>1, odds[0] + odds[1] + odds[2] + odds[3])
    cdef int change
    cdef bint happens
    for change in range(4):
        if settings.single_structural_mutation:
            happens = 0 <= luck < odds[change]
            luck -= odds[change]
        else:
            happens = chance(stream, odds[change])
        if not happens:
            continue
        if change == 0:
            add_node(settings, innovations, stream, genome)
        elif change == 1:
            delete_node(settings, stream, genome)
        elif change == 2:
            add_connection(settings, innovations, stream, genome)
        else:
            delete_connection(stream, genome)
    return 0


cdef void mutate_values(const Settings* settings, Stream stream, Genome* genome) noexcept nogil:
    cdef float scale = exp2(settings.power_octaves * (2 * uniform(&stream) - 1))
    cdef int[2] flip_odds = [odds_of(settings.enable_rate), odds_of(settings.disable_rate)]
    cdef Nudging weight, bias, response
    cdef Connection* connection = genome.connections
    cdef Node* node = genome.nodes
    prepare_nudging(&settings.weight, scale, &weight)
    prepare_nudging(&settings.bias, scale, &bias)
    prepare_nudging(&settings.response, scale, &response)
    for _ in range(genome.n_connections):
        connection.weight = mutated_value(&weight, connection.weight, &stream)
        if flip_odds[connection.enabled]:
            connection.enabled ^= luck_of(draw(&stream)) < flip_odds[connection.enabled]
        connection += 1
    for _ in range(genome.n_nodes):
        node.bias = mutated_value(&bias, node.bias, &stream)
        node.response = mutated_value(&response, node.response, &stream)
        if chance(&stream, settings.activation.mutate_rate):
            node.kind = node.kind & ~ACTIVATION_BITS | one_of(settings.activation.options, &stream)
        if chance(&stream, settings.aggregation.mutate_rate):
            node.kind = node.kind & ACTIVATION_BITS | one_of(settings.aggregation.options, &stream)
        node += 1
