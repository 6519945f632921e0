/* dtctl demo. It runs dtctl's own commands, and shows each, so it is a first lesson too. */
#include "demo.h"

#include "commands.h"
#include "programs.h"

#include "util/os_udp.h"
#include "util/rect.h"
#include "util/wake.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>

#define DETAIL "0.1"

dt_status demo_show(const demo *d, const char *const *words, dt_error *error)
{
    if (dt_stop_requested())
        return dt_fail(error, DT_INVALID, "interrupted");
    size_t hidden = strlen(d->scratch);
    printf("$");
    for (const char *const *word = words; *word; word++)
        printf(strchr(*word, ' ') ? " \"%s\"" : " %s",
               strncmp(*word, d->scratch, hidden) == 0 ? *word + hidden + 1 : *word);
    putchar('\n');
    return DT_OK;
}

dt_status demo_run(const demo *d, const char *const *words, dt_error *error)
{
    DT_TRY(demo_show(d, words, error));
    if (program_run(words, NULL, error) == DT_OK)
        return DT_OK;
    dt_error_prefix(error, "stopped at the last command: ");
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
    DT_TRY(dt_path_join(generated, d->scratch, "ground.dtg", error));
    if (!d->terrain_file) {
        dtdb_raster raster;
        dt_status status = d->scenario->landscape(&raster, error);
        if (status == DT_OK)
            status = dtdb_raster_write(&raster, generated, NULL, NULL, error);
        dtdb_raster_free(&raster);
        DT_TRY(status);
    }
    DT_TRY(choose_dis_address(dis, error));
    return DTCTL(d, error, "init", d->site, "--terrain",
                 d->terrain_file ? d->terrain_file : generated, "--origin", "28.6,-81.2",
                 "--detail", DETAIL, "--soil", d->scenario->soil, "--dis", dis);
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

char *demo_view_text(const demo *d, char text[RECT_TEXT_BYTES])
{
    snprintf(text, RECT_TEXT_BYTES, "%.10g,%.10g,%.10g,%.10g", d->view.x0, d->view.y0, d->view.x1,
             d->view.y1);
    return text;
}

dt_status demo_draw(const demo *d, const char *name, const char *option, const char *other,
                    dt_error *error)
{
    char path[DT_PATH_BYTES], rect[RECT_TEXT_BYTES];
    DT_TRY(dt_path_join(path, d->out, name, error));
    demo_view_text(d, rect);
    return DTCTL(d, error, "export", d->site, path, "--rect", rect, "--spacing", DETAIL, option,
                 other);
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
    if (d->scenario->move_view)
        DT_TRY(d->scenario->move_view(d, error));

    char range[RECT_TEXT_BYTES];
    DT_TRY(choose_range(d, range, error));
    DT_TRY(demo_draw(d, "before.png", range, NULL, error));
    DT_TRY(d->scenario->play(d, error));
    DT_TRY(demo_draw(d, "after.png", range, NULL, error));
    return demo_draw(d, "change.png", "--change", NULL, error);
}

static dt_status run_site(demo *d, dt_error *error)
{
    DT_TRY(dt_path_join(d->site, d->scratch, "site", error));
    DT_TRY(make_site(d, error));
    if (d->scenario->configure)
        DT_TRY(d->scenario->configure(d, error));
    dt_status status = DTCTL(d, error, "up", d->site);
    if (status == DT_OK && d->stays)
        status = demo_open_viewer(d, error);
    if (status == DT_OK)
        status = play(d, error);
    if (status == DT_OK && d->stays)
        status = demo_stay(d, error);
    demo_leave(d);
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
    const demo_scenario *const scenarios[] = {&demo_shelling, &demo_breach};
    int chosen = 0;
    demo d = {.out = "demo"};
    const dt_field options[] = {
        {"scenario", .choices = (const char *[]){"shelling", "breach", NULL}, .integer = &chosen,
         .help = "craters, ruts and a flood; or a ditch, mines and a bridge (shelling)"},
        {"terrain", .argument = "FILE", .help = "play on a part of this, not on generated ground",
         .text = &d.terrain_file},
        {"out", .argument = "DIR", .help = "where the pictures go (demo)", .text = &d.out},
        {"stay", .help = "show it in the viewer, and play on until Ctrl-C", .flag = &d.stays},
        {0},
    };
    const dt_usage usage = {
        "dtctl demo", NULL,
        "Starts a site, plays a short exercise, draws the ground before and after, and cleans up.",
        .options = options};
    dt_options_parse(&usage, argc, argv);
    d.scenario = scenarios[chosen];
    dt_error error;
    return exit_status(run_demo(&d, &error), &error);
}
