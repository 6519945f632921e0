#include "dtdb/formats/crs.h"

#include "util/placement.h"
#include "util/text.h"

#include <math.h>

void dtdb_crs_from_epsg(dtdb_raster *raster, int32_t code)
{
    dt_epsg system = dt_epsg_of(code);
    raster->epsg = code > 0 ? code : 0;
    raster->xy_unit_m = system.unit_m;
    raster->placement = system.placement;
    raster->axes = system.in_degrees     ? DTDB_DEGREES
                   : system.web_mercator ? DTDB_WEB_MERCATOR
                                         : DTDB_MAP;
}

bool dtdb_crs_is_our_ellipsoid(double semi_major_m, double inverse_flattening)
{
    return fabs(semi_major_m - DT_WGS84_A) < 0.01 &&
           fabs(inverse_flattening - 1 / DT_WGS84_F) < 1e-3;
}

double dtdb_crs_unit_named(const char *name)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"m", 1},
                 {"metre", 1},
                 {"metres", 1},
                 {"meter", 1},
                 {"meters", 1},
                 {"dm", 0.1},
                 {"cm", 0.01},
                 {"centimetre", 0.01},
                 {"centimeter", 0.01},
                 {"mm", 0.001},
                 {"km", 1000},
                 {"ft", DT_FOOT_M},
                 {"foot", DT_FOOT_M},
                 {"feet", DT_FOOT_M},
                 {"ftUS", DT_US_FOOT_M},
                 {"us_ft", DT_US_FOOT_M},
                 {"foot_us", DT_US_FOOT_M},
                 {"US survey foot", DT_US_FOOT_M},
                 {"US survey feet", DT_US_FOOT_M}};
    for (size_t i = 0; i < DT_COUNT(units); i++)
        if (dt_name_equal(name, units[i].name))
            return units[i].metres;
    return 0;
}

bool dtdb_placements_equal(const dt_placement *a, const dt_placement *b)
{
    return fabs(a->origin.lat - b->origin.lat) < 1e-10 &&
           fabs(a->origin.lon - b->origin.lon) < 1e-10 && fabs(a->at.x - b->at.x) < 1e-5 &&
           fabs(a->at.y - b->at.y) < 1e-5 && fabs(a->scale - b->scale) < 1e-12;
}

bool dtdb_placement_is_sound(const dt_placement *placement)
{
    return fabs(placement->origin.lat) <= 90 && fabs(placement->origin.lon) <= 360 &&
           fabs(placement->at.x) < 1e12 && fabs(placement->at.y) < 1e12 && placement->scale > 0.5 &&
           placement->scale < 2 && isfinite(placement->geoid_offset_m);
}

int32_t dtdb_crs_code(const dtdb_raster *raster)
{
    if (raster->axes == DTDB_WEB_MERCATOR)
        return 3857;
    if (raster->axes == DTDB_DEGREES)
        return raster->epsg ? raster->epsg : DT_EPSG_WGS84;

    const dt_placement *placement = &raster->placement;
    dtdb_raster listed = {0};
    dtdb_crs_from_epsg(&listed, raster->epsg);
    if (raster->epsg && dtdb_placements_equal(&listed.placement, placement))
        return raster->epsg;
    if (!dtdb_placement_is_sound(placement) || raster->xy_unit_m != 1)
        return 0;
    int zone = dt_utm_zone(placement->origin.lon);
    bool south = placement->at.y > 0;
    dt_placement utm = dt_placement_utm(zone, south);
    return dtdb_placements_equal(&utm, placement) ? (south ? 32700 : 32600) + zone : 0;
}

dt_status dtdb_crs_refuse_angles(const dtdb_source *source, dt_error *error)
{
    return dtdb_refuse_warped(source, "angles that are not degrees from Greenwich",
                              "-t_srs EPSG:4326", error);
}

void dtdb_crs_warn_of_datum(const dtdb_source *source)
{
    dt_warn(source->observer,
            "%s: its datum is taken as WGS 84, and may lie some hundred metres from that; "
            "`gdalwarp -t_srs EPSG:4326` shifts it",
            source->path);
}
