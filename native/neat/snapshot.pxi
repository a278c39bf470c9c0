# A population's state as Python data, from which it goes on exactly as it would have.


cdef dict export_state(const Evolution* it):
    cdef Member member
    cdef Species each
    cdef int size = it.settings.population, index
    return {
        "generation": it.generation,
        "next_node_id": it.innovations.next_id,
        "next_species_id": it.next_species_id,
        "threshold": it.threshold,
        "genomes": [export_genes(it.genomes + index) for index in range(size)],
        "members": [
            (member.species, member.parent, member.unchanged) for member in it.about[:size]
        ],
        "species": [
            (each.id, each.improved, each.record[0], export_genes(&each.representative))
            for each in it.species[:it.n_species]
        ],
    }


cdef int import_state(dict state, Evolution* it) except -1:
    """Undo `export_state`. The state must be sound: rewardsmith's Checkpoint checks that."""
    cdef Species* species
    cdef int index
    it.generation = state["generation"]
    it.innovations.next_id = state["next_node_id"]
    it.next_species_id = state["next_species_id"]
    it.threshold = state["threshold"]
    for index in range(it.settings.population):
        import_genes(state["genomes"][index], it.genomes + index)
        at, parent, unchanged = state["members"][index]
        it.about[index] = Member(at, parent, unchanged)
    it.n_species = len(state["species"])
    for index in range(it.n_species):
        species = it.species + index
        species.id, species.improved, species.record[0], genes = state["species"][index]
        import_genes(genes, &species.representative)
    keep_species(it)
    return 0
