/* A raster as a picture: north up, with square pixels, and with a legend under it. */
#include "dtdb/picture/picture.h"

#include "dtdb/formats/png.h"
#include "util/placement.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_SIDE = 640, /* a smaller raster is enlarged by a whole number */
    MOST_SIDE = 16384
};

typedef struct picture {
    const dtdb_raster *raster;
    dtdb_palette palette;
    dtdb_relief relief; /* has no trend unless it is heights */
    dtdb_legend legend;
    uint32_t width, map_width, map_height;
    dt_point posts_a_pixel;
    dtdb_colour
        *rows[2]; /* the last even and odd rows that were coloured, counted from the north */
    uint32_t held[2];
} picture;

dt_point dtdb_picture_spacing_m(const dtdb_raster *raster)
{
    double unit_m = raster->xy_unit_m > 0 ? raster->xy_unit_m : 1, narrowing = 1;
    double middle = raster->south_west.y + raster->spacing_y * raster->rows / 2;
    if (raster->axes == DTDB_DEGREES) {
        unit_m = DT_WGS84_A * DT_DEGREE;
        narrowing = fmax(cos(middle * DT_DEGREE), 0.01);
    } else if (raster->axes == DTDB_WEB_MERCATOR) {
        unit_m = fmax(1 / cosh(middle / DT_WGS84_A), 0.01);
    }
    return (dt_point){raster->spacing_x * unit_m * narrowing, raster->spacing_y * unit_m};
}

static const dtdb_colour *coloured_row(picture *of, uint32_t from_north)
{
    const dtdb_raster *raster = of->raster;
    dtdb_colour *colours = of->rows[from_north % 2];
    if (of->held[from_north % 2] == from_north)
        return colours;
    of->held[from_north % 2] = from_north;
    const float *posts = dtdb_raster_row_from_north(raster, from_north);
    for (uint32_t i = 0; i < raster->columns; i++)
        colours[i] = i > 0 && posts[i] == posts[i - 1]
                         ? colours[i - 1]
                         : dtdb_palette_colour(&of->palette, posts[i]);
    if (of->relief.trend)
        dtdb_relief_light(&of->relief, raster->rows - 1 - from_north, colours);
    return colours;
}

/* Between which posts a pixel lies. Returns its share of the second. */
static float locate(const picture *of, double at, uint32_t count, uint32_t posts[2])
{
    at += of->palette.content == DTDB_CLASSES ? 0.5 : 1e-6;
    posts[0] = at < count - 1 ? (uint32_t)at : count - 1;
    posts[1] = posts[0] + (posts[0] + 1 < count);
    return of->palette.content == DTDB_CLASSES || at >= count - 1 ? 0 : (float)(at - posts[0]);
}

static void fill_row(void *context, uint32_t y, uint8_t *pixels)
{
    picture *of = context;
    size_t size = (size_t)3 * of->width;
    if (y >= of->map_height) {
        memcpy(pixels, of->legend.pixels + (y - of->map_height) * size, size);
        return;
    }
    /* Beside a narrow map there is the legend's paper. */
    for (size_t at = 0; of->map_width < of->width && at < size; at += 3)
        memcpy(pixels + at, of->legend.pixels, 3);
    pixels += (size_t)3 * ((of->width - of->map_width) / 2);

    uint32_t rows[2], columns[2];
    float down = locate(of, y * of->posts_a_pixel.y, of->raster->rows, rows);
    const dtdb_colour *upper = coloured_row(of, rows[0]), *lower = coloured_row(of, rows[1]);
    for (uint32_t x = 0; x < of->map_width; x++, pixels += 3) {
        float across = locate(of, x * of->posts_a_pixel.x, of->raster->columns, columns);
        dtdb_colour_store(
            pixels,
            dtdb_colour_mix(dtdb_colour_mix(upper[columns[0]], upper[columns[1]], across),
                            dtdb_colour_mix(lower[columns[0]], lower[columns[1]], across), down));
    }
}

/* Sizes the map, and draws the legend. */
static bool frame(picture *of, const dtdb_export *options)
{
    const dtdb_raster *raster = of->raster;
    dt_point spacing_m = dtdb_picture_spacing_m(raster);
    double width_m = spacing_m.x * (raster->columns - 1),
           height_m = spacing_m.y * (raster->rows - 1);
    double pixel_m = fmin(spacing_m.x, spacing_m.y),
           side = fmax(fmax(width_m, height_m) / pixel_m, 1);
    pixel_m *= side > MOST_SIDE - 1 ? side / (MOST_SIDE - 1) : 1 / ceil((LEAST_SIDE - 1) / side);
    of->posts_a_pixel = (dt_point){pixel_m / spacing_m.x, pixel_m / spacing_m.y};
    of->map_width = (uint32_t)(width_m / pixel_m + 1.5);
    of->map_height = (uint32_t)(height_m / pixel_m + 1.5);
    of->width = of->map_width > DTDB_LEGEND_LEAST_WIDTH ? of->map_width : DTDB_LEGEND_LEAST_WIDTH;
    return dtdb_legend_draw(&of->legend, of->width, raster->axes == DTDB_PIXELS ? 0 : pixel_m,
                            &of->palette, options);
}

dt_status dtdb_write_picture(const dtdb_sink *sink, dt_error *error)
{
    const dtdb_raster *raster = sink->raster;
    picture of = {.raster = raster,
                  .palette = dtdb_palette_for(raster, sink->options),
                  .width = raster->columns,
                  .map_width = raster->columns,
                  .map_height = raster->rows,
                  .posts_a_pixel = {1, 1},
                  .held = {UINT32_MAX, UINT32_MAX}};
    dtdb_colour *colours = calloc(2 * (size_t)raster->columns, sizeof *colours);
    dt_status status = colours && (sink->options->bare || frame(&of, sink->options))
                           ? DT_OK
                           : dt_fail_memory(error);
    if (status == DT_OK && of.palette.content == DTDB_HEIGHTS)
        status = dtdb_relief_prepare(&of.relief, raster, error);
    if (status == DT_OK) {
        of.rows[0] = colours;
        of.rows[1] = colours + raster->columns;
        status = dtdb_png_write(sink, DTDB_PNG_RGB, of.width, of.map_height + of.legend.height,
                                fill_row, &of, error);
    }
    free(colours);
    free(of.relief.trend);
    free(of.legend.pixels);
    return status;
}
