"""Our own ``math.sin`` and its kin, which take the place of the C library's in a world.

They call nothing, so a loop around them can vectorise, and they give the same bits on every
processor, on a GPU and in CPython. Each reduces its argument to a short interval and sums a Taylor
series there. The error is a few units in the last place.
"""

import math
from decimal import Context

import numpy as np

from rewardsmith.kernels.portable.scalars import bits_of_double, double_from_bits

ROUNDER = 1.5 * 2**52  # added to a number, it leaves the nearest whole one in the low bits
# Each is a sum of parts. All but the last are short, so that their whole multiples are exact.
HALF_PI = 1.5707963109016418, 1.5893254712295857e-08, 6.123233995736766e-17
LN_2 = 0.6931471803691238, 1.9082149292705877e-10
SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
SMALLEST_NORMAL = 2.0**-1022

# The coefficients of each series after its first term, from the highest power down.
SIN = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(8, 0, -1))
COS = tuple((-1) ** n / math.factorial(2 * n) for n in range(8, 0, -1))
EXPM1 = tuple(1 / math.factorial(n) for n in range(5, 1, -1))
LOG1P = tuple(-((-1) ** n) / n for n in range(7, 1, -1))
ATAN = tuple((-1) ** n / (2 * n + 1) for n in range(18, 0, -1))

# Tables let exp and log do with short series. Without, they would be slower than the C library's.
STEP_BITS = 7
STEPS = 1 << STEP_BITS
_PRECISE = Context(prec=25)
_POINTS = np.roll(np.arange(STEPS // 2, 3 * STEPS // 2), STEPS // 2) / STEPS  # by step % STEPS
POWERS_LESS_ONE = np.array(
    [
        float(_PRECISE.subtract(_PRECISE.power(2, _PRECISE.divide(n, STEPS)), 1))
        for n in range(STEPS)
    ]
)
INVERSES = 1 / _POINTS
LOGS = np.array([float(_PRECISE.ln(_PRECISE.create_decimal(str(x)))) for x in _POINTS])


def series(x: float, coefficients: tuple[float, ...]) -> float:
    """Sum an even number of terms. Pairing them shortens the chain of waits."""
    total = coefficients[0] * x + coefficients[1]
    for index in range(2, len(coefficients), 2):
        total = total * (x * x) + (coefficients[index] * x + coefficients[index + 1])
    return total


def turned_sine(x: float, quarters: int) -> float:
    """Return the sine of ``x`` plus so many right angles.

    Beyond 10**8, it is that of a number within a unit or two in the last place of ``x``.
    """
    rounded = x * (2 / math.pi) + ROUNDER
    n = rounded - ROUNDER
    r = x - n * HALF_PI[0] - n * HALF_PI[1] - n * HALF_PI[2]
    r = 0.0 if abs(r) > 1 else r  # only where x is too coarse to stand for an angle
    sine = r + r * (r * r) * series(r * r, SIN)
    cosine = 1 + r * r * series(r * r, COS)
    quadrant = (bits_of_double(rounded) & 3) + quarters
    value = cosine if quadrant & 1 else sine
    return -value if quadrant & 2 else value


def sin(x: float) -> float:
    return turned_sine(np.float64(x), 0)


def cos(x: float) -> float:
    return turned_sine(np.float64(x), 1)


def tan(x: float) -> float:
    return sin(x) / cos(x)


def power_of_two(n: int) -> float:
    """Return 2**n, for n from -1022 to 1023. Only the low 11 bits of n count."""
    return double_from_bits(((n + 1023) & 0x7FF) << 52)


def split_exp(x: float) -> tuple[int, float]:
    """Return n, for ``power_of_two``, and y below 1 such that e**x is 2**n * (1 + y)."""
    rounded = x * (STEPS / (LN_2[0] + LN_2[1])) + ROUNDER
    n_steps, bits = rounded - ROUNDER, bits_of_double(rounded)
    r = x - n_steps * (LN_2[0] / STEPS) - n_steps * (LN_2[1] / STEPS)
    coarse, fine = POWERS_LESS_ONE[bits & (STEPS - 1)], r + r * r * series(r, EXPM1)
    return bits >> STEP_BITS, coarse + (1 + coarse) * fine


def exp(x: float) -> float:
    x = np.float64(x)
    n, y = split_exp(math.copysign(750.0, x) if abs(x) > 750 else x)
    spare = 100 if x > 0 else -100  # two factors reach the largest and the smallest numbers
    return (1 + y) * power_of_two(n - spare) * power_of_two(spare)


def tanh(x: float) -> float:
    x = np.float64(x)
    n, y = split_exp(40.0 if abs(x) > 20 else 2 * abs(x))
    grown = y * power_of_two(n) + (power_of_two(n) - 1)
    return math.copysign(grown / (grown + 2), x)


def log(x: float) -> float:
    x, lift = np.float64(x), 0
    if not SMALLEST_NORMAL <= x < math.inf:
        if not 0 < x < math.inf:
            return -math.inf if x == 0 else (x if x > 0 else math.nan)
        x, lift = x * 2.0**54, 54
    # x = 2**n * m, with m within a factor of sqrt(2) of 1, and m = a point of the tables * (1 + r).
    exponent = (bits_of_double(x) - SQRT_HALF_BITS) >> 52
    n = np.float64(np.int32(exponent - lift))
    m = double_from_bits(bits_of_double(x) - (exponent << 52))
    rounded = m + ROUNDER / STEPS
    point = bits_of_double(rounded) & (STEPS - 1)
    r: float = (m - (rounded - ROUNDER / STEPS)) * INVERSES[point]
    coarse: float = n * LN_2[0] + LOGS[point]
    return coarse + (r + (r * r * series(r, LOG1P) + n * LN_2[1]))


def atan2(y: float, x: float) -> float:
    y, x = np.float64(y), np.float64(x)
    is_steep = abs(y) > abs(x)
    ratio: float = (abs(x) if is_steep else abs(y)) / (abs(y) if is_steep else abs(x))
    ratio = ratio if abs(x) != abs(y) else (1.0 if y != 0 else 0.0)  # of two infinities or zeros
    is_wide = ratio > math.sqrt(2.0) - 1
    r = (ratio - 1) / (ratio + 1) if is_wide else ratio
    angle = (math.pi / 4 if is_wide else 0.0) + (r + r * (r * r) * series(r * r, ATAN))
    angle = math.pi / 2 - angle if is_steep else angle
    return math.copysign(math.pi - angle if bits_of_double(x) < 0 else angle, y)


def atan(x: float) -> float:
    return atan2(x, 1.0)


def hypot(x: float, y: float) -> float:
    x, y = abs(np.float64(x)), abs(np.float64(y))
    n = 600 if x + y > 2.0**500 else (-600 if x + y < 2.0**-400 else 0)  # so that squares fit
    across, up = x * power_of_two(-n), y * power_of_two(-n)
    length = math.sqrt(across * across + up * up) * power_of_two(n)
    return math.inf if x == math.inf or y == math.inf else length


_OURS = sin, cos, tan, exp, tanh, log, atan, atan2, hypot
SWAPS = {getattr(math, each.__name__): each for each in _OURS}
