#include "dtr/thermal/day.h"

#include "dtr/common/records.h"

#include <math.h>

#define FORMAT 1
#define STALE_HOURS (5.0 / 60) /* in which no soil's ambient moves by much over half a kelvin */

static const dt_ambient usual = {DT_USUAL_AMBIENT_C, 0, 12};

static bool read_day(const dtdb *ground, dt_day *day)
{
    dtdb_record record;
    if (dtdb_record_get(ground, DT_AMBIENT_KIND, 0, &record) != DT_OK)
        return false;
    dt_reader in = dt_record_reader(&record, FORMAT);
    day->first.mean_c = dt_get_f64(&in);
    day->first.sun_w_m2 = dt_get_f64(&in);
    day->first.hour = dt_get_f64(&in);
    day->hour = dt_get_f64(&in);
    return !in.failed && isfinite(day->first.mean_c + day->first.sun_w_m2 + day->hour);
}

static bool are_alike(dt_ambient a, dt_ambient b)
{
    return a.mean_c == b.mean_c && a.sun_w_m2 == b.sun_w_m2 &&
           (a.hour == b.hour || a.sun_w_m2 == 0);
}

dt_ambient dt_ambient_get(const dtdb *ground)
{
    dt_day told;
    return read_day(ground, &told) ? (dt_ambient){told.first.mean_c, told.first.sun_w_m2, told.hour}
                                   : usual;
}

dt_day dt_day_resume(const dtdb *ground, dt_ambient first, double now_s)
{
    dt_day told;
    bool goes_on = read_day(ground, &told) && are_alike(told.first, first);
    return (dt_day){first, goes_on ? told.hour : first.hour, now_s};
}

bool dt_day_record(const dt_day *day, const dtdb *ground, double now_s, dtdb_record *record)
{
    dt_rect extent = dtdb_describe(ground)->extent;
    *record = (dtdb_record){DT_AMBIENT_KIND, .deleted = are_alike(day->first, usual),
                            .box = {extent.x0, extent.y0, extent.x0, extent.y0}};
    double hour = fmod(day->hour + (now_s - day->since_s) / 3600, 24);
    dt_buffer out = dt_record_writer(record, FORMAT);
    dt_put_f64(&out, day->first.mean_c);
    dt_put_f64(&out, day->first.sun_w_m2);
    dt_put_f64(&out, day->first.hour);
    dt_put_f64(&out, hour);
    record->size = (uint32_t)out.size;

    dt_day told;
    if (!read_day(ground, &told))
        return !record->deleted;
    return !are_alike(told.first, day->first) ||
           (day->first.sun_w_m2 != 0 && fabs(remainder(hour - told.hour, 24)) >= STALE_HOURS);
}
