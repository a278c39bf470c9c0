# A block whose lanes are loaded and unloaded one at a time, while the others run on.

from libc.limits cimport INT_MAX
from libc.math cimport NAN
from libc.string cimport memmove, memset

cdef enum:
    # The widths for a queue's last runs.
    HALF_LANES = (LANES + 1) // 2
    QUARTER_LANES = (LANES + 3) // 4


cdef struct Lanes:
    Arena arena
    BlockStruct block
    Direct direct  # the connections that the block leaves out
    float* begun  # [row * width + lane]: their sums, and 0 in the hidden rows
    Wiring wiring  # the network being loaded
    int width  # of the block: LANES, HALF_LANES or QUARTER_LANES
    int n_slots  # each row has room for a term from every slot
    int* place_of  # [row * n_slots + slot]: 0 if no lane has that term
    int* term_of  # [place]: the reverse
    int* n_users  # [place]
    int* free_places
    int n_free
    int n_places  # handed out so far; place 0 is never used
    int* used  # [lane * 2 * n_connections]: the places of each lane's weights
    int n_changed  # the rows before this one have changed since the last refresh
    int[LANES] n_used
    int[LANES] n_hidden


cdef inline void clear_place(Block block, int place) noexcept nogil:
    cdef int lane
    for lane in range(LANES):
        block.weight[place * LANES + lane] = NAN


cdef int prepare_lanes(Shape shape, Size size, Lanes* lanes) except -1 nogil:
    """Make room, in lanes that are all empty, for genomes up to this size."""
    lanes.width = LANES
    if fits(size, lanes.wiring.room):
        return 0
    cdef Size room = Size(size.n_nodes * 5 // 4 + 2, size.n_connections * 5 // 4 + 8)
    cdef Arena* arena = &lanes.arena
    cdef size_t n_rows = shape.n_outputs + room.n_nodes, row
    lanes.n_slots = shape.n_inputs + n_rows
    cdef size_t n_terms = n_rows * lanes.n_slots, n_used = <size_t>LANES * 2 * room.n_connections
    cdef size_t n_places = min(n_terms, n_used) + 1
    if n_places * LANES > INT_MAX:  # the block's indices have 32 bits
        with gil:
            raise ValueError(f"a network of {size.n_connections:,} connections is too large to run")
    lanes.wiring.room = Size(0, 0)
    release(arena)
    allocate_block(arena, shape, room.n_nodes, n_terms, n_places, LANES, &lanes.block)
    allocate_direct(arena, shape, room, &lanes.direct)
    lanes.begun = <float*>take(arena, n_rows * LANES, sizeof(float))
    clear_place(&lanes.block, 0)  # at a narrow width, the first places lie here
    for row in range(n_rows):
        lanes.block.first[row] = lanes.block.last[row] = row * lanes.n_slots
    lanes.place_of = <int*>take(arena, n_terms, sizeof(int))
    lanes.term_of = <int*>take(arena, n_places, sizeof(int))
    lanes.n_users = <int*>take(arena, n_places, sizeof(int))
    lanes.free_places = <int*>take(arena, n_places, sizeof(int))
    lanes.used = <int*>take(arena, n_used, sizeof(int))
    lanes.n_free = lanes.n_places = lanes.n_changed = 0
    return allocate_wiring(shape, room, &lanes.wiring)


cdef void free_lanes(Lanes* lanes) noexcept nogil:
    release(&lanes.arena)
    release(&lanes.wiring.arena)


cdef int add_term(Lanes* lanes, int row, int slot) noexcept nogil:
    """Open a term that every lane lacks, and return its place."""
    cdef Block block = &lanes.block
    cdef int at = block.last[row], place
    if lanes.n_free:
        lanes.n_free -= 1
        place = lanes.free_places[lanes.n_free]
    else:
        lanes.n_places += 1
        place = lanes.n_places
        clear_place(block, place)
    while at > block.first[row] and block.source[at - 1] > slot:
        block.source[at] = block.source[at - 1]
        block.place[at] = block.place[at - 1]
        at -= 1
    block.source[at] = slot
    block.place[at] = place
    block.last[row] += 1
    lanes.term_of[place] = row * lanes.n_slots + slot
    lanes.place_of[lanes.term_of[place]] = place
    return place


cdef void remove_term(Lanes* lanes, int place) noexcept nogil:
    cdef Block block = &lanes.block
    cdef int row = lanes.term_of[place] // lanes.n_slots, at = block.first[row]
    while block.place[at] != place:
        at += 1
    block.last[row] -= 1
    memmove(block.source + at, block.source + at + 1, (block.last[row] - at) * sizeof(int))
    memmove(block.place + at, block.place + at + 1, (block.last[row] - at) * sizeof(int))
    lanes.place_of[lanes.term_of[place]] = 0
    lanes.free_places[lanes.n_free] = place
    lanes.n_free += 1


cdef void refresh_lanes(Lanes* lanes) noexcept nogil:
    """Work out again what the lanes have between them. Do so after loading and unloading."""
    cdef Block block = &lanes.block
    cdef int row, lane, kinds, n_hidden = 0
    for row in range(lanes.n_changed):
        kinds = 0
        for lane in range(lanes.width):
            kinds |= block.kind[row * lanes.width + lane]
        block.kinds[row] = kinds
    for lane in range(LANES):
        n_hidden = max(n_hidden, lanes.n_hidden[lane])
    block.n_hidden = n_hidden
    lanes.n_changed = 0


cdef inline void set_row(
    Lanes* lanes, int row, int lane, float bias, float response, int kind
) noexcept nogil:
    cdef int at = row * lanes.width + lane
    lanes.block.bias[at], lanes.block.response[at], lanes.block.kind[at] = bias, response, kind
    lanes.n_changed = max(lanes.n_changed, row + 1)


cdef bint wire_flat(Lanes* lanes, int lane, const Genome* genome) noexcept nogil:
    """Put in a network whose outputs only sum inputs, or else say that this is not one.

    Most are, and need no wiring.
    """
    cdef Direct direct = lanes.direct  # a copy, which no store in the loop can alias
    cdef int width = lanes.width, output
    cdef const Connection* link = genome.connections
    cdef const Node* node
    if not direct.n_inputs or lanes.block.lag or genome.n_nodes > direct.n_outputs:
        return False
    for output in range(genome.n_nodes):
        node = genome.nodes + output
        if not node.kind & SUM:
            return False
        set_row(lanes, output, lane, node.bias, node.response, node.kind)
    for _ in range(genome.n_connections):
        if source_of(link) >= direct.n_inputs:
            return False
        output = target_of(link) - direct.n_inputs
        set_direct(direct, width, lane, source_of(link), output, link.weight, link.enabled)
        link += 1
    return True


cdef void wire_lane(Lanes* lanes, int lane, const Genome* genome) noexcept nogil:
    """Put a genome's network in an empty lane, leaving the lane's values as they are."""
    cdef Block single = &lanes.wiring.block
    cdef int* used = lanes.used + <size_t>lane * 2 * lanes.wiring.room.n_connections
    cdef int width = lanes.width, n_used = 0, n_direct, row, term, slot, place
    clear_direct(&lanes.direct, width, lane)
    if wire_flat(lanes, lane, genome):
        return
    wire(genome, &lanes.wiring)
    for row in range(single.n_outputs + single.n_hidden):
        set_row(lanes, row, lane, single.bias[row], single.response[row], single.kind[row])
        n_direct = lanes.direct.n_inputs if row < single.n_outputs and single.kind[row] & SUM else 0
        for term in range(single.first[row], single.last[row]):
            slot = single.source[term]
            if slot < n_direct:
                set_direct(lanes.direct, width, lane, slot, row, single.weight[term], True)
                continue
            place = lanes.place_of[row * lanes.n_slots + slot] or add_term(lanes, row, slot)
            lanes.block.weight[place * width + lane] = single.weight[term]
            lanes.n_users[place] += 1
            used[n_used] = place
            n_used += 1
    lanes.n_used[lane] = n_used
    lanes.n_hidden[lane] = single.n_hidden


cdef void load_lane(Lanes* lanes, int lane, const Genome* genome) noexcept nogil:
    """Put a genome's network, with no memory, in an empty lane."""
    cdef Block block = &lanes.block
    cdef int row
    wire_lane(lanes, lane, genome)
    for row in range(block.n_outputs + lanes.n_hidden[lane]):
        block.value[(block.n_inputs + row) * lanes.width + lane] = 0


cdef void unload_lane(Lanes* lanes, int lane) noexcept nogil:
    cdef int* used = lanes.used + <size_t>lane * 2 * lanes.wiring.room.n_connections
    cdef int n_rows = lanes.block.n_outputs + lanes.n_hidden[lane], width = lanes.width, place, row
    cdef float* weights = lanes.block.weight + lane
    cdef int* n_users = lanes.n_users
    for place in used[:lanes.n_used[lane]]:
        weights[place * width] = NAN
        n_users[place] -= 1
        if not n_users[place]:
            remove_term(lanes, place)
    for row in range(n_rows):
        set_row(lanes, row, lane, 0, 0, 0)  # or an idle runner would go on dying
    lanes.n_used[lane] = lanes.n_hidden[lane] = 0


cdef inline bint can_narrow(const Lanes* lanes, int n_loaded) noexcept nogil:
    return lanes.width > QUARTER_LANES and 2 * n_loaded <= lanes.width


cdef void narrow_lanes(
    Lanes* lanes, const int* loaded, const Genome** genomes, int n_loaded
) noexcept nogil:
    """Move the loaded lanes, given in rising order, to the front of a block half as wide."""
    cdef Block block = &lanes.block
    cdef int half = lanes.width // 2, slot, lane
    for slot in range(block.n_inputs + block.n_outputs + block.n_hidden):
        for lane in range(n_loaded):
            block.value[slot * half + lane] = block.value[slot * lanes.width + loaded[lane]]
    for lane in loaded[:n_loaded]:
        unload_lane(lanes, lane)
    memset(lanes.begun, 0, block.n_outputs * LANES * sizeof(float))  # hidden rows will lie there
    lanes.width = half
    for lane in range(n_loaded):
        wire_lane(lanes, lane, genomes[lane])
    refresh_lanes(lanes)


cdef inline void activate_block(Lanes* lanes, int width) noexcept nogil:
    cdef float[LANES] total
    cdef BlockStruct block = lanes.block  # a copy, which no store to a value can alias
    sum_direct(&lanes.direct, block.value, width, lanes.begun)
    activate(&block, width, lanes.begun, total)


cdef void activate_lanes(Lanes* lanes) noexcept nogil:
    if lanes.width > HALF_LANES:  # each call is compiled for its own width
        activate_block(lanes, LANES)
    elif lanes.width > QUARTER_LANES:
        activate_block(lanes, HALF_LANES)
    else:
        activate_block(lanes, QUARTER_LANES)


cdef int activate_all(
    Shape shape, const Genome* genomes, const float[:, ::1] inputs, float[:, :, ::1] outputs
) except -1 nogil:
    """Run each genome over the samples in order, which a recurrent one takes as a sequence."""
    cdef Lanes lanes
    cdef Size size = Size(0, 0)
    cdef int n_genomes = outputs.shape[0], first = 0, n_loaded, width, lane, index
    cdef Py_ssize_t sample
    cdef float* value
    cdef float number
    memset(&lanes, 0, sizeof(Lanes))
    for index in range(n_genomes):
        include_size(&size, genomes + index)
    try:
        prepare_lanes(shape, size, &lanes)
        value = lanes.block.value
        while first < n_genomes:
            n_loaded = min(<int>LANES, n_genomes - first)
            while can_narrow(&lanes, n_loaded):
                narrow_lanes(&lanes, NULL, NULL, 0)
            for lane in range(n_loaded):
                load_lane(&lanes, lane, genomes + first + lane)
            refresh_lanes(&lanes)
            width = lanes.width
            for sample in range(inputs.shape[0]):
                for index in range(shape.n_inputs):
                    number = inputs[sample, index]
                    for lane in range(width):
                        value[index * width + lane] = number
                activate_lanes(&lanes)
                for lane in range(n_loaded):
                    for index in range(shape.n_outputs):
                        outputs[first + lane, sample, index] = (
                            value[(shape.n_inputs + index) * width + lane]
                        )
            for lane in range(n_loaded):
                unload_lane(&lanes, lane)
            first += n_loaded
    finally:
        free_lanes(&lanes)
    return 0
