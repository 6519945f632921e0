/* The planes of a patch as bytes: plain, row by row; or packed, in blocks of 16 by 16. */
#ifndef DT_CHANNEL_PLANES_H
#define DT_CHANNEL_PLANES_H

#include "util/bytes.h"

typedef struct dt_plane {
    uint32_t columns, rows;
    size_t stride; /* of the floats that are put */
    bool packed;
} dt_plane;

/* Each puts nothing for NULL. */
void dt_plane_put_floats(dt_buffer *out, dt_plane plane, const float *values);
void dt_plane_put_mask(dt_buffer *out, dt_plane plane, const uint8_t *mask);

/* Each takes what memory it needs from `room`, and fails the reader if that runs out. */
const float *dt_plane_get_floats(dt_reader *in, dt_plane plane, dt_buffer *room);
const uint8_t *dt_plane_get_mask(dt_reader *in, dt_plane plane, dt_buffer *room);

#endif
