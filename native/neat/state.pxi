# All that a population carries from one generation to the next.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy


cdef struct Species:
    int id
    int improved  # the generation in which its record last rose; -1 until it has one
    int size
    int start  # of its members in `Evolution.members`
    int quota  # its genomes in the next generation; 0 if it dies out
    int n_elites
    Genome representative
    double* record  # [n_terms]: its best so far, as terms that any weights can score again


cdef struct Member:
    int species  # an index into `Evolution.species`
    int parent  # the fitter parent's index in the generation before; -1 in the first
    bint unchanged  # an exact copy of that parent


cdef struct Evolution:
    Arena arena
    Settings settings
    uint64_t seed
    int generation
    int n_terms
    Genome* genomes
    Genome* children
    Member* about  # [genome]
    InnovationTable innovations
    Species* species
    int n_species
    int next_species_id
    float threshold
    bint extinct  # the generation last judged is to be replaced by a fresh one
    int* ranking  # genomes, fittest first
    int* members  # the same, grouped by species
    int* order  # scratch, one for each genome
    int* scratch
    double* keys
    double* measure  # [n_terms]: scratch


cdef inline int smallest_species(const Settings* settings) noexcept nogil:
    return min(max(settings.min_species_size, settings.elitism, 1), settings.population)


cdef int allocate_evolution(
    const Settings* settings, uint64_t seed, int n_terms, Evolution* it
) except -1 nogil:
    cdef Arena* arena = &it.arena
    cdef int size = settings.population, n_entries = 2, index
    it.settings = settings[0]
    it.seed = seed
    it.n_terms = n_terms
    it.threshold = settings.compatibility_threshold
    it.genomes = <Genome*>take(arena, size, sizeof(Genome))
    it.children = <Genome*>take(arena, size, sizeof(Genome))
    it.about = <Member*>take(arena, size, sizeof(Member))
    it.ranking = <int*>take(arena, size, sizeof(int))
    it.members = <int*>take(arena, size, sizeof(int))
    it.order = <int*>take(arena, size, sizeof(int))
    it.scratch = <int*>take(arena, size, sizeof(int))
    it.keys = <double*>take(arena, size, sizeof(double))
    it.measure = <double*>take(arena, n_terms, sizeof(double))
    it.species = <Species*>take(arena, it.settings.max_species, sizeof(Species))
    cdef double* records = <double*>take(arena, it.settings.max_species, n_terms * sizeof(double))
    for index in range(it.settings.max_species):
        it.species[index].record = records + <size_t>index * n_terms
    while n_entries < 2 * size:
        n_entries *= 2
    it.innovations.mask = n_entries - 1
    it.innovations.next_id = settings.n_inputs + settings.n_outputs + settings.n_hidden
    it.innovations.innovation = <int64_t*>take(arena, n_entries, sizeof(int64_t))
    it.innovations.node_id = <int*>take(arena, n_entries, sizeof(int))
    it.innovations.walk = <int*>take(arena, 2 * settings.max_nodes, sizeof(int))
    return 0


cdef int copy_evolution(const Evolution* original, uint64_t seed, Evolution* it) except -1 nogil:
    """Become another population of the same sizes, judged or not, and go on from a new seed."""
    cdef int size = it.settings.population, index
    cdef Species own
    it.settings = original.settings
    it.seed = seed
    it.generation = original.generation
    it.innovations.next_id = original.innovations.next_id
    it.n_species = original.n_species
    it.next_species_id = original.next_species_id
    it.threshold = original.threshold
    it.extinct = original.extinct
    memcpy(it.about, original.about, size * sizeof(Member))
    memcpy(it.ranking, original.ranking, size * sizeof(int))
    memcpy(it.members, original.members, size * sizeof(int))
    for index in range(size):
        copy_genome(original.genomes + index, it.genomes + index)
    for index in range(it.n_species):
        own = it.species[index]
        it.species[index] = original.species[index]
        it.species[index].representative, it.species[index].record = own.representative, own.record
        copy_genome(&original.species[index].representative, &it.species[index].representative)
        memcpy(own.record, original.species[index].record, it.n_terms * sizeof(double))
    return 0


cdef void free_evolution(Evolution* it) noexcept nogil:
    cdef int index
    if it.species != NULL:  # else allocation failed before any genome held memory
        for index in range(it.settings.population):
            free_genome(it.genomes + index)
            free_genome(it.children + index)
        for index in range(it.settings.max_species):
            free_genome(&it.species[index].representative)
    release(&it.arena)
