/* The second lesson: a client that changes the ground, as a DTR does. It digs a round pit.
 * Read passiveClient.c first. */
#include "util/config.h"
#include "util/log.h"
#include "util/options.h"

#include <dt/raster.h>
#include <dt/terrain.h>

#include <math.h>

#define SAMPLES 65 /* across the pit */

typedef struct ground {
    dt_terrain *service; /* one of these two is set */
    dtdb *own;
    const dtdb *db; /* for reading either */
} ground;

static dt_rect square_about(dt_point at, double reach_m)
{
    return (dt_rect){at.x - reach_m, at.y - reach_m, at.x + reach_m, at.y + reach_m};
}

/* The update adds offsets, so two pits that are dug at one place at once both count. */
static dt_status dig(ground *g, dt_point at, double radius_m, double depth_m, dt_error *error)
{
    float offsets[SAMPLES * SAMPLES];
    for (int row = 0; row < SAMPLES; row++)
        for (int column = 0; column < SAMPLES; column++) {
            double r = hypot(2.0 * column / (SAMPLES - 1) - 1, 2.0 * row / (SAMPLES - 1) - 1);
            offsets[row * SAMPLES + column] = r < 1 ? (float)(-depth_m * (1 - r * r)) : 0;
        }
    dtdb_patch patch = {.layer = DTDB_ELEVATION,
                        .operation = DTDB_ADD,
                        .area = dtdb_area_upright(square_about(at, radius_m), SAMPLES, SAMPLES),
                        .values = offsets};
    dtdb_update update = {.patches = &patch, .patch_count = 1};

    float before, after;
    dtdb_point(g->db, DTDB_ELEVATION, at.x, at.y, &before);
    DT_TRY(g->service ? dt_terrain_write(g->service, &update, NULL, error)
                      : dtdb_apply(g->own, &update, error));
    dtdb_point(g->db, DTDB_ELEVATION, at.x, at.y, &after);
    printf("the ground at (%.12g, %.12g) was %.3f m and is now %.3f m\n", at.x, at.y, before,
           after);
    return DT_OK;
}

static dt_status draw(const dtdb *db, dt_point at, double reach_m, const char *path,
                      dt_error *error)
{
    dtdb_sampling sampling = {.rect = square_about(at, reach_m), .spacing_m = reach_m / 300};
    dtdb_raster raster;
    DT_TRY(dtdb_raster_sample(db, &sampling, NULL, &raster, error));
    dt_status status = dtdb_raster_write(&raster, path, NULL, NULL, error);
    dtdb_raster_free(&raster);
    return status;
}

int main(int argc, char **argv)
{
    const char *config = NULL, *picture = NULL;
    dt_logon logon = dt_logon_default("activeClient");
    double at[2] = {NAN, NAN}, radius_m = 0, depth_m = 1;
    bool check = false;
    const dt_field options[] = {
        {"config", "c", "FILE", "change a copy of this database (default dtdb.cfg)",
         .text = &config},
        {"site", NULL, "DIR", "change this site's live ground", .text = &logon.site},
        {"terrain-key", NULL, "KEY", "change the terrain service with this key, such as 0x5000",
         .parse = dt_config_parse_key, .context = &logon.key},
        {"at", NULL, "X,Y", "dig here (default: the middle)", .real = at, .count = 2},
        {"radius", NULL, "M", "the pit's radius (default: 12 detail posts)", .real = &radius_m,
         .min = 1e-3, .max = 1e6},
        {"depth", NULL, "M", "its depth (default 1); negative for a mound", .real = &depth_m,
         .min = -1e4, .max = 1e4},
        {"picture", "o out", "FILE", "also draw the pit, as in pit.png", .text = &picture},
        {"check", NULL, NULL, "only report the configuration's faults", .flag = &check},
        {0}};
    const dt_usage usage = {"activeClient", "", "Digs a pit in a terrain.", .options = options};
    dt_options_parse(&usage, argc, argv);
    bool live = logon.site || logon.key;
    if (live && (config || check))
        dt_options_refuse(&usage, "give a configuration or a service, not both");

    dt_error error;
    ground g = {0};
    const dt_observer *observer = check ? dt_log_checker() : dt_log_observer();
    dt_status status = live ? dt_terrain_log_on(&logon, &g.service, &error)
                            : dtdb_open(config ? config : "dtdb.cfg", observer, &g.own, &error);
    if (status == DT_OK && !check) {
        g.db = live ? dt_terrain_ground(g.service) : g.own;
        const dtdb_spec *spec = dtdb_describe(g.db);
        dt_rect all = spec->extent;
        dt_point centre = isnan(at[0]) ? (dt_point){(all.x0 + all.x1) / 2, (all.y0 + all.y1) / 2}
                                       : (dt_point){at[0], at[1]};
        if (radius_m == 0)
            radius_m = 12 * spec->layers[DTDB_ELEVATION].detail_spacing_m;
        status = dig(&g, centre, radius_m, depth_m, &error);
        if (status == DT_OK && picture)
            status = draw(g.db, centre, 3 * radius_m, picture, &error);
    }
    dt_terrain_log_off(g.service);
    dtdb_close(g.own);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
