/* Checksummed entries, of which journals and histories are made. Each is its size, a check of that
 * size, a check of its contents, and the contents; so a reader can find its feet after damage. */
#ifndef DT_UTIL_ENTRIES_H
#define DT_UTIL_ENTRIES_H

#include "util/bytes.h"

#define DT_ENTRY_FRAME_BYTES 12

/* Begin an entry, put its contents, then end it. */
size_t dt_entry_begin(dt_buffer *file);
void dt_entry_end(dt_buffer *file, size_t begun);

/* The contents of the entry that starts at `bytes`. Returns DT_END if they end at or within it,
 * and DT_DAMAGED if a check fails. */
dt_status dt_entry_open(const uint8_t *bytes, size_t size, dt_reader *contents);

#endif
