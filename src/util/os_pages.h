/* Huge pages, for large tables and grids. */
#ifndef DT_UTIL_OS_PAGES_H
#define DT_UTIL_OS_PAGES_H

#include <stddef.h>

/* Like malloc, but from 8 MB up it asks for huge pages, where there are such. They spare most
 * accesses a walk of the page tables, and waste at most 2 MB. */
void *dt_pages_alloc(size_t bytes);

/* Asks for them within memory that is about to be written all over, to spare most of its faults. */
void dt_pages_will_fill(void *memory, size_t bytes);

/* For shared memory, which most systems give no huge pages at its faults. Moves the first stretch
 * of it that can be one huge page onto one, if the system will (Linux does from 6.1). Returns the
 * bytes up to the end of that stretch, or 0 if there is none. */
size_t dt_pages_join_first(const void *memory, size_t bytes);

/* Where to map so much shared memory, so that this process too has its huge pages whole; or NULL
 * for anywhere. The address was free a moment ago. */
void *dt_pages_find_room(size_t bytes);

#endif
