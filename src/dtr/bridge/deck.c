/* What spans and ribbons have in common. */
#include "dtr/bridge/deck.h"

#include "dtr/bridge/ribbon.h"
#include "dtr/bridge/span.h"
#include "util/rect.h"

double dt_joint_along_m(const dt_bridge *bridge, uint32_t joint)
{
    return bridge->type == DT_BRIDGE_SPAN ? dt_span_along_m(bridge, joint)
                                          : dt_bridge_length_m(bridge) * joint / bridge->sections;
}

double dt_joint_depth_m(const dt_bridge *bridge, uint32_t joint)
{
    if (joint == 0 || joint == bridge->sections)
        return DT_TOE_M;
    return bridge->type == DT_BRIDGE_SPAN ? dt_span_depth_m(bridge) : DT_FLOAT_DEPTH_M;
}

dt_status dt_bridge_ground(const dtdb *ground, const dt_bridge *bridge, double right_m,
                           double along_m, double *z)
{
    dt_point at =
        dt_rect_nearest(dtdb_describe(ground)->extent, dt_bridge_place(bridge, right_m, along_m));
    float value = 0;
    dt_status status = dtdb_point(ground, DTDB_ELEVATION, at.x, at.y, &value);
    *z = value;
    return status;
}

static dt_status check_ends(const dtdb *ground, const dt_bridge *bridge, dt_error *error)
{
    dt_rect extent = dtdb_describe(ground)->extent;
    if ((unsigned)bridge->type > DT_BRIDGE_RIBBON)
        return dt_fail(error, DT_INVALID, "a bridge is a span or a ribbon");
    for (const dt_point *end = bridge->ends; end < bridge->ends + 2; end++)
        if (!dt_rect_holds(extent, *end))
            return dt_fail(error, DT_INVALID,
                           "the end at %.10g, %.10g is outside the terrain (x %.10g to %.10g, "
                           "y %.10g to %.10g)",
                           end->x, end->y, extent.x0, extent.x1, extent.y0, extent.y1);
    return DT_OK;
}

static dt_status check_walls(const dtdb *ground, const dt_bridge *bridge, dt_error *error)
{
    dt_solid_hit hit;
    DT_TRY(dt_solids_sweep(ground, &(dt_solid_body){bridge->width_m, 1, 0.5}, bridge->ends[0],
                           bridge->ends[1], &hit));
    if (hit.key != 0)
        return dt_fail(error, DT_INVALID, "a wall at %.1f, %.1f is in the way", hit.at.x, hit.at.y);
    return DT_OK;
}

static dt_status fit(const dtdb *ground, const dtdb *water, dt_bridge *bridge, dt_deck *deck,
                     dt_error *error)
{
    dt_status status = check_ends(ground, bridge, error);
    if (status == DT_OK)
        status = (bridge->type == DT_BRIDGE_SPAN ? dt_span_fit : dt_ribbon_fit)(
            ground, water, bridge, deck, error);
    if (status == DT_OK)
        status = check_walls(ground, bridge, error);
    if (status != DT_OK && status != DT_INVALID)
        dt_error_set(error, "cannot read the ground: %s", dt_status_text(status));
    return status;
}

dt_status dt_bridge_fit(const dtdb *ground, const dtdb *water, dt_bridge *bridge, dt_error *error)
{
    dt_deck deck;
    return fit(ground, water, bridge, &deck, error);
}

dt_status dt_bridge_put_laying(dt_buffer *records, const dtdb *ground, const dtdb *water,
                               dt_bridge *bridge, dt_error *error)
{
    dt_deck deck;
    DT_TRY(fit(ground, water, bridge, &deck, error));
    dt_bridge_put(records, bridge);
    for (uint32_t i = 0; i < bridge->sections; i++)
        DT_TRY(dt_section_put(records, bridge, &deck, i, error));
    return DT_OK;
}
