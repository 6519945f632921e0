/* The ambient, as one record that every site can read. */
#ifndef DT_THERMAL_DAY_H
#define DT_THERMAL_DAY_H

#include <dt/heat.h>

#define DT_USUAL_AMBIENT_C 15

typedef struct dt_day {
    dt_ambient first; /* as configured */
    double hour;      /* at `since_s` */
    double since_s;
} dt_day;

/* The day goes on from the hour that the record gives, if that came of the same settings. */
dt_day dt_day_resume(const dtdb *ground, dt_ambient first, double now_s);

/* Returns whether the ground's record is out of date, and if so what to write. The usual ambient
 * has no record, so that ground which nothing has touched keeps its digest. */
bool dt_day_record(const dt_day *day, const dtdb *ground, double now_s, dtdb_record *record);

#endif
