#include "dtr/breach/damage.h"

void dt_wall_damage_clear(dt_wall_damage *damage)
{
    *damage = (dt_wall_damage){damage->records, damage->patches, damage->values};
    dt_buffer_clear(&damage->records);
    dt_buffer_clear(&damage->patches);
    dt_buffer_clear(&damage->values);
}

void dt_wall_damage_free(dt_wall_damage *damage)
{
    dt_buffer_free(&damage->records);
    dt_buffer_free(&damage->patches);
    dt_buffer_free(&damage->values);
}

/* The patches' values lie end to end, in a buffer that moves as it grows. */
dtdb_update dt_wall_damage_update(dt_wall_damage *damage)
{
    dtdb_patch *patches = (void *)damage->patches.data;
    size_t count = damage->patches.size / sizeof *patches;
    const float *values = (const void *)damage->values.data;
    for (size_t i = 0; i < count; i++) {
        patches[i].values = values;
        values += (size_t)patches[i].window.columns * patches[i].window.rows;
    }
    return (dtdb_update){patches, count, (const void *)damage->records.data,
                         damage->records.size / sizeof(dtdb_record)};
}

dt_status dt_wall_damage_add_record(dt_wall_damage *damage, const dtdb_record *record,
                                    dt_error *error)
{
    dt_put(&damage->records, record, sizeof *record);
    return damage->records.failed ? dt_fail_memory(error) : DT_OK;
}

dt_status dt_wall_damage_add_breach(dt_wall_damage *damage, const dt_solid *wall,
                                    const dt_breach *breach, dt_error *error)
{
    dtdb_record record;
    DT_TRY(dt_breach_to_record(wall, breach, &record, error));
    damage->dings += breach->effect == DT_BREACH_DING;
    damage->holes += breach->effect == DT_BREACH_HOLE;
    damage->falls += breach->effect == DT_BREACH_FALL;
    damage->shooter = breach->shooter;
    return dt_wall_damage_add_record(damage, &record, error);
}

dt_breach dt_breach_on(const dt_solid *wall, dt_breach_effect effect, dt_hole shape, bool left)
{
    dt_point a = wall->ends[0].at, b = wall->ends[1].at;
    double side = left ? 1 : -1, scale = side / dt_solid_length_m(wall);
    dt_point at = dt_solid_from_local(wall, (dt_point){shape.along_m, side * wall->width_m / 2});
    return (dt_breach){.wall = wall->key,
                       .effect = effect,
                       .at = {at.x, at.y, shape.z},
                       .normal = {(a.y - b.y) * scale, (b.x - a.x) * scale, 0},
                       .width_m = shape.width_m,
                       .height_m = shape.height_m};
}

bool dt_hole_bites(const dt_holed_solid *holed, const dt_hole *hole)
{
    double before_m3 = dt_solid_volume_m3(holed);
    if (holed->hole_count == DT_SOLID_MAX_HOLES) { /* one more takes it all, if it is near */
        dt_holed_solid whole = {holed->solid};
        return before_m3 > DT_CRUMB_M3 && dt_hole_bites(&whole, hole);
    }
    dt_holed_solid after = *holed;
    after.holes[after.hole_count++] = *hole;
    return before_m3 - dt_solid_volume_m3(&after) > DT_CRUMB_M3;
}
