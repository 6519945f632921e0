#include "dtr/object/cut.h"

#define PLACE_M 0.1
#define SIZE_M 0.05

static void put_steps(dt_buffer *out, double steps)
{
    dt_put_u16(out, (uint16_t)(int16_t)fmax(INT16_MIN, fmin(round(steps), INT16_MAX)));
}

static void put_place(dt_buffer *out, dt_point origin, dt_point place)
{
    put_steps(out, (place.x - origin.x) / PLACE_M);
    put_steps(out, (place.y - origin.y) / PLACE_M);
}

static double get_steps(dt_reader *in)
{
    return (int16_t)dt_get_u16(in);
}

static dt_point get_place(dt_reader *in, dt_point origin)
{
    double x = origin.x + PLACE_M * get_steps(in);
    return (dt_point){x, origin.y + PLACE_M * get_steps(in)};
}

dtdb_record dt_cut_record(const dt_cut *cut)
{
    dtdb_record record = {DT_CUT_KIND, cut->key, .box = cut->box};
    dt_buffer out = dt_record_writer(&record, DT_OBJECT_FORMAT);
    dt_point origin = dt_rect_centre(cut->box);
    dt_put_u8(&out, cut->kind == DT_THING_LANE);
    dt_put_u8(&out, (uint8_t)cut->strip_count);
    put_place(&out, origin, cut->anchor);
    for (const dt_strip *strip = cut->strips; strip < cut->strips + cut->strip_count; strip++) {
        put_place(&out, origin, strip->from);
        put_place(&out, origin, strip->to);
        put_steps(&out, strip->width_m / SIZE_M);
        put_steps(&out, strip->depth_m / SIZE_M);
    }
    record.size = (uint32_t)out.size;
    return record;
}

bool dt_cut_read(const dtdb_record *record, dt_cut *cut)
{
    dt_reader in = dt_record_reader(record, DT_OBJECT_FORMAT);
    dt_point origin = dt_rect_centre(record->box);
    cut->key = record->key;
    cut->box = record->box;
    cut->kind = dt_get_u8(&in) ? DT_THING_LANE : DT_THING_DITCH;
    cut->strip_count = dt_get_u8(&in);
    cut->anchor = get_place(&in, origin);
    if (cut->strip_count == 0 || cut->strip_count > DT_MAX_STRIPS)
        return false;
    for (dt_strip *strip = cut->strips; strip < cut->strips + cut->strip_count; strip++) {
        strip->from = get_place(&in, origin);
        strip->to = get_place(&in, origin);
        strip->width_m = SIZE_M * get_steps(&in);
        strip->depth_m = SIZE_M * get_steps(&in);
    }
    return !in.failed;
}
