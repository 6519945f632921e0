/* The two formats that come in cells of one degree: DTED (MIL-PRF-89020B) and SRTM's .hgt. */
#include "dtdb/formats/crs.h"
#include "dtdb/formats/sidecars.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

enum {
    LABEL_BYTES = 80,               /* of the UHL record, and of tape labels before it */
    HEADER_BYTES = 80 + 648 + 2700, /* UHL, DSI and ACC */
    DATUM_AT = 80 + 144,
    COLUMN_HEAD_BYTES = 8,
    CHECKSUM_BYTES = 4,
    SENTINEL = 0xAA
};

/* NaN unless all are digits. */
static double digits_at(const void *text, size_t count)
{
    double value = 0;
    for (const uint8_t *at = text; count-- > 0; at++) {
        if (!isdigit(*at))
            return NAN;
        value = value * 10 + (*at - '0');
    }
    return value;
}

static size_t header_start(const dtdb_source *source)
{
    size_t at = 0;
    while (at < (size_t)2 * LABEL_BYTES &&
           (memcmp(source->head + at, "VOL", 3) == 0 || memcmp(source->head + at, "HDR", 3) == 0))
        at += LABEL_BYTES;
    return at;
}

bool dtdb_is_dted(const dtdb_source *source)
{
    return memcmp(source->head + header_start(source), "UHL1", 4) == 0;
}

/* DDDMMSSH, where H is one of `hemispheres`, the positive first. */
static double angle_at(const uint8_t *text, const char *hemispheres)
{
    double size = digits_at(text, 3) + digits_at(text + 3, 2) / 60 + digits_at(text + 5, 2) / 3600;
    char half = (char)text[7];
    return half == hemispheres[0] ? size : half == hemispheres[1] ? 0 - size : NAN;
}

/* A sign and a size. Some writers use two's complement, which gives depths that no sea has. */
static float height_of(uint16_t bits)
{
    int size = bits & 0x7FFF;
    return bits == 0xFFFF ? NAN
                          : (float)(bits < 0x8000  ? size
                                    : size > 16000 ? size - 0x8000
                                                   : -size);
}

/* A record is one column, from south to north. */
static dt_status store_column(const uint8_t *record, size_t size, uint32_t column,
                              dtdb_raster *raster, dt_error *error)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < size - CHECKSUM_BYTES; i++)
        sum += record[i];
    if (record[0] != SENTINEL || sum != dt_load_be32(record + size - CHECKSUM_BYTES))
        return dt_fail(error, DT_DAMAGED,
                       "column %u is damaged: its checksum is wrong; fetch it again, or take it as "
                       "it is through gdal_translate",
                       column);
    for (size_t row = 0; row < raster->rows; row++)
        dtdb_raster_row(raster, row)[column] =
            height_of(dt_load_be16(record + COLUMN_HEAD_BYTES + 2 * row));
    return DT_OK;
}

dt_status dtdb_read_dted(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    const uint8_t *header = source->head + header_start(source);
    dtdb_crs_from_epsg(raster, memcmp(header + DATUM_AT, "WGS72", 5) == 0 ? 4322 : DT_EPSG_WGS84);
    raster->z_unit_m = 1;
    raster->south_west = (dt_point){angle_at(header + 4, "EW"), angle_at(header + 12, "NS")};
    raster->spacing_x = digits_at(header + 20, 4) / 36000; /* from tenths of a second */
    raster->spacing_y = digits_at(header + 24, 4) / 36000;
    if (!(raster->spacing_x > 0 && raster->spacing_y > 0) ||
        isnan(raster->south_west.x + raster->south_west.y))
        return dt_fail(error, DT_DAMAGED, "its header is damaged or cut short");
    DT_TRY(dtdb_source_claim(source, digits_at(header + 47, 4), digits_at(header + 51, 4), 2,
                             raster, error));

    size_t size = COLUMN_HEAD_BYTES + 2 * (size_t)raster->rows + CHECKSUM_BYTES;
    uint8_t *record = malloc(size);
    dt_status status = record ? DT_OK : dt_fail_memory(error);
    for (uint32_t column = 0; status == DT_OK && column < raster->columns; column++) {
        status = dtdb_source_read(source, header_start(source) + HEADER_BYTES + column * size,
                                  record, size, error);
        if (status == DT_OK)
            status = store_column(record, size, column, raster, error);
    }
    free(record);
    return status;
}

/* An .hgt has no header: its name, such as N36W123, gives its south-west post. */
static bool corner_in_name(const char *path, dt_point *corner)
{
    for (const char *at = strrchr(path, '/') ? strrchr(path, '/') : path; strlen(at) >= 7; at++) {
        int north = toupper((unsigned char)at[0]), east = toupper((unsigned char)at[3]);
        double lat = digits_at(at + 1, 2), lon = digits_at(at + 4, 3);
        *corner = (dt_point){east == 'W' ? 0 - lon : lon, north == 'S' ? 0 - lat : lat};
        if ((north == 'N' || north == 'S') && (east == 'E' || east == 'W') && lat <= 90 &&
            lon <= 180)
            return true;
    }
    return false;
}

/* Its size gives its posts; 0 if it is no size that a tile has. */
static uint32_t hgt_columns(uint64_t size, uint32_t *rows)
{
    static const uint32_t shapes[][2] = {{1201, 1201}, {3601, 3601}, {1801, 3601}, {7201, 7201}};
    for (size_t i = 0; i < DT_COUNT(shapes); i++) {
        *rows = shapes[i][1];
        if (size == UINT64_C(2) * shapes[i][0] * shapes[i][1])
            return shapes[i][0];
    }
    return 0;
}

bool dtdb_is_hgt(const dtdb_source *source)
{
    uint32_t rows;
    dt_point corner;
    return strcasecmp(dtdb_path_ending(source->path), ".hgt") == 0 ||
           (hgt_columns(source->size, &rows) && corner_in_name(source->path, &corner) &&
            !dtdb_is_labelled(source));
}

dt_status dtdb_read_hgt(dtdb_source *source, dtdb_raster *raster, dt_error *error)
{
    uint32_t rows, columns = hgt_columns(source->size, &rows);
    if (columns == 0)
        return dt_fail(
            error, DT_DAMAGED,
            "cut short, or no SRTM tile: it has %llu bytes, and a tile has 2884802 or 25934402",
            (unsigned long long)source->size);
    if (!corner_in_name(source->path, &raster->south_west))
        return dt_fail(
            error, DT_INVALID,
            "an SRTM tile's position is in its name; give it back its name, such as N36W123.hgt");
    dtdb_crs_from_epsg(raster, DT_EPSG_WGS84);
    raster->z_unit_m = 1;
    raster->spacing_x = 1.0 / (columns - 1);
    raster->spacing_y = 1.0 / (rows - 1);
    source->nodata = -32768;
    dtdb_raw_layout layout = {
        .type = {DTDB_SIGNED, 16, true}, .row_bytes = UINT64_C(2) * columns, .stride = 1};
    return dtdb_read_raw(source, &layout, columns, rows, raster, error);
}
