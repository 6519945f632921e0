/* Netpbm's grey map: P5 holds bytes or big-endian pairs of them, and P2 holds text. */
#include "dtdb/formats/text_grid.h"

#include <ctype.h>

bool dtdb_is_pgm(const dtdb_source *source)
{
    const uint8_t *head = source->head;
    return head[0] == 'P' && head[1] && strchr("2356", head[1]) && isspace(head[2]);
}

static dt_status read_text(dtdb_text *text, void *raster, dt_error *error)
{
    dtdb_source *source = text->source;
    dtdb_text_skip(text);
    text->at += 2;
    double header[3]; /* the width, the height and the greatest value */
    for (size_t i = 0; i < DT_COUNT(header); i++) {
        const char *end =
            dtdb_text_skip(text) ? dt_scan_real(text->at, text->end, &header[i]) : NULL;
        if (!end || !isspace((unsigned char)*end))
            return dt_fail(error, DT_DAMAGED, "its header is damaged or cut short");
        text->at += end - text->at;
    }
    if (source->head[1] == '2') {
        DT_TRY(dtdb_source_claim(source, header[0], header[1], 2, raster, error));
        return dtdb_text_rows(text, raster, error);
    }

    unsigned bytes = header[2] > 255 ? 2 : 1;
    DT_TRY(dtdb_source_check(source, header[0], header[1], bytes, error));
    dtdb_raw_layout layout = {.type = {DTDB_UNSIGNED, 8 * bytes, true},
                              .start = text->offset - (uint64_t)(text->end - text->at) + 1,
                              .row_bytes = (uint64_t)header[0] * bytes,
                              .stride = 1};
    /* A header that was written on Windows may end with two bytes, not one. */
    layout.start += text->at[0] == '\r' && text->at[1] == '\n' &&
                    layout.start + 1 + layout.row_bytes * (uint64_t)header[1] == source->size;
    return dtdb_read_raw(source, &layout, header[0], header[1], raster, error);
}

dt_status dtdb_read_pgm(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    if (source->head[1] == '3' || source->head[1] == '6')
        return dtdb_refuse_colours(source, false, error);
    return dtdb_text_read(source, read_text, raster, error);
}
