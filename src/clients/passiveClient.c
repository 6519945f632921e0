/* The first lesson: a client that only reads the ground, as an image generator does.
 * The same calls read a database of its own and the live ground of a terrain service. */
#include "util/config.h"
#include "util/log.h"
#include "util/options.h"

#include <dt/raster.h>
#include <dt/terrain.h>

#define MAX_SAMPLES 257

/* Asks for vertices and normals on a grid over the whole terrain, and prints them. */
static dt_status print_samples(const dtdb *db, uint32_t side, dt_error *error)
{
    static float vertices[MAX_SAMPLES * MAX_SAMPLES][3], normals[MAX_SAMPLES * MAX_SAMPLES][3];
    dt_rect extent = dtdb_describe(db)->extent;
    dtdb_area area = dtdb_area_upright(extent, side, side);
    dtdb_output output = dtdb_output_interlaced(DTDB_ELEVATION, vertices, normals, NULL);
    output.origin = (dt_point){extent.x0, extent.y0}; /* a float cannot hold a map coordinate */
    DT_TRY(dtdb_query(db, &area, &output, 1, error));

    printf("%12s %12s %9s %7s %7s %7s\n", "x", "y", "z", "nx", "ny", "nz");
    for (uint32_t i = 0; i < side * side; i++)
        printf("%12.3f %12.3f %9.3f %7.3f %7.3f %7.3f\n", extent.x0 + vertices[i][0],
               extent.y0 + vertices[i][1], vertices[i][2], normals[i][0], normals[i][1],
               normals[i][2]);
    return DT_OK;
}

static dt_status draw(const dtdb *db, const char *path, dt_error *error)
{
    dtdb_raster raster;
    DT_TRY(dtdb_raster_sample(db, &(dtdb_sampling){0}, NULL, &raster, error));
    dt_status status = dtdb_raster_write(&raster, path, NULL, NULL, error);
    dtdb_raster_free(&raster);
    return status;
}

int main(int argc, char **argv)
{
    const char *config = NULL, *picture = NULL;
    dt_logon logon = dt_logon_default("passiveClient");
    int side = 9;
    bool check = false;
    const dt_field options[] = {
        {"config", "c", "FILE", "load this DTDB configuration (default dtdb.cfg)", .text = &config},
        {"site", NULL, "DIR", "read this site's live ground", .text = &logon.site},
        {"terrain-key", NULL, "KEY", "read the terrain service with this key, such as 0x5000",
         .parse = dt_config_parse_key, .context = &logon.key},
        {"samples", NULL, "N", "take N by N samples (default 9)", .integer = &side, .min = 1,
         .max = MAX_SAMPLES},
        {"picture", "o out", "FILE", "also draw the terrain, as in relief.png", .text = &picture},
        {"check", NULL, NULL, "only report the configuration's faults", .flag = &check},
        {0}};
    const dt_usage usage = {"passiveClient", "", "Prints the heights and normals of a terrain.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    bool live = logon.site || logon.key;
    if (live && (config || check))
        dt_options_refuse(&usage, "give a configuration or a service, not both");

    dt_error error;
    dt_terrain *service = NULL;
    dtdb *own = NULL;
    const dt_observer *observer = check ? dt_log_checker() : dt_log_observer();
    dt_status status = live ? dt_terrain_log_on(&logon, &service, &error)
                            : dtdb_open(config ? config : "dtdb.cfg", observer, &own, &error);
    if (status == DT_OK && !check) {
        const dtdb *db = live ? dt_terrain_ground(service) : own;
        status = print_samples(db, (uint32_t)side, &error);
        if (status == DT_OK && picture)
            status = draw(db, picture, &error);
    }
    dt_terrain_log_off(service);
    dtdb_close(own);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
