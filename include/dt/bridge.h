/* libdtmodel: bridges, which are records of the shared ground. See docs/models/bridges.md.
 *
 * Each section of a bridge is a deck, as solid.h has them, so dt_standing_surface gives the surface
 * that one would stand on. bridgeDTR floats the ribbons, and drops a span that loses a bank. */
#ifndef DT_BRIDGE_H
#define DT_BRIDGE_H

#include <dt/dis.h>
#include <dt/terrain.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_BRIDGE_KIND 40     /* of record */
#define DT_BRIDGE_SPAN_M 19.2 /* of an AVLB's bridge; no span is longer */

typedef enum dt_bridge_type {
    DT_BRIDGE_SPAN = 0,  /* rigid, and borne by its two ends */
    DT_BRIDGE_RIBBON = 1 /* linked floats */
} dt_bridge_type;

/* To lay one, start from all zero and set its type and its ends. */
typedef struct dt_bridge {
    uint64_t key; /* 0 lets dt_bridge_lay choose one */
    dt_bridge_type type;
    dt_point ends[2];
    dt_dis_id launcher; /* all zero if there was none */

    /* Set by dt_bridge_fit. */
    double width_m;
    uint32_t sections;
    double bank_z[2];
    uint64_t reserved[4];
} dt_bridge;

/* Whether it could be laid on the ground as it is now. `water` is NULL where there is none.
 * Returns DT_INVALID, and the message says what is wrong with the place. */
dt_status dt_bridge_fit(const dtdb *ground, const dtdb *water, dt_bridge *bridge, dt_error *error);

/* Fits it, and lays it in one update. Returns DT_CONFLICT if its key is in use.
 * `write` may be NULL. */
dt_status dt_bridge_lay(dt_terrain *terrain, const dtdb *water, dt_bridge *bridge, dt_write *write,
                        dt_error *error);
dt_status dt_bridge_remove(dt_terrain *terrain, const dt_bridge *bridge, dt_write *write,
                           dt_error *error);

/* Returns DT_NOT_FOUND if there is none under that key. */
dt_status dt_bridge_get(const dtdb *ground, uint64_t key, dt_bridge *bridge);

/* Calls `visit` with each bridge whose box meets `rect`, in no order, until it returns false. */
dt_status dt_bridges_near(const dtdb *ground, dt_rect rect,
                          bool (*visit)(void *context, const dt_bridge *bridge), void *context);

/* The key of a section's solid. Sections count from 0, at ends[0]. */
uint64_t dt_bridge_section_key(uint64_t bridge_key, uint32_t section);

/* Whether a bridge carries the vehicle whose simulator puts it there. That simulator's terrain may
 * differ from ours, so it does unless the vehicle and the ground are both well beneath the deck. */
bool dt_bridge_carries(const dtdb *ground, dt_point at, double z);

#ifdef __cplusplus
}
#endif
#endif
