# What two genomes do when their genes are lined up: cross over, or measure their distance.

from libc.math cimport fabsf
from libc.stdint cimport uint64_t

cdef enum:
    GENES_PER_CHECK = 16


cdef void cross_over(const Genome* other, Stream* stream, Genome* child) noexcept nogil:
    """Mix `other` into a copy of the fitter parent. Only genes that both have are mixed."""
    cdef int theirs = 0, index
    cdef uint64_t coins
    cdef Node* node
    cdef const Node* node_twin
    for index in range(child.n_nodes):
        node = child.nodes + index
        while theirs < other.n_nodes and other.nodes[theirs].id < node.id:
            theirs += 1
        node_twin = other.nodes + theirs
        if theirs < other.n_nodes and node_twin.id == node.id:
            coins = draw(stream)
            node.bias = either(coins, node.bias, node_twin.bias)
            node.response = either(coins >> 1, node.response, node_twin.response)
            node.kind = node_twin.kind if coins & 4 else node.kind

    cdef Stream own = stream[0]  # a copy, which can stay in a register
    cdef Connection* connection = child.connections
    cdef const Connection* end = connection + child.n_connections
    cdef const Connection* twin = other.connections
    cdef const Connection* twins_end = twin + other.n_connections
    while connection < end and twin < twins_end:
        if connection.innovation == twin.innovation:
            coins = draw(&own)
            connection.weight = either(coins, connection.weight, twin.weight)
            # Disabled in one parent, a gene is enabled one time in eight, as in neat-python.
            connection.enabled = (connection.enabled + twin.enabled + ((coins & 14) == 0)) >> 1
            connection += 1
            twin += 1
        elif connection.innovation < twin.innovation:
            connection += 1
        else:
            twin += 1
    stream[0] = own


cdef inline float either(uint64_t coin, float first, float second) noexcept nogil:
    """Pick by the lowest bit, without a branch."""
    return from_bits(pick(coin & 1, bits_of(second), bits_of(first)))


cdef inline float gene_distance(
    const Settings* settings, float difference, int n_shared, int n_first, int n_second
) noexcept nogil:
    return (
        settings.compatibility_weight_coefficient * difference
        + settings.compatibility_disjoint_coefficient * <float>(n_first + n_second - 2 * n_shared)
    ) / <float>max(n_first, n_second, 1)


cdef float distance(
    const Settings* settings, const Genome* a, const Genome* b, float limit
) noexcept nogil:
    """Return neat-python's compatibility distance: one part for nodes and one for connections.

    Most comparisons are with a genome further than the nearest so far. So once the distance is
    sure to reach `limit`, this stops and returns what it has, which is at least that.
    """
    cdef int i = 0, j = 0, n_shared = 0, changed
    cdef float difference = 0
    while i < a.n_nodes and j < b.n_nodes:
        if a.nodes[i].id == b.nodes[j].id:
            changed = a.nodes[i].kind ^ b.nodes[j].kind
            difference += (
                fabsf(a.nodes[i].bias - b.nodes[j].bias)
                + fabsf(a.nodes[i].response - b.nodes[j].response)
                + <float>(((changed & ACTIVATION_BITS) != 0) + (changed > ACTIVATION_BITS))
            )
            n_shared += 1
            i += 1
            j += 1
        elif a.nodes[i].id < b.nodes[j].id:
            i += 1
        else:
            j += 1
    cdef float apart = gene_distance(settings, difference, n_shared, a.n_nodes, b.n_nodes)

    cdef const Connection* first = a.connections
    cdef const Connection* second = b.connections
    cdef const Connection* first_end = first + a.n_connections
    cdef const Connection* second_end = second + b.n_connections
    cdef int most_shared = min(a.n_connections, b.n_connections)
    cdef float at_least
    n_shared = 0
    difference = 0
    while first < first_end and second < second_end:
        if first.innovation == second.innovation:
            difference += (
                fabsf(first.weight - second.weight) + <float>(first.enabled ^ second.enabled)
            )
            n_shared += 1
            first += 1
            second += 1
            if n_shared % GENES_PER_CHECK == 0:
                at_least = apart + gene_distance(
                    settings, difference, most_shared, a.n_connections, b.n_connections
                )
                if at_least >= limit:
                    return at_least
        elif first.innovation < second.innovation:
            first += 1
        else:
            second += 1
    return apart + gene_distance(settings, difference, n_shared, a.n_connections, b.n_connections)
