/* An update as bytes: on the update channel, and on its way from a client site to the server. */
#ifndef DT_CHANNEL_UPDATE_CODEC_H
#define DT_CHANNEL_UPDATE_CODEC_H

#include <dt/dtdb.h>

#include "util/bytes.h"

/* What the planes of a packed update may come to. Only what is used takes memory. */
#define DT_MAX_UNPACKED_BYTES ((size_t)64 << 20)

/* `packed` compresses its planes, for the network. It leaves out unchanged_since, which means
 * something at one site only. */
void dt_update_put(dt_buffer *out, const dtdb_update *update, bool packed);

/* An update and the memory that it points into. Start from all zero; it can be used again. */
typedef struct dt_decoded_update {
    dtdb_update update;
    dt_buffer patches, records, planes;
} dt_decoded_update;

/* Takes the rest of the reader, whose bytes must outlive the update. It checks only the framing:
 * the numbers are for libdtdb to judge. */
dt_status dt_update_get(dt_reader *in, bool packed, dt_decoded_update *decoded, dt_error *error);
void dt_decoded_update_free(dt_decoded_update *decoded);

void dt_rect_put(dt_buffer *out, dt_rect rect);
dt_rect dt_rect_get(dt_reader *in);

/* All but the kind and key. */
void dt_record_put(dt_buffer *out, const dtdb_record *record);
void dt_record_get(dt_reader *in, dtdb_record *record);

#endif
