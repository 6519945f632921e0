/* Writing a PNG a row at a time. */
#ifndef DTDB_PNG_H
#define DTDB_PNG_H

#include "dtdb/formats/formats.h"

#define DTDB_PNG_SIGNATURE "\x89PNG\r\n\x1A\n"

typedef enum dtdb_png_kind {
    DTDB_PNG_GREY_16 = 2, /* each is its bytes a pixel */
    DTDB_PNG_RGB = 3
} dtdb_png_kind;

/* Calls `fill` for the bytes of each row, from the top down. */
dt_status dtdb_png_write(const dtdb_sink *sink, dtdb_png_kind kind, uint32_t width, uint32_t height,
                         void (*fill)(void *context, uint32_t row, uint8_t *pixels), void *context,
                         dt_error *error);

/* Of the bytes to the left, above, and above that, the one nearest to left + above - corner. */
static inline int dtdb_png_paeth(int left, int above, int corner)
{
    int to_left = __builtin_abs(above - corner), to_above = __builtin_abs(left - corner);
    int to_corner = __builtin_abs(left + above - 2 * corner);
    int other = to_above <= to_corner ? above : corner;
    return ((to_left <= to_above) & (to_left <= to_corner)) ? left : other;
}

#endif
