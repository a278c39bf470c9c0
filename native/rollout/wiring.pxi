# From a genome to a network: a block of width 1 that holds only what the outputs depend on.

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
    wiring.slot_of = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.node_of = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.cursor = <int*>take(arena, room.n_nodes, sizeof(int))
    wiring.path = <int*>take(arena, room.n_nodes + 1, sizeof(int))
    wiring.room = room
    return 0


cdef inline int first_from_node(const Genome* genome, int node) noexcept nogil:
    """Return the index of a node's first connection that does not come from an input."""
    return find_connection(genome, innovation_of(genome.nodes[0].id, genome.nodes[node].id))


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
        root_cursor = first_from_node(genome, output)
        while depth >= 0:
            node = wiring.path[depth]
            cursor = wiring.cursor + node if depth else &root_cursor
            connection = genome.connections + cursor[0]
            if cursor[0] < genome.n_connections and target_of(connection) == genome.nodes[node].id:
                cursor[0] += 1
                source = find_node(genome, source_of(connection))
                if connection.enabled and not wiring.slot_of[source]:
                    wiring.slot_of[source] = -1
                    wiring.cursor[source] = first_from_node(genome, source)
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
    cdef const Connection* end = genome.connections + genome.n_connections
    cdef int row, slot, at, n_terms = 0
    order_hidden(genome, wiring)
    for row in range(block.n_outputs + block.n_hidden):
        node = genome.nodes
        node += row if row < block.n_outputs else wiring.node_of[row - block.n_outputs]
        block.first[row] = n_terms
        connection = genome.connections + find_connection(genome, innovation_of(0, node.id))
        while connection < end and target_of(connection) == node.id:
            if connection.enabled:
                slot = source_of(connection)
                at = n_terms
                if slot >= block.n_inputs:
                    slot = wiring.slot_of[find_node(genome, slot)]
                    while at > block.first[row] and block.source[at - 1] > slot:
                        block.source[at] = block.source[at - 1]
                        block.weight[at] = block.weight[at - 1]
                        at -= 1
                block.source[at] = slot
                block.weight[at] = connection.weight
                n_terms += 1
            connection += 1
        block.last[row] = n_terms
        block.bias[row] = node.bias
        block.response[row] = node.response
        block.kind[row] = node.kind
        if block.lag and n_terms == block.first[row]:
            # As in neat-python, a recurrent node that reads nothing stays at 0.
            block.bias[row] = 0
            block.kind[row] = IDENTITY | SUM
        block.kinds[row] = block.kind[row]
