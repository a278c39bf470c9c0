"""Rules written once and run three ways: by CPython, by Cython and by Numba.

The build turns these files into inline C (see ``native/translate.py``), and ``kernels.jit`` hands
them to Numba. Run as they stand, they are the slow, readable reference for both.

To stay portable, a file holds only integer constants, named tuples of arrays, and ``@portable``
functions whose arguments and locals are annotated with the types in ``scalars``. Float literals are
written ``f32(0.5)`` and float products ``mul(a, b)``, so that nothing widens to double or fuses.
Conditions join with ``&`` and ``|``, because ``and`` and ``or`` are branches and a branch stops
vectorisation. The build refuses any other line that C would read differently, and says why.
"""
