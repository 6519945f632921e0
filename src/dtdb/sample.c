#include "dtdb/sample.h"

static bool is_blank(const dtdb_plane *plane, const uint32_t cell[4])
{
    uint32_t blank = plane->blank;
    return ((cell[0] ^ blank) | (cell[1] ^ blank) | (cell[2] ^ blank) | (cell[3] ^ blank)) == 0;
}

/* The change at each corner of a cell. That of a latest layer is what was written less the base
 * there, in doubles so that adding the base back gives what was written. */
static void corner_changes(const dtdb_plane *plane, const dtdb_place *place, const uint32_t cell[4],
                           double changes[4])
{
    for (uint32_t corner = 0; corner < 4; corner++) {
        if (plane->merge == DTDB_ADDITIVE) {
            changes[corner] = dtdb_word_offset(cell[corner]);
        } else if (cell[corner] == DTDB_UNWRITTEN) {
            changes[corner] = 0;
        } else {
            dtdb_spot x = dtdb_post_in_base(plane, DTDB_X, place->x.detail.post + corner % 2);
            dtdb_spot y = dtdb_post_in_base(plane, DTDB_Y, place->y.detail.post + corner / 2);
            changes[corner] =
                (double)dt_bits_float(cell[corner]) - dtdb_grid_value(&plane->base, x, y);
        }
    }
}

static float additive_change(const dtdb_place *place, const uint32_t cell[4])
{
    float corners[4];
    for (int corner = 0; corner < 4; corner++)
        corners[corner] = (float)(int32_t)cell[corner];
    return dtdb_bilinear(corners, place->x.detail.fraction, place->y.detail.fraction) *
           (float)DTDB_UNIT;
}

static float latest_value(const dtdb_plane *plane, const dtdb_place *place, const uint32_t cell[4],
                          float base)
{
    double east = place->x.detail.fraction, north = place->y.detail.fraction;
    if (plane->base.surface == DTDB_BITMAP || (east == 0 && north == 0))
        return dtdb_post_value(plane->merge, DTDB_VALUE, base, cell[DTDB_SW]);
    double changes[4];
    corner_changes(plane, place, cell, changes);
    double left = changes[DTDB_SW] + north * (changes[DTDB_NW] - changes[DTDB_SW]);
    double right = changes[DTDB_SE] + north * (changes[DTDB_NE] - changes[DTDB_SE]);
    return (float)(base + (left + east * (right - left)));
}

float dtdb_sample_value(const dtdb_plane *plane, dtdb_part part, const dtdb_place *place,
                        const uint32_t cell[4])
{
    if (part == DTDB_CHANGE && plane->merge == DTDB_ADDITIVE)
        return additive_change(place, cell);
    float base = dtdb_grid_value(&plane->base, place->x.base, place->y.base);
    if (part == DTDB_BASE || is_blank(plane, cell))
        return part == DTDB_CHANGE ? 0 : base;
    if (plane->merge == DTDB_ADDITIVE)
        return base + additive_change(place, cell);
    float value = latest_value(plane, place, cell, base);
    return part == DTDB_VALUE ? value : value - base;
}

dt_point dtdb_sample_slope(const dtdb_plane *plane, dtdb_part part, const dtdb_place *place,
                           const uint32_t cell[4])
{
    dt_point slope = {0, 0};
    if (part != DTDB_CHANGE) {
        slope = dtdb_grid_slope(&plane->base, place->x.base, place->y.base);
        slope.x *= plane->base_scale[DTDB_X];
        slope.y *= plane->base_scale[DTDB_Y];
    }
    bool steps = plane->merge == DTDB_LATEST && plane->base.surface == DTDB_BITMAP;
    if (part == DTDB_BASE || steps || is_blank(plane, cell))
        return slope;

    double changes[4];
    corner_changes(plane, place, cell, changes);
    return dtdb_slope_with_change(plane, slope, changes, place->x.detail, place->y.detail);
}
