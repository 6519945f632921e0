/* One site's copy of the shared ground: it applies updates, keeps them on disk, and exchanges them
 * with other sites until all agree.
 *
 * It is a state machine with no clock, socket or file inside. Each call is handed the time, and it
 * acts through its host and its disk, so the simulation tests run this very code. README.md has the
 * rules that make it converge, and docs/formats/wire.md the bytes. */
#ifndef DT_REPLICA_H
#define DT_REPLICA_H

#include <dt/dtdb.h>

#include "services/channel/changes.h"
#include "services/history/format.h"
#include "services/replica/disk.h"
#include "util/json_writer.h"
#include "util/os_udp.h"

#define DT_MAX_LINKS 256

typedef struct dt_replica dt_replica;

typedef struct dt_moment {
    int64_t steady_ns; /* never goes back */
    int64_t wall_ns;   /* may be wrong */
} dt_moment;

/* The numbers are on the wire. */
typedef enum dt_mode {
    DT_DISTRIBUTED,
    DT_SERVER,
    DT_CLIENT,
    DT_RELAY
} dt_mode;

extern const char *const dt_mode_names[]; /* ends with NULL */

typedef struct dt_link {
    dt_address address;
    bool broadcast; /* then every sender within `netmask` of the address is heard */
    uint32_t netmask;
} dt_link;

/* A change that is safe in the journal, and that no one at this site has seen yet. */
typedef struct dt_step {
    dt_moment now;
    const dtdb_edits *edits;
    dt_reader labels; /* of the updates that are new here, end to end */
    uint64_t mark;    /* what dt_replica_mark will give after it */
    bool remote;
} dt_step;

/* None of these may change the replica. Any but `send` may be NULL. */
typedef struct dt_replica_host {
    void *context;
    void (*send)(void *context, dt_address to, const uint8_t *datagram, size_t size);
    void (*committing)(void *context, const dt_step *step);
    /* `asker` is the author's, for a local update, and otherwise NULL. */
    void (*changed)(void *context, const dt_change *change, void *asker);
    /* A new epoch has replaced everything. */
    void (*replaced)(void *context);
    /* The outcome of an update that was sent to the server. */
    void (*answered)(void *context, void *asker, dt_status status, bool repeated,
                     const dt_error *error);
    void (*role_changed)(void *context, const char *role, bool held);
    /* Something for the log. */
    void (*note)(void *context, const char *message);
} dt_replica_host;

typedef struct dt_replica_options {
    dtdb *db;        /* empty; the replica is its only writer */
    uint8_t service; /* tells one service's PDUs from another's */
    uint64_t writer; /* random, not 0, and new for each start */
    dt_mode mode;
    const dt_link *links;
    size_t link_count;
    size_t up_link;    /* a client's or relay's way to the server; not a broadcast */
    int64_t period_ns; /* paces summaries */
    int64_t role_timeout_ns;
    double repair_bytes_per_second;
    size_t journal_bytes; /* past this, and past the last checkpoint's size, it checkpoints */
    size_t most_labels;   /* past this, the oldest are forgotten at every site */
    const dt_disk *disk;  /* NULL keeps nothing */
    /* The layers all fade, and one writer at a time rewrites them constantly, as with water. Then a
     * tile's layers travel together and whole, within the pace of repair, and never by way of a
     * server. */
    bool is_field;
    uint64_t depends_on; /* a hash of whatever else linked sites must have in common */
    dt_replica_host host;
} dt_replica_options;

dt_replica_options dt_replica_options_default(void);

/* Loads what the disk holds. Whatever the options point to must outlive the replica. */
dt_status dt_replica_open(const dt_replica_options *options, dt_moment now, dt_replica **replica,
                          dt_error *error);

/* For a clean stop. All that was acknowledged is safe without it. */
dt_status dt_replica_checkpoint(dt_replica *replica, dt_moment now, dt_error *error);

void dt_replica_close(dt_replica *replica);

/* When dt_replica_tick is next wanted. Any call may bring it forward. */
int64_t dt_replica_due_ns(const dt_replica *replica);
void dt_replica_tick(dt_replica *replica, dt_moment now);

void dt_replica_receive(dt_replica *replica, dt_moment now, dt_address from,
                        const uint8_t *datagram, size_t size);

typedef struct dt_author {
    uint64_t request_id; /* not 0 */
    uint64_t event_key;  /* or 0 */
    char program[DT_LABEL_BYTES], cause[DT_LABEL_BYTES];
    void *asker; /* the host's own handle */
} dt_author;

typedef enum dt_outcome {
    DT_APPLIED,
    DT_REPEATED, /* it had been applied before */
    DT_FORWARDED /* `answered` will be called, unless the asker is forgotten first */
} dt_outcome;

dt_status dt_replica_write(dt_replica *replica, dt_moment now, const dtdb_update *update,
                           const dt_author *author, dt_outcome *outcome, dt_error *error);
void dt_replica_forget_asker(dt_replica *replica, void *asker);

/* Whether this site is a candidate for a role. `role_changed` tells how that goes. */
dt_status dt_replica_want_role(dt_replica *replica, dt_moment now, const char *role, bool want,
                               dt_error *error);

/* A number that names the ground that does not fade, and is the same after a restart. */
uint64_t dt_replica_mark(const dt_replica *replica);
dt_epoch dt_replica_epoch(const dt_replica *replica);

/* The whole state as a file's contents. */
dt_status dt_replica_save(dt_replica *replica, dt_buffer *file, dt_error *error);

/* Starts a new epoch on the ground of a saved file, or with NULL on the base terrain. */
dt_status dt_replica_restart(dt_replica *replica, dt_moment now, const dt_buffer *file,
                             dt_error *error);

/* Adds "mode", "writer", "epoch", "journal", "replication", "peers" and "roles". */
void dt_replica_status(dt_replica *replica, dt_moment now, dt_json_writer *json);

#endif
