/* dtctl mobility. */
#include "commands.h"
#include "site.h"

#include "util/json_writer.h"
#include "util/lines.h"
#include "util/raster_options.h"
#include "util/rect.h"
#include "util/text.h"
#include "util/words.h"

#include <dt/mobility.h>

#include <stdlib.h>

#define USUAL_POSTS 1200 /* the most along a side, unless --spacing asks for more */
#define FINEST_USUAL_M 0.25

typedef struct request {
    const char *vehicle;
    dt_rect rect;
    double spacing_m;
    bool has_rect, causes, json;
    dtdb_export style;
    dt_buffer points;

    dt_vehicle_spec *spec;
    dt_vehicle_world world;
} request;

/* ---- A point or a route ---- */

static dt_status print_verdict(const request *r, dt_error *error)
{
    size_t count = r->points.size / sizeof(dt_point);
    dt_mobility_verdict v;
    DT_TRY(dt_mobility_judge(r->spec, &r->world, (const void *)r->points.data, count, &v, error));
    if (!r->json) {
        printf("%s", dt_rating_names[v.rating]);
        if (count > 1 && v.cause != DT_RATED_BY_NOTHING)
            printf(" at %.1f,%.1f, %.1f m along", v.at.x, v.at.y, v.along_m);
        printf(": %s\n", v.reason);
        return DT_OK;
    }
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "vehicle", r->spec->name);
    dt_json_put_text(&json, "rating", dt_rating_names[v.rating]);
    dt_json_put_text(&json, "cause", dt_rating_cause_names[v.cause]);
    dt_json_put_text(&json, "reason", v.reason);
    dt_json_put_real(&json, "x", v.at.x);
    dt_json_put_real(&json, "y", v.at.y);
    dt_json_put_real(&json, "along_m", v.along_m);
    dt_json_end_object(&json);
    return dt_json_write_line(&json, stdout, error);
}

/* ---- The map ---- */

/* A class is ten times the rating, plus the cause. */
#define CLASS(rating, cause) (10 * DT_RATING_##rating + DT_RATED_BY_##cause)

/* Lightness gives the rating, with any kind of colour blindness: each no-go is darker than slow,
 * and none has the hue of a go, a slow or a bridge. */
static const struct legend_entry {
    const char *name;
    uint32_t colour;
} legend[] = {
    [CLASS(GO, NOTHING)] = {"go", 0xDCEFE6},
    [CLASS(GO, BRIDGE)] = {"go: bridge", 0x7CC4F0},
    [CLASS(SLOW, NOTHING)] = {"slow", 0xE69F00},
    [CLASS(NO_GO, NOTHING)] = {"no-go", 0x4A1A5C},
    [CLASS(NO_GO, SOIL)] = {"no-go: soil", 0x66401A},
    [CLASS(NO_GO, SLOPE)] = {"no-go: slope", 0x5C5C68},
    [CLASS(NO_GO, STEP)] = {"no-go: step", 0xB0308C},
    [CLASS(NO_GO, GAP)] = {"no-go: gap", 0x4A1A5C},
    [CLASS(NO_GO, WATER)] = {"no-go: water", 0x143C8C},
    [CLASS(NO_GO, WALL)] = {"no-go: wall", 0x000000},
    [CLASS(NO_GO, MINE)] = {"no-go: mine", 0xC01414},
};

static const char *class_name(const void *context, int number)
{
    (void)context;
    return legend[number].name;
}

static uint32_t class_colour(const void *context, int number)
{
    (void)context;
    return legend[number].colour;
}

/* A picture has the classes of the legend; other files have the ratings, or every class. */
static int number_of(dt_mobility_post post, bool picture, bool causes)
{
    if (!picture && !causes)
        return post.rating;
    bool with_cause =
        !picture || post.rating == DT_RATING_GO || (causes && post.rating == DT_RATING_NO_GO);
    return 10 * post.rating + (with_cause ? post.cause : 0);
}

static dt_status write_map(const request *r, const dt_mobility_post *posts, dtdb_raster *raster,
                           const char *path, dt_error *error)
{
    char title[64];
    snprintf(title, sizeof title, r->causes ? "what stops the %s" : "mobility of the %s",
             r->spec->name);
    dtdb_export style = r->style;
    style.content = DTDB_CLASSES;
    style.title = title;
    bool picture = dtdb_export_is_picture(path, &style);
    style.class_name = picture ? class_name : NULL;
    style.class_colour = picture ? class_colour : NULL;
    for (size_t i = 0; i < (size_t)raster->columns * raster->rows; i++)
        raster->posts[i] = (float)number_of(posts[i], picture, r->causes);
    return dtdb_raster_write(raster, path, &style, dt_log_observer(), error);
}

static dt_status print_shares(const request *r, const dt_mobility_post *posts,
                              const dtdb_raster *raster, dt_error *error)
{
    double count = (double)raster->columns * raster->rows, of[DT_RATING_NO_GO + 1] = {0};
    for (size_t i = 0; i < (size_t)count; i++)
        of[posts[i].rating]++;
    if (!r->json) {
        printf("go %.1f%%, slow %.1f%%, no-go %.1f%%, of %u by %u posts %g m apart\n",
               100 * of[0] / count, 100 * of[1] / count, 100 * of[2] / count,
               (unsigned)raster->columns, (unsigned)raster->rows, raster->spacing_x);
        return DT_OK;
    }
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_text(&json, "vehicle", r->spec->name);
    dt_json_put_count(&json, "columns", raster->columns);
    dt_json_put_count(&json, "rows", raster->rows);
    dt_json_put_real(&json, "spacing_m", raster->spacing_x);
    dt_json_put_real(&json, "go", of[DT_RATING_GO] / count);
    dt_json_put_real(&json, "slow", of[DT_RATING_SLOW] / count);
    dt_json_put_real(&json, "no_go", of[DT_RATING_NO_GO] / count);
    dt_json_end_object(&json);
    return dt_json_write_line(&json, stdout, error);
}

/* The last post is the one whose cell holds the rectangle's far edge. */
static dt_status lay_out(const request *r, dtdb_raster *raster, dt_error *error)
{
    const dtdb_spec *ground = dtdb_describe(r->world.ground);
    dt_rect rect = r->has_rect ? dt_rect_intersection(r->rect, ground->extent) : ground->extent;
    char text[RECT_TEXT_BYTES];
    if (!(rect.x0 < rect.x1 && rect.y0 < rect.y1))
        return dt_fail(error, DT_INVALID, "the rectangle covers none of the terrain (%s)",
                       format_rect(text, ground->extent));
    double width_m = rect.x1 - rect.x0, height_m = rect.y1 - rect.y0;
    double spacing_m = r->spacing_m > 0 ? r->spacing_m : FINEST_USUAL_M;
    while (r->spacing_m == 0 && fmax(width_m, height_m) / spacing_m > USUAL_POSTS)
        spacing_m *= 2;
    double across = round(width_m / spacing_m), up = round(height_m / spacing_m);
    if (across < 1 || up < 1)
        return dt_fail(error, DT_INVALID, "a map of %g by %g m needs a --spacing of %g m or less",
                       width_m, height_m, fmin(width_m, height_m));
    if (fmax(across, up) >= DTDB_MAX_SIDE || (across + 1) * (up + 1) > (double)DTDB_MAX_POSTS)
        return dt_fail(error, DT_FULL,
                       "%.0f by %.0f posts are too many; widen --spacing, or give a --rect",
                       across + 1, up + 1);
    rect.x1 = rect.x0 + across * spacing_m;
    rect.y1 = rect.y0 + up * spacing_m;
    DT_TRY(dtdb_raster_create(rect, (uint32_t)across + 1, (uint32_t)up + 1, raster, error));
    raster->spacing_x = raster->spacing_y = spacing_m;
    raster->placement = ground->placement;
    raster->epsg = ground->epsg;
    return DT_OK;
}

static dt_status make_maps(const request *r, char **paths, int count, dt_error *error)
{
    dtdb_raster raster = {0};
    DT_TRY(lay_out(r, &raster, error));
    dt_mobility_post *posts = calloc((size_t)raster.columns * raster.rows, sizeof *posts);
    dt_status status =
        posts ? dt_mobility_map(r->spec, &r->world, dtdb_raster_extent(&raster), raster.columns,
                                raster.rows, posts, dt_log_observer(), error)
              : dt_fail_memory(error);
    for (int i = 0; i < count && status == DT_OK; i++)
        status = write_map(r, posts, &raster, paths[i], error);
    if (status == DT_OK)
        status = print_shares(r, posts, &raster, error);
    free(posts);
    dtdb_raster_free(&raster);
    return status;
}

/* ---- The command line ---- */

static dt_status run(request *r, const char *site, char **paths, int count, dt_error *error)
{
    dt_terrain *terrain = NULL, *fluid = NULL;
    dt_soils *soils = NULL;
    dt_status status = site_terrain(site, &terrain, error);
    if (status == DT_OK && site_has_water(site))
        status = site_fluid(site, &fluid, error);
    if (status == DT_OK)
        status = site_soils(site, &soils, error);
    if (status == DT_OK) {
        r->world = dt_vehicle_world_default(dt_terrain_ground(terrain),
                                            fluid ? dt_terrain_ground(fluid) : NULL, soils);
        status = r->points.size > 0 ? print_verdict(r, error) : make_maps(r, paths, count, error);
    }
    dt_soils_free(soils);
    dt_terrain_log_off(fluid);
    dt_terrain_log_off(terrain);
    return status;
}

static dt_status parse_point(void *points, char *value, dt_error *error)
{
    double at[2];
    if (!dt_parse_reals(value, at, 2))
        return dt_fail(error, DT_INVALID, "\"%s\" is not X,Y", value);
    dt_put(points, &(dt_point){at[0], at[1]}, sizeof(dt_point));
    return ((dt_buffer *)points)->failed ? dt_fail_memory(error) : DT_OK;
}

static dt_status parse_route(void *points, char *value, dt_error *error)
{
    for (char *word; (word = dt_next_route_word(&value));)
        DT_TRY(parse_point(points, word, error));
    if (((dt_buffer *)points)->size < 2 * sizeof(dt_point))
        return dt_fail(error, DT_INVALID, "a route is two points or more, as in \"10,50 90,50\"");
    return DT_OK;
}

int command_mobility(int argc, char **argv)
{
    request r = {.vehicle = "m1a1"};
    bool at = false, route = false;
    const dt_field options[] = {
        {"vehicle", .argument = "NAME", .text = &r.vehicle,
         .help = "dozer, breacher, avlb or a vehicle file (m1a1)"},
        {"at", .argument = "X,Y", .help = "judge this point, and give the reason",
         .parse = parse_point, .context = &r.points, .given = &at},
        {"route", .argument = "\"X,Y X,Y ...\"", .help = "or this route", .parse = parse_route,
         .context = &r.points, .given = &route},
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "map this part alone", .parse = dt_parse_rect,
         .context = &r.rect, .given = &r.has_rect},
        {"spacing", .argument = "M", .help = "between posts (0.25, doubled down to 1,200 a side)",
         .real = &r.spacing_m, .min = 0.01, .max = 1e6},
        {"causes", .help = "map the causes too", .flag = &r.causes},
        {"bare", .help = "draw one pixel a post, with no scale bar or legend",
         .flag = &r.style.bare},
        {"json", .help = "print one JSON object", .flag = &r.json},
        {0},
    };
    const dt_usage usage = {
        "dtctl mobility",
        "DIR [OUT]...",
        "Tells where a vehicle can go on the ground as it is now.",
        "Each OUT is a map, in the format of its ending: .png is a picture, and .tif holds\n"
        "0 for go, 1 for slow and 2 for no-go; with --causes, ten times that plus the cause.",
        options,
        1,
        DT_ANY_NUMBER};
    int outputs = dt_options_parse(&usage, argc, argv) - 1;
    if (at && r.points.size > sizeof(dt_point))
        dt_options_refuse(&usage, "it takes one --at, or else a --route");
    if ((at || route) && (outputs > 0 || r.has_rect || r.spacing_m > 0 || r.causes || r.style.bare))
        dt_options_refuse(&usage, "--at and --route make no map; ask for that on its own");
    dt_error error;
    for (int i = 1; i <= outputs; i++)
        if (dtdb_export_check_path(argv[i], &error) != DT_OK)
            dt_options_refuse(&usage, "%s", error.message);
    dt_status status = dt_vehicle_spec_load(r.vehicle, dt_log_checker(), &r.spec, &error);
    if (status == DT_NOT_FOUND)
        dt_options_refuse(&usage, "--vehicle: %s", error.message);
    if (status == DT_OK)
        status = run(&r, argv[0], argv + 1, outputs, &error);
    dt_vehicle_spec_free(r.spec);
    dt_buffer_free(&r.points);
    return exit_status(status, &error);
}
