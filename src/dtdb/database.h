/* A process's handle on a database: pointers into the memory, and what was checked and worked out
 * when it was attached. Nothing here is shared with other processes. */
#ifndef DTDB_DATABASE_H
#define DTDB_DATABASE_H

#include "dtdb/memory.h"
#include "dtdb/solids/walls.h"
#include "dtdb/surface.h"

/* The largest magnitude of a base post or a written value. Differences of these stay finite. */
#define DTDB_MAX_VALUE 1e30

/* The most samples or posts in one array of a query, window or patch. */
#define DTDB_MAX_SAMPLES (UINT64_C(1) << 30)

/* Indexes the pairs below. */
enum {
    DTDB_X,
    DTDB_Y
};

typedef struct dtdb_plane dtdb_plane;
typedef dt_status dtdb_point_reader(const dtdb_plane *plane, double x, double y, float *value);

/* The tiles of all the layers. */
typedef struct dtdb_store {
    dtdb_word *buckets;
    uint64_t hash_factor;
    uint32_t bucket_mask, max_tiles;
    dtdb_tile_head *heads; /* like `words`, it has an unused element 0 */
    dtdb_word (*words)[DTDB_STORED_POSTS];
    _Atomic uint64_t *freed; /* for each bucket, the version that last freed a tile of it */
    const _Atomic uint64_t *last_freeing;
} dtdb_store;

/* A layer, ready to be read. A point read needs nothing else, so each has a copy of the store. */
struct dtdb_plane {
    _Alignas(256) double low[2]; /* the extent */
    double base_scale[2];        /* posts for each metre */
    double detail_scale[2];
    uint64_t quick_limit[2]; /* see quick.h; 0 turns that path off */
    dtdb_point_reader *_Atomic read_point;
    dtdb_grid base; /* a constant is 2 by 2; one spare post follows the last */
    dtdb_store store;
    uint64_t key;   /* of its tile (0, 0) */
    uint32_t salt;  /* keeps its tiles out of the buckets of other layers' tiles at that place */
    uint32_t blank; /* the word of an unchanged post */
    dtdb_merge merge;
    uint32_t detail_posts[2]; /* enough to cover the extent, so the last may overhang it */
    double spacing_m;
    double high[2];
    double slack[2]; /* how far outside the extent the rounding of a coordinate may reach */
    uint64_t base_hash;
    const dtdb *db;
};

struct dtdb {
    dtdb_spec spec;
    dtdb_header *header;

    dtdb_store store;
    dtdb_record_head *record_heads; /* like the data, it has an unused element 0 */
    dtdb_record_data *record_data;
    dtdb_word *records_by_name, *records_by_cell;
    uint32_t record_mask;
    dtdb_walls walls;

    atomic_bool abandoned;
    bool writable;
    void *own_memory;
    dtdb_layer *layers;
    dtdb_edits edits; /* dtdb_apply's, kept for the next */
    dtdb_plane planes[];
};

/* The quickest way that this machine has to read a point of the layer. */
dtdb_point_reader *dtdb_point_reader_for(const dtdb_plane *plane);

/* The way that suits every point of every layer, and sees that a handle has been abandoned. */
dtdb_point_reader dtdb_point_anyhow;

/* DT_GONE if the handle was abandoned. */
dt_status dtdb_check_alive(const dtdb *db, dt_error *error);

/* The same, and DT_NOT_FOUND if there is no such layer. */
dt_status dtdb_check_layer(const dtdb *db, dtdb_layer_id layer, dt_error *error);

/* DT_INVALID unless an array of that shape is within DTDB_MAX_SAMPLES. */
dt_status dtdb_check_shape(uint32_t columns, uint32_t rows, dt_error *error);

/* DT_INVALID unless the area has samples, not too many, and finite corners. */
dt_status dtdb_check_area(const dtdb_area *area, dt_error *error);

/* Returns DT_OUTSIDE, with "`what` outside the terrain" and the extent as the message. */
dt_status dtdb_fail_outside(const dtdb *db, const char *what, dt_error *error);

/* A reader's wait for the writer. Start from all zero. */
typedef struct dtdb_patience {
    unsigned tries;
    int64_t deadline_ns;
} dtdb_patience;

/* Call it before each new try. It returns DT_TIMEOUT or DT_GONE when it is time to give up. */
dt_status dtdb_wait(const dtdb *db, dtdb_patience *patience, dt_error *error);

#endif
