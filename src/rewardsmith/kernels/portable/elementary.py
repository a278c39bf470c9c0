"""Elementary functions in float32 that give the same bits on every machine, unlike libm's.

Each reduces its argument to a short interval and sums a Taylor series there. The error is a few
units in the last place.
"""

from .scalars import bits_of, f32, from_bits, i32, mul, portable


@portable
def clamp(x: f32, low: f32, high: f32) -> f32:
    """Return ``x`` held within the bounds; NaN gives ``low``."""
    lowered: f32 = x if x < high else high
    return lowered if x > low else low  # neither comparison waits for the other


@portable
def magnitude(x: f32) -> f32:
    return from_bits(bits_of(x) & 0x7FFFFFFF)


@portable
def nearest(x: f32) -> f32:
    """Round ``x``, below 2**22 in size, by adding a number so large that the fraction drops off."""
    return (x + f32(12582912.0)) - f32(12582912.0)


@portable
def expm1_near_zero(r: f32) -> f32:
    """Return e**r - 1 for |r| <= ln(2) / 2. The terms are paired to shorten the chain of waits."""
    r2: f32 = mul(r, r)
    low: f32 = f32(1 / 2) + mul(r, f32(1 / 6))
    middle: f32 = f32(1 / 24) + mul(r, f32(1 / 120))
    high: f32 = f32(1 / 720) + mul(r, f32(1 / 5040))
    return r + mul(r2, low + mul(r2, middle + mul(r2, high)))


@portable
def power_of_two(n: f32) -> f32:
    return from_bits((i32(n) + 127) << 23)


@portable
def exp2(x: f32) -> f32:
    """Return 2**x, exactly where ``x`` is whole. ``x`` is held within ±125."""
    held: f32 = clamp(x, f32(-125.0), f32(125.0))
    n: f32 = nearest(held)
    return mul(f32(1.0) + expm1_near_zero(mul(held - n, f32(0.6931471805599453))), power_of_two(n))


@portable
def exp(x: f32) -> f32:
    """Return e**x. ``x`` is held within ±86, so the result is always a normal number."""
    held: f32 = clamp(x, f32(-86.0), f32(86.0))
    n: f32 = nearest(mul(held, f32(1.4426950408889634)))
    # ln 2 comes in two parts, the first so short that its product with n is exact.
    r: f32 = (held - mul(n, f32(0.693359375))) + mul(n, f32(2.1219444005469057e-4))
    return mul(f32(1.0) + expm1_near_zero(r), power_of_two(n))


@portable
def log(x: f32) -> f32:
    """Return the natural logarithm of a positive, normal ``x``."""
    # x = m * 2**n with m within a factor of sqrt(2) of 1, and ln m = 2 atanh((m - 1) / (m + 1)).
    n: i32 = (bits_of(x) - 0x3F3504F3) >> 23
    m: f32 = from_bits(bits_of(x) - n * 0x800000)
    s: f32 = (m - f32(1.0)) / (m + f32(1.0))
    s2: f32 = mul(s, s)
    series: f32 = f32(2 / 3) + mul(s2, f32(2 / 5) + mul(s2, f32(2 / 7) + mul(s2, f32(2 / 9))))
    return mul(f32(n), f32(0.6931471805599453)) + mul(s, f32(2.0) + mul(s2, series))


@portable
def sin(x: f32) -> f32:
    """Return the sine of ``x``, for |x| up to a few hundred."""
    n: f32 = nearest(mul(x, f32(0.3183098861837907)))
    r: f32 = (x - mul(n, f32(3.140625))) - mul(n, f32(9.67653589793116e-4))
    r2: f32 = mul(r, r)
    tail: f32 = f32(-1 / 5040) + mul(r2, f32(1 / 362880) + mul(r2, f32(-1 / 39916800)))
    sine: f32 = r + mul(mul(r, r2), f32(-1 / 6) + mul(r2, f32(1 / 120) + mul(r2, tail)))
    return -sine if (i32(n) & 1) != 0 else sine


@portable
def tanh(x: f32) -> f32:
    """Return the hyperbolic tangent: exactly 0 at 0, and never beyond ±1. NaN gives 0."""
    doubled: f32 = clamp(magnitude(x + x), f32(0.0), f32(20.0))
    small: f32 = expm1_near_zero(doubled)
    large: f32 = exp(doubled) - f32(1.0)
    grown: f32 = small if doubled < f32(0.34) else large
    size: f32 = grown / (grown + f32(2.0))
    return -size if x < f32(0.0) else size
