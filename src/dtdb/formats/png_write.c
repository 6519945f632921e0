#include "dtdb/formats/png.h"

#include "util/checksum.h"
#include "util/compress.h"

#include <stdlib.h>

enum {
    PIECE_BYTES = 256 << 10,
    PAETH = 4
};

static void write_chunk(FILE *stream, const char *name, const uint8_t *data, size_t size)
{
    uint8_t word[4];
    dt_store_be32(word, (uint32_t)size);
    fwrite(word, 1, sizeof word, stream);
    fwrite(name, 1, 4, stream);
    fwrite(data, 1, size, stream);
    dt_store_be32(word, dt_crc32(dt_crc32(0, name, 4), data, size));
    fwrite(word, 1, sizeof word, stream);
}

/* Paeth's filter suits terrain, which is smooth both ways. A pixel of zeros lies before each row.
 */
static void filter(dt_buffer *piece, const uint8_t *row, const uint8_t *above, size_t size,
                   size_t pixel)
{
    dt_put_u8(piece, PAETH);
    uint8_t *to = dt_buffer_extend(piece, size);
    for (size_t i = 0; to && i < size; i++)
        to[i] = (uint8_t)(row[pixel + i] - dtdb_png_paeth(row[i], above[pixel + i], above[i]));
}

dt_status dtdb_png_write(const dtdb_sink *sink, dtdb_png_kind kind, uint32_t width, uint32_t height,
                         void (*fill)(void *context, uint32_t row, uint8_t *pixels), void *context,
                         dt_error *error)
{
    uint8_t header[13] = {[8] = kind == DTDB_PNG_RGB ? 8 : 16, [9] = kind == DTDB_PNG_RGB ? 2 : 0};
    dt_store_be32(header, width);
    dt_store_be32(header + 4, height);
    fputs(DTDB_PNG_SIGNATURE, sink->stream);
    write_chunk(sink->stream, "IHDR", header, sizeof header);

    size_t size = (size_t)width * kind, padded = kind + size;
    uint8_t *rows = calloc(2, padded);
    dt_buffer piece = {0};
    dt_deflater deflater = {0};
    bool sound = rows != NULL;
    for (uint32_t y = 0; sound && y < height; y++) {
        uint8_t *row = rows + y % 2 * padded, *above = rows + (y + 1) % 2 * padded;
        fill(context, y, row + kind);
        filter(&piece, row, above, size, kind);
        sound = !piece.failed;
        if (!sound || (piece.size < PIECE_BYTES && y + 1 < height))
            continue;
        dt_deflate(&deflater, piece.data, piece.size, y + 1 == height);
        sound = !deflater.out.failed;
        if (sound)
            write_chunk(sink->stream, "IDAT", deflater.out.data, deflater.out.size);
        dt_buffer_clear(&deflater.out);
        dt_buffer_clear(&piece);
        dt_progress(sink->observer, "writing", (double)y / height);
    }
    write_chunk(sink->stream, "IEND", header, 0);
    free(rows);
    dt_buffer_free(&piece);
    dt_buffer_free(&deflater.out);
    return sound ? DT_OK : dt_fail_memory(error);
}
