/* dtctl demo. It runs dtctl's own commands, and shows each, so it is a first lesson too. */
#include "demo.h"

#include "commands.h"
#include "programs.h"
#include "site.h"

#include "util/clock.h"
#include "util/hash.h"
#include "util/os_udp.h"
#include "util/rect.h"
#include "util/wake.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>

#define DETAIL "0.1"
#define DIGGING_NS (20 * DT_SECOND)

typedef struct demo {
    const char *terrain_file, *out;
    char scratch[DT_PATH_BYTES], site[DT_PATH_BYTES];
    dt_terrain *terrain;
    dt_entities *entities;
    dt_rect view; /* the middle of the terrain */
    int rounds;
} demo;

#define DTCTL(d, error, ...)                                                                       \
    run_and_show((d), (const char *[]){"dtctl", __VA_ARGS__, NULL}, (error))

static dt_status run_and_show(const demo *d, const char *const *words, dt_error *error)
{
    if (dt_stop_requested())
        return dt_fail(error, DT_INVALID, "interrupted");
    size_t hidden = strlen(d->scratch);
    printf("$");
    for (const char *const *word = words; *word; word++)
        printf(" %s", strncmp(*word, d->scratch, hidden) == 0 ? *word + hidden + 1 : *word);
    putchar('\n');
    if (program_run(words, NULL, error) == DT_OK)
        return DT_OK;
    dt_error_prefix(error, "stopped at `dtctl %s`: ", words[1]);
    return DT_INVALID;
}

/* A port of its own keeps the demo out of any exercise on this machine. */
static dt_status choose_dis_address(char text[DT_ADDRESS_BYTES], dt_error *error)
{
    dt_udp udp;
    DT_TRY(dt_udp_open(&udp, &(dt_udp_options){.local = {DT_HOST_LOOPBACK, 0}}, error));
    dt_address_format(text, (dt_address){DT_HOST_LOOPBACK_BROADCAST, udp.local.port});
    dt_udp_close(&udp);
    return DT_OK;
}

static dt_status make_site(demo *d, dt_error *error)
{
    char generated[DT_PATH_BYTES], dis[DT_ADDRESS_BYTES];
    DT_TRY(dt_path_join(generated, d->scratch, "valley.dtg", error));
    if (!d->terrain_file) {
        dtdb_raster raster;
        dt_status status = demo_landscape(&raster, error);
        if (status == DT_OK)
            status = dtdb_raster_write(&raster, generated, NULL, NULL, error);
        dtdb_raster_free(&raster);
        DT_TRY(status);
    }
    DT_TRY(choose_dis_address(dis, error));
    return DTCTL(d, error, "init", d->site, "--terrain",
                 d->terrain_file ? d->terrain_file : generated, "--origin", "28.6,-81.2",
                 "--detail", DETAIL, "--soil", "CL", "--dis", dis);
}

/* So that a height has the same colour before and after. */
static dt_status choose_range(const demo *d, char option[RECT_TEXT_BYTES], dt_error *error)
{
    const dtdb_sampling sampling = {.rect = d->view, .spacing_m = 0.5};
    dtdb_raster raster;
    DT_TRY(dtdb_raster_sample(dt_terrain_ground(d->terrain), &sampling, NULL, &raster, error));
    dtdb_statistics heights = dtdb_raster_statistics(&raster);
    dtdb_raster_free(&raster);
    snprintf(option, RECT_TEXT_BYTES, "--range=%.0f,%.0f", floor(heights.min) - 1,
             ceil(heights.max));
    return DT_OK;
}

/* `other` may be NULL. */
static dt_status draw(const demo *d, const char *name, const char *option, const char *other,
                      dt_error *error)
{
    char path[DT_PATH_BYTES], rect[RECT_TEXT_BYTES];
    DT_TRY(dt_path_join(path, d->out, name, error));
    snprintf(rect, sizeof rect, "%.10g,%.10g,%.10g,%.10g", d->view.x0, d->view.y0, d->view.x1,
             d->view.y1);
    return DTCTL(d, error, "export", d->site, path, "--rect", rect, "--spacing", DETAIL, option,
                 other);
}

static dt_status draw_heat(const demo *d, const char *name, dt_error *error)
{
    return draw(d, name, "--layer=temperature", "--range=0,30", error);
}

static dt_status fire_round(demo *d, const demo_salvo *salvo, int round, uint64_t *random,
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
    d->rounds++;
    return dt_entities_write_detonation(d->entities, &detonation, error);
}

static dt_status fire(demo *d, dt_error *error)
{
    uint64_t random = 1995;
    puts("Sending DIS Detonation PDUs:");
    for (const demo_salvo *salvo = demo_salvos; salvo->what; salvo++) {
        printf("  %2d  %s\n", salvo->rounds, salvo->what);
        for (int round = 0; round < salvo->rounds; round++)
            DT_TRY(fire_round(d, salvo, round, &random, error));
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

static dt_status tell_what_changed(const demo *d, dt_error *error)
{
    int craters = 0, heard = 0;
    for (int64_t deadline_ns = dt_clock_ns() + DIGGING_NS; heard < d->rounds;) {
        if (dt_clock_ns() > deadline_ns || dt_stop_requested())
            return dt_fail(error, DT_TIMEOUT, "craterDTR dealt with %d of %d detonations", heard,
                           d->rounds);
        dt_clock_sleep(5 * DT_MS);
        DT_TRY(count_outcomes(d, &craters, &heard, error));
    }
    earthworks works = {.ground = dt_terrain_ground(d->terrain)};
    if (dtdb_tiles(works.ground, DTDB_ELEVATION, measure_tile, &works) != DT_OK ||
        works.status != DT_OK)
        return dt_fail(error, DT_GONE, "cannot read the ground");
    printf("%d detonations dug %d craters, the deepest %.2f m.\n"
           "%.2f cubic metres left the bowls, and %.2f lie in the rims.\n",
           d->rounds, craters, works.deepest_m, works.dug_m3, works.thrown_m3);
    return DT_OK;
}

static dt_status ambush_convoy(demo *d, dt_error *error)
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
    return draw(d, name, "--layer=water_depth", "--range=0,2", error);
}

/* Another terrain has no dam that we know of, so it gets a cloudburst. */
static dt_status add_water(const demo *d, dt_error *error)
{
    char rect[RECT_TEXT_BYTES];
    snprintf(rect, sizeof rect, "%.10g,%.10g,%.10g,%.10g", d->view.x0, d->view.y0, d->view.x1,
             d->view.y1);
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

static dt_status play(demo *d, dt_error *error)
{
    DT_TRY(site_terrain(d->site, &d->terrain, error));
    DT_TRY(site_entities(d->site, &d->entities, error));
    dt_rect extent = dtdb_describe(dt_terrain_ground(d->terrain))->extent;
    dt_point corner = {(extent.x0 + extent.x1 - DEMO_WIDTH_M) / 2,
                       (extent.y0 + extent.y1 - DEMO_HEIGHT_M) / 2};
    d->view = dt_rect_intersection(
        extent, (dt_rect){corner.x, corner.y, corner.x + DEMO_WIDTH_M, corner.y + DEMO_HEIGHT_M});

    char range[RECT_TEXT_BYTES];
    DT_TRY(choose_range(d, range, error));
    DT_TRY(draw(d, "before.png", range, NULL, error));
    DT_TRY(add_water(d, error));
    DT_TRY(fire(d, error));
    DT_TRY(tell_what_changed(d, error));
    DT_TRY(ambush_convoy(d, error));
    DT_TRY(show_flood(d, error));
    DT_TRY(draw(d, "after.png", range, NULL, error));
    return draw(d, "change.png", "--change", NULL, error);
}

static dt_status run_site(demo *d, dt_error *error)
{
    char thermal[DT_PATH_BYTES];
    DT_TRY(dt_path_join(d->site, d->scratch, "site", error));
    DT_TRY(make_site(d, error));
    puts("Soil takes many minutes to cool, so the demo hurries it:");
    DT_TRY(dt_path_join(thermal, d->site, "thermal.cfg", error));
    DT_TRY(DTCTL(d, error, "config", thermal, "cooling_rate", "0.2"));
    dt_status status = DTCTL(d, error, "up", d->site);
    if (status == DT_OK)
        status = play(d, error);
    dt_terrain_log_off(d->terrain);
    dt_entities_log_off(d->entities);
    puts("$ dtctl down site");
    dt_status stopped = program_run((const char *[]){"dtctl", "down", d->site, NULL}, NULL,
                                    status == DT_OK ? error : NULL);
    return status == DT_OK ? stopped : status;
}

static int remove_entry(const char *path, const struct stat *found, int kind, struct FTW *place)
{
    (void)found, (void)kind, (void)place;
    return remove(path);
}

static dt_status run_demo(demo *d, dt_error *error)
{
    DT_TRY(dt_stop_signals_catch(NULL, error));
    signal(SIGPIPE, SIG_IGN); /* a reader that leaves must not leave the site running */
    DT_TRY(dt_folder_make(d->out, error));
    const char *temporary = getenv("TMPDIR");
    DT_TRY(dt_path_join(d->scratch, temporary && *temporary ? temporary : "/tmp", "dt-demo-XXXXXX",
                        error));
    if (!mkdtemp(d->scratch))
        return dt_fail_errno(error, "cannot make %s", d->scratch);
    dt_status status = run_site(d, error);
    nftw(d->scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (status == DT_OK)
        printf("\nLook at %s/before.png and %s/after.png.\n", d->out, d->out);
    return status;
}

int command_demo(int argc, char **argv)
{
    demo d = {.out = "demo"};
    const dt_field options[] = {
        {"terrain", .argument = "FILE",
         .help = "play on the middle of this, not on generated ground", .text = &d.terrain_file},
        {"out", .argument = "DIR", .help = "where the pictures go (demo)", .text = &d.out},
        {0},
    };
    const dt_usage usage = {
        "dtctl demo", NULL,
        "Starts a site, plays a short exercise, draws the ground before and after, and cleans up.",
        .options = options};
    dt_options_parse(&usage, argc, argv);
    dt_error error;
    return exit_status(run_demo(&d, &error), &error);
}
