"""The rewards and NEAT settings that Skyline Run is trained with unless others are given."""

from rewardsmith.kernels.portable.skyline_senses import N_BUTTONS, N_SENSES
from rewardsmith.neat import Choice, NeatConfig, Trait

# In the order of the outcome's terms in kernels/portable/skyline_outcome.py.
HAND_TUNED = {
    "checkpoint_bonus": 250.0,
    "clear_bonus": 1500.0,
    "time_bonus": 0.5,
    "death_penalty": 25.0,
}

SKYLINE_NEAT = NeatConfig(
    n_inputs=N_SENSES,
    n_outputs=N_BUTTONS,
    activation=Choice("clamped"),
    weight=Trait(mutate_rate=0.2, mutate_power=0.8, replace_rate=0.01),
    bias=Trait(mutate_rate=0.2, mutate_power=0.8, replace_rate=0.01),
    enable_rate=0.01,
    node_add_prob=0.03,
    node_delete_prob=0.02,
    conn_add_prob=0.1,
    conn_delete_prob=0.1,
    structural_mutation_surer=False,
    compatibility_threshold=1.2,
    compatibility_weight_coefficient=0.5,
    target_species=5,
    crossover_rate=0.75,
)
