/* The patches that one page holds, with a copy of each as the page has it. A change only marks part
 * of a patch as stale. That part is read again, and its differences sent, when the page can take
 * them; so nothing queues, however far the page falls behind. */
#ifndef DTVIS_PATCHES_H
#define DTVIS_PATCHES_H

#include "scene.h"

#include "util/key_index.h"

#define MAX_PATCHES 8192

typedef struct patch_place {
    uint32_t field, level, column, row;
} patch_place;

/* Start from all zero. */
typedef struct patches {
    struct patch *held;
    size_t count, capacity;
    dt_key_index by_place;
    uint32_t levels_held[DTDB_MAX_LAYERS + MAX_OTHER_FIELDS]; /* a bit for each, by field */
    uint64_t turn;                                            /* rises as patches go stale */
    int64_t due_ns[2]; /* of quick work, and of costly; see patches_due_ns */
    bool has_work[2];
} patches;

/* Leaves it all zero. */
void patches_free(patches *p);

/* A place that the scene does not have is passed over: the page may not yet have heard that the
 * terrain was replaced. Returns DT_FULL past MAX_PATCHES. */
dt_status patches_want(patches *p, const scene *s, uint32_t id, patch_place place, dt_error *error);

/* It sorts `ids`. */
void patches_drop(patches *p, uint32_t *ids, size_t count);

void patches_hear(patches *p, const scene *s, const dt_hey_you *change, bool of_water);

/* Any post of these fields may have changed. `kinds` has 1 << kind for each. */
void patches_doubt(patches *p, const scene *s, unsigned kinds);
#define ALL_FIELDS (~0U)

/* When patches_put next has something to do, or DT_NEVER. */
int64_t patches_due_ns(const patches *p);

/* Adds one message, of a few milliseconds' work, if there is anything to tell. */
void patches_put(patches *p, const scene *s, dt_buffer *out);

#endif
