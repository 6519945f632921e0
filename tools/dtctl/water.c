/* dtctl water: adds and removes sources, and tells of the water that there is. */
#include "water.h"

#include "commands.h"
#include "roster.h"
#include "site.h"

#include "util/clock.h"
#include "util/raster_options.h"
#include "util/rect.h"

#include <stdlib.h>

#define FILLING_NS (30 * DT_SECOND)

typedef struct order {
    const char *site;
    dt_terrain *terrain, *fluid;
    dt_fluid_source source;
    bool changes, clear, everywhere, as_json;
    double least_depth_m;
} order;

/* A spring takes the place of one within half a cell, and rain that of rain on the same area. */
static bool is_replaced(const order *o, const dt_fluid_source *old)
{
    const dtdb_spec *spec = dtdb_describe(dt_terrain_ground(o->fluid));
    double near_m = spec->layers[DT_WATER_DEPTH].detail_spacing_m / 2;
    dt_rect a = old->area, b = o->source.area;
    return o->clear || (old->kind == o->source.kind && old->kind <= DT_FLUID_RAIN &&
                        fmax(fmax(fabs(a.x0 - b.x0), fabs(a.x1 - b.x1)),
                             fmax(fabs(a.y0 - b.y0), fabs(a.y1 - b.y1))) < near_m);
}

static dt_status remove_replaced(const order *o, size_t *removed, dt_error *error)
{
    dt_fluid_source *sources;
    size_t count;
    dt_status status = dt_fluid_sources(dt_terrain_ground(o->fluid), &sources, &count, error);
    for (size_t i = 0; i < count && (status == DT_OK || status == DT_NOT_FOUND); i++) {
        if (sources[i].id != o->source.id && is_replaced(o, &sources[i])) {
            status = dt_fluid_source_remove(o->fluid, sources[i].id, error);
            ++*removed;
        }
    }
    free(sources);
    return status == DT_NOT_FOUND ? DT_OK : status; /* it ran out just now */
}

static bool may_have_a_holder(const order *o)
{
    report answer = {0};
    report_ask(dt_terrain_client(o->fluid), &answer, NULL);
    bool may = !answer.text || roster_pid(o->site, "fluidDTR") ||
               dt_json_first(dt_json_member(answer.json.root, "roles")) ||
               dt_json_first(dt_json_member(answer.json.root, "peers"));
    report_free(&answer);
    return may;
}

static dt_status check_lake(const order *o, dt_error *error)
{
    dt_point at = dt_rect_centre(o->source.area);
    float ground_m;
    if (dtdb_point(dt_terrain_ground(o->terrain), DTDB_ELEVATION, at.x, at.y, &ground_m) == DT_OK &&
        ground_m >= o->source.amount)
        return dt_fail(error, DT_INVALID, "the ground there is at %.3f m; give a higher --level",
                       ground_m);
    return DT_OK;
}

/* The holder removes a lake's record once it has filled it, or failed to. */
static dt_status await_lake(const order *o, dt_error *error)
{
    const dtdb *water = dt_terrain_ground(o->fluid);
    int64_t deadline_ns = dt_clock_ns() + FILLING_NS;
    for (dtdb_record record;
         dtdb_record_get(water, DT_FLUID_SOURCE_KIND, o->source.id, &record) == DT_OK;) {
        if (dt_clock_ns() > deadline_ns)
            return dt_fail(error, DT_TIMEOUT,
                           "the lake is ordered, and not filled yet; is the exercise frozen?");
        dt_clock_sleep(5 * DT_MS);
    }
    dt_point at = dt_rect_centre(o->source.area);
    deadline_ns = dt_clock_ns() + 2 * DT_SECOND; /* another site's tiles may come after */
    for (float depth_m = 0;
         dtdb_point(water, DT_WATER_DEPTH, at.x, at.y, &depth_m) != DT_OK || depth_m == 0;) {
        if (dt_clock_ns() > deadline_ns)
            return dt_fail(error, DT_FULL,
                           "no lake has appeared. At that level it may spread past max_cells; the "
                           "log of the fluidDTR that holds the role says why");
        dt_clock_sleep(5 * DT_MS);
    }
    return DT_OK;
}

static dt_status change(order *o, dt_error *error)
{
    bool is_lake = o->source.kind == DT_FLUID_LAKE;
    bool adds = !o->clear && (o->source.amount != 0 || o->source.kind > DT_FLUID_RAIN);
    if (o->everywhere)
        o->source.area = dtdb_describe(dt_terrain_ground(o->fluid))->extent;
    if (is_lake)
        DT_TRY(check_lake(o, error));
    if (adds)
        DT_TRY(dt_fluid_source_put(o->fluid, &o->source, error));
    size_t removed = 0;
    DT_TRY(remove_replaced(o, &removed, error));
    if (!adds && !o->clear && removed == 0)
        dt_log("warning: there was no such source to remove; `dtctl water %s` lists them", o->site);
    if (adds && !may_have_a_holder(o))
        dt_log("warning: no fluidDTR is running, so nothing flows until one does");
    else if (is_lake)
        return await_lake(o, error);
    return DT_OK;
}

static void read_options(order *o, int argc, char **argv)
{
    double at[2] = {0, 0}, raft_m[3] = {4, 2, 0.2};
    bool has_at = false, has_rect = false, has_size = false, has_seconds = false;
    bool kinds[DT_FLUID_RAFT + 1] = {false};
    dt_fluid_source *s = &o->source;
    const dt_field options[] = {
        {"at", .argument = "X,Y", .help = "where", .real = at, .count = 2, .given = &has_at},
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "or over this area", .parse = dt_parse_rect,
         .context = &s->area, .given = &has_rect},
        {"rate", .argument = "Q", .help = "cubic metres a second; negative drains; 0 removes it",
         .real = &s->amount, .min = -DT_FLUID_MAX_AMOUNT, .max = DT_FLUID_MAX_AMOUNT,
         .given = &kinds[DT_FLUID_SPRING]},
        {"rain", .argument = "MM",
         .help = "millimetres an hour, on --rect or everywhere; 0 stops it", .real = &s->amount,
         .max = DT_FLUID_MAX_AMOUNT, .given = &kinds[DT_FLUID_RAIN]},
        {"seconds", .argument = "T", .help = "for this long (for ever)", .real = &s->seconds,
         .min = 1e-3, .max = 1e9, .given = &has_seconds},
        {"level", .argument = "Z", .help = "fill a lake to this height, from --at",
         .real = &s->amount, .min = -2e4, .max = 2e4, .given = &kinds[DT_FLUID_LAKE]},
        {"raft", .help = "put in a raft, which drifts as a DIS entity",
         .flag = &kinds[DT_FLUID_RAFT]},
        {"size", .argument = "L,B,D", .help = "the raft's length, beam and draught (4,2,0.2)",
         .real = raft_m, .count = 3, .min = 0.01, .max = 500, .given = &has_size},
        {"clear", .help = "remove every source and raft; the water stays", .flag = &o->clear},
        {"least-depth", .argument = "M", .help = "of the bodies that are listed (0.01)",
         .real = &o->least_depth_m, .max = 1e4},
        {"json", .help = "list as one JSON object, with outlines", .flag = &o->as_json},
        {0},
    };
    const dt_usage usage = {
        "dtctl water",
        "DIR",
        "Adds a spring, a drain, rain, a lake or a raft, for every linked site.",
        "With none, it lists the balance, the sources and the bodies of water.",
        options,
        1,
        1};
    dt_options_parse(&usage, argc, argv);
    o->site = argv[0];
    int asked = 0;
    for (int kind = 0; kind <= DT_FLUID_RAFT; kind++) {
        asked += kinds[kind];
        s->kind = kinds[kind] ? (dt_fluid_source_kind)kind : s->kind;
    }
    o->changes = asked + o->clear > 0;
    o->everywhere = kinds[DT_FLUID_RAIN] && !has_rect;
    if (asked + o->clear + o->as_json > 1 || (asked == 0 && (has_at || has_rect || has_seconds)))
        dt_options_refuse(&usage, "it takes one of --rate, --rain, --level and --raft, with its "
                                  "place; or --clear, or --json");
    if (kinds[DT_FLUID_SPRING] && has_at == has_rect)
        dt_options_refuse(&usage, "--rate needs either --at or --rect");
    if (kinds[DT_FLUID_RAIN] && has_at)
        dt_options_refuse(&usage, "rain falls on --rect, or everywhere");
    if (s->kind > DT_FLUID_RAIN && (!has_at || has_rect))
        dt_options_refuse(&usage, "--level and --raft need --at");
    if ((has_size && s->kind != DT_FLUID_RAFT) || (has_seconds && s->kind == DT_FLUID_LAKE))
        dt_options_refuse(&usage,
                          "--size goes with --raft, and --seconds does not go with --level");
    dt_point half = {0, 0};
    if (s->kind == DT_FLUID_RAFT) {
        half = (dt_point){raft_m[1] / 2, raft_m[0] / 2};
        s->amount = raft_m[2];
    }
    if (has_at)
        s->area = (dt_rect){at[0] - half.x, at[1] - half.y, at[0] + half.x, at[1] + half.y};
}

int command_water(int argc, char **argv)
{
    order o = {.least_depth_m = 0.01};
    read_options(&o, argc, argv);
    dt_error error;
    dt_status status = site_terrain(o.site, &o.terrain, &error);
    if (status == DT_OK)
        status = site_fluid(o.site, &o.fluid, &error);
    if (status == DT_OK)
        status = o.changes ? change(&o, &error)
                           : water_list(dt_terrain_ground(o.fluid), dt_terrain_ground(o.terrain),
                                        o.least_depth_m, o.as_json, &error);
    dt_terrain_log_off(o.fluid);
    dt_terrain_log_off(o.terrain);
    return exit_status(status, &error);
}
