/* TIFF 6.0, BigTIFF and GeoTIFF. tiff.c reads the directories, tiff_blocks.c the samples, and
 * tiff_keys.c the place on the globe. */
#ifndef DTDB_TIFF_H
#define DTDB_TIFF_H

#include "dtdb/formats/formats.h"

enum {
    TAG_SUBFILE_TYPE = 254,
    TAG_WIDTH = 256,
    TAG_HEIGHT = 257,
    TAG_BITS = 258,
    TAG_COMPRESSION = 259,
    TAG_PHOTOMETRIC = 262,
    TAG_FILL_ORDER = 266,
    TAG_STRIP_OFFSETS = 273,
    TAG_ORIENTATION = 274,
    TAG_SAMPLES = 277,
    TAG_STRIP_ROWS = 278,
    TAG_STRIP_BYTES = 279,
    TAG_PLANAR = 284,
    TAG_PREDICTOR = 317,
    TAG_TILE_WIDTH = 322,
    TAG_TILE_HEIGHT = 323,
    TAG_TILE_OFFSETS = 324,
    TAG_TILE_BYTES = 325,
    TAG_EXTRA_SAMPLES = 338,
    TAG_SAMPLE_FORMAT = 339,
    TAG_PIXEL_SCALE = 33550,
    TAG_TIE_POINTS = 33922,
    TAG_TRANSFORMATION = 34264,
    TAG_KEYS = 34735,
    TAG_KEY_DOUBLES = 34736,
    TAG_KEY_TEXT = 34737,
    TAG_GDAL_METADATA = 42112,
    TAG_GDAL_NODATA = 42113
};

enum {
    TYPE_TEXT = 2,
    TYPE_SHORT = 3,
    TYPE_LONG = 4,
    TYPE_DOUBLE = 12
};

enum {
    KEY_MODEL = 1024,
    KEY_RASTER_TYPE = 1025,

    KEY_GEOGRAPHIC = 2048,
    KEY_DATUM = 2050,
    KEY_PRIME_MERIDIAN = 2051,
    KEY_ANGLE_UNIT = 2054,
    KEY_ELLIPSOID = 2056,
    KEY_SEMI_MAJOR = 2057,
    KEY_SEMI_MINOR = 2058,
    KEY_INVERSE_FLATTENING = 2059,
    KEY_PRIME_LONGITUDE = 2061,
    KEY_PROJECTED = 3072,
    KEY_PROJECTION = 3074,
    KEY_METHOD = 3075,
    KEY_UNIT = 3076,
    KEY_UNIT_SIZE = 3077,
    KEY_ORIGIN_LON = 3080,
    KEY_ORIGIN_LAT = 3081,
    KEY_FALSE_EASTING = 3082,
    KEY_FALSE_NORTHING = 3083,
    KEY_CENTRE_LON = 3088,
    KEY_CENTRE_LAT = 3089,
    KEY_SCALE = 3092,
    KEY_CENTRE_SCALE = 3093,
    KEY_VERTICAL = 4096,
    KEY_VERTICAL_UNIT = 4099
};

/* Values of those keys. */
enum {
    MODEL_PROJECTED = 1,
    MODEL_GEOGRAPHIC = 2,
    PIXEL_IS_AREA = 1,
    PIXEL_IS_POINT = 2,
    METHOD_TRANSVERSE_MERCATOR = 1,
    UNIT_METRE = 9001,
    UNIT_FOOT = 9002,
    UNIT_US_FOOT = 9003,
    UNIT_DEGREE = 9102,
    USER_DEFINED = 32767
};

#define DTDB_TIFF_MOST_TAGS 512

/* One directory of a file. A tag that cannot be read counts as absent, and sets `status`. */
typedef struct dtdb_tiff {
    dtdb_source *source;
    bool big_endian, big_tiff;
    size_t tag_count;
    uint64_t next; /* directory */
    uint8_t entries[DTDB_TIFF_MOST_TAGS * 20 + 8];
    dt_status status;
    dt_error *error;
} dtdb_tiff;

/* How many values the tag has: 0 if it is absent. */
uint64_t dtdb_tiff_count(dtdb_tiff *tiff, unsigned tag);

/* Returns whether it has `count` values from `first` on. */
bool dtdb_tiff_numbers(dtdb_tiff *tiff, unsigned tag, uint64_t first, size_t count, double *values);

double dtdb_tiff_number(dtdb_tiff *tiff, unsigned tag, double otherwise);

/* Its first 64 KB, with a terminator, for the caller to free; or NULL. */
char *dtdb_tiff_text(dtdb_tiff *tiff, unsigned tag);

/* Reads one band of the directory's image. If the raster has posts already, the band is a mask for
 * them, in which 0 makes a void. */
dt_status dtdb_tiff_read_band(dtdb_tiff *tiff, unsigned band, dtdb_raster *raster, dt_error *error);

/* Reads the position, the coordinate system, and GDAL's tags. */
dt_status dtdb_tiff_read_place(dtdb_tiff *tiff, dtdb_raster *raster, dt_error *error);

#endif
