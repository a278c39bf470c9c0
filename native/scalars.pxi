# The types and primitives of portable code in C; portable/scalars.py has them in Python.

from libc.string cimport memcpy

cdef extern from *:
    enum: LANES  # agents in a block; the build sets it
    # Nothing else points into such an array, so a lane loop need not check that on every tick.
    ctypedef float* OwnFloats "float* __restrict"
    ctypedef int* OwnInts "int* __restrict"

ctypedef int i32
ctypedef float f32
ctypedef double f64
ctypedef i32* Ints
ctypedef f32* Floats
ctypedef f64* Doubles


cdef inline f32 mul(f32 a, f32 b) noexcept nogil:
    return a * b  # the build forbids contraction


cdef inline i32 bits_of(f32 value) noexcept nogil:
    cdef i32 bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline f32 from_bits(i32 bits) noexcept nogil:
    cdef f32 value
    memcpy(&value, &bits, sizeof(value))
    return value


ctypedef fused Scalar:
    i32
    f32


cdef inline Scalar pick(bint condition, Scalar yes, Scalar no) noexcept nogil:
    """Stand for `yes if condition else no`, with both sides computed first.

    Integers are picked with a mask. GCC threads jumps through a long run of integer branches until
    the loop cannot be vectorised, which makes the game 10 times slower.
    """
    if Scalar is f32:
        return yes if condition else no
    else:
        return no ^ ((yes ^ no) & -<i32>condition)
