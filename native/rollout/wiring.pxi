# From a genome to a network: a block of width 1 that holds only what the outputs depend on.

from libc.stdint cimport int64_t
from libc.string cimport memset


cdef struct Shape:
    int n_inputs
    int n_outputs
    bint recurrent


cdef struct Size:
    # Bounds on the genomes that a block has room for.
    int n_nodes
    int n_connections


cdef struct Wiring:
    Arena arena
    Size room
    BlockStruct block
    int* start  # [node]: its first connection; one more entry ends the last node's
    int* inner  # [node]: its first connection that does not come from an input
    int* slot_of  # [node]: where others read it, or 0 if none does
    int* node_of  # [hidden row]
    int* cursor  # [node]: its next connection, while the walk is on it
    int* path


cdef inline Shape shape_of(const Settings* settings) noexcept nogil:
    return Shape(settings.n_inputs, settings.n_outputs, settings.recurrent)


cdef inline void include_size(Size* size, const Genome* genome) noexcept nogil:
    size.n_nodes = max(size.n_nodes, genome.n_nodes)
    size.n_connections = max(size.n_connections, genome.n_connections)


cdef inline bint fits(Size size, Size room) noexcept nogil:
    return size.n_nodes <= room.n_nodes and size.n_connections <= room.n_connections


cdef int allocate_block(
    Arena* arena, Shape shape, int n_hidden, size_t n_terms, size_t n_places, size_t width,
    Block block,
) except -1 nogil:
    cdef size_t n_rows = shape.n_outputs + n_hidden
    block.n_inputs = shape.n_inputs
    block.n_outputs = shape.n_outputs
    block.n_hidden = 0
    block.lag = n_hidden if shape.recurrent else 0
    block.first = <int*>take(arena, n_rows, sizeof(int))
    block.last = <int*>take(arena, n_rows, sizeof(int))
    block.kinds = <int*>take(arena, n_rows, sizeof(int))
    block.source = <int*>take(arena, n_terms, sizeof(int))
    block.place = <int*>take(arena, n_terms, sizeof(int))
    block.weight = <float*>take(arena, n_places * width, sizeof(float))
    block.bias = <float*>take(arena, n_rows * width, sizeof(float))
    block.response = <float*>take(arena, n_rows * width, sizeof(float))
    block.kind = <int*>take(arena, n_rows * width, sizeof(int))
    block.value = <float*>take(arena, (shape.n_inputs + n_rows + block.lag) * width, sizeof(float))
    block.work = <float*>take(arena, WORK_ROWS * width, sizeof(float))
    return 0


cdef int allocate_wiring(Shape shape, Size room, Wiring* wiring) except -1 nogil:
    # An output that other nodes read is wired twice, once as a hidden row. That keeps the outputs
    # in the same rows in every lane, and it is why any node and connection may be needed again.
    cdef Arena* arena = &wiring.arena
    cdef int n_terms = 2 * room.n_connections, term
    release(arena)
    allocate_block(arena, shape, room.n_nodes, n_terms, n_terms, 1, &wiring.block)
    for term in range(n_terms):
        wiring.block.place[term] = term
    wiring.start = <int*>take(arena, room.n_nodes + 1, sizeof(int))
    wiring.inner = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.slot_of = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.node_of = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.cursor = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.path = <int*>take(arena, room.n_nodes + 1, sizeof(int))
    wiring.room = room
    return 0


cdef void index_connections(const Genome* genome, Wiring* wiring) noexcept nogil:
    """Find each node's connections. They are seldom in the cache, so one pass beats searching."""
    cdef const Connection* connections = genome.connections
    cdef int n_connections = genome.n_connections, node, at = 0
    cdef int64_t from_node
    for node in range(genome.n_nodes):
        wiring.start[node] = at
        from_node = innovation_of(genome.nodes[0].id, genome.nodes[node].id)
        while at < n_connections and connections[at].innovation < from_node:
            at += 1
        wiring.inner[node] = at
        while at < n_connections and target_of(connections + at) == genome.nodes[node].id:
            at += 1
    wiring.start[genome.n_nodes] = at


cdef void order_hidden(const Genome* genome, Wiring* wiring) noexcept nogil:
    """Give a hidden row to each node that an output depends on, after the nodes that it reads."""
    cdef Block block = &wiring.block
    cdef const Connection* connection
    cdef int output, depth, node, source, root_cursor
    cdef int* cursor
    block.n_hidden = 0
    memset(wiring.slot_of, 0, genome.n_nodes * sizeof(int))
    for output in range(block.n_outputs):
        depth = 0
        wiring.path[0] = output
        root_cursor = wiring.inner[output]
        while depth >= 0:
            node = wiring.path[depth]
            cursor = wiring.cursor + node if depth else &root_cursor
            connection = genome.connections + cursor[0]
            if cursor[0] < wiring.start[node + 1]:
                cursor[0] += 1
                source = find_node(genome, source_of(connection))
                if connection.enabled and not wiring.slot_of[source]:
                    wiring.slot_of[source] = -1
                    wiring.cursor[source] = wiring.inner[source]
                    depth += 1
                    wiring.path[depth] = source
                continue
            if depth:
                wiring.slot_of[node] = block.n_inputs + block.n_outputs + block.n_hidden
                wiring.node_of[block.n_hidden] = node
                block.n_hidden += 1
            depth -= 1


cdef void wire(const Genome* genome, Wiring* wiring) noexcept nogil:
    cdef Block block = &wiring.block
    cdef const Node* node
    cdef const Connection* connection
    cdef int* source = block.source
    cdef float* weight = block.weight
    cdef int row, index, link, slot, at, n_terms = 0
    index_connections(genome, wiring)
    order_hidden(genome, wiring)
    for row in range(block.n_outputs + block.n_hidden):
        index = row if row < block.n_outputs else wiring.node_of[row - block.n_outputs]
        node = genome.nodes + index
        block.first[row] = n_terms
        for link in range(wiring.start[index], wiring.inner[index]):
            connection = genome.connections + link
            source[n_terms], weight[n_terms] = source_of(connection), connection.weight
            n_terms += connection.enabled != 0
        for link in range(wiring.inner[index], wiring.start[index + 1]):
            connection = genome.connections + link
            if connection.enabled:
                slot = wiring.slot_of[find_node(genome, source_of(connection))]
                at = n_terms
                while at > block.first[row] and source[at - 1] > slot:
                    source[at], weight[at] = source[at - 1], weight[at - 1]
                    at -= 1
                source[at], weight[at] = slot, connection.weight
                n_terms += 1
        block.last[row] = n_terms
        block.bias[row] = node.bias
        block.response[row] = node.response
        block.kind[row] = node.kind
        if block.lag and n_terms == block.first[row]:
            # As in neat-python, a recurrent node that reads nothing stays at 0.
            block.bias[row] = 0
            block.kind[row] = IDENTITY | SUM
        block.kinds[row] = block.kind[row]
