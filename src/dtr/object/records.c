#include "dtr/object/records.h"

#include "util/rect.h"

#define RECORDS_AT_ONCE 4096

dt_status dt_object_records_write(dt_dtr *dtr, const dtdb_record *records, size_t count,
                                  const char *cause, dt_error *error)
{
    for (size_t first = 0; first < count; first += RECORDS_AT_ONCE) {
        size_t left = count - first;
        const dtdb_update update = {.records = records + first,
                                    .record_count =
                                        left < RECORDS_AT_ONCE ? left : RECORDS_AT_ONCE};
        DT_TRY(dt_terrain_write(dtr->terrain, &update, &(dt_write){.cause = cause}, error));
    }
    return DT_OK;
}

size_t dt_object_records_room(const dtdb *ground)
{
    size_t all = dtdb_describe(ground)->max_records, used = dtdb_usage_now(ground).records;
    return used < all - all / 8 ? all - all / 8 - used : 0;
}

/* ---- Voices ---- */

static uint64_t address_key(dt_dis_id id)
{
    return dt_dis_id_key(id) >> 16;
}

static bool is_declared(const dtdb *ground, dt_dis_id id)
{
    dtdb_record record;
    return dtdb_record_get(ground, DT_VOICE_KIND, address_key(id), &record) == DT_OK;
}

dt_dis_id dt_voice_of(const dt_dtr *dtr, const dt_object_settings *settings)
{
    const dt_exercise *exercise = dt_entities_exercise(dtr->entities);
    return settings->speak_as.site ? settings->speak_as
                                   : (dt_dis_id){exercise->site, exercise->application, 0};
}

dt_status dt_voice_declare(dt_dtr *dtr, dt_dis_id voice, dt_error *error)
{
    if (is_declared(dtr->ground, voice))
        return DT_OK;
    dt_rect extent = dtdb_describe(dtr->ground)->extent;
    dtdb_record record = {DT_VOICE_KIND, address_key(voice),
                          .box = dt_rect_around((dt_point){extent.x0, extent.y0}, 0)};
    record.size = (uint32_t)dt_record_writer(&record, DT_OBJECT_FORMAT).size;
    return dt_object_records_write(dtr, &record, 1, "an address for DIS objects", error);
}

bool dt_id_is_ours(const dt_dtr *dtr, const dt_object_settings *settings, dt_dis_id id)
{
    return id.number >= DT_FIRST_NUMBER &&
           (address_key(id) == address_key(dt_voice_of(dtr, settings)) ||
            is_declared(dtr->ground, id));
}
