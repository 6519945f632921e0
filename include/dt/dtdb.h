/* libdtdb, the Dynamic Terrain Database: layers over one extent, each a base and a change.
 *
 * The base is the grid that was loaded, or a constant, and is never written. The change is a square
 * grid of "detail posts", anchored at the extent's south-west corner and kept in tiles that exist
 * only where something was written.
 *
 * Caveats:
 * - One thread at a time may update a database. Any number of threads and processes may read it
 *   meanwhile; readers take no lock and make no system call.
 * - A reader never sees part of a tile's update. dtdb_window_read sees each update whole. The other
 *   reads may see one tile of an update before the next.
 * - A read that meets a write tries again. It returns DT_TIMEOUT if the writer stalls for seconds
 *   in the middle of a tile, and DT_GONE on the ground of a service that has stopped.
 * - Arrays run west to east within a row, and rows south to north, unless an area says otherwise.
 */
#ifndef DT_DTDB_H
#define DT_DTDB_H

#include <dt/place.h>
#include <dt/status.h>

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dtdb dtdb;

/* The report's attribute key: layers count from 0. */
typedef uint32_t dtdb_layer_id;
#define DTDB_ELEVATION 0

#define DTDB_MAX_LAYERS 4096
#define DTDB_NAME_BYTES 48 /* of a layer's name, with its terminator */

/* The step of an additive change. Multiples of it are stored exactly, up to 32,768 either way. */
#define DTDB_UNIT (1.0 / 65536)

/* How a grid is read between its posts. */
typedef enum dtdb_surface {
    DTDB_BILINEAR = 0,
    DTDB_BICUBIC = 1,   /* a B-spline: smooth, but it does not pass through its posts */
    DTDB_TRIANGLES = 2, /* cells split from south-west to north-east */
    DTDB_BITMAP = 3     /* the post to the south-west; for classes */
} dtdb_surface;

typedef enum dtdb_merge {
    DTDB_ADDITIVE = 0, /* the base plus the sum of all changes, in any order */
    DTDB_LATEST = 1    /* the newest write to a post; the base where there is none */
} dtdb_merge;

/* ---- Making a database ---- */

typedef struct dtdb_layer {
    char name[DTDB_NAME_BYTES];
    dtdb_surface surface;
    dtdb_merge merge;
    /* It changes all the time, like heat. It is checkpointed but not journalled, and stays out of
     * the digest. Only a DTDB_LATEST layer may fade. */
    bool fades;
    double detail_spacing_m; /* 0: the finer spacing of its base, or elevation's for a constant */
    uint32_t columns, rows;  /* of the base, whose outer posts lie on the extent's edges */
    const float *posts;      /* NULL: the base is `constant` everywhere */
    float constant;
    uint64_t reserved[4];
} dtdb_layer;

typedef struct dtdb_spec {
    dt_rect extent;
    dt_placement placement;
    const dtdb_layer *layers;
    uint32_t layer_count;
    dtdb_surface temporary_surface; /* how an area update is read between its samples */
    double texture_scale_s, texture_scale_t;
    uint32_t max_tiles; /* of all layers together */
    uint32_t max_records;
    int32_t epsg; /* the code that the elevation came with, to label exports; or 0 */
    const struct dt_solid *walls; /* see dt/solid.h; constant, and counted with elevation's base */
    uint32_t wall_count;
    uint64_t reserved[4];
} dtdb_spec;

dtdb_spec dtdb_spec_default(void);

/* Reads a DTDB_CONFIG_FILE and the data files that it names. */
dt_status dtdb_spec_load(const char *path, const dt_observer *observer, dtdb_spec **spec,
                         dt_error *error);
void dtdb_spec_free(dtdb_spec *spec);

/* The bytes that dtdb_create needs. Tiles and records touch their share only once they exist. */
dt_status dtdb_spec_size(const dtdb_spec *spec, size_t *bytes, dt_error *error);

/* Builds a database, with a copy of each base, in `memory`: zeroed, aligned to 64 bytes, and yours
 * to free after dtdb_close. With NULL it takes memory of its own. */
dt_status dtdb_create(const dtdb_spec *spec, void *memory, size_t bytes, dtdb **db,
                      dt_error *error);

/* dtdb_spec_load, then dtdb_create in memory of its own. */
dt_status dtdb_open(const char *path, const dt_observer *observer, dtdb **db, dt_error *error);

/* A read-only view of memory in which a database was created, by any process, at any address. */
dt_status dtdb_attach(const void *memory, size_t bytes, dtdb **db, dt_error *error);

void dtdb_close(dtdb *db);

/* What the database was made from, with each detail spacing filled in. It lives as long as `db`. */
const dtdb_spec *dtdb_describe(const dtdb *db);

/* Finds a layer by name, in any letter case. The message lists the names that there are. */
dt_status dtdb_layer_find(const dtdb *db, const char *name, dtdb_layer_id *layer, dt_error *error);

/* ---- Queries ----
 * Outside the extent the value is 0, the normal (0, 0, -1) and the texture coordinates (0, 0).
 * A query with any sample there fills everything and returns DT_OUTSIDE. A place that is not finite
 * gives DT_INVALID, and a layer that does not exist DT_NOT_FOUND. */

dt_status dtdb_point(const dtdb *db, dtdb_layer_id layer, double x, double y, float *value);

/* Samples spread evenly over any quadrilateral, which may collapse to a triangle, line or point.
 * A row runs from corners[0] towards corners[1], and the rows advance towards corners[3]. */
typedef struct dtdb_area {
    dt_point corners[4];
    uint32_t rows, columns;
} dtdb_area;

/* The area whose rows run west to east, from the south edge of `rect` to its north edge. */
dtdb_area dtdb_area_upright(dt_rect rect, uint32_t columns, uint32_t rows);

typedef enum dtdb_part {
    DTDB_VALUE = 0, /* the ground as it is now */
    DTDB_BASE = 1,
    DTDB_CHANGE = 2 /* the value less the base */
} dtdb_part;

/* Where one layer's samples go. Any pointer may be NULL. A stride is the floats from one sample to
 * the next: 0 or 1 for planes, more to interlace. */
typedef struct dtdb_output {
    dtdb_layer_id layer;
    dtdb_part part;
    float *x, *y, *z; /* z is the value */
    float *nx, *ny, *nz;
    float *u, *v; /* 0 at the south-west corner; the texture scales at the north-east */
    uint32_t vertex_stride, normal_stride, texture_stride;
    dt_point origin; /* taken from x and y, so that floats keep their millimetres */
} dtdb_output;

/* An output to arrays of triples and pairs, any of which may be NULL. */
dtdb_output dtdb_output_interlaced(dtdb_layer_id layer, float (*vertices)[3], float (*normals)[3],
                                   float (*textures)[2]);

dt_status dtdb_query(const dtdb *db, const dtdb_area *area, const dtdb_output *outputs,
                     size_t output_count, dt_error *error);

/* The line between two points, each `height_m` above the ground. */
typedef struct dtdb_sight_line {
    dt_point from, to;
    double from_height_m, to_height_m;
    uint64_t reserved[2];
} dtdb_sight_line;

typedef struct dtdb_sight_result {
    bool blocked;
    dt_point at;          /* where the line first enters the ground or a solid, or else its end */
    double z, distance_m; /* of that place; the distance is along the line */
    uint64_t solid;       /* the key of the solid that blocks it; 0 for the ground */
} dtdb_sight_result;

/* Follows the line over the elevation, and past solids or through their holes. Returns DT_OUTSIDE
 * if an end is outside the extent, where the ground is 0. */
dt_status dtdb_sight(const dtdb *db, const dtdb_sight_line *line, dtdb_sight_result *result,
                     dt_error *error);

/* ---- Windows: the detail posts themselves, with no resampling ---- */

/* Post (0, 0) is the south-west corner of the extent. A window may reach outside. */
typedef struct dtdb_window {
    int32_t column, row;
    uint32_t columns, rows;
} dtdb_window;

/* The layer's detail posts that lie in `rect`, clipped to the extent. It may be empty. */
dtdb_window dtdb_window_within(const dtdb *db, dtdb_layer_id layer, dt_rect rect);

/* From a window's first post to its last. */
dt_rect dtdb_window_rect(const dtdb *db, dtdb_layer_id layer, dtdb_window window);

typedef struct dtdb_window_output {
    dtdb_layer_id layer;
    dtdb_part part;
    dtdb_window window;
    float *values;
} dtdb_window_output;

/* Reads the windows as they all were at one moment, and gives that moment's version (never 0) if
 * `version` is not NULL. Posts outside the extent read 0. */
dt_status dtdb_window_read(const dtdb *db, const dtdb_window_output *outputs, size_t output_count,
                           uint64_t *version, dt_error *error);

/* Calls `visit` with each tile of the layer that holds a change, in no order, until it returns
 * false. A tile that is made or freed meanwhile may be missed. */
dt_status dtdb_tiles(const dtdb *db, dtdb_layer_id layer,
                     bool (*visit)(void *context, dtdb_window tile), void *context);

/* ---- Records: the small things that are not grids, such as a mine ---- */

#define DTDB_RECORD_BYTES 256

/* Named by kind and key together. Kinds below 1024 are kept for Dynamic Terrain; 0 is none. */
typedef struct dtdb_record {
    uint32_t kind;
    uint64_t key;
    bool deleted; /* in an update: remove it */
    dt_rect box;
    uint32_t size;
    unsigned char data[DTDB_RECORD_BYTES];
} dtdb_record;

/* Returns DT_NOT_FOUND if there is none. */
dt_status dtdb_record_get(const dtdb *db, uint32_t kind, uint64_t key, dtdb_record *record);

/* Calls `visit` with each record of `kind` (0: of any) whose box meets `rect`, in no order, until
 * it returns false. */
dt_status dtdb_records(const dtdb *db, uint32_t kind, dt_rect rect,
                       bool (*visit)(void *context, const dtdb_record *record), void *context);

/* ---- Updates ---- */

typedef enum dtdb_operation {
    DTDB_SET = 0,   /* these are the new values */
    DTDB_ADD = 1,   /* these are offsets */
    DTDB_REVERT = 2 /* back to the base; needs no values. An emptied tile gives its memory back */
} dtdb_operation;

/* New numbers for one layer, over a window, or over an area if that has any rows. An area's samples
 * make a temporary surface, which is read at each detail post that it covers. */
typedef struct dtdb_patch {
    dtdb_layer_id layer;
    dtdb_operation operation;
    dtdb_window window;
    dtdb_area area;
    const float *values; /* one for each post or sample; NULL: `constant` for all */
    float constant;
    uint32_t stride;     /* of values, x and y, as in dtdb_output */
    const uint8_t *mask; /* a window's posts with 0 here are left alone; may be NULL */
    const float *x, *y;  /* an area's samples lie here, from `origin`, not evenly; may be NULL */
    dt_point origin;
} dtdb_patch;

typedef struct dtdb_update {
    const dtdb_patch *patches; /* applied in order */
    size_t patch_count;
    const dtdb_record *records;
    size_t record_count;
    /* A version from dtdb_window_read, or 0. The update is refused with DT_CONFLICT if a tile
     * under one of its patches has changed since. */
    uint64_t unchanged_since;
    uint64_t reserved[4];
} dtdb_update;

/* Applies whole or not at all. What lies outside the extent is clipped.
 * Returns DT_INVALID for a number that is not finite or out of range, DT_FULL when there is no
 * room, and DT_OUTSIDE when all of the patches lie outside and there is no record. */
dt_status dtdb_apply(dtdb *db, const dtdb_update *update, dt_error *error);

/* ---- The whole ---- */

/* A change on a tile's west or south edge takes the tile beyond that edge too. */
typedef struct dtdb_usage {
    uint32_t tiles, records; /* in use, of the spec's max_tiles and max_records */
    uint64_t version;        /* rises with each update */
} dtdb_usage;

dtdb_usage dtdb_usage_now(const dtdb *db);

#define DTDB_WHOLE_GROUND ((dtdb_layer_id)-1)

/* A hash of one layer's values; or, for DTDB_WHOLE_GROUND, of the records and each layer that does
 * not fade. It depends on the ground alone, never on how or where it was made. */
dt_status dtdb_digest(const dtdb *db, dtdb_layer_id layer, uint64_t *digest, dt_error *error);

/* Describes the database for a person. */
void dtdb_dump(const dtdb *db, FILE *out);

/* Writes a layer as it is now, at its base's posts, as a DTDB_DATA_FILE: z alone, or x, y and z. */
dt_status dtdb_write(const dtdb *db, dtdb_layer_id layer, const char *path, bool z_only,
                     dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
