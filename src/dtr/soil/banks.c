/* A bank stands until it is too high for its cohesion. Then a wedge of it comes loose.
 *
 * The report tests one step between two posts, so a cliff of small steps would always stand. Here
 * each foot of a slope is tested against every post up that slope, in eight directions. */
#include "dtr/soil/field.h"

#include "util/bytes.h"

#include <math.h>
#include <stdlib.h>

/* A line of posts up a slope. Heights are in metres over the surface at its foot. */
typedef struct ray {
    const dt_slump_field *field;
    int x, y;
    const dt_neighbour *way;
    int32_t foot;
} ray;

/* The surface that a wedge slides on. */
typedef struct plane {
    double slope, length_m; /* the length is level */
    float cohesion_kpa;     /* of the bank's face */
} plane;

static double firm_height_m(const ray *r, ptrdiff_t at)
{
    const dt_slump_grid *grid = &r->field->grid;
    return (double)((int64_t)grid->heights[at] - grid->loose[at] - r->foot) * DTDB_UNIT;
}

/* Finds the post so many steps up. A ray ends at the grid's edge, and at rock. */
static bool reaches(const ray *r, int steps, ptrdiff_t *at)
{
    int x = r->x + steps * r->way->x, y = r->y + steps * r->way->y;
    *at = dt_slump_index(r->field, x, y);
    return dt_box_holds(r->field->inner, x, y) && !dt_slump_is_cliff(r->field, x, y);
}

/* Culmann: a face at beta fails above H = 4 c sin(beta) cos(phi) / (gamma (1 - cos(beta - phi))).
 * With tan(beta) = H / D, that is  sqrt(H^2 + D^2) / cos(phi) - D - H tan(phi) > 4 c / gamma. */
static bool is_too_high(const dt_strength *soil, double height_m, double distance_m)
{
    double tan_phi = soil->tan_friction;
    double face_m = sqrt((height_m * height_m + distance_m * distance_m) * (1 + tan_phi * tan_phi));
    return height_m > distance_m * tan_phi &&
           face_m - distance_m - height_m * tan_phi > 4 * soil->cohesion_kpa / soil->weight_kn_m3;
}

/* Equation 3 of the report, F = (c L + W cos(alpha) tan(phi)) / (W sin(alpha)) < 1, summed over the
 * soil that does lie on the plane. Culmann takes it for a full wedge; a spadeful is not one. */
static bool slides(const ray *r, int crest, plane *slip)
{
    double cos_squared = 1 / (1 + slip->slope * slip->slope), drive_kpa = 0, hold_kpa = 0;
    int steps = 1;
    for (ptrdiff_t at; reaches(r, steps, &at); steps++) {
        double depth_m = firm_height_m(r, at) - steps * r->way->distance_m * slip->slope;
        if (depth_m <= 0 && steps > crest)
            break;
        if (depth_m <= DTDB_UNIT)
            continue;
        const dt_strength *soil = dt_slump_soil(r->field, at);
        drive_kpa +=
            soil->weight_kn_m3 * depth_m * cos_squared * (slip->slope - soil->tan_friction);
        hold_kpa += soil->cohesion_kpa;
    }
    slip->length_m = (steps - 0.5) * r->way->distance_m;
    return drive_kpa > hold_kpa;
}

/* The plane lies at (beta + phi) / 2. A face that the base had already is never at fault. */
static bool finds_failure(const ray *r, plane *slip)
{
    int32_t base_of_foot = dt_slump_base(r->field, dt_slump_index(r->field, r->x, r->y));
    ptrdiff_t at;
    for (int steps = 1; reaches(r, steps, &at); steps++) {
        const dt_strength *soil = dt_slump_soil(r->field, at);
        double height_m = firm_height_m(r, at), distance_m = steps * r->way->distance_m;
        if (height_m <= distance_m * soil->tan_friction || soil->cohesion_kpa <= 0)
            return false;
        double natural_m =
            (double)((int64_t)dt_slump_base(r->field, at) - base_of_foot) * DTDB_UNIT;
        if (!is_too_high(soil, height_m, distance_m) || is_too_high(soil, natural_m, distance_m))
            continue;
        double angle = (atan2(height_m, distance_m) + atanf(soil->tan_friction)) / 2;
        *slip = (plane){tan(angle), .cohesion_kpa = soil->cohesion_kpa};
        if (slides(r, steps, slip))
            return true;
    }
    return false;
}

/* ---- The wedge ----
 * It is the plane turned about its foot, 45 degrees each way, so that a pit's corners come away
 * round. */

static double distance_m(const ray *r, int dx, int dy)
{
    double east_m = dx * r->field->grid.spacing_x_m, north_m = dy * r->field->grid.spacing_y_m;
    return sqrt(east_m * east_m + north_m * north_m);
}

/* In units, how far the firm ground stands above the cone. */
static int64_t overburden(const ray *r, const plane *slip, int dx, int dy)
{
    double firm_m = firm_height_m(r, dt_slump_index(r->field, r->x + dx, r->y + dy));
    return (int64_t)ceil((firm_m - distance_m(r, dx, dy) * slip->slope) / DTDB_UNIT);
}

static int nearer(int along, int across)
{
    return 2 * abs(along) > abs(across) ? along - (along > 0) + (along < 0) : along;
}

/* Rock and stronger soil stay, and shelter what lies behind them. */
static void loosen_post(dt_slump_field *field, const ray *r, const plane *slip, int dx, int dy)
{
    int x = r->x + dx, y = r->y + dy;
    if (dx * r->way->x + dy * r->way->y < abs(dx * r->way->y - dy * r->way->x) ||
        distance_m(r, dx, dy) > slip->length_m || !dt_box_holds(field->inner, x, y))
        return;
    ptrdiff_t at = dt_slump_index(field, x, y);
    int64_t depth = overburden(r, slip, dx, dy);
    if (depth <= 0 || field->grid.loose[at] >= DT_SLUMP_MAX_UNITS ||
        overburden(r, slip, nearer(dx, dy), nearer(dy, dx)) > 1 ||
        dt_slump_soil(field, at)->cohesion_kpa > 2 * slip->cohesion_kpa ||
        dt_slump_is_cliff(field, x, y))
        return;
    field->grid.loose[at] = (int32_t)dt_lesser(field->grid.loose[at] + depth, DT_SLUMP_MAX_UNITS);
    field->stirred = dt_box_with(field->stirred, x, y);
}

/* Outwards from the foot, so that each post comes after those in front of it. */
static void loosen_wedge(dt_slump_field *field, const ray *r, const plane *slip)
{
    int columns = (int)fmin(slip->length_m / field->grid.spacing_x_m, field->grid.columns);
    int rows = (int)fmin(slip->length_m / field->grid.spacing_y_m, field->grid.rows);
    for (int dy = 0; dy <= rows; dy++)
        for (int dx = 0; dx <= columns; dx++)
            for (int quarter = 0; quarter < 4; quarter++)
                loosen_post(field, r, slip, quarter & 1 ? -dx : dx, quarter & 2 ? -dy : dy);
}

typedef struct failure {
    ray ray;
    plane slip;
} failure;

static void test_foot(const dt_slump_field *field, int x, int y, dt_buffer *failures)
{
    ptrdiff_t at = dt_slump_index(field, x, y);
    for (int k = 0; k < DT_ADJACENT; k++) {
        const ray r = {field, x, y, &field->neighbours[k], field->grid.heights[at]};
        ptrdiff_t next = at + field->offsets[k];
        if (!dt_box_holds(field->inner, x + r.way->x, y + r.way->y) ||
            firm_height_m(&r, next) <= r.way->distance_m * dt_slump_soil(field, next)->tan_friction)
            continue;
        plane slip;
        if (finds_failure(&r, &slip))
            dt_put(failures, &(failure){r, slip}, sizeof(failure));
    }
}

/* No face is too high unless a vertical one of the whole relief would be, and ruts and craters
 * seldom come near that. */
static bool may_hold_a_failure(const dt_slump_field *field, dt_box feet)
{
    size_t posts = dt_box_posts(field->whole);
    if (field->grid.soil_varies || posts > 4 * dt_box_posts(feet))
        return true;
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (size_t i = 0; i < posts; i++) {
        low = (int32_t)dt_lesser(low, field->grid.heights[i]);
        high = (int32_t)dt_greater(high, field->grid.heights[i]);
    }
    return is_too_high(field->grid.soils, ((double)high - low) * DTDB_UNIT, 0);
}

/* Every foot is judged before any wedge comes loose, or a straight bank would fail in scallops. */
void dt_slump_break_banks(dt_slump_field *field, dt_box feet)
{
    if ((!field->grid.soil_varies && field->grid.soils->cohesion_kpa <= 0) ||
        !may_hold_a_failure(field, feet))
        return;
    dt_buffer failures = {0};
    for (int y = feet.y0; y <= feet.y1; y++)
        for (int x = feet.x0; x <= feet.x1; x++)
            test_foot(field, x, y, &failures);
    const failure *each = (const failure *)failures.data;
    for (size_t i = 0; i < failures.size / sizeof *each; i++)
        loosen_wedge(field, &each[i].ray, &each[i].slip);
    dt_buffer_free(&failures);
}
