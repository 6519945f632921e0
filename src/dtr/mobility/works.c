/* Mines, walls and bridges, which are drawn on a chart from their own shapes. */
#include "dtr/mobility/chart.h"

#include "util/error.h"
#include "util/rect.h"

#include <dt/fluid.h>
#include <dt/mine.h>
#include <dt/solid.h>

#define SLICE_M 0.1      /* of a wall that has holes */
#define LONG_SLICE_M 0.4 /* of one that has none */

typedef struct drawing {
    dt_chart *chart;
    bool covered; /* which mines to draw: those under a deck, or the rest */
    dt_status status;
} drawing;

/* Calls `put` with each post whose cell the disc touches. */
static void draw_disc(dt_chart *chart, dt_point at, double radius_m, dt_finding finding,
                      void (*put)(dt_chart *, uint32_t, uint32_t, dt_finding))
{
    dt_point half = {chart->spacing_m.x / 2, chart->spacing_m.y / 2};
    dt_post_range rows = dt_chart_rows(chart, at.y - radius_m - half.y, at.y + radius_m + half.y);
    for (uint32_t row = rows.first; row < rows.end; row++) {
        double off_m =
            fmax(0, fabs(chart->south_west.y + row * chart->spacing_m.y - at.y) - half.y);
        double reach_m = sqrt(fmax(0, radius_m * radius_m - off_m * off_m)) + half.x;
        dt_post_range columns = dt_chart_columns(chart, at.x - reach_m, at.x + reach_m);
        for (uint32_t column = columns.first; column < columns.end; column++)
            put(chart, column, row, finding);
    }
}

static double standing_z(drawing *d, dt_point at, uint64_t *deck)
{
    double z = 0;
    dt_status status = dt_standing_surface(d->chart->world->ground, at, INFINITY, &z, deck);
    d->status = status == DT_OK || status == DT_OUTSIDE ? d->status : status;
    return z;
}

static bool draw_mine(void *context, const dt_mine *mine)
{
    drawing *d = context;
    const dt_vehicle_spec *spec = d->chart->spec;
    uint64_t deck = 0;
    standing_z(d, mine->at, &deck);
    double width_m = mine->fuse == DT_FUSE_PRESSURE ? spec->gauge_m + spec->tread_m : spec->width_m;
    if (spec->mass_kg >= mine->trigger_kg && (deck != 0) == d->covered)
        draw_disc(d->chart, mine->at, mine->radius_m + width_m / 2,
                  (dt_finding){DT_RATING_NO_GO, .cause = DT_RATED_BY_MINE}, dt_chart_mark);
    return d->status == DT_OK;
}

/* Whether any of the wall stands between the vehicle's step and its top. */
static bool bars(drawing *d, const dt_holed_solid *wall, double along_m)
{
    const dt_vehicle_spec *spec = d->chart->spec;
    double floor_z = standing_z(d, dt_solid_from_local(&wall->solid, (dt_point){along_m, 0}), NULL);
    dt_span spans[DT_SOLID_MAX_HOLES + 1];
    for (size_t i = 0, count = dt_solid_spans(wall, along_m, spans); i < count; i++)
        if (spans[i].top_z > floor_z + spec->step_m && spans[i].bottom_z < floor_z + spec->height_m)
            return true;
    return false;
}

static bool draw_wall(void *context, const dt_holed_solid *wall)
{
    drawing *d = context;
    const dt_solid *solid = &wall->solid;
    double length_m = dt_solid_length_m(solid), width_m = d->chart->spec->width_m;
    dt_rect near = dt_rect_grown(dt_chart_area(d->chart), width_m + solid->width_m);
    int slices = (int)ceil(length_m / (wall->hole_count ? SLICE_M : LONG_SLICE_M));
    int layers = (int)ceil(2 * solid->width_m / width_m);
    for (int i = 0; solid->use == DT_SOLID_WALL && i <= slices; i++) {
        double along_m = length_m * i / slices;
        if (!dt_rect_holds(near, dt_solid_from_local(solid, (dt_point){along_m, 0})) ||
            !bars(d, wall, along_m))
            continue;
        for (int k = 0; k <= layers; k++) {
            dt_point local = {along_m, solid->width_m * ((double)k / layers - 0.5)};
            draw_disc(d->chart, dt_solid_from_local(solid, local), width_m / 2,
                      (dt_finding){DT_RATING_NO_GO, DT_RATED_BY_WALL, .limit = width_m},
                      dt_chart_mark);
        }
    }
    return d->status == DT_OK;
}

/* The lane in which both tracks are on the deck. Its ground no longer counts, but a flood does. */
static bool draw_deck(void *context, const dt_holed_solid *deck)
{
    drawing *d = context;
    const dt_solid *solid = &deck->solid;
    const dt_vehicle_spec *spec = d->chart->spec;
    const dt_vehicle_world *world = d->chart->world;
    double length_m = dt_solid_length_m(solid), lane_m = solid->width_m - spec->gauge_m;
    int slices = (int)ceil(length_m / SLICE_M), strips = (int)ceil(lane_m / SLICE_M);
    for (int i = 0; solid->use == DT_SOLID_DECK && lane_m > 0 && i <= slices; i++) {
        dt_solid_end slice = dt_solid_slice(solid, length_m * i / slices);
        dt_finding finding = {.cause = DT_RATED_BY_BRIDGE};
        dt_fluid_sample water;
        if (world->water &&
            dt_fluid_point(world->water, world->ground, slice.at.x, slice.at.y, &water) == DT_OK &&
            water.depth_m > 0)
            finding = dt_finding_worse(
                finding,
                dt_finding_of(DT_RATED_BY_WATER, water.surface_m - slice.top_z, spec->fording_m));
        for (int k = 0; k < strips; k++) {
            dt_point local = {length_m * i / slices, lane_m * ((k + 0.5) / strips - 0.5)};
            draw_disc(d->chart, dt_solid_from_local(solid, local), SLICE_M * M_SQRT1_2, finding,
                      dt_chart_set);
        }
    }
    return true;
}

/* A deck wipes out what was drawn before it, and so the mines that it covers. */
dt_status dt_chart_works(dt_chart *chart)
{
    const dtdb *ground = chart->world->ground;
    dt_rect near = dt_rect_grown(dt_chart_area(chart), chart->spec->width_m);
    drawing d = {chart, .covered = true};
    DT_TRY(dt_mines_near(ground, near, draw_mine, &d));
    DT_TRY(dt_solids_near(ground, near, draw_deck, &d));
    d.covered = false;
    DT_TRY(dt_mines_near(ground, near, draw_mine, &d));
    DT_TRY(dt_solids_near(ground, near, draw_wall, &d));
    return d.status;
}
