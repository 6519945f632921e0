/* The bytes of a history file, which docs/formats/files.md describes: a header, then steps in order
 * of time. A step is one commit of the site's: its labels, and the tiles and records that it
 * changed. The steps at the header's own time are the starting state. */
#ifndef DT_HISTORY_FORMAT_H
#define DT_HISTORY_FORMAT_H

#include "services/history/twists.h"
#include "util/entries.h"

#define DT_HISTORY_FORMAT 1
#define DT_HISTORY_FILE "history" /* in the state folder */

#define DT_LABEL_BYTES 64 /* of a role's or program's name, or a cause */

/* Ordered by number, then by writer. */
typedef struct dt_epoch {
    uint32_t number;
    uint64_t writer; /* who began it */
} dt_epoch;

/* Hashes of what two grounds must have in common. */
uint64_t dt_extent_hash(const dtdb_spec *spec);
uint64_t dt_grid_hash(const dtdb_layer *layer);

/* ---- Labels: who made an update, when, where and why. They are replicated too. ---- */

typedef struct dt_label {
    uint64_t made_us;
    uint64_t stamp; /* that time, or above the stamp of every label that its site had seen */
    dt_rect area;
    char program[DT_LABEL_BYTES], cause[DT_LABEL_BYTES];
} dt_label;

void dt_label_put(dt_buffer *out, const dt_label *label);
void dt_label_get(dt_reader *in, dt_label *label);

/* ---- The header ---- */

/* The byte that says whether the file may still grow. A sealed one ends with an empty entry. It
 * lies outside every checksum, so that one write seals a file. */
#define DT_SEAL_AT 12
#define DT_GROWING 'G'
#define DT_SEALED 'S'

typedef struct dt_history_header {
    bool sealed, folded;
    dt_epoch epoch;
    int64_t start_us;
    dt_placement placement;
    dt_reader terrain; /* as dt_terrain_hashes_put wrote it */
} dt_history_header;

void dt_terrain_hashes_put(dt_buffer *out, const dtdb *db);

/* Returns DT_INVALID, and says what differs, unless they are of this database's terrain. */
dt_status dt_terrain_hashes_check(dt_reader hashes, const dtdb *db, dt_error *error);

void dt_history_header_put(dt_buffer *file, const dt_history_header *header);

/* Leaves the reader at the first step. */
dt_status dt_history_header_get(dt_reader *file, dt_history_header *header, dt_error *error);

/* ---- Steps ---- */

typedef struct dt_step_head {
    int64_t time_us;
    uint64_t mark; /* the replica's, after it; another while a state is partly written */
    bool remote;
    dt_reader labels;
} dt_step_head;

/* Begin a step, put its pieces, and end it with dt_entry_end. */
size_t dt_step_begin(dt_buffer *file, const dt_step_head *head);

/* Leaves the reader at the first piece. */
dt_step_head dt_step_head_get(dt_reader *step);

typedef enum dt_piece_form {
    DT_PIECE_OFFSETS = 0, /* what is added to a tile's words, with wrapping */
    DT_PIECE_TILE = 1,    /* a tile's words, less those of a blank one */
    DT_PIECE_RECORD = 2   /* a record as it now is, or that it has gone */
} dt_piece_form;

typedef struct dt_piece {
    dt_piece_form form;
    dtdb_tile_id tile;
    uint32_t record_kind;
    uint64_t record_key;
    dt_reader body;
} dt_piece;

void dt_piece_put_tile(dt_buffer *out, dt_piece_form form, dtdb_tile_id id,
                       const dt_twists *twists);
void dt_piece_put_record(dt_buffer *out, const dtdb_record *record);

/* False at the end, or with the reader failed. */
bool dt_piece_next(dt_reader *pieces, dt_piece *piece);

/* False if it is malformed. */
bool dt_piece_record(const dt_piece *piece, dtdb_record *record);

/* Names for what a piece is about. In their order, tiles that lie together stay together, and the
 * records come last. */
uint64_t dt_tile_name(dtdb_tile_id id);
uint64_t dt_record_name(uint32_t kind, uint64_t key);

/* False for a record's name. */
bool dt_tile_of_name(uint64_t name, dtdb_tile_id *id);

/* The word of a post that has no change. */
static inline uint32_t dt_blank_word(const dtdb *db, dtdb_layer_id layer)
{
    return dtdb_describe(db)->layers[layer].merge == DTDB_LATEST ? DTDB_UNWRITTEN : 0;
}

#endif
