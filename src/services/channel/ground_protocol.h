/* What passes between a service that keeps a ground and its clients. Part of DT_CHANNEL_FORMAT. */
#ifndef DT_CHANNEL_GROUND_PROTOCOL_H
#define DT_CHANNEL_GROUND_PROTOCOL_H

#include <dt/dtdb.h>

#include "services/channel/layout.h"

enum {
    /* A dt_query_head, then dt_query_outputs. The answer is each one's planes of floats in turn. */
    DT_ASK_QUERY = DT_ASK_SERVICE,
    /* u64 request id, event key and unchanged_since; the cause; the update. Answers u8 repeated. */
    DT_ASK_WRITE,
    DT_ASK_SUBSCRIBE,    /* u8 on */
    DT_ASK_ROLE_CLAIM,   /* the name. Answers u8 held */
    DT_ASK_ROLE_RELEASE, /* the name */
    DT_ASK_RESET,        /* u8 keep */
    DT_ASK_SAVE,         /* an absolute path */
    DT_ASK_RESTORE       /* an absolute path */
};

typedef struct dt_query_head {
    dtdb_area area;
    uint64_t output_count;
} dt_query_head;

typedef struct dt_query_output {
    uint32_t layer, part;
    uint64_t planes; /* a bit for each of dt_output_plane's that is wanted */
    dt_point origin;
} dt_query_output;

#define DT_OUTPUT_PLANES 8

/* The member of an output that takes a plane, and that plane's stride. */
static inline float **dt_output_plane(dtdb_output *output, unsigned plane, size_t *stride)
{
    float **const members[DT_OUTPUT_PLANES] = {&output->x,  &output->y,  &output->z, &output->nx,
                                               &output->ny, &output->nz, &output->u, &output->v};
    *stride = plane < 3   ? output->vertex_stride
              : plane < 6 ? output->normal_stride
                          : output->texture_stride;
    return members[plane];
}

/* The one kind of news. */
#define DT_NEWS_HEY_YOU 1

typedef struct dt_hey_you_news {
    uint32_t kind, layer, record_kind, own;
    uint64_t record_key;
    dt_rect area;
} dt_hey_you_news;

static_assert(sizeof(dt_query_head) == 80 && sizeof(dt_query_output) == 32 &&
                  sizeof(dt_hey_you_news) == 56,
              "a new layout needs a new DT_CHANNEL_FORMAT");

#endif
