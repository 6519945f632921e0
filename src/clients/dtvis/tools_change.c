/* The tools that change the exercise. */
#include "tools.h"

#include "say.h"

#include "util/placement.h"
#include "util/rect.h"
#include "util/rotation.h"

#include <dt/mine.h>

#include <stdlib.h>

#define MAX_SHAPE_CELLS 256 /* in a radius */
#define MAX_SHAPE_M 100
#define MAX_MINES 1000
#define SHOT_M_S 800
#define MUZZLE_M 50 /* a shot starts no further off than this */

enum {
    HIGH_EXPLOSIVE = 1000, /* a warhead */
    CONTACT = 1000,        /* a fuse */
    OBJECT_IMPACT = 22     /* a result */
};

static dt_status member_munition(const dt_json *request, dt_dis_type *type, dt_error *error)
{
    return dt_dis_type_parse(dt_json_text(dt_json_member(request, "munition"), ""), type, error);
}

static dt_status send_fire(viewer *v, dt_vector from, dt_detonation *burst, dt_error *error)
{
    dt_vector path = dt_difference(burst->position, from);
    double length_m = dt_length(path);
    if (length_m == 0)
        return DT_OK;
    dt_fire fire = {.descriptor = burst->descriptor,
                    .position = dt_plus(burst->position, -fmin(1, MUZZLE_M / length_m), path),
                    .velocity = dt_scaled(path, SHOT_M_S / length_m),
                    .range_m = (float)fmin(length_m, MUZZLE_M)};
    DT_TRY(dt_entities_write_fire(v->logons.entities, &fire, error));
    burst->event = fire.event;
    burst->velocity = fire.velocity;
    return DT_OK;
}

/* On the ground at `at`; or, with a `z`, at that height, as on a wall. With `from` it is a shot
 * from there, and otherwise a charge that was placed. */
dt_status tool_detonate(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    dt_detonation burst = {
        .descriptor = {.warhead = HIGH_EXPLOSIVE, .fuse = CONTACT, .quantity = 1}};
    dt_point at;
    float ground_z;
    DT_TRY(logons_need(&v->logons, ENTITY, error));
    DT_TRY(member_place(v, request, "at", &at, error));
    DT_TRY(member_munition(request, &burst.descriptor.type, error));
    DT_TRY(dtdb_point(v->scene.ground, DTDB_ELEVATION, at.x, at.y, &ground_z));
    burst.position = (dt_vector){at.x, at.y, ground_z};
    burst.result = DT_RESULT_GROUND_IMPACT;
    if (dt_json_member(request, "z")) {
        DT_TRY(member_number(request, "z", -1e5, 1e5, &burst.position.z, error));
        burst.result = OBJECT_IMPACT;
    }
    if (dt_json_member(request, "from")) {
        double from[3];
        DT_TRY(member_numbers(request, "from", from, 3, error));
        DT_TRY(send_fire(v, (dt_vector){from[0], from[1], from[2]}, &burst, error));
    }
    say_place(answer, at.x, at.y, burst.position.z);
    return dt_entities_write_detonation(v->logons.entities, &burst, error);
}

/* A raised cosine. Returns the sum of its offsets. */
static double fill_mound(const scene *s, dtdb_window window, dt_point centre, double radius_m,
                         double height_m, float *offsets_m)
{
    dt_rect posts = dtdb_window_rect(s->ground, DTDB_ELEVATION, window);
    double sum_m = 0;
    for (uint32_t row = 0; row < window.rows; row++) {
        for (uint32_t column = 0; column < window.columns; column++) {
            double out_m = hypot(posts.x0 + column * s->spacing_m - centre.x,
                                 posts.y0 + row * s->spacing_m - centre.y);
            *offsets_m = (float)(height_m * (1 + cos(DT_PI * fmin(1, out_m / radius_m))) / 2);
            sum_m += *offsets_m++;
        }
    }
    return sum_m;
}

dt_status tool_shape(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    const scene *s = &v->scene;
    dt_point at;
    double radius_m, height_m;
    DT_TRY(member_place(v, request, "at", &at, error));
    DT_TRY(member_number(request, "radius", s->spacing_m, MAX_SHAPE_CELLS * s->spacing_m, &radius_m,
                         error));
    DT_TRY(member_number(request, "height", -MAX_SHAPE_M, MAX_SHAPE_M, &height_m, error));
    dtdb_window window =
        dtdb_window_within(s->ground, DTDB_ELEVATION, dt_rect_around(at, radius_m));
    float *offsets_m = calloc((size_t)window.columns * window.rows, sizeof *offsets_m);
    if (!offsets_m)
        return dt_fail_memory(error);
    double sum_m = fill_mound(s, window, at, radius_m, height_m, offsets_m);
    say_number(answer, "volume", sum_m * s->spacing_m * s->spacing_m);
    const dtdb_patch patch = {DTDB_ELEVATION, DTDB_ADD, window, .values = offsets_m};
    dt_status status =
        dt_terrain_write(v->logons.terrain, &(dtdb_update){&patch, 1},
                         &(dt_write){.cause = height_m < 0 ? "dug" : "raised"}, error);
    free(offsets_m);
    return status;
}

dt_status tool_pour(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    dt_fluid_source source = {.kind = DT_FLUID_SPRING};
    dt_point at;
    DT_TRY(logons_need(&v->logons, FLUID, error));
    DT_TRY(member_place(v, request, "at", &at, error));
    DT_TRY(member_number(request, "rate", -1000, 1000, &source.amount, error));
    DT_TRY(member_number(request, "seconds", 1, 3600, &source.seconds, error));
    source.area = dt_rect_around(at, 0);
    say_number(answer, "volume", source.amount * source.seconds);
    return dt_fluid_source_put(v->logons.fluid, &source, error);
}

/* A row from one place towards another, with its first mine on the first. */
dt_status tool_mines(viewer *v, const dt_json *request, dt_json_writer *answer, dt_error *error)
{
    dt_mine model = dt_mine_default(DT_FUSE_PRESSURE);
    dt_point from, to;
    double spacing_m;
    DT_TRY(member_place(v, request, "from", &from, error));
    DT_TRY(member_place(v, request, "to", &to, error));
    DT_TRY(member_number(request, "spacing", 0.1, 1000, &spacing_m, error));
    DT_TRY(member_munition(request, &model.munition, error));
    double steps = hypot(to.x - from.x, to.y - from.y) / spacing_m;
    if (steps >= MAX_MINES)
        return dt_fail(error, DT_INVALID, "that is over %d mines; widen the spacing", MAX_MINES);
    size_t count = (size_t)steps + 1;
    dt_mine *mines = calloc(count, sizeof *mines);
    if (!mines)
        return dt_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        double share = i > 0 ? (double)i / steps : 0;
        mines[i] = model;
        mines[i].at =
            (dt_point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
    }
    dt_json_put_count(answer, "count", count);
    dt_status status =
        dt_mines_lay(v->logons.terrain, mines, count, &(dt_write){.cause = "mines laid"}, error);
    free(mines);
    return status;
}
