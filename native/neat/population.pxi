# The engine as Python sees it. rewardsmith.Neat checks the arguments and the order of calls.

cimport cython
from libc.stdint cimport uint64_t

include "snapshot.pxi"


@cython.final
cdef class Population:
    cdef Evolution it

    def __cinit__(self, Settings settings, uint64_t seed, founders=(), dict state=None):
        cdef int index, n_founders = min(len(founders), settings.population)
        allocate_evolution(&settings, seed, 1, &self.it)
        if state is not None:
            import_state(state, &self.it)
            return
        for index in range(n_founders):
            import_genes(founders[index], self.it.genomes + index)
        with nogil:
            populate(&self.it, n_founders)

    def __dealloc__(self):
        free_evolution(&self.it)

    @property
    def generation(self):
        return self.it.generation

    @property
    def n_species(self):
        return self.it.n_species

    cdef const Genome* genome(self, int index) except NULL:
        if not 0 <= index < self.it.settings.population:
            raise IndexError(f"there is no genome {index}")
        return self.it.genomes + index

    def genes(self, int index):
        return export_genes(self.genome(index))

    def network(self, int index):
        cdef Network network = Network.__new__(Network)
        network.wire(shape_of(&self.it.settings), self.genome(index))
        return network

    def networks(self, const int[::1] chosen):
        cdef NetworkBatch networks = NetworkBatch.__new__(NetworkBatch)
        cdef int at
        for at in range(chosen.shape[0]):
            self.genome(chosen[at])  # which checks the index
        networks.load(shape_of(&self.it.settings), self.it.genomes, chosen)
        return networks

    def replace(self, dict genes_by_index):
        cdef int index
        for index, genes in genes_by_index.items():
            import_genes(genes, <Genome*>self.genome(index))
            self.it.about[index].unchanged = False
        speciate(&self.it)

    def species_ids(self):
        cdef Member member
        return [
            self.it.species[member.species].id
            for member in self.it.about[:self.it.settings.population]
        ]

    def species(self):
        cdef Species each
        return [(each.id, each.improved) for each in self.it.species[:self.it.n_species]]

    def elites(self):
        cdef int index
        return {
            index: self.it.about[index].parent
            for index in range(self.it.settings.population)
            if self.it.about[index].unchanged
        }

    @property
    def extinct(self):
        return self.it.extinct

    def state(self):
        return export_state(&self.it)

    def activate(self, const float[:, ::1] inputs, float[:, :, ::1] outputs):
        cdef Settings* settings = &self.it.settings
        if (inputs.shape[1], outputs.shape[0], outputs.shape[1], outputs.shape[2]) != (
            settings.n_inputs, settings.population, inputs.shape[0], settings.n_outputs
        ):
            raise ValueError("the inputs or outputs do not fit the population")
        with nogil:
            activate_all(shape_of(settings), self.it.genomes, inputs, outputs)

    def set_mutation(self, Mutation mutation):
        apply_mutation(&mutation, &self.it.settings)

    def advance(self, const double[::1] fitness, const double[::1] merit):
        cdef double weight = 1
        if not fitness.shape[0] == merit.shape[0] == self.it.settings.population:
            raise ValueError("there must be one fitness for each genome")
        with nogil:
            judge(&self.it, &fitness[0], &merit[0], &weight)
            breed(&self.it)
