#if defined(__linux__) && !defined(DT_PORTABLE)
#define _DEFAULT_SOURCE
#define HAVE_HUGE_PAGES
#endif

#include "util/os_memory.h"

#include <stdint.h>
#include <sys/mman.h>

void dt_memory_will_fill(void *memory, size_t bytes)
{
#ifdef HAVE_HUGE_PAGES
    const size_t huge = (size_t)2 << 20;
    size_t skip = (huge - (uintptr_t)memory % huge) % huge;
    if (bytes >= skip + huge)
        madvise((char *)memory + skip, (bytes - skip) / huge * huge, MADV_HUGEPAGE);
#else
    (void)memory, (void)bytes;
#endif
}
