/* The report's CC.<name>.cfg: where a flat earth lies in geocentric space. */
#include "services/dis/frame.h"

#include "util/config.h"

/* A matrix typed to three decimals passes. */
#define TOLERANCE 3e-3

static dt_axes rows_of(const double m[9])
{
    return (dt_axes){{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
}

static bool nearly_equal(dt_vector a, dt_vector b)
{
    return dt_length(dt_difference(a, b)) < TOLERANCE;
}

static bool is_rotation(const dt_axes *a)
{
    return fabs(dt_length(a->x) - 1) < TOLERANCE && nearly_equal(dt_cross(a->x, a->y), a->z) &&
           nearly_equal(dt_cross(a->z, a->x), a->y) && fabs(dt_length(a->y) - 1) < TOLERANCE;
}

/* The true inverse, so that a place survives the trip there and back however few digits the file
 * has. */
static dt_axes inverse_of(const dt_axes *a)
{
    double shrink = 1 / dt_dot(a->x, dt_cross(a->y, a->z));
    dt_axes columns = {dt_scaled(dt_cross(a->y, a->z), shrink),
                       dt_scaled(dt_cross(a->z, a->x), shrink),
                       dt_scaled(dt_cross(a->x, a->y), shrink)};
    return dt_axes_transposed(&columns);
}

dt_status dt_flat_earth_read(const char *path, dt_flat_earth *plane, dt_error *error)
{
    double offset[3], to_dis[9] = {0}, to_flat[9] = {0};
    bool has_to_dis = false, has_to_flat = false;
    const dt_field fields[] = {
        {"geocentricOffset", .real = offset, .count = 3, .min = -1e9, .max = 1e9, .required = true},
        {"toDIS", .real = to_dis, .count = 9, .given = &has_to_dis},
        {"toFlatEarth", .real = to_flat, .count = 9, .given = &has_to_flat},
        {0}};
    dt_config config = {.path = path, .fields = fields};
    DT_TRY(dt_config_read(&config, error));

    dt_axes out = rows_of(to_dis), back = dt_axes_transposed(&out);
    dt_axes in = has_to_flat ? rows_of(to_flat) : back;
    if (!has_to_dis && !has_to_flat)
        dt_config_fault(&config, 0, "toFlatEarth is missing; give its nine numbers, or toDIS's");
    else if (!is_rotation(&in))
        dt_config_fault(&config, 0,
                        "%s is not a rotation; its rows must be right-handed unit vectors at "
                        "right angles",
                        has_to_flat ? "toFlatEarth" : "toDIS");
    else if (has_to_dis && !(nearly_equal(in.x, back.x) && nearly_equal(in.y, back.y) &&
                             nearly_equal(in.z, back.z)))
        dt_config_fault(&config, 0, "toDIS is not the transpose of toFlatEarth; keep one of them");
    DT_TRY(dt_config_verdict(&config, error));

    *plane = (dt_flat_earth){{offset[0], offset[1], offset[2]}, in, inverse_of(&in)};
    return DT_OK;
}
