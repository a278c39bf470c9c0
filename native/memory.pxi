# Memory that kernels take without the GIL.

from libc.stdlib cimport calloc, free, realloc


cdef extern from *:
    """
    #ifdef __SANITIZE_ADDRESS__
    #include <sanitizer/asan_interface.h>
    #else
    #define ASAN_POISON_MEMORY_REGION(start, size)
    #endif
    """
    void forbid "ASAN_POISON_MEMORY_REGION"(void* start, size_t size) noexcept nogil


cdef extern from *:
    """
    #ifndef __GNUC__
    #define __builtin_prefetch(address)
    #endif
    """
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil


cdef struct Arena:
    # Many arrays that are freed together. Each allocation begins with a pointer to the one before.
    void* newest


cdef enum:
    CACHE_LINE = 64


cdef void* take(Arena* arena, size_t count, size_t size) except NULL nogil:
    """Return a zeroed array that starts on a cache line, so that no vector load straddles two."""
    cdef void** raw = <void**>calloc(count * size + sizeof(void*) + CACHE_LINE, 1)
    if raw == NULL:
        with gil:
            raise MemoryError()
    raw[0] = arena.newest
    arena.newest = raw
    cdef size_t padding = -<size_t>(raw + 1) & (CACHE_LINE - 1)
    cdef char* array = <char*>(raw + 1) + padding
    # The address sanitizer would otherwise take the padding for part of the array.
    forbid(raw + 1, padding)
    forbid(array + count * size, CACHE_LINE - padding)
    return array


cdef void release(Arena* arena) noexcept nogil:
    cdef void** raw
    while arena.newest != NULL:
        raw = <void**>arena.newest
        arena.newest = raw[0]
        free(raw)


cdef int grow(void** array, int* capacity, int count, size_t size) except -1 nogil:
    """Make room for `count` items in an array that keeps its contents."""
    if count <= capacity[0]:
        return 0
    cdef int larger = count + count // 2 + 4
    cdef void* moved = realloc(array[0], larger * size)
    if moved == NULL:
        with gil:
            raise MemoryError()
    array[0] = moved
    capacity[0] = larger
    return 0
