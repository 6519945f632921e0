#define _DEFAULT_SOURCE /* madvise */
#include "util/os_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_BYTES ((size_t)2 << 20)

#if defined(MADV_HUGEPAGE) && !defined(DT_PORTABLE)
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* newer than some C libraries */
#endif

static size_t bytes_to_boundary(const void *memory)
{
    return (HUGE_BYTES - (uintptr_t)memory % HUGE_BYTES) % HUGE_BYTES;
}

void dt_pages_will_fill(void *memory, size_t bytes)
{
    size_t skip = bytes_to_boundary(memory);
    if (bytes >= skip + HUGE_BYTES)
        madvise((char *)memory + skip, bytes - skip, MADV_HUGEPAGE);
}

size_t dt_pages_join_first(const void *memory, size_t bytes)
{
    size_t skip = bytes_to_boundary(memory);
    if (bytes < skip + HUGE_BYTES)
        return 0;
    madvise((char *)memory + skip, HUGE_BYTES, MADV_COLLAPSE);
    return skip + HUGE_BYTES;
}

void *dt_pages_find_room(size_t bytes)
{
    if (bytes < HUGE_BYTES)
        return NULL;
    size_t wider = bytes + 2 * HUGE_BYTES;
    char *room = mmap(NULL, wider, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return NULL;
    char *aligned = room + bytes_to_boundary(room);
    munmap(room, wider);
    return aligned;
}

#else

void dt_pages_will_fill(void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
}

size_t dt_pages_join_first(const void *memory, size_t bytes)
{
    (void)memory, (void)bytes;
    return 0;
}

void *dt_pages_find_room(size_t bytes)
{
    (void)bytes;
    return NULL;
}

#endif

void *dt_pages_alloc(size_t bytes)
{
    void *memory;
    if (bytes < 4 * HUGE_BYTES || posix_memalign(&memory, HUGE_BYTES, bytes) != 0)
        return malloc(bytes);
    dt_pages_will_fill(memory, bytes);
    return memory;
}
