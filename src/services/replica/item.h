/* Items: the units in which the ground is stored and sent. Each is a head and a body. */
#ifndef DT_REPLICA_ITEM_H
#define DT_REPLICA_ITEM_H

#include "dtdb/edits.h"
#include "services/channel/update_codec.h"
#include "services/history/format.h"
#include "services/replica/store.h"
#include "util/bytes.h"

#define DT_MAX_ITEM_BYTES ((size_t)4 << 20)

typedef enum dt_item_kind {
    DT_ITEM_CONTRIBUTION = 1, /* all that one writer has added to one tile; named x, y */
    DT_ITEM_STEP = 2,         /* a contribution less its version before; sent, never stored */
    DT_ITEM_EVENT = 3,        /* all that one event added; named by its key */
    DT_ITEM_WRITES = 4,       /* the winning writes in a tile of a latest layer; x, y, layer */
    DT_ITEM_RECORD = 5,       /* key, kind; the version is its stamp */
    DT_ITEM_LABEL = 6,        /* of an update; the request's id, 0; or the event's key, 1 */
    DT_ITEM_ROLE = 7,         /* the name's hash; an even version holds it, an odd one gave it up */
    DT_ITEM_REQUEST = 8,      /* an update on its way to the server; sent, never stored */
    DT_ITEM_FIELD = 9,   /* a whole tile of every layer, all fading; x, y; the version is a stamp */
    DT_ITEM_HORIZON = 10 /* labels with a stamp below its version are forgotten */
} dt_item_kind;

typedef struct dt_head {
    dt_item_kind kind;
    uint64_t writer, version;
    uint64_t name[3];
} dt_head;

void dt_head_put(dt_buffer *out, const dt_head *head);
dt_head dt_head_get(dt_reader *in);

/* `body` may be NULL. */
dt_head dt_item_open(const dt_item *item, dt_reader *body);

uint64_t dt_head_key(const dt_head *head);

/* The print of any kind but DT_ITEM_WRITES. */
uint64_t dt_head_print(const dt_head *head);

/* The one order among states of an item, and among writes to a post. */
static inline bool dt_supersedes(uint64_t version, uint64_t writer, uint64_t old_version,
                                 uint64_t old_writer)
{
    return version != old_version ? version > old_version : writer < old_writer;
}

/* A batch is items, each after its size. Begin one, put its head and body, then end it. */
size_t dt_batch_begin_item(dt_buffer *batch);
void dt_batch_end_item(dt_buffer *batch, size_t begun);
void dt_batch_put(dt_buffer *batch, const void *item, size_t size);

/* False at the end, or with the reader failed. */
bool dt_batch_next(dt_reader *batch, dt_reader *item);

/* ---- Bodies. A reader that meets something wrong is failed. ---- */

/* One of the tiles that fill a contribution, step or event. Put leaves out a tile of zeros. */
void dt_offsets_put(dt_buffer *out, const dtdb_tile_edit *tile);
void dt_offsets_get(dt_reader *in, const dtdb *db, dtdb_tile_edit *tile);

uint64_t dt_label_stamp(const dt_item *item);

typedef struct dt_writes {
    uint32_t words[DTDB_TILE_POSTS]; /* DTDB_UNTOUCHED where there is no write */
    uint64_t stamps[DTDB_TILE_POSTS], writers[DTDB_TILE_POSTS]; /* 0 there */
} dt_writes;

void dt_writes_put(dt_buffer *out, const dt_writes *writes);
void dt_writes_get(dt_reader *in, dt_writes *writes);
uint64_t dt_writes_print(const dt_writes *writes, uint64_t key);

#endif
