/* The update path in three steps, for a service that journals and replicates in between:
 * resolve an update into edits of whole tiles, check that there is room, commit.
 * dtdb_apply is the three in a row. */
#ifndef DTDB_EDITS_H
#define DTDB_EDITS_H

#include <dt/dtdb.h>

#define DTDB_TILE_SIDE 16
#define DTDB_TILE_POSTS 256

/* A post of a DTDB_LATEST layer that reads the base. It is a NaN, which no value can be. */
#define DTDB_UNWRITTEN UINT32_C(0xFFFFFFFF)

/* In an edit of a DTDB_LATEST layer: leave this post alone. Another NaN. */
#define DTDB_UNTOUCHED UINT32_C(0xFFFFFFFE)

/* Tile (x, y) starts at detail post (16 x, 16 y). */
typedef struct dtdb_tile_id {
    dtdb_layer_id layer;
    uint32_t x, y;
} dtdb_tile_id;

/* For an additive layer the words are offsets in DTDB_UNIT, added with wrapping. For a latest
 * layer they are the bits of finite floats, DTDB_UNWRITTEN or DTDB_UNTOUCHED. */
typedef struct dtdb_tile_edit {
    dtdb_tile_id id;
    uint32_t words[DTDB_TILE_POSTS];
} dtdb_tile_edit;

/* Start from all zero. One can be used again and again, and keeps its memory. */
typedef struct dtdb_edits {
    dtdb_tile_edit *tiles; /* in the order that they were added; no tile twice */
    size_t tile_count, tile_capacity;
    dtdb_record *records; /* applied in order */
    size_t record_count, record_capacity;
    uint32_t *index; /* finds a tile among `tiles` */
    size_t index_capacity;
} dtdb_edits;

void dtdb_edits_clear(dtdb_edits *edits);
void dtdb_edits_free(dtdb_edits *edits);

/* The edit of a tile, added as one that changes nothing if it was not there. The pointer lasts
 * until the next call. NULL when out of memory. */
dtdb_tile_edit *dtdb_edits_tile(dtdb_edits *edits, const dtdb *db, dtdb_tile_id id);

/* False when out of memory. */
bool dtdb_edits_add_record(dtdb_edits *edits, const dtdb_record *record);

/* Whether the layer exists, and the tile holds any of its posts. */
bool dtdb_tile_is_valid(const dtdb *db, dtdb_tile_id id);

/* What dtdb_resolve checks of each record. */
dt_status dtdb_record_check(const dtdb_record *record, dt_error *error);

/* Checks the update, unchanged_since included, and replaces `edits` with what it would do.
 * Fails as dtdb_apply does, and refuses an absurd size before it takes the memory. */
dt_status dtdb_resolve(const dtdb *db, const dtdb_update *update, dtdb_edits *edits,
                       dt_error *error);

/* DT_OK if the edits fit; else DT_FULL, naming the setting. */
dt_status dtdb_check_room(const dtdb *db, const dtdb_edits *edits, dt_error *error);

/* Applies edits of valid tiles that fit, as one version. Tiles left with no change are freed. */
void dtdb_commit(dtdb *db, const dtdb_edits *edits);

/* Frees every tile and record. */
void dtdb_clear(dtdb *db);

/* For the writer: a tile's words as they stand, 0 or DTDB_UNWRITTEN where nothing is stored. */
void dtdb_tile_words(const dtdb *db, dtdb_tile_id id, uint32_t words[DTDB_TILE_POSTS]);

/* A hash of a layer's base: its size and its posts or constant. Worked out once, at creation. */
uint64_t dtdb_base_hash(const dtdb *db, dtdb_layer_id layer);

typedef struct dtdb_filled {
    const char *start;
    size_t bytes;
} dtdb_filled;

/* The large parts of the memory that have been written all over: the bases, and the heads and words
 * of the tiles so far. None ever shrinks. Any thread may call it. */
#define DTDB_FILLED_PARTS 3
void dtdb_filled_parts(const dtdb *db, dtdb_filled parts[DTDB_FILLED_PARTS]);

/* From now on, reads through this handle give DT_GONE. Any thread may call it. */
void dtdb_abandon(dtdb *db);

#endif
