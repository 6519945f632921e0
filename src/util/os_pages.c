#define _DEFAULT_SOURCE /* madvise */
#include "util/os_pages.h"

#include <stdlib.h>
#include <sys/mman.h>

void *dt_pages_alloc(size_t bytes)
{
#if defined(MADV_HUGEPAGE) && !defined(DT_PORTABLE)
    const size_t huge = (size_t)2 << 20;
    void *memory;
    if (bytes >= 4 * huge && posix_memalign(&memory, huge, bytes) == 0) {
        madvise(memory, bytes, MADV_HUGEPAGE);
        return memory;
    }
#endif
    return malloc(bytes);
}
