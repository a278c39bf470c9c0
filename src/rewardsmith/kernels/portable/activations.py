"""Node activations, with the names and scalings of neat-python.

Each kind is one bit, so that the kinds present in a block of lanes form a set.
"""

from .elementary import clamp, exp, log, magnitude, sin, tanh
from .scalars import f32, i32, mul, portable

SIGMOID = 1 << 0
TANH = 1 << 1
SIN = 1 << 2
GAUSS = 1 << 3
RELU = 1 << 4
ELU = 1 << 5
LELU = 1 << 6
SELU = 1 << 7
SOFTPLUS = 1 << 8
IDENTITY = 1 << 9
CLAMPED = 1 << 10
INV = 1 << 11
LOG = 1 << 12
EXP = 1 << 13
ABS = 1 << 14
HAT = 1 << 15
SQUARE = 1 << 16
CUBE = 1 << 17


@portable
def within_sixty(z: f32) -> f32:
    return clamp(z, f32(-60.0), f32(60.0))


@portable
def activation(kind: i32, z: f32) -> f32:
    """Return one activation of ``z``. With a constant ``kind``, only its own lines are compiled."""
    zero: f32 = f32(0.0)
    one: f32 = f32(1.0)
    steep: f32 = within_sixty(mul(f32(5.0), z))
    if kind == SIGMOID:
        return one / (one + exp(-steep))
    if kind == TANH:
        return tanh(mul(f32(2.5), z))
    if kind == SIN:
        return sin(steep)
    if kind == GAUSS:
        held: f32 = clamp(z, f32(-3.4), f32(3.4))
        return exp(mul(f32(-5.0), mul(held, held)))
    if kind == RELU:
        return z if z > zero else zero
    if kind == ELU:
        dip: f32 = exp(z) - one
        return z if z > zero else dip
    if kind == LELU:
        return z if z > zero else mul(f32(0.005), z)
    if kind == SELU:
        deep_dip: f32 = mul(f32(1.6732632423543772), exp(z) - one)
        return mul(f32(1.0507009873554805), z if z > zero else deep_dip)
    if kind == SOFTPLUS:
        return mul(f32(0.2), log(one + exp(steep)))
    if kind == CLAMPED:
        return clamp(z, -one, one)
    if kind == INV:
        inverse: f32 = one / (one if z == zero else z)
        return zero if z == zero else inverse
    if kind == LOG:
        return log(clamp(z, f32(1e-7), f32(3e38)))
    if kind == EXP:
        return exp(within_sixty(z))
    if kind == ABS:
        return magnitude(z)
    if kind == HAT:
        return clamp(one - magnitude(z), zero, one)
    if kind == SQUARE:
        return mul(z, z)
    if kind == CUBE:
        return mul(mul(z, z), z)
    return z
