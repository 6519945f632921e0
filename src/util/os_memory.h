/* Hints to the system about memory. */
#ifndef DT_UTIL_OS_MEMORY_H
#define DT_UTIL_OS_MEMORY_H

#include <stddef.h>

/* All of this memory is about to be written. Where the system offers huge pages on request, that
 * then takes a fault for each 2 MB and not for each 4 kB. Elsewhere it does nothing. */
void dt_memory_will_fill(void *memory, size_t bytes);

#endif
