/* The demo's first scenario: a valley is shelled, a convoy is mined, and a lake breaks out. */
#include "demo_shelling.h"

#include "util/clock.h"
#include "util/hash.h"
#include "util/wake.h"

#include <math.h>
#include <stdlib.h>

#define DIGGING_NS (20 * DT_SECOND)

typedef struct demo_salvo {
    const char *what, *munition;
    uint8_t result;
    int rounds;
    dt_point from, to; /* the line that the rounds are aimed along, within the demo's ground */
    double scatter_m;
} demo_salvo;

static const demo_salvo demo_salvos[] = {
    {"a stick of Mk 82 bombs", "2.9.225.2.73", DT_RESULT_GROUND_IMPACT, 7, {12, 14}, {58, 58}, 1.2},
    {"Mk 84 bombs at the crossing",
     "2.9.225.2.75",
     DT_RESULT_GROUND_IMPACT,
     3,
     {66.2, 39.4},
     {67.8, 35},
     0.3},
    {"155 mm shells", "2.9.225.2.14.20", DT_RESULT_GROUND_IMPACT, 24, {84, 24}, {108, 52}, 9},
    {"120 mm mortar bombs", "2.9.225.2.11.1", DT_RESULT_GROUND_IMPACT, 12, {14, 52}, {28, 58}, 7},
    {"air bursts", "2.9.225.2.14.2", DT_RESULT_AIR_BURST, 3, {40, 10}, {50, 10}, 2},
    {"a dud", "2.9.225.2.73", DT_RESULT_DUD, 1, {100, 64}, {100, 64}, 0},
    {"rifle fire", "2.8.225.2.1", DT_RESULT_GROUND_IMPACT, 10, {5, 30}, {15, 30}, 2},
    {0},
};

static dt_status draw_heat(const demo *d, const char *name, dt_error *error)
{
    return demo_draw(d, name, "--layer=temperature", "--range=0,30", error);
}

static dt_status fire_round(const demo *d, const demo_salvo *salvo, int round, uint64_t *random,
                            dt_error *error)
{
    double along = salvo->rounds > 1 ? (double)round / (salvo->rounds - 1) : 0;
    double x = salvo->from.x + along * (salvo->to.x - salvo->from.x) +
               dt_random_between(random, -salvo->scatter_m, salvo->scatter_m);
    double y = salvo->from.y + along * (salvo->to.y - salvo->from.y) +
               dt_random_between(random, -salvo->scatter_m, salvo->scatter_m);
    dt_detonation detonation = {.result = salvo->result, .descriptor.quantity = 1};
    dt_vector *at = &detonation.position;
    dt_point place = demo_place(d->view, (dt_point){x, y});
    *at = (dt_vector){place.x, place.y, 0};
    float ground_m = 0;
    dtdb_point(dt_terrain_ground(d->terrain), DTDB_ELEVATION, at->x, at->y, &ground_m);
    at->z = ground_m + (salvo->result == DT_RESULT_AIR_BURST ? 10.0 : 0.0);
    DT_TRY(dt_dis_type_parse(salvo->munition, &detonation.descriptor.type, error));
    return dt_entities_write_detonation(d->entities, &detonation, error);
}

static dt_status fire(const demo *d, int *rounds, dt_error *error)
{
    uint64_t random = 1995;
    puts("Sending DIS Detonation PDUs:");
    for (const demo_salvo *salvo = demo_salvos; salvo->what; salvo++) {
        printf("  %2d  %s\n", salvo->rounds, salvo->what);
        for (int round = 0; round < salvo->rounds; round++)
            DT_TRY(fire_round(d, salvo, round, &random, error));
        *rounds += salvo->rounds;
    }
    return DT_OK;
}

/* craterDTR counts each detonation once, by what became of it. */
static dt_status count_outcomes(const demo *d, int *craters, int *all, dt_error *error)
{
    report answer = {0};
    DT_TRY(report_ask(dt_terrain_client(d->terrain), &answer, error));
    *craters = *all = 0;
    DT_JSON_EACH (client, dt_json_member(answer.json.root, "clients")) {
        if (strcmp(dt_json_text(dt_json_member(client, "name"), ""), "craterDTR") != 0)
            continue;
        DT_JSON_EACH (counter, dt_json_member(client, "counters")) {
            int count = (int)dt_json_number(counter, 0);
            *craters += strcmp(counter->name, "craters") == 0 ? count : 0;
            *all += strcmp(counter->name, "started") != 0 ? count : 0;
        }
    }
    report_free(&answer);
    return DT_OK;
}

typedef struct earthworks {
    const dtdb *ground;
    double dug_m3, thrown_m3, deepest_m;
    dt_status status;
} earthworks;

static bool measure_tile(void *context, dtdb_window tile)
{
    earthworks *works = context;
    double spacing_m = dtdb_describe(works->ground)->layers[DTDB_ELEVATION].detail_spacing_m;
    size_t posts = (size_t)tile.columns * tile.rows;
    float *change = calloc(posts, sizeof *change);
    const dtdb_window_output output = {DTDB_ELEVATION, DTDB_CHANGE, tile, change};
    works->status = change ? dtdb_window_read(works->ground, &output, 1, NULL, NULL) : DT_NO_MEMORY;
    for (size_t i = 0; change && i < posts; i++) {
        *(change[i] < 0 ? &works->dug_m3 : &works->thrown_m3) +=
            fabsf(change[i]) * spacing_m * spacing_m;
        works->deepest_m = fmax(works->deepest_m, -change[i]);
    }
    free(change);
    return works->status == DT_OK;
}

static dt_status tell_what_changed(const demo *d, int rounds, dt_error *error)
{
    int craters = 0, heard = 0;
    for (int64_t deadline_ns = dt_clock_ns() + DIGGING_NS; heard < rounds;) {
        if (dt_clock_ns() > deadline_ns || dt_stop_requested())
            return dt_fail(error, DT_TIMEOUT, "craterDTR dealt with %d of %d detonations", heard,
                           rounds);
        dt_clock_sleep(5 * DT_MS);
        DT_TRY(count_outcomes(d, &craters, &heard, error));
    }
    earthworks works = {.ground = dt_terrain_ground(d->terrain)};
    if (dtdb_tiles(works.ground, DTDB_ELEVATION, measure_tile, &works) != DT_OK ||
        works.status != DT_OK)
        return dt_fail(error, DT_GONE, "cannot read the ground");
    printf("%d detonations dug %d craters, the deepest %.2f m.\n"
           "%.2f cubic metres left the bowls, and %.2f lie in the rims.\n",
           rounds, craters, works.deepest_m, works.dug_m3, works.thrown_m3);
    return DT_OK;
}

static dt_status ambush_convoy(const demo *d, dt_error *error)
{
    dt_point first = demo_convoy_ambush(d->view);
    char sand[RECT_TEXT_BYTES], from[RECT_TEXT_BYTES], to[RECT_TEXT_BYTES];
    snprintf(sand, sizeof sand, "%.0f,%.0f,%.0f,%.0f", first.x - 12, first.y - 6, first.x + 6,
             first.y + 8);
    DT_TRY(DTCTL(d, error, "edit", d->site, "--rect", sand, "--layer", "soil", "--set", "SP"));
    snprintf(from, sizeof from, "%.2f,%.2f", first.x, first.y);
    snprintf(to, sizeof to, "%.2f,%.2f", first.x, (d->view.y0 + d->view.y1) / 2);
    DT_TRY(DTCTL(d, error, "mines", d->site, "rows", "--from", from, "--to", to, "--spacing", "10",
                 "--munition", "m15"));
    demo_convoy convoy = {dt_terrain_ground(d->terrain), d->entities, .view = d->view};
    DT_TRY(demo_convoy_drive(&convoy, error));
    DT_TRY(draw_heat(d, "heat.png", error));
    DT_TRY(demo_convoy_await_calm(&convoy, error));
    return draw_heat(d, "cooled.png", error);
}

static dt_status draw_water(const demo *d, const char *name, dt_error *error)
{
    return demo_draw(d, name, "--layer=water_depth", "--range=0,2", error);
}

/* Another terrain has no dam that we know of, so it gets a cloudburst. */
static dt_status add_water(const demo *d, dt_error *error)
{
    char rect[RECT_TEXT_BYTES];
    demo_view_text(d, rect);
    if (d->terrain_file)
        return DTCTL(d, error, "water", d->site, "--rain", "100000", "--seconds", "1", "--rect",
                     rect);
    DT_TRY(DTCTL(d, error, "water", d->site, "--at", DEMO_LAKE_AT, "--level", DEMO_LAKE_LEVEL));
    return draw_water(d, "lake.png", error);
}

static dt_status show_flood(const demo *d, dt_error *error)
{
    dt_terrain *fluid;
    DT_TRY(site_fluid(d->site, &fluid, error));
    dt_status status = d->terrain_file ? DT_OK : demo_flood_await(dt_terrain_ground(fluid), error);
    dt_terrain_log_off(fluid);
    DT_TRY(status);
    DT_TRY(DTCTL(d, error, "water", d->site, "--least-depth", "0.1"));
    return draw_water(d, "flood.png", error);
}

static dt_status configure(const demo *d, dt_error *error)
{
    char thermal[DT_PATH_BYTES];
    puts("Soil takes many minutes to cool, so the demo hurries it:");
    DT_TRY(dt_path_join(thermal, d->site, "thermal.cfg", error));
    return DTCTL(d, error, "config", thermal, "cooling_rate", "0.2");
}

static dt_status play(const demo *d, dt_error *error)
{
    int rounds = 0;
    DT_TRY(add_water(d, error));
    DT_TRY(fire(d, &rounds, error));
    DT_TRY(tell_what_changed(d, rounds, error));
    DT_TRY(ambush_convoy(d, error));
    return show_flood(d, error);
}

const demo_scenario demo_shelling = {"CL", demo_valley, configure, play};
