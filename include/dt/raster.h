/* Terrain files: a grid of posts in memory, and how it gets there and back.
 * docs/reference/terrain-files.md lists the formats.
 *
 * Caveats:
 * - A post is a point. Where a file speaks of cells, the posts are their centres.
 * - A function that fills a dtdb_raster leaves it all zero if it fails. Free it either way.
 */
#ifndef DT_RASTER_H
#define DT_RASTER_H

#include <dt/dtdb.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DTDB_MAX_POSTS ((uint64_t)1 << 30) /* in one raster */
#define DTDB_MAX_SIDE ((uint32_t)1 << 20)  /* its columns, or its rows */

/* What a raster's x and y are. */
typedef enum dtdb_axes {
    DTDB_MAP = 0,          /* east and north on a plane, in units of xy_unit_m */
    DTDB_DEGREES = 1,      /* longitude and latitude */
    DTDB_WEB_MERCATOR = 2, /* whose metres are not the ground's */
    DTDB_PIXELS = 3        /* the file gives no position or spacing */
} dtdb_axes;

/* Only dtdb_raster_read gives other axes than DTDB_MAP, or other units than 1. */
typedef struct dtdb_raster {
    uint32_t columns, rows;
    float *posts; /* rows south to north, each west to east; NaN is a void */
    dt_point south_west;
    double spacing_x, spacing_y; /* above 0 */
    dtdb_axes axes;
    double xy_unit_m, z_unit_m; /* metres in one unit; z's is 0 where the file does not say */
    int32_t epsg;               /* the code of its coordinate system, or 0 */
    dt_placement placement;     /* of x and y, once they are in metres; may be unset */
    const char *format;         /* what it was read from, such as "GeoTIFF"; or NULL */
    uint64_t reserved[4];
} dtdb_raster;

/* Posts of 0, in metres, with the outer ones on the edges of `extent`. */
dt_status dtdb_raster_create(dt_rect extent, uint32_t columns, uint32_t rows, dtdb_raster *raster,
                             dt_error *error);

void dtdb_raster_free(dtdb_raster *raster);

/* From the first post to the last. */
dt_rect dtdb_raster_extent(const dtdb_raster *raster);

/* Where a point in the raster's own units lies on the globe. Returns false if that is not known. */
bool dtdb_raster_locate(const dtdb_raster *raster, dt_point point, dt_lat_lon *place);

/* Of the posts as they are. With none but voids, the three numbers are NaN. */
typedef struct dtdb_statistics {
    uint64_t voids;
    double min, max, mean;
} dtdb_statistics;

dtdb_statistics dtdb_raster_statistics(const dtdb_raster *raster);

/* ---- In ---- */

/* Reads a file as it stands, in its own units and with its voids. Its content tells its format.
 * Returns DT_DAMAGED, DT_UNSUPPORTED with the command that converts it, or DT_FULL. */
dt_status dtdb_raster_read(const char *path, const dt_observer *observer, dtdb_raster *raster,
                           dt_error *error);

/* What a raster's numbers mean. */
typedef enum dtdb_content {
    DTDB_HEIGHTS = 0,     /* feet become metres; drawn as shaded relief */
    DTDB_QUANTITIES = 1,  /* drawn in a ramp of colours */
    DTDB_DIFFERENCES = 2, /* drawn in two colours, either side of 0 */
    DTDB_CLASSES = 3,     /* never interpolated; drawn in a colour each */
    DTDB_DEPTHS = 4       /* quantities that are drawn in blues */
} dtdb_content;

#define DTDB_EPSG_LOCAL (-1) /* metres on a plane that is not tied to the globe */

/* All zero takes the files whole, as heights, at their own spacing. */
typedef struct dtdb_import {
    dtdb_content content;

    /* For files that do not say, or say wrongly. */
    double file_spacing_m;    /* between the pixels of a picture */
    double z_scale, z_offset; /* a value is z_offset + z_scale * the file's number; 0: its unit */
    int32_t epsg;             /* the files' coordinate system */
    bool has_nodata;          /* `nodata` marks a void too */
    double nodata;

    /* The part to keep, in the result's metres, or by its corners on the globe; all zero: all. */
    dt_rect crop;
    dt_lat_lon crop_south_west, crop_north_east;
    double spacing_m; /* resample to this; a mesh is probed at it */
    bool keep_voids;

    /* Puts the result's south-west post at `origin`. Its coordinates stay as they were. */
    bool has_origin;
    dt_lat_lon origin;

    /* For a further layer: cover this terrain's extent exactly, at about the files' own spacing.
     * Only its position is used, not its posts. */
    const dtdb_raster *onto;
    uint64_t reserved[4];
} dtdb_import;

/* Makes one ready terrain of one or more files: in metres, placed on the globe if the files say
 * where, with no voids, and at least 2 posts each way. Where files overlap, the later one counts.
 * The observer hears of each thing that was assumed or filled. `import` may be NULL. */
dt_status dtdb_raster_import(const char *const *paths, size_t path_count, const dtdb_import *import,
                             const dt_observer *observer, dtdb_raster *raster, dt_error *error);

/* ---- To and from a database ---- */

/* A database of its own memory, whose one layer is a copy of a raster with no voids. */
dt_status dtdb_raster_database(const dtdb_raster *raster, dtdb_surface surface, dtdb **db,
                               dt_error *error);

/* All zero takes the whole elevation as it is now, at its base's posts. */
typedef struct dtdb_sampling {
    dtdb_layer_id layer;
    dtdb_part part;
    dt_rect rect;     /* clipped to the extent; all zero: the extent */
    double spacing_m; /* from the south-west corner of `rect`; 0: the base's own posts within it */
    /* For a picture that is finer than the base: unchanged ground curves through the base's posts,
     * with no creases between cells. Between the posts it is then not quite what a query gives. */
    bool rounded;
    uint64_t reserved[4];
} dtdb_sampling;

dt_status dtdb_raster_sample(const dtdb *db, const dtdb_sampling *sampling,
                             const dt_observer *observer, dtdb_raster *raster, dt_error *error);

/* What such a sample holds, to judge by the layer's key and surface and by the part. */
dtdb_content dtdb_sampling_content(const dtdb *db, const dtdb_sampling *sampling);

/* ---- Out ---- */

/* All zero suits heights. */
typedef struct dtdb_export {
    dtdb_content content;
    const char *title;   /* of a picture's legend, such as "loose (m)"; may be NULL */
    bool bare;           /* a picture has one pixel a post, and no scale bar or legend */
    bool height_map;     /* .png is 16-bit numbers, not a picture */
    double low, high;    /* the ends of a height map's or a ramp's range; both 0: the raster's */
    double mesh_error_m; /* the most that a mesh may stray from a post; 0: the writer's default */
    const dtdb *solids;  /* a mesh gets this database's walls and bridges too; may be NULL */

    /* A class's name for the legend, and its colour as 0xRRGGBB. Where either is NULL, or the name
     * is, a class goes by its number and has a colour of its own. */
    const char *(*class_name)(const void *context, int number);
    uint32_t (*class_colour)(const void *context, int number);
    const void *class_context;
    uint64_t reserved[4];
} dtdb_export;

/* Writes the format that the path's ending names, whole or not at all. `options` may be NULL. */
dt_status dtdb_raster_write(const dtdb_raster *raster, const char *path, const dtdb_export *options,
                            const dt_observer *observer, dt_error *error);

/* Whether that would be a picture to look at, and not numbers. */
bool dtdb_export_is_picture(const char *path, const dtdb_export *options);

/* Whether that ending names a format, to ask before long work. The message lists the endings. */
dt_status dtdb_export_check_path(const char *path, dt_error *error);

#ifdef __cplusplus
}
#endif
#endif
