/* The Terrain Service's client interface. The caveats of client.h apply. */
#ifndef DT_TERRAIN_H
#define DT_TERRAIN_H

#include <dt/client.h>
#include <dt/dtdb.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_TERRAIN_KEY 0x5000

typedef struct dt_terrain dt_terrain;

/* Returns DT_GONE if the service is not running, and DT_FULL if it has maxClients already. */
dt_status dt_terrain_log_on(const dt_logon *logon, dt_terrain **terrain, dt_error *error);
void dt_terrain_log_off(dt_terrain *terrain);

dt_client *dt_terrain_client(dt_terrain *terrain);

/* The live ground, for any of libdtdb's reads, from any thread, until the log-off. */
const dtdb *dt_terrain_ground(const dt_terrain *terrain);

/* ---- The query channel ----
 * It gives the same numbers as dtdb_query, and sees each update whole. Assert, do other work, wait,
 * then read into the outputs that were asserted, whose arrays must still be there. */
dt_status dt_terrain_query_assert(dt_terrain *terrain, const dtdb_area *area,
                                  const dtdb_output *outputs, size_t output_count, dt_error *error);
dt_status dt_terrain_query_wait(dt_terrain *terrain, dt_error *error);
dt_status dt_terrain_query_read(dt_terrain *terrain, dt_error *error);

/* All three in one. */
dt_status dt_terrain_query(dt_terrain *terrain, const dtdb_area *area, const dtdb_output *outputs,
                           size_t output_count, dt_error *error);

/* ---- The update channel ---- */

typedef struct dt_write {
    /* Names what caused the update, in a way that every site works out alike; or 0. Of all the
     * updates under one key, at all sites, one counts. */
    uint64_t event_key;
    /* 0 lets dt_terrain_write choose one, which it leaves here. After DT_TIMEOUT or DT_GONE, write
     * again under the same id, through any log-on: within an epoch it applies once. The id is
     * remembered for at least a minute, and then for as long as historyEntries allows. */
    uint64_t request_id;
    const char *cause; /* see dt/history.h; cut at 63 bytes; may be NULL */
    bool repeated;     /* out: it had been applied before, so nothing changed */
    uint64_t reserved[4];
} dt_write;

/* Applies an update as dtdb_apply does. On DT_OK it is in the journal, and can be read at this
 * site. `write` may be NULL. */
dt_status dt_terrain_write(dt_terrain *terrain, const dtdb_update *update, dt_write *write,
                           dt_error *error);

/* ---- The hey-you channel ---- */

typedef enum dt_hey_you_kind {
    DT_HEY_LAYER = 0,  /* `layer` changed within `area` */
    DT_HEY_RECORD = 1, /* the record `record_kind`, `record_key`, within `area`, came or went */
    DT_HEY_ROLE = 2    /* this client gained or lost a role */
} dt_hey_you_kind;

/* A slow reader loses no change: its hey-yous merge into larger areas. Merged records have kind 0.
 * A reset is announced as a change of everything. */
typedef struct dt_hey_you {
    dt_hey_you_kind kind;
    dtdb_layer_id layer;
    dt_rect area;
    uint32_t record_kind;
    uint64_t record_key;
    bool own; /* this client's own update, and nothing else */
} dt_hey_you;

/* Starts or stops the hey-yous about layers and records. They are off after the log-on. */
dt_status dt_terrain_subscribe(dt_terrain *terrain, bool on, dt_error *error);

/* Takes the next hey-you, or returns DT_END. dt_client_wait sleeps until there is one. */
dt_status dt_terrain_hey_you(dt_terrain *terrain, dt_hey_you *hey_you, dt_error *error);

/* ---- Roles ----
 * Of all the clients that claim one name, at all linked sites, one holds it and the rest stand by.
 * A claim lasts until it is released or the client goes. Claim again to learn how it stands, which
 * is worth doing after DT_HEY_ROLE. A name has at most 63 bytes. */
dt_status dt_terrain_role_claim(dt_terrain *terrain, const char *role, bool *held, dt_error *error);
dt_status dt_terrain_role_release(dt_terrain *terrain, const char *role, dt_error *error);

/* ---- Epochs ----
 * A reset or a restore starts a new epoch at every linked site; each archives what it had. */

/* Back to the base terrain; or, with `keep`, on from the ground as it is, without its history. */
dt_status dt_terrain_reset(dt_terrain *terrain, bool keep, dt_error *error);

/* The service opens the file itself, so it must have the right to. */
dt_status dt_terrain_save(dt_terrain *terrain, const char *path, dt_error *error);
dt_status dt_terrain_restore(dt_terrain *terrain, const char *path, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
