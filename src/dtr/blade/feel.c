/* The firm ground before a blade, as a plane that is fitted to rows of points.
 *
 * The blade has already changed the ground at its edge. So a point's height is the base there, plus
 * the change a little further on. Nothing is extrapolated: each pass feels the floor that the last
 * one left, and would magnify its ripples. */
#include "dtr/blade/lane.h"
#include "util/error.h"
#include "util/layers.h"
#include "util/rect.h"

#define ACROSS 5
#define FELT_SHARE 0.7 /* of the width. The rest may be the wall of an earlier pass */
#define ROWS_APART_M 1.0
#define UNCUT_SPACINGS 1.6 /* ahead of the edge, where no cell has a post that is cut */
#define STEEPEST 0.6

typedef struct feeler {
    const dtdb *ground;
    dtdb_layer_id loose;
    dt_lane lane;
} feeler;

static dt_status sample(const feeler *f, double x, double ahead_m, const dtdb_output *outputs,
                        size_t count)
{
    dt_point at =
        dt_rect_nearest(dtdb_describe(f->ground)->extent, dt_lane_point(&f->lane, x, ahead_m));
    return dtdb_query(f->ground, &(dtdb_area){{at, at, at, at}, 1, 1}, outputs, count, NULL);
}

/* With no layer for it, whatever lies above the base is taken for spoil. */
static dt_status firm_height(const feeler *f, double x, double base_ahead_m, double change_ahead_m,
                             double *z)
{
    float base_m, change_m, loose_m;
    const dtdb_output outputs[] = {
        {DTDB_ELEVATION, DTDB_BASE, .z = &base_m},
        {DTDB_ELEVATION, DTDB_CHANGE, .z = &change_m},
        {f->loose == DT_NO_LAYER ? DTDB_ELEVATION : f->loose, DTDB_CHANGE, .z = &loose_m}};
    DT_TRY(sample(f, x, base_ahead_m, outputs, 1));
    DT_TRY(sample(f, x, change_ahead_m, outputs + 1, 2));
    *z = (double)base_m + change_m - fmaxf(loose_m, 0);
    return DT_OK;
}

dt_status dt_blade_feel(const dt_blade *blade, const dtdb *ground, double ahead_m,
                        dt_blade_pose *pose)
{
    if (!isfinite(pose->at.x + pose->at.y + pose->angles.heading + pose->slew_deg + ahead_m))
        return DT_INVALID;
    const feeler f = {ground, dt_layer_named(ground, "loose", NULL), dt_lane_of(blade, *pose)};
    double clear_m = fmax(ahead_m, UNCUT_SPACINGS * dt_layer_spacing_m(ground, DTDB_ELEVATION));
    double mean_z = 0, mean_y = 0, rise_m = 0, tilt = 0, spread = 0;
    for (int i = 0; i < ACROSS; i++) {
        double x = FELT_SHARE * f.lane.half_width_m * (2.0 * i / (ACROSS - 1) - 1), z, near_z,
               far_z;
        DT_TRY(firm_height(&f, x, ahead_m, clear_m, &z));
        DT_TRY(firm_height(&f, x, ahead_m - ROWS_APART_M / 2, clear_m, &near_z));
        DT_TRY(firm_height(&f, x, ahead_m + ROWS_APART_M / 2, clear_m + ROWS_APART_M, &far_z));
        mean_z += z / ACROSS;
        mean_y += dt_lane_edge(&f.lane, &x).y / ACROSS;
        rise_m += (far_z - near_z) / ACROSS;
        tilt += x * z;
        spread += x * x;
    }
    double grade = fmax(-STEEPEST, fmin(rise_m / ROWS_APART_M, STEEPEST));
    pose->at.z = mean_z - grade * mean_y;
    pose->angles.pitch = atan(grade) / DT_DEGREE;
    pose->angles.roll = -atan(tilt / spread + grade * f.lane.tan_slew) / DT_DEGREE;
    return DT_OK;
}
