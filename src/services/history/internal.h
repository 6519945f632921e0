/* A history file as it is read. README.md has the rules. */
#ifndef DT_HISTORY_INTERNAL_H
#define DT_HISTORY_INTERNAL_H

#include <dt/history.h>

#include "services/history/format.h"
#include "util/file.h"
#include "util/key_index.h"

/* `at`, here and below, is a place in the file. */
typedef struct dt_step_place {
    int64_t time_us;
    uint64_t mark;
    size_t pieces_at, end_at;
    uint32_t versions_after; /* once it is indexed */
} dt_step_place;

typedef struct dt_label_place {
    int64_t time_us;
    size_t at;
    bool remote;
} dt_label_place;

/* A tile or a record that some piece is about. */
typedef struct dt_thing {
    uint64_t name;
    uint32_t latest; /* version */
} dt_thing;

/* One piece. They are numbered from 1 in the order of the file, and 0 is the bare base. */
typedef struct dt_version {
    size_t at;
    uint32_t before;
    unsigned thing : 31, is_offsets : 1;
} dt_version;

typedef struct dt_piece_index {
    size_t steps; /* that it covers */
    dt_key_index names;
    dt_thing *things;
    dt_version *versions; /* element 0 is unused */
    size_t thing_count, thing_capacity, version_count, version_capacity;
} dt_piece_index;

struct dt_history {
    char path[DT_PATH_BYTES];
    unsigned generation; /* rises when the path names a new file */
    int fd;
    const uint8_t *bytes;
    size_t size, mapped;

    dt_history_header header;
    size_t steps_at, sound_end; /* the sound steps lie between */
    int64_t end_us;
    dt_step_place *steps;
    dt_label_place *labels;
    size_t step_count, step_capacity, label_count, label_capacity;

    dt_piece_index index;
};

/* ---- file.c ---- */

/* As dt_history_open, of a file. After DT_DAMAGED there is still a history, of the steps before the
 * damage, if the header is sound. */
dt_status dt_history_salvage(const char *path, dt_history **history, dt_error *error);

/* How many steps there are up to and at that time, and where they end. */
size_t dt_history_steps_until(const dt_history *history, int64_t time_us);
size_t dt_history_end_of(const dt_history *history, size_t steps);

dt_status dt_history_malformed(const dt_history *history, size_t at, dt_error *error);

/* ---- index.c ---- */

/* Makes the index cover at least so many steps. */
dt_status dt_history_index(dt_history *history, size_t steps, dt_error *error);
void dt_piece_index_free(dt_piece_index *index);

dt_piece dt_history_piece(const dt_history *history, uint32_t version);

/* Asks the memory for all that these versions are made of. They lie all over the file, and one at a
 * time the waiting would take longer than the reading. */
#define DT_MOST_EXPECTED 32
void dt_history_expect(const dt_history *history, const uint32_t *versions, size_t count);

/* A tile or a record as it was at one of its versions. A tile may be asked for at 0. */
dt_status dt_history_tile(const dt_history *history, uint32_t version, dt_twists *tile,
                          dt_error *error);
dt_status dt_history_record(const dt_history *history, uint32_t version, dtdb_record *record,
                            dt_error *error);

/* ---- past.c ---- */

/* Hears of each part of a move before it is committed, and may stop it. */
typedef dt_status dt_past_watcher(void *context, const dtdb *db, const dtdb_edits *edits,
                                  dt_error *error);

dt_status dt_past_move_watched(dt_past *past, int64_t time_us, dt_past_watcher *watcher,
                               void *context, dt_error *error);

/* Returns DT_INVALID unless the history is of this database's terrain. */
dt_status dt_past_check_terrain(const dt_past *past, const dtdb *db, dt_error *error);

#endif
