#include "source.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/rect.h"
#include "util/text.h"
#include "util/wake.h"

dt_status parse_place(void *context, char *text, dt_error *error)
{
    double v[3] = {0};
    bool has_z = dt_parse_reals(text, v, 3);
    if (!has_z && !dt_parse_reals(text, v, 2))
        return dt_fail(error, DT_INVALID, "\"%s\" is not X,Y or X,Y,Z", text);
    *(place *)context = (place){{v[0], v[1], has_z ? v[2] : 0}, .given = true, .has_z = has_z};
    return DT_OK;
}

static dt_logon logon_for(const source *s, int32_t key)
{
    dt_logon logon = dt_logon_default("dtsources");
    logon.site = s->site;
    logon.key = key;
    return logon;
}

dt_status source_log_on(source *s)
{
    dt_logon logon = logon_for(s, s->entity_key);
    return dt_entities_log_on(&logon, &s->entities, &s->error);
}

dt_status source_open(source *s, place *where)
{
    DT_TRY(dt_stop_signals_catch(NULL, &s->error));
    DT_TRY(source_log_on(s));
    dt_frame_spec frame = dt_entities_frame_spec(s->entities, DT_FRAME_TERRAIN);
    dt_logon logon = logon_for(s, s->terrain_key);
    dt_error why;
    if (dt_terrain_log_on(&logon, &s->terrain, &why) == DT_OK) {
        const dtdb_spec *ground = dtdb_describe(dt_terrain_ground(s->terrain));
        frame.extent = ground->extent;
        frame.placement = ground->placement;
    } else if (!where->has_z) {
        dt_log("taking the ground to be at height 0, since %s", why.message);
    }

    dt_rect extent = frame.extent;
    if (!where->given)
        where->at = (dt_vector){(extent.x0 + extent.x1) / 2, (extent.y0 + extent.y1) / 2, 0};
    if (extent.x1 > extent.x0 && !dt_rect_holds(extent, (dt_point){where->at.x, where->at.y}))
        dt_log("%.10g,%.10g is outside the terrain, which runs from %.10g,%.10g to %.10g,%.10g",
               where->at.x, where->at.y, extent.x0, extent.y0, extent.x1, extent.y1);
    return dt_entities_set_frame(s->entities, &frame, &s->error);
}

int source_close(source *s, dt_status status)
{
    dt_entities_log_off(s->entities);
    if (s->terrain)
        dt_terrain_log_off(s->terrain);
    return status == DT_OK ? 0 : dt_log_failure(&s->error);
}

double source_ground(const source *s, double x, double y)
{
    float z = 0;
    if (s->terrain && dtdb_point(dt_terrain_ground(s->terrain), DTDB_ELEVATION, x, y, &z) != DT_OK)
        return 0;
    return z;
}

bool source_sleep_until(int64_t deadline_ns)
{
    /* In short steps, since a signal that comes just before a sleep does not end it. */
    for (int64_t left_ns; !dt_stop_requested() && (left_ns = deadline_ns - dt_clock_ns()) > 0;)
        dt_clock_sleep(dt_earlier(left_ns, 200 * DT_MS));
    return !dt_stop_requested();
}
