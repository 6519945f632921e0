#include "dtr/crater/note.h"

#include "dtr/common/records.h"
#include "util/rect.h"

#define FORMAT 1

bool dt_crater_note_fits(const dtdb *ground)
{
    return dtdb_usage_now(ground).records < dtdb_describe(ground)->max_records / 2;
}

dtdb_record dt_crater_note(const dt_crater *crater, uint64_t key)
{
    dtdb_record record = {DT_CRATER_NOTE_KIND, key,
                          .box = dt_rect_around(crater->centre, crater->radius_m)};
    dt_buffer out = dt_record_writer(&record, FORMAT);
    dt_put_f32(&out, (float)crater->depth_m);
    record.size = (uint32_t)out.size;
    return record;
}

bool dt_crater_note_read(const dtdb_record *record, dt_crater *crater)
{
    dt_reader in = dt_record_reader(record, FORMAT);
    *crater = (dt_crater){.centre = dt_rect_centre(record->box),
                          .radius_m = (record->box.x1 - record->box.x0) / 2,
                          .depth_m = dt_get_f32(&in)};
    return !in.failed && crater->radius_m > 0 && crater->depth_m >= 0 && isfinite(crater->depth_m);
}
