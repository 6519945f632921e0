/* The parts of a picture, which picture.c puts together. */
#ifndef DTDB_PICTURE_H
#define DTDB_PICTURE_H

#include "dtdb/formats/formats.h"

/* Each from 0 to 255. */
typedef struct dtdb_colour {
    float red, green, blue;
} dtdb_colour;

static inline dtdb_colour dtdb_colour_mix(dtdb_colour a, dtdb_colour b, float share_of_b)
{
    return (dtdb_colour){a.red + (b.red - a.red) * share_of_b,
                         a.green + (b.green - a.green) * share_of_b,
                         a.blue + (b.blue - a.blue) * share_of_b};
}

static inline void dtdb_colour_store(uint8_t *pixel, dtdb_colour colour)
{
    pixel[0] = (uint8_t)(int)(colour.red + 0.5F);
    pixel[1] = (uint8_t)(int)(colour.green + 0.5F);
    pixel[2] = (uint8_t)(int)(colour.blue + 0.5F);
}

#define DTDB_MOST_CLASSES 32 /* more are drawn as quantities */

typedef struct dtdb_palette {
    dtdb_content content;
    double low, high;
    float classes[DTDB_MOST_CLASSES]; /* those that appear, in order */
    size_t class_count;
    uint32_t (*class_colour)(const void *context, int number); /* may be NULL */
    const void *class_context;
} dtdb_palette;

dtdb_palette dtdb_palette_for(const dtdb_raster *raster, const dtdb_export *options);
dtdb_colour dtdb_palette_colour(const dtdb_palette *palette, double value);

/* On the ground, whatever the raster's units are. */
dt_point dtdb_picture_spacing_m(const dtdb_raster *raster);

typedef struct dtdb_relief {
    const dtdb_raster *ground;
    float steps_a_metre_x, steps_a_metre_y;
    float (*trend)[3];       /* the lie of the land, on a coarse grid; yours to free */
    uint32_t columns, block; /* of that grid, and the ground's posts from one of them to the next */
} dtdb_relief;

dt_status dtdb_relief_prepare(dtdb_relief *relief, const dtdb_raster *ground, dt_error *error);

/* Lights the colours of one row of posts. */
void dtdb_relief_light(const dtdb_relief *relief, uint32_t row, dtdb_colour *colours);

#define DTDB_LEGEND_LEAST_WIDTH 640

typedef struct dtdb_legend {
    uint8_t *pixels; /* yours to free */
    uint32_t width, height, dot;
} dtdb_legend;

/* With a pixel_m of 0 there is no scale bar. Returns false for want of memory. */
bool dtdb_legend_draw(dtdb_legend *legend, uint32_t width, double pixel_m,
                      const dtdb_palette *palette, const dtdb_export *options);

#endif
