/* Prints what we hold of each EPSG code, for test_terrain_epsg.sh: the code, metres in its unit,
 * whether it is in degrees, and the five numbers of its transverse Mercator grid. */
#include "dtdb/formats/crs.h"

int main(void)
{
    for (int32_t code = 1024; code < 32767; code++) {
        dtdb_raster facts = {0};
        dtdb_crs_from_epsg(&facts, code);
        printf("%d %.10f %d", code, facts.xy_unit_m, facts.axes == DTDB_DEGREES);
        if (dt_placement_is_set(&facts.placement))
            printf(" %.10g %.10g %.10g %.10g %.10g", facts.placement.origin.lat,
                   facts.placement.origin.lon, facts.placement.scale, facts.placement.at.x,
                   facts.placement.at.y);
        printf("\n");
    }
    return 0;
}
