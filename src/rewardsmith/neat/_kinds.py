"""The names of activations and aggregations, and the bits that the kernels know them by."""

from types import ModuleType

from rewardsmith.kernels.portable import activations, aggregations


def _bits(module: ModuleType) -> dict[str, int]:
    return {name.lower(): bit for name, bit in vars(module).items() if type(bit) is int}


ACTIVATIONS = _bits(activations)
AGGREGATIONS = _bits(aggregations)

KIND_NAMES = {
    activation_bit | aggregation_bit: (activation, aggregation)
    for activation, activation_bit in ACTIVATIONS.items()
    for aggregation, aggregation_bit in AGGREGATIONS.items()
}
