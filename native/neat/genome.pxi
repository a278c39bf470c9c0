# A genome: its nodes and connections, each kept sorted so that two genomes align in one pass.
#
# Node ids count the inputs, then the outputs, then hidden nodes in the order they were invented.
# Inputs have no genes. A connection's innovation number is made of the ids at its two ends, so the
# same connection has the same number in every genome and generation, with no table to keep.

from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memmove


cdef struct Node:
    int id
    int kind  # an activation's bit and an aggregation's bit
    float bias
    float response


cdef struct Connection:
    int64_t innovation
    float weight
    int enabled


cdef struct Genome:
    Node* nodes  # by id, so the outputs come first
    Connection* connections  # by innovation, which groups them by target
    int n_nodes
    int n_connections
    int node_capacity
    int connection_capacity


cdef inline int64_t innovation_of(int source, int target) noexcept nogil:
    return <int64_t>target << 32 | source


cdef inline int source_of(const Connection* connection) noexcept nogil:
    return <int>(connection.innovation & 0x7FFFFFFF)


cdef inline int target_of(const Connection* connection) noexcept nogil:
    return <int>(connection.innovation >> 32)


cdef inline int make_room(Genome* genome, int n_nodes, int n_connections) except -1 nogil:
    grow(<void**>&genome.nodes, &genome.node_capacity, n_nodes, sizeof(Node))
    return grow(
        <void**>&genome.connections, &genome.connection_capacity, n_connections + 1,
        sizeof(Connection),
    )


cdef inline void prefetch_genes(const Genome* genome) noexcept nogil:
    cdef size_t line
    prefetch(genome.nodes)
    for line in range(genome.n_connections * sizeof(Connection) // CACHE_LINE + 1):
        prefetch(<const char*>genome.connections + line * CACHE_LINE)


cdef void free_genome(Genome* genome) noexcept nogil:
    free(genome.nodes)
    free(genome.connections)


cdef int copy_genome(const Genome* original, Genome* copy) except -1 nogil:
    make_room(copy, original.n_nodes, original.n_connections)
    copy.n_nodes = original.n_nodes
    copy.n_connections = original.n_connections
    memcpy(copy.nodes, original.nodes, original.n_nodes * sizeof(Node))
    memcpy(copy.connections, original.connections, original.n_connections * sizeof(Connection))
    return 0


cdef inline int find_node(const Genome* genome, int node_id) noexcept nogil:
    """Return the index of the first node whose id is at least `node_id`."""
    cdef int low = 0, high = genome.n_nodes, middle
    while low < high:
        middle = (low + high) >> 1
        if genome.nodes[middle].id < node_id:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline int find_connection(const Genome* genome, int64_t innovation) noexcept nogil:
    """Return the index of the first connection whose innovation is at least this one."""
    cdef int low = 0, high = genome.n_connections, middle
    while low < high:
        middle = (low + high) >> 1
        if genome.connections[middle].innovation < innovation:
            low = middle + 1
        else:
            high = middle
    return low


cdef int insert_node(Genome* genome, Node node) except -1 nogil:
    make_room(genome, genome.n_nodes + 1, genome.n_connections)
    cdef int at = find_node(genome, node.id)
    memmove(genome.nodes + at + 1, genome.nodes + at, (genome.n_nodes - at) * sizeof(Node))
    genome.nodes[at] = node
    genome.n_nodes += 1
    return 0


cdef int insert_connection(Genome* genome, Connection connection) except -1 nogil:
    make_room(genome, genome.n_nodes, genome.n_connections + 1)
    cdef int at = find_connection(genome, connection.innovation)
    cdef Connection* place = genome.connections + at
    memmove(place + 1, place, (genome.n_connections - at) * sizeof(Connection))
    place[0] = connection
    genome.n_connections += 1
    return 0


cdef tuple export_genes(const Genome* genome):
    """Return lists of (id, kind, bias, response) and of (source, target, weight, enabled)."""
    cdef Node node
    cdef Connection link
    nodes = [
        (node.id, node.kind, node.bias, node.response) for node in genome.nodes[:genome.n_nodes]
    ]
    return nodes, [
        (source_of(&link), target_of(&link), link.weight, link.enabled != 0)
        for link in genome.connections[:genome.n_connections]
    ]


cdef int import_genes(tuple genes, Genome* genome) except -1:
    """Undo `export_genes`. The genes must be sound: rewardsmith.Genome checks that."""
    nodes, connections = genes
    genome.n_nodes = genome.n_connections = 0
    for node_id, kind, bias, response in nodes:
        insert_node(genome, Node(node_id, kind, bias, response))
    for source, target, weight, enabled in sorted(connections, key=lambda each: each[1::-1]):
        insert_connection(genome, Connection(innovation_of(source, target), weight, enabled))
    return 0
