/* Damage to walls, worked out from a database and given as updates of it. Nothing here writes.
 * docs/models/buildings.md gives the equations. */
#ifndef DT_BREACH_DAMAGE_H
#define DT_BREACH_DAMAGE_H

#include "dtr/breach/materials.h"
#include "util/bytes.h"

#include <dt/breach.h>

/* Less than this is rounding, and no damage. */
#define DT_CRUMB_M3 1e-5

/* One update. Start from all zero; it keeps its memory from one use to the next. */
typedef struct dt_wall_damage {
    dt_buffer records, patches, values;
    size_t dings, holes, falls, heaps;
    uint64_t event_key; /* for dt_write; the same at every site that works out the same */
    dt_dis_id shooter;
} dt_wall_damage;

void dt_wall_damage_clear(dt_wall_damage *damage);
void dt_wall_damage_free(dt_wall_damage *damage);

/* It lasts until the damage changes. It has no records if there is nothing to do. */
dtdb_update dt_wall_damage_update(dt_wall_damage *damage);

dt_status dt_wall_damage_add_record(dt_wall_damage *damage, const dtdb_record *record,
                                    dt_error *error);
dt_status dt_wall_damage_add_breach(dt_wall_damage *damage, const dt_solid *wall,
                                    const dt_breach *breach, dt_error *error);

/* A breach of that shape on the wall's left face, or else its right, with no key or cause yet. */
dt_breach dt_breach_on(const dt_solid *wall, dt_breach_effect effect, dt_hole shape, bool left);

/* Whether the hole would remove anything that still stands. */
bool dt_hole_bites(const dt_holed_solid *holed, const dt_hole *hole);

/* ---- strike.c: a detonation ---- */

/* The holes that a detonation makes, and its ding. */
dt_status dt_wall_damage_of_strike(dt_wall_damage *damage, const dtdb *ground,
                                   const dt_masonry *materials, const dt_detonation *detonation,
                                   double tnt_kg, dt_error *error);

/* The share of a detonation's charge that walls leave for the ground. It is the same before and
 * after that detonation's own holes are made. */
dt_status dt_share_past_walls(const dtdb *ground, const dt_detonation *detonation, double *share);

/* ---- support.c and rubble.c: what follows. Apply each, and ask again until there is none. ---- */

/* What has lost its support, to holes or to digging; and the removal of dings on what is gone. */
dt_status dt_wall_damage_of_falls(dt_wall_damage *damage, const dtdb *ground,
                                  const dt_masonry *materials, const dt_holed_solid *holed,
                                  dt_error *error);

/* The heaps that make the wall's rubble equal to what it has lost. */
dt_status dt_wall_damage_of_rubble(dt_wall_damage *damage, const dtdb *ground,
                                   const dt_holed_solid *holed, dt_error *error);

#endif
