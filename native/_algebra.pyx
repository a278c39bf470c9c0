# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False
"""The algebra of a Gaussian process. Its sums run in one stated order, unlike those of BLAS."""

from libc.math cimport sqrt  # IEEE 754 fixes its result, unlike the rest of libm

import numpy as np


cdef void add_rows(
    const double[:, ::1] weights, int column, double sign, const double[:, ::1] rows, int n_rows,
    int start, double* total,
) noexcept nogil:
    """Add sign * weights[row, column] * rows[row, start:] to total[start:], a row at a time."""
    cdef int row, at, whole = n_rows - n_rows % 4, width = rows.shape[1]
    cdef double a, b, c, d
    cdef const double* first
    for row in range(0, whole, 4):  # four at once, to load and store the total less often
        a, b = sign * weights[row, column], sign * weights[row + 1, column]
        c, d = sign * weights[row + 2, column], sign * weights[row + 3, column]
        first = &rows[row, 0]
        if a or b or c or d:  # half of a triangular matrix is zero
            for at in range(start, width):
                total[at] = (
                    total[at] + a * first[at] + b * first[width + at]
                    + c * first[2 * width + at] + d * first[3 * width + at]
                )
    for row in range(whole, n_rows):
        a, first = sign * weights[row, column], &rows[row, 0]
        for at in range(start, width):
            total[at] += a * first[at]


cdef object matrix(given, rows=None):
    array = np.ascontiguousarray(given, dtype=np.float64)
    if array.ndim != 2 or rows not in (None, len(array)):
        raise ValueError(f"a matrix of the shape {array.shape} does not fit")
    return array


def inner(left, right):
    cdef const double[:, ::1] a = matrix(left), b = matrix(right, len(left))
    result = np.zeros((a.shape[1], b.shape[1]))
    cdef double[:, ::1] total = result
    cdef int row
    with nogil:
        for row in range(a.shape[1]):
            add_rows(a, row, 1, b, a.shape[0], 0, &total[row, 0])
    return result


def cholesky(square, double least):
    result = matrix(square, square.shape[1]).copy()
    cdef double[:, ::1] upper = result
    cdef int row, at, size = upper.shape[0]
    cdef double pivot
    with nogil:
        for row in range(size):
            for at in range(row):
                upper[row, at] = 0
            add_rows(upper, row, -1, upper, row, row, &upper[row, 0])
            pivot = upper[row, row] = sqrt(max(upper[row, row], least))
            for at in range(row + 1, size):
                upper[row, at] /= pivot
    return result


def solve(factor, right):
    cdef const double[:, ::1] upper = matrix(factor, factor.shape[1])
    result = matrix(right, len(factor)).copy()
    cdef double[:, ::1] solved = result
    cdef int row, at
    cdef double reciprocal
    with nogil:
        for row in range(upper.shape[0]):
            add_rows(upper, row, -1, solved, row, 0, &solved[row, 0])
            reciprocal = 1 / upper[row, row]
            for at in range(solved.shape[1]):
                solved[row, at] *= reciprocal
    return result


cdef inline double decay(double x) noexcept nogil:
    """Return exp(-x), within 1e-6, as a 64th power."""
    x /= 64
    cdef double value = 1 / (1 + x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24)))))
    cdef int _
    for _ in range(6):
        value *= value
    return value


cdef void add_distances(
    const double[:, ::1] left, int column, const double[:, ::1] right, double* total
) noexcept nogil:
    """Add the squared distance from one column to each of the right ones, an axis at a time."""
    cdef int axis, at, n_axes = left.shape[0], whole = n_axes - n_axes % 4, width = right.shape[1]
    cdef double a, b, c, d
    cdef const double* first
    for axis in range(0, whole, 4):
        a, b = left[axis, column], left[axis + 1, column]
        c, d = left[axis + 2, column], left[axis + 3, column]
        first = &right[axis, 0]
        for at in range(width):
            total[at] = (
                total[at] + squared(first[at] - a) + squared(first[width + at] - b)
                + squared(first[2 * width + at] - c) + squared(first[3 * width + at] - d)
            )
    for axis in range(whole, n_axes):
        a, first = left[axis, column], &right[axis, 0]
        for at in range(width):
            total[at] += squared(first[at] - a)


cdef inline double squared(double x) noexcept nogil:
    return x * x


def matern(left, right):
    cdef const double[:, ::1] a = matrix(left), b = matrix(right, len(left))
    result = np.zeros((a.shape[1], b.shape[1]))
    cdef double[:, ::1] cells = result
    cdef int row, at
    cdef double apart
    with nogil:
        for row in range(a.shape[1]):
            add_distances(a, row, b, &cells[row, 0])
            for at in range(b.shape[1]):
                apart = sqrt(5 * cells[row, at])
                cells[row, at] = (1 + apart + 1.0 / 3 * apart * apart) * decay(apart)
    return result
