/* Terrain files in the formats that the library reads and does not write. They are made from the
 * formats' specifications, with none of the readers' code. */
#ifndef TESTS_SPECIMENS_H
#define TESTS_SPECIMENS_H

#include "support/grids.h"

#include "util/bytes.h"

typedef struct tiff_tag {
    unsigned tag;
    size_t count;
    double numbers[48];
    const char *text; /* in place of numbers */
} tiff_tag;

#define TAG(name, ...)                                                                             \
    {                                                                                              \
        (name), DT_COUNT(((double[]){__VA_ARGS__})), {__VA_ARGS__}, NULL                           \
    }

/* All zero is little-endian floats in one plain strip, with no position. */
typedef struct tiff_recipe {
    bool big_endian, big_tiff;
    unsigned bits, format; /* as in the tags; 0: 32 and 3 */
    unsigned compression, predictor;
    uint32_t tile, strip_rows;
    bool placed;      /* by the raster's own position */
    tiff_tag more[6]; /* they overrule the others */
} tiff_recipe;

void write_tiff(const char *path, const dtdb_raster *raster, const tiff_recipe *recipe);

/* Each channel of a pixel holds the post, plus `tint` in the second. Rows take each filter in turn.
 */
typedef struct png_recipe {
    unsigned bits, channels, tint;
    bool interlaced;
} png_recipe;

void write_png(const char *path, const dtdb_raster *raster, png_recipe recipe);

/* At 12 S, 34 W, with posts 30 seconds apart. A void is a NaN. */
void write_dted(const char *path, const dtdb_raster *raster);

/* `head`, then the posts as samples of that TIFF format, north row first. */
void write_raw(const char *path, const char *head, const dtdb_raster *raster, unsigned bits,
               unsigned format, bool big_endian);

/* TIFF's LZW. */
void pack_lzw(const uint8_t *bytes, size_t size, dt_buffer *out);

#endif
