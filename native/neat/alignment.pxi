# What two genomes do when their genes are lined up: cross over, or measure their distance.

from libc.stdint cimport uint64_t

cdef enum:
    GENES_PER_CHECK = 8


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

    cdef Connection* connection
    cdef const Connection* twin = other.connections
    cdef const Connection* end = twin + other.n_connections
    for index in range(child.n_connections):
        connection = child.connections + index
        while twin < end and twin.innovation < connection.innovation:
            twin += 1
        if twin < end and twin.innovation == connection.innovation:
            coins = draw(stream)
            connection.weight = either(coins, connection.weight, twin.weight)
            # Disabled in one parent, a gene is enabled one time in eight, as in neat-python.
            connection.enabled = (connection.enabled & twin.enabled) | (
                (connection.enabled | twin.enabled) & ((coins & 14) == 0)
            )
            twin += 1


cdef inline float either(uint64_t coin, float first, float second) noexcept nogil:
    """Pick by the lowest bit, without a branch."""
    cdef float[2] pair = [first, second]
    return pair[coin & 1]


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
                magnitude(a.nodes[i].bias - b.nodes[j].bias)
                + magnitude(a.nodes[i].response - b.nodes[j].response)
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

    i = j = n_shared = 0
    difference = 0
    cdef int most_shared = min(a.n_connections, b.n_connections)
    cdef float at_least
    while i < a.n_connections and j < b.n_connections:
        if a.connections[i].innovation == b.connections[j].innovation:
            if n_shared % GENES_PER_CHECK == 0:
                at_least = apart + gene_distance(
                    settings, difference, most_shared, a.n_connections, b.n_connections
                )
                if at_least >= limit:
                    return at_least
            difference += (
                magnitude(a.connections[i].weight - b.connections[j].weight)
                + <float>(a.connections[i].enabled ^ b.connections[j].enabled)
            )
            n_shared += 1
            i += 1
            j += 1
        elif a.connections[i].innovation < b.connections[j].innovation:
            i += 1
        else:
            j += 1
    return apart + gene_distance(settings, difference, n_shared, a.n_connections, b.n_connections)
