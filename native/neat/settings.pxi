# The engine's settings. Python checks them (see NeatConfig) and passes a dict of these names.

cdef struct Trait:
    # How one number in a gene starts and mutates.
    float init_mean
    float init_stdev
    bint init_uniform
    float mutate_rate
    float mutate_power
    float replace_rate
    float min_value
    float max_value


cdef struct Choice:
    # How a node's activation or aggregation starts and mutates, as sets of kind bits.
    int initial
    int options
    float mutate_rate


cdef enum:
    BY_MAX
    BY_MIN
    BY_MEAN
    BY_MEDIAN
    BY_MIDPOINT  # the mean of the two middle members


cdef struct Settings:
    int n_inputs
    int n_outputs
    int n_hidden
    int max_nodes
    int population
    bint recurrent
    bint one_input  # the first genomes each connect a single input
    bint direct  # they connect inputs to outputs even when there are hidden nodes
    bint to_hidden
    float connected_share
    float enabled_share
    Trait weight
    Trait bias
    Trait response
    Choice activation
    Choice aggregation
    float power_octaves
    float enable_rate
    float disable_rate
    float node_add_prob
    float node_delete_prob
    float conn_add_prob
    float conn_delete_prob
    bint single_structural_mutation
    bint structural_mutation_surer
    int conn_add_tries
    float crossover_rate
    float compatibility_threshold
    float compatibility_disjoint_coefficient
    float compatibility_weight_coefficient
    bint inherit_species
    int target_species
    int max_species
    int species_measure
    int max_stagnation
    int species_elitism
    bint reset_on_extinction
    int elitism
    int min_species_size
    double survival_threshold
    double size_inertia


cdef struct Mutation:
    # The settings that may change while a population evolves (see NeatConfig.mutation).
    float weight_mutate_rate, weight_mutate_power, weight_replace_rate
    float bias_mutate_rate, bias_mutate_power, bias_replace_rate
    float node_add_prob, node_delete_prob, conn_add_prob, conn_delete_prob


cdef void apply_mutation(const Mutation* mutation, Settings* settings) noexcept nogil:
    settings.weight.mutate_rate = mutation.weight_mutate_rate
    settings.weight.mutate_power = mutation.weight_mutate_power
    settings.weight.replace_rate = mutation.weight_replace_rate
    settings.bias.mutate_rate = mutation.bias_mutate_rate
    settings.bias.mutate_power = mutation.bias_mutate_power
    settings.bias.replace_rate = mutation.bias_replace_rate
    settings.node_add_prob = mutation.node_add_prob
    settings.node_delete_prob = mutation.node_delete_prob
    settings.conn_add_prob = mutation.conn_add_prob
    settings.conn_delete_prob = mutation.conn_delete_prob
