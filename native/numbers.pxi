# The random streams and elementary functions, for Python code whose results feed evolution.

from libc.stdint cimport uint64_t


def hash_keys(uint64_t seed, *keys):
    for key in keys:
        seed = keyed(seed, key)
    return seed


def random_bits(uint64_t seed, int count):
    cdef Stream stream = Stream(seed)
    return [draw(&stream) for _ in range(count)]


def random_normals(uint64_t seed, int count):
    cdef Stream stream = Stream(seed)
    return [gaussian(&stream, draw(&stream)) for _ in range(count)]


def exact_exp2(float x):
    return exp2(x)


def exact_log(float x):
    return log(x)


def exact_tanh(float x):
    return tanh(x)
