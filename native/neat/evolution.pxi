# NEAT (Stanley and Miikkulainen, 2002): start, then judge and breed in turn.

from libc.stdint cimport uint64_t
from libc.string cimport memset


cdef inline Stream stream_for(const Evolution* it, int genome) noexcept nogil:
    return Stream(keyed(keyed(it.seed, it.generation), genome))


cdef int start_evolution(
    const Settings* settings, uint64_t seed, int n_terms, Evolution* it
) except -1 nogil:
    allocate_evolution(settings, seed, n_terms, it)
    return populate(it, 0)


cdef int populate(Evolution* it, int n_founders) except -1 nogil:
    """Make a first generation: mutants of the genomes already in place, or else fresh ones."""
    cdef Stream stream
    cdef Genome* genome
    cdef int index
    for index in range(n_founders):
        genome = it.genomes + index
        it.innovations.next_id = max(
            it.innovations.next_id, genome.nodes[genome.n_nodes - 1].id + 1
        )
    for index in range(n_founders, it.settings.population):
        stream = stream_for(it, index)
        genome = it.genomes + index
        if n_founders:
            copy_genome(it.genomes + index % n_founders, genome)
            mutate_structure(&it.settings, &it.innovations, &stream, genome)
            mutate_values(&it.settings, stream, genome)
        else:
            genome.n_nodes = genome.n_connections = 0
            fresh_genome(&it.settings, &stream, genome)
    for index in range(it.settings.population):
        it.about[index] = Member(-1, -1, False)
    it.n_species = 0
    return speciate(it)


cdef void judge(
    Evolution* it, const double* fitness, const double* terms, const double* weights
) noexcept nogil:
    """Rank the genomes and settle each species' quota.

    `fitness` selects. Stagnation is judged on terms[genome] . weights, which is often the same.
    """
    group_members(it, fitness)
    retire_stagnant(it, terms, weights)
    share_out(it, fitness)


cdef int breed_child(Evolution* it, const Species* species, int child) except -1 nogil:
    """Make one child from the species' fittest members, and return its fitter parent."""
    cdef Stream stream = stream_for(it, child)
    cdef double share = it.settings.survival_threshold * species.size
    cdef int n_parents = min(max(<int>share + (share > <int>share), 2), species.size)
    cdef int first = below(&stream, n_parents), second = first
    if chance(&stream, it.settings.crossover_rate):
        second = below(&stream, n_parents)
    cdef int fitter = it.members[species.start + min(first, second)]
    cdef int other = it.members[species.start + max(first, second)]
    copy_genome(it.genomes + fitter, it.children + child)
    if other != fitter:
        cross_over(it.genomes + other, &stream, it.children + child)
    mutate_structure(&it.settings, &it.innovations, &stream, it.children + child)
    mutate_values(&it.settings, stream, it.children + child)
    return fitter


cdef int breed(Evolution* it) except -1 nogil:
    """Replace a generation that has been judged with the next."""
    cdef Species* species
    cdef int index, place, parent, child = 0, n_living = 0
    it.generation += 1
    if it.extinct:
        return populate(it, 0)
    memset(it.innovations.node_id, 0, (it.innovations.mask + 1) * sizeof(int))
    for index in range(it.n_species):
        species = it.species + index
        if not species.quota:
            continue
        for place in range(species.quota):
            prefetch_genes(it.children + min(child + 1, it.settings.population - 1))
            if place < species.n_elites:
                parent = it.members[species.start + place]
                copy_genome(it.genomes + parent, it.children + child)
            else:
                parent = breed_child(it, species, child)
            it.about[child] = Member(n_living, parent, place < species.n_elites)
            child += 1
        if it.settings.inherit_species:
            copy_genome(it.genomes + it.members[species.start], &species.representative)
        it.species[index], it.species[n_living] = it.species[n_living], it.species[index]
        n_living += 1
    it.n_species = n_living
    it.genomes, it.children = it.children, it.genomes
    return speciate(it)
