#include "blast.h"

/* One that names the vehicle as its target may say where on the hull it went off. That holds
 * however far the vehicle has driven since. A ground impact is on our ground, at any height. */
static dt_vector place_of(const unit *u, const dt_detonation *d, const dtdb *ground)
{
    bool on_hull =
        d->result == DT_RESULT_ENTITY_IMPACT || d->on_target.x != 0 || d->on_target.y != 0;
    if (on_hull && dt_dis_id_key(d->target) == dt_dis_id_key(u->id))
        return dt_vehicle_point(&u->vehicle, d->on_target.x, d->on_target.y, -d->on_target.z);
    dt_vector at = d->position;
    float z;
    if (d->result == DT_RESULT_GROUND_IMPACT &&
        dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &z) == DT_OK)
        at.z = z;
    return at;
}

void blast_strike(unit *u, const dt_detonation *detonation, const dt_munitions *munitions,
                  const dtdb *ground, const dt_observer *observer)
{
    static const char *const harms[] = {"unharmed", "slightly damaged", "immobilised", "destroyed"};
    double tnt_kg;
    if (detonation->astray || detonation->result == DT_RESULT_DUD ||
        !dt_munitions_charge(munitions, &detonation->descriptor, &tnt_kg))
        return;
    dt_damage damage = dt_vehicle_blast_damage(u->plan->spec, &u->vehicle,
                                               place_of(u, detonation, ground), tnt_kg);
    if (damage <= u->vehicle.damage)
        return;
    u->vehicle.damage = damage;

    char munition[DT_DIS_TEXT_BYTES];
    if (!*dt_dis_type_name(munition, detonation->descriptor.type))
        dt_dis_type_format(munition, detonation->descriptor.type);
    dt_warn(observer, "%s is %s by the detonation of %s at %.1f,%.1f", unit_name(u), harms[damage],
            munition, detonation->position.x, detonation->position.y);
}
