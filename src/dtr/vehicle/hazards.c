/* Mines and blast. */
#include <dt/vehicle.h>

#include "dtr/minefield/fuse.h"

#define NEAREST_M 0.5 /* a charge in contact counts as this far from the vitals */

typedef struct search {
    dt_passage passage;
    const dtdb *ground;
    double z;
    uint64_t key;
} search;

static bool try_mine(void *context, const dt_mine *mine)
{
    search *s = context;
    dt_point under;
    if (dt_passage_triggers(&s->passage, mine, &under) &&
        !dt_mine_is_bridged(s->ground, mine, s->passage.to, s->z))
        s->key = mine->key;
    return s->key == 0;
}

uint64_t dt_vehicle_mine_struck(const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                                const dtdb *ground)
{
    const dt_chassis chassis = {DT_GEAR_TRACKS,
                                .mass_kg = spec->mass_kg,
                                .length_m = spec->length_m,
                                .width_m = spec->width_m,
                                .gauge_m = spec->gauge_m,
                                .tread_m = spec->tread_m,
                                .contact_m = spec->contact_m};
    dt_pose pose = dt_pose_of(&vehicle->motion);
    search s = {{&chassis, pose, pose}, ground, .z = vehicle->motion.position.z};
    dt_mines_near(ground, dt_passage_reach(&s.passage), try_mine, &s);
    return s.key;
}

/* Like charges do like harm at distances in proportion to their cube roots (Hopkinson's scaling).
 * What destroys it from 1 m immobilises it from 2 m, and marks it from 8 m. */
dt_damage dt_vehicle_blast_damage(const dt_vehicle_spec *spec, const dt_vehicle *vehicle,
                                  dt_vector at, double tnt_kg)
{
    dt_point own = dt_pose_from_map(dt_pose_of(&vehicle->motion), (dt_point){at.x, at.y});
    double up_m = at.z - vehicle->motion.position.z - vehicle->rest_grade * own.y;
    double beside = fmax(0, fabs(own.x) - spec->width_m / 2);
    double beyond = fmax(0, fabs(own.y) - spec->length_m / 2);
    double above = fmax(0, fabs(up_m - spec->height_m / 2) - spec->height_m / 2);
    double distance_m = fmax(NEAREST_M, sqrt(beside * beside + beyond * beyond + above * above));
    double deadly_m = cbrt(tnt_kg / spec->armour_kg);
    return distance_m <= deadly_m       ? DT_DAMAGE_DESTROYED
           : distance_m <= 2 * deadly_m ? DT_DAMAGE_IMMOBILE
           : distance_m <= 8 * deadly_m ? DT_DAMAGE_SLIGHT
                                        : DT_DAMAGE_NONE;
}
