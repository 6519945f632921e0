#define _DEFAULT_SOURCE /* madvise */
#include "util/os_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_BYTES ((size_t)2 << 20)

void dt_pages_will_fill(void *memory, size_t bytes)
{
#if defined(MADV_HUGEPAGE) && !defined(DT_PORTABLE)
    size_t skip = (HUGE_BYTES - (uintptr_t)memory % HUGE_BYTES) % HUGE_BYTES;
    if (bytes >= skip + HUGE_BYTES)
        madvise((char *)memory + skip, bytes - skip, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}

void *dt_pages_alloc(size_t bytes)
{
    void *memory;
    if (bytes < 4 * HUGE_BYTES || posix_memalign(&memory, HUGE_BYTES, bytes) != 0)
        return malloc(bytes);
    dt_pages_will_fill(memory, bytes);
    return memory;
}
