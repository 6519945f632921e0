/* Huge pages, for large tables and grids. */
#ifndef DT_UTIL_OS_PAGES_H
#define DT_UTIL_OS_PAGES_H

#include <stddef.h>

/* Like malloc, but from 8 MB up it asks for huge pages, where there are such. They spare most
 * accesses a walk of the page tables, and waste at most 2 MB. */
void *dt_pages_alloc(size_t bytes);

/* Asks for them within memory that is about to be written all over, to spare most of its faults. */
void dt_pages_will_fill(void *memory, size_t bytes);

#endif
