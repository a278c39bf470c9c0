# A block whose lanes are loaded and unloaded one at a time, while the others run on.

from libc.math cimport NAN
from libc.string cimport memmove, memset

cdef enum:
    NARROW = (LANES + 1) // 2  # the width for a queue's last few runs


cdef struct Lanes:
    Arena arena
    BlockStruct block
    Wiring wiring  # the network being loaded
    int width  # of the block: LANES or NARROW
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
    lanes.wiring.room = Size(0, 0)
    release(arena)
    allocate_block(arena, shape, room.n_nodes, n_terms, n_places, LANES, &lanes.block)
    clear_place(&lanes.block, 0)  # at the narrow width, place 1 lies here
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


cdef void wire_lane(Lanes* lanes, int lane, const Genome* genome) noexcept nogil:
    """Put a genome's network in an empty lane, leaving the lane's values as they are."""
    cdef Block block = &lanes.block, single = &lanes.wiring.block
    cdef int* used = lanes.used + <size_t>lane * 2 * lanes.wiring.room.n_connections
    cdef int width = lanes.width, row, term, place
    cdef const int* source = single.source  # copies, which no store in the loop can alias
    cdef const float* weight = single.weight
    cdef float* weights = block.weight + lane
    cdef int* n_users = lanes.n_users
    cdef const int* place_of
    wire(genome, &lanes.wiring)
    cdef int n_rows = single.n_outputs + single.n_hidden
    for row in range(n_rows):
        block.bias[row * width + lane] = single.bias[row]
        block.response[row * width + lane] = single.response[row]
        block.kind[row * width + lane] = single.kind[row]
        place_of = lanes.place_of + row * lanes.n_slots
        for term in range(single.first[row], single.last[row]):
            place = place_of[source[term]]
            if not place:
                place = add_term(lanes, row, source[term])
            weights[place * width] = weight[term]
            n_users[place] += 1
            used[term] = place
    lanes.n_used[lane] = single.last[n_rows - 1]
    lanes.n_hidden[lane] = single.n_hidden
    lanes.n_changed = max(lanes.n_changed, n_rows)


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
        lanes.block.kind[row * width + lane] = 0
        lanes.block.bias[row * width + lane] = 0  # or an idle runner would go on dying
    lanes.n_used[lane] = lanes.n_hidden[lane] = 0
    lanes.n_changed = max(lanes.n_changed, n_rows)


cdef void narrow_lanes(
    Lanes* lanes, const int* loaded, const Genome** genomes, int n_loaded
) noexcept nogil:
    """Move the loaded lanes, given in rising order, to the front of a block of the narrow width."""
    cdef Block block = &lanes.block
    cdef int slot, lane
    for slot in range(block.n_inputs + block.n_outputs + block.n_hidden):
        for lane in range(n_loaded):
            block.value[slot * NARROW + lane] = block.value[slot * LANES + loaded[lane]]
    for lane in loaded[:n_loaded]:
        unload_lane(lanes, lane)
    lanes.width = NARROW
    for lane in range(n_loaded):
        wire_lane(lanes, lane, genomes[lane])
    refresh_lanes(lanes)


cdef void activate_lanes(Lanes* lanes) noexcept nogil:
    cdef float[LANES] total
    cdef BlockStruct block = lanes.block  # a copy, which no store to a value can alias
    if lanes.width == LANES:  # each call is compiled for its own width
        activate(&block, LANES, total)
    else:
        activate(&block, NARROW, total)


cdef int activate_all(
    Shape shape, const Genome* genomes, const float[:, ::1] inputs, float[:, :, ::1] outputs
) except -1 nogil:
    """Run each genome over the samples in order, which a recurrent one takes as a sequence."""
    cdef Lanes lanes
    cdef Size size = Size(0, 0)
    cdef int n_genomes = outputs.shape[0], first = 0, n_loaded, lane, index
    cdef Py_ssize_t sample
    cdef float* value
    memset(&lanes, 0, sizeof(Lanes))
    for index in range(n_genomes):
        include_size(&size, genomes + index)
    try:
        prepare_lanes(shape, size, &lanes)
        value = lanes.block.value
        while first < n_genomes:
            n_loaded = min(<int>LANES, n_genomes - first)
            for lane in range(n_loaded):
                load_lane(&lanes, lane, genomes + first + lane)
            refresh_lanes(&lanes)
            for sample in range(inputs.shape[0]):
                for index in range(shape.n_inputs):
                    for lane in range(LANES):
                        value[index * LANES + lane] = inputs[sample, index]
                activate_lanes(&lanes)
                for lane in range(n_loaded):
                    for index in range(shape.n_outputs):
                        outputs[first + lane, sample, index] = (
                            value[(shape.n_inputs + index) * LANES + lane]
                        )
            for lane in range(n_loaded):
                unload_lane(&lanes, lane)
            first += n_loaded
    finally:
        free_lanes(&lanes)
    return 0
