/* dtdb surface: the report's surface resampler (chapter 17). */
#include "commands.h"
#include "terrain.h"

#include "util/log.h"
#include "util/raster_options.h"
#include "util/rect.h"

typedef struct request {
    dtdb_sampling sampling;
    const char *layer;
    double posts[2];
    bool has_rect, has_posts, has_surface;
} request;

static dt_status sample_posts(const dtdb *db, const request *r, dtdb_raster *raster,
                              dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(db);
    dt_rect rect = r->has_rect ? r->sampling.rect : spec->extent;
    DT_TRY(dtdb_raster_create(rect, (uint32_t)r->posts[0], (uint32_t)r->posts[1], raster, error));
    raster->placement = spec->placement;
    raster->epsg = spec->epsg;
    dtdb_area area = dtdb_area_upright(rect, raster->columns, raster->rows);
    return dtdb_query(db, &area, &(dtdb_output){r->sampling.layer, .z = raster->posts}, 1, error);
}

static dt_status resample(const terrain *t, request *r, dtdb_surface surface, dtdb_raster *raster,
                          dt_error *error)
{
    DT_TRY(terrain_layer(t, r->layer, &r->sampling.layer, error));
    if (r->has_surface && dtdb_describe(t->db)->layers[r->sampling.layer].surface != surface)
        return dt_fail(error, DT_INVALID,
                       "a configuration or a site names its own surface; leave out --surface, or "
                       "give the layer's data file");
    return r->has_posts ? sample_posts(t->db, r, raster, error)
                        : dtdb_raster_sample(t->db, &r->sampling, dt_log_observer(), raster, error);
}

int command_surface(int argc, char **argv)
{
    static const char *const surfaces[] = {"bilinear", "bicubic", "triangles", "bitmap", NULL};
    request r = {0};
    dtdb_export export = {0};
    int surface = DTDB_BILINEAR;
    const dt_field options[] = {
        {"posts", .argument = "COLUMNS,ROWS", .help = "this many posts, from edge to edge",
         .real = r.posts, .count = 2, .min = 2, .max = DTDB_MAX_SIDE, .given = &r.has_posts},
        {"spacing", .argument = "M", .help = "or posts this far apart",
         .real = &r.sampling.spacing_m, .min = 1e-4, .max = 1e6},
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "only this part", .parse = dt_parse_rect,
         .context = &r.sampling.rect, .given = &r.has_rect},
        {"surface", .argument = "KIND", .help = "bilinear, bicubic, triangles or bitmap (bilinear)",
         .integer = &surface, .choices = surfaces, .given = &r.has_surface},
        {"layer", .argument = "NAME", .help = "of a configuration or a site, by name or key",
         .text = &r.layer},
        DT_EXPORT_OPTIONS(&export),
        {0},
    };
    const dt_usage usage = {.name = "dtdb surface",
                            .operands = "TERRAIN OUT",
                            .summary =
                                "Reads a terrain through one of the four surfaces, at new posts.",
                            .details = TERRAIN_HELP,
                            .options = options,
                            .min_operands = 2,
                            .max_operands = 2};
    dt_options_parse(&usage, argc, argv);
    check_output(&usage, argv[1], argv, 1);
    if (r.has_posts && r.sampling.spacing_m > 0)
        dt_options_refuse(&usage, "give --posts or --spacing, not both");
    if (r.posts[0] != floor(r.posts[0]) || r.posts[1] != floor(r.posts[1]))
        dt_options_refuse(&usage, "--posts takes whole numbers");

    dt_error error;
    terrain t;
    dtdb_raster raster = {0};
    dtdb_import import = {.content = surface == DTDB_BITMAP ? DTDB_CLASSES : DTDB_HEIGHTS};
    dt_status status = terrain_open(&t, argv[0], &import, (dtdb_surface)surface, &error);
    if (status == DT_OK)
        status = resample(&t, &r, (dtdb_surface)surface, &raster, &error);
    if (status == DT_OK)
        export.content = dtdb_sampling_content(t.db, &r.sampling);
    terrain_close(&t);
    return finish_with(status, &raster, argv[1], &export, &error);
}
