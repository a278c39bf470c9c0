# Species: who belongs to which, which have stagnated, and how many children each may have.

from libc.math cimport INFINITY
from libc.string cimport memcpy, memset


cdef int find_species(Evolution* it, const Genome* genome, int parents) except -1 nogil:
    """Return the nearest species that fits, else a new one. The parents' wins a tie.

    With `inherit_species`, it wins whenever it fits.
    """
    cdef bint full = it.n_species == it.settings.max_species  # then the nearest must do
    cdef int index, closest = 0 if full else -1
    cdef float apart, least = INFINITY if full else it.threshold
    if parents >= 0:
        apart = distance(&it.settings, genome, &it.species[parents].representative, least)
        if apart < it.threshold and it.settings.inherit_species:
            return parents
        if apart < least or full:
            closest, least = parents, apart
    for index in range(it.n_species):
        if index != parents:
            apart = distance(&it.settings, genome, &it.species[index].representative, least)
            if apart < least:
                closest, least = index, apart
    if closest >= 0:
        return closest
    cdef Species* founded = it.species + it.n_species
    copy_genome(genome, &founded.representative)
    founded.id = it.next_species_id
    founded.improved = -1
    it.next_species_id += 1
    it.n_species += 1
    return it.n_species - 1


cdef void keep_species(Evolution* it) noexcept nogil:
    """Count each species' members, and drop the species that have none."""
    cdef int* moved_to = it.scratch
    cdef int index, n_kept = 0, start = 0
    for index in range(it.n_species):
        it.species[index].size = 0
    for index in range(it.settings.population):
        it.species[it.about[index].species].size += 1
    for index in range(it.n_species):
        if it.species[index].size:
            it.species[index].start = start
            start += it.species[index].size
            it.species[index], it.species[n_kept] = it.species[n_kept], it.species[index]
            moved_to[index] = n_kept
            n_kept += 1
    it.n_species = n_kept
    for index in range(it.settings.population):
        it.about[index].species = moved_to[it.about[index].species]


cdef int follow_representatives(Evolution* it, int* placed) except -1 nogil:
    """Place in each species the genome nearest its representative, to be the next one."""
    cdef Genome* representative
    cdef int size = it.settings.population, first_child = 0, species, turn, index, closest
    cdef float apart, least
    for species in range(it.n_species):
        representative = &it.species[species].representative
        closest, least = -1, INFINITY
        for turn in range(first_child, first_child + size):  # its own children are the likeliest
            index = turn if turn < size else turn - size
            if not placed[index]:
                apart = distance(&it.settings, it.genomes + index, representative, least)
                if closest < 0 or apart < least:
                    closest, least = index, apart
                    if least == 0:
                        break
        placed[closest] = True
        it.about[closest].species = species
        copy_genome(it.genomes + closest, representative)
        first_child = (first_child + it.species[species].quota) % size  # may be stale, by `replace`
    return 0


cdef int speciate(Evolution* it) except -1 nogil:
    """Place every genome. `about[i].species` comes in as its parents' species, or -1."""
    cdef int* placed = it.order
    cdef int index
    memset(placed, 0, it.settings.population * sizeof(int))
    if not it.settings.inherit_species:
        follow_representatives(it, placed)
    for index in range(it.settings.population):
        if not placed[index]:
            it.about[index].species = find_species(it, it.genomes + index, it.about[index].species)
    keep_species(it)
    cdef int target = min(it.settings.target_species, it.settings.max_species)
    if target and it.n_species != target:
        it.threshold *= <float>1.125 if it.n_species > target else <float>0.875
        it.threshold = max(it.threshold, <float>1e-3)
    return 0


cdef void group_members(Evolution* it, const double* fitness) noexcept nogil:
    cdef int* filled = it.order
    cdef int genome, species
    rank(fitness, it.settings.population, it.scratch, it.ranking)
    memset(filled, 0, it.n_species * sizeof(int))
    for genome in it.ranking[:it.settings.population]:
        species = it.about[genome].species
        it.members[it.species[species].start + filled[species]] = genome
        filled[species] += 1


cdef inline double weigh(const double* terms, const double* weights, int n_terms) noexcept nogil:
    cdef double total = 0
    cdef int term
    for term in range(n_terms):
        total += terms[term] * weights[term]
    return total


cdef void measure_species(
    Evolution* it, const Species* species, const double* terms
) noexcept nogil:
    """Fill `it.measure` with the mean terms of the members that stand for the species."""
    cdef int how = it.settings.species_measure, first = 0, count = 1, term, genome
    if how == BY_MIN:
        first = species.size - 1
    elif how == BY_MEAN:
        count = species.size
    elif how != BY_MAX:
        first = (species.size - 1) // 2
        count += how == BY_MIDPOINT and species.size % 2 == 0
    cdef const int* members = it.members + species.start + first
    cdef double top, offset
    for term in range(it.n_terms):
        # Measured from one member, the mean of equal values is exact whatever their count.
        top = terms[members[0] * it.n_terms + term]
        offset = 0
        for genome in members[:count]:
            offset += (terms[genome * it.n_terms + term] - top) / count
        it.measure[term] = top + offset


cdef void retire_stagnant(Evolution* it, const double* terms, const double* weights) noexcept nogil:
    """Give each species that lives on its minimum quota, and the others none.

    A record is scored again under today's weights, so that new weights never look like progress.
    """
    cdef Species* species
    cdef int index, place, best_species = it.about[it.ranking[0]].species
    cdef bint stagnant, all_stagnant = True
    for index in range(it.n_species):
        species = it.species + index
        measure_species(it, species, terms)
        it.keys[index] = weigh(it.measure, weights, it.n_terms)
        if species.improved < 0 or it.keys[index] > weigh(species.record, weights, it.n_terms):
            memcpy(species.record, it.measure, it.n_terms * sizeof(double))
            species.improved = it.generation
    rank(it.keys, it.n_species, it.scratch, it.order)
    for place in range(it.n_species):
        species = it.species + it.order[place]
        stagnant = it.generation - species.improved >= it.settings.max_stagnation
        all_stagnant &= stagnant
        stagnant &= place >= it.settings.species_elitism and it.order[place] != best_species
        species.quota = 0 if stagnant else smallest_species(&it.settings)
        species.n_elites = min(it.settings.elitism, species.size, species.quota)
    it.extinct = all_stagnant & it.settings.reset_on_extinction & (it.settings.species_elitism == 0)
    if all_stagnant:
        it.species[best_species].n_elites = max(it.species[best_species].n_elites, 1)


cdef void share_out(Evolution* it, const double* fitness) noexcept nogil:
    """Divide the rest of the population among the living species by their shared fitness.

    Fitness counts from the generation's worst and is scaled by its range, so that neither its
    offset nor its unit matters.
    """
    cdef int size = it.settings.population, n_free = size, n_alive = 0, index, genome
    cdef double worst = fitness[it.ranking[size - 1]], spread = fitness[it.ranking[0]] - worst
    cdef double total = 0, inertia = it.settings.size_inertia if spread > 0 else 1
    cdef Species* species
    for index in range(it.n_species):
        species = it.species + index
        it.keys[index] = 0
        if species.quota and spread > 0:
            for genome in it.members[species.start:species.start + species.size]:
                it.keys[index] += (fitness[genome] - worst) / spread / species.size
        total += it.keys[index]
        n_free -= species.quota
        n_alive += species.size if species.quota else 0

    cdef double wanted, all_wanted = 0
    for index in range(it.n_species):
        species = it.species + index
        wanted = inertia * species.size / n_alive if species.quota else 0
        wanted += (1 - inertia) * it.keys[index] / total if total > 0 else 0
        it.keys[index] = max(wanted * size - species.quota, 1e-9) if species.quota else 0
        all_wanted += it.keys[index]

    # Whole shares first; the largest remainders get what is left.
    cdef int n_left = n_free, whole
    for index in range(it.n_species):
        wanted = it.keys[index] / all_wanted * n_free
        whole = <int>wanted
        it.keys[index] = wanted - whole if it.species[index].quota else -1
        it.species[index].quota += whole
        n_left -= whole
    rank(it.keys, it.n_species, it.scratch, it.order)
    for index in it.order[:n_left]:
        it.species[index].quota += 1
