/* Mobility as a field. A post holds the worst of the ground that is nearest to it, so a coarse
 * level loses no ditch. */
#include "scene.h"

#include "posts.h"

#include <dt/mobility.h>

#include <math.h>

#define ON_BRIDGE 3 /* the class after the ratings */

static float class_of(unsigned rating, unsigned cause)
{
    return cause == DT_RATED_BY_BRIDGE ? ON_BRIDGE : rating;
}

static dt_vehicle_world world_of(const scene *s)
{
    return dt_vehicle_world_default(s->ground, s->water, s->settings->soils);
}

dt_status scene_judge(const scene *s, const field *f, dt_point at, float *value,
                      dt_mobility_verdict *verdict)
{
    const dt_vehicle_world world = world_of(s);
    DT_TRY(dt_mobility_judge(s->settings->vehicles[f->layer], &world, &at, 1, verdict, NULL));
    *value = class_of(verdict->rating, verdict->cause);
    return DT_OK;
}

/* The nearest post that lies on a side of that length. */
static int64_t on_terrain(int64_t post, double side_m, double spacing_m)
{
    int64_t last = (int64_t)(side_m / spacing_m);
    return post < 0 ? 0 : post > last ? last : post;
}

dt_status scene_read_mobility(const scene *s, const field *f, const lattice *posts, float *values)
{
    double width_m = s->extent.x1 - s->extent.x0, height_m = s->extent.y1 - s->extent.y0;
    double spacing_m = posts->spacing_m;
    int64_t west = on_terrain(posts->column, width_m, spacing_m);
    int64_t south = on_terrain(posts->row, height_m, spacing_m);
    uint32_t columns = posts->columns < 2 ? 2 : posts->columns;
    uint32_t rows = posts->rows < 2 ? 2 : posts->rows;
    dt_point first = {s->extent.x0 + west * spacing_m, s->extent.y0 + south * spacing_m};
    const dt_rect rect = {first.x, first.y, first.x + (columns - 1) * spacing_m,
                          first.y + (rows - 1) * spacing_m};
    const dt_vehicle_world world = world_of(s);
    dt_mobility_post map[PATCH_POSTS * PATCH_POSTS];
    DT_TRY(dt_mobility_map(s->settings->vehicles[f->layer], &world, rect, columns, rows, map, NULL,
                           NULL));

    for (uint32_t row = 0; row < posts->rows; row++) {
        const dt_mobility_post *line =
            map + (on_terrain(posts->row + row, height_m, spacing_m) - south) * columns;
        for (uint32_t column = 0; column < posts->columns; column++) {
            dt_mobility_post post =
                line[on_terrain(posts->column + column, width_m, spacing_m) - west];
            *values++ = class_of(post.rating, post.cause);
        }
    }
    return DT_OK;
}
