/* What the readers and writers of terrain files share. read.c and write.c list the formats.
 *
 * A reader hands what the header claims to dtdb_source_claim, which takes the memory, and then
 * fills the posts with the file's own numbers. It leaves the rest to read.c, which is the same for
 * every format: files that lie beside this one, voids, scale, and the file's name in a message. */
#ifndef DTDB_FORMATS_H
#define DTDB_FORMATS_H

#include "util/endian.h"
#include "util/file.h"

#include <dt/raster.h>

#define DTDB_HEAD_BYTES 4096
#define DTDB_RUN 16 /* an inner loop of this known length becomes vector code */

/* A file being read. */
typedef struct dtdb_source {
    const char *path;
    int descriptor;
    uint64_t size;
    const dtdb_import *import; /* never NULL */
    const dt_observer *observer;

    /* How it begins: as bytes, then zeros; and as text, which is empty if it is not text. */
    uint8_t head[DTDB_HEAD_BYTES];
    char text[DTDB_HEAD_BYTES + 1];

    /* A reader sets what its file says of these. */
    uint64_t line;        /* at fault, for the message */
    bool is_in_metres;    /* unless a file beside it says otherwise */
    bool has_nodata;      /* a TIFF gives one, be it NaN */
    double nodata;        /* it starts as NaN */
    double scale, offset; /* a value is offset + scale * the number; they start as 1 and 0 */
    /* For a reader that stores the file's first row as the northmost, and sets no spacing. The
     * corner of pixel (i, j) is at x = t[0] + i t[1] + j t[2], y = t[3] + i t[4] + j t[5]. */
    bool has_transform;
    double transform[6];
} dtdb_source;

dt_status dtdb_source_open(dtdb_source *source, const char *path, dt_error *error);
void dtdb_source_close(dtdb_source *source);

/* Returns DT_DAMAGED if the file ends first. Any number of threads may call it. */
dt_status dtdb_source_read(const dtdb_source *source, uint64_t offset, void *bytes, size_t size,
                           dt_error *error);

/* Refuses a grid that is empty or past the limits, or that needs more than the file's size at
 * `least_bytes_a_post`. */
dt_status dtdb_source_check(const dtdb_source *source, double columns, double rows,
                            double least_bytes_a_post, dt_error *error);

/* The same, and then it takes the memory. */
dt_status dtdb_source_claim(const dtdb_source *source, double columns, double rows,
                            double least_bytes_a_post, dtdb_raster *raster, dt_error *error);

/* Refuses by name, with the gdal_translate command, under these options, that converts the file. */
dt_status dtdb_source_refuse(const dtdb_source *source, const char *what, const char *options,
                             dt_error *error);

/* The same, for what gdalwarp must convert; and for a picture in colours. */
dt_status dtdb_refuse_warped(const dtdb_source *source, const char *what, const char *options,
                             dt_error *error);
dt_status dtdb_refuse_colours(const dtdb_source *source, bool palette, dt_error *error);

void dtdb_warn_of_bands(const dtdb_source *source, double bands);

/* Sets the transform. */
void dtdb_source_place(dtdb_source *source, const double transform[6]);

/* Puts the path, and the line if there is one, before the message. */
void dtdb_source_blame(const dtdb_source *source, dt_error *error);

/* The path as a shell needs it, for a command in a message. Returns `quoted`. */
#define DTDB_QUOTED_BYTES 400
const char *dtdb_quote(char quoted[DTDB_QUOTED_BYTES], const char *path);

/* dtdb_raster_read, for a file whose reading depends on the import. */
dt_status dtdb_read_file(const char *path, const dtdb_import *import, const dt_observer *observer,
                         dtdb_raster *raster, dt_error *error);

/* dtdb_raster_import of one file, with no word of how to tie it to the globe. */
dt_status dtdb_import_layer(const char *path, const dtdb_import *import,
                            const dt_observer *observer, dtdb_raster *raster, dt_error *error);

/* ---- Rasters ---- */

dt_status dtdb_raster_check_size(double columns, double rows, dt_error *error);

/* Checks the limits, and sets the columns, the rows and posts of 0. They take memory only as they
 * are written. */
dt_status dtdb_raster_allocate(dtdb_raster *raster, double columns, double rows, dt_error *error);

/* Where posts may lie. */
typedef struct dtdb_lattice {
    dt_point anchor, spacing;
} dtdb_lattice;

/* Allocates the lattice's posts that lie in `area`, if there are at least `fewest` each way, and
 * sets their position. */
dt_status dtdb_raster_lay_out(dtdb_raster *raster, dtdb_lattice on, dt_rect area, int fewest,
                              dt_error *error);

/* In options, a rectangle of all zero is none. */
static inline bool dtdb_rect_is_given(dt_rect rect)
{
    return rect.x0 != 0 || rect.y0 != 0 || rect.x1 != 0 || rect.y1 != 0;
}

static inline size_t dtdb_raster_count(const dtdb_raster *raster)
{
    return (size_t)raster->columns * raster->rows;
}

static inline float *dtdb_raster_row(const dtdb_raster *raster, size_t row)
{
    return raster->posts + row * raster->columns;
}

static inline float *dtdb_raster_row_from_north(const dtdb_raster *raster, size_t row)
{
    return dtdb_raster_row(raster, raster->rows - 1 - row);
}

/* The outer corner of the north-west cell, by which most formats place a grid. */
static inline dt_point dtdb_raster_corner(const dtdb_raster *raster)
{
    return (dt_point){raster->south_west.x - raster->spacing_x / 2,
                      raster->south_west.y + (raster->rows - 0.5) * raster->spacing_y};
}

/* Several times quicker than dtdb_raster_statistics. */
size_t dtdb_raster_voids(const dtdb_raster *raster);

/* Fills the voids smoothly, or with the nearest class. There must be a post that is not void. */
dt_status dtdb_fill_voids(dtdb_raster *raster, dtdb_content content, const dt_observer *observer,
                          dt_error *error);

/* ---- Numbers as binary files hold them ---- */

typedef struct dtdb_sample_type {
    enum {
        DTDB_UNSIGNED,
        DTDB_SIGNED,
        DTDB_FLOATING
    } kind;
    unsigned bits; /* those that are not whole bytes are packed, highest bit first */
    bool big_endian;
} dtdb_sample_type;

bool dtdb_sample_type_is_known(dtdb_sample_type type);

/* Converts samples `first`, `first + stride` and so on, `count` in all. */
void dtdb_samples_decode(dtdb_sample_type type, const uint8_t *bytes, size_t first, size_t stride,
                         size_t count, float *values);

/* Stores floats little-endian. */
void dtdb_samples_encode(const float *values, size_t count, uint8_t *bytes);

/* Rows of plain samples, north first. */
typedef struct dtdb_raw_layout {
    dtdb_sample_type type;
    uint64_t start, row_bytes; /* in the file: the first row, and from one to the next */
    uint32_t stride;           /* in samples, within a row */
} dtdb_raw_layout;

dt_status dtdb_read_raw(const dtdb_source *source, const dtdb_raw_layout *layout, double columns,
                        double rows, dtdb_raster *raster, dt_error *error);

/* ---- The formats ---- */

#define DTDB_NATIVE_NAME "DT grid"
#define DTDB_DATA_NAME "DTDB data"

typedef bool dtdb_recogniser(const dtdb_source *source);
typedef dt_status dtdb_reader(dtdb_source *source, dtdb_raster *raster, dt_error *error);

dtdb_recogniser dtdb_is_native, dtdb_is_tiff, dtdb_is_png, dtdb_is_pgm, dtdb_is_dted, dtdb_is_hgt,
    dtdb_is_data_file, dtdb_is_esri_ascii, dtdb_is_xyz, dtdb_is_labelled;
dtdb_reader dtdb_read_native, dtdb_read_tiff, dtdb_read_png, dtdb_read_pgm, dtdb_read_dted,
    dtdb_read_hgt, dtdb_read_data_file, dtdb_read_esri_ascii, dtdb_read_xyz, dtdb_read_labelled;

/* A file being written. */
typedef struct dtdb_sink {
    const dtdb_raster *raster;
    const dtdb_export *options; /* never NULL */
    const dt_observer *observer;
    const char *path;
    FILE *stream; /* write.c opens it, and checks that every write went through */
} dtdb_sink;

typedef dt_status dtdb_writer(const dtdb_sink *sink, dt_error *error);

dtdb_writer dtdb_write_native, dtdb_write_tiff, dtdb_write_esri_ascii, dtdb_write_data_file,
    dtdb_write_xyz, dtdb_write_picture, dtdb_write_png_heights, dtdb_write_raw_heights;

/* These write the files that go beside one that is complete. */
dtdb_writer dtdb_describe_png_heights, dtdb_describe_raw_heights;

/* A DTDB_DATA_FILE of z alone, or of x, y and z. */
dt_status dtdb_write_data(const dtdb_sink *sink, bool z_only, dt_error *error);

#endif
