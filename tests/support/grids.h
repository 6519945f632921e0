/* Rasters for the tests of terrain files. */
#ifndef TESTS_GRIDS_H
#define TESTS_GRIDS_H

#include "support/shell.h"

#include <dt/raster.h>

/* Keeps the warnings and faults that it hears, a line each, for heard(). */
const dt_observer *listener(void);

/* What the listener heard since the last call. */
const char *heard(void);

/* A raster of height(x, y), with its south-west post at (x0, y0). Like those below, it is freed
 * when the test ends. */
dtdb_raster *grid_of(double (*height)(double x, double y), double x0, double y0, double spacing,
                     uint32_t columns, uint32_t rows);

/* Each must succeed. The listener hears them. */
dtdb_raster *grid_read(const char *path);
dtdb_raster *grid_import(const char *path, dtdb_import import);
dtdb_raster *grid_import_all(const char *const *paths, size_t count, dtdb_import import);
void grid_write(const dtdb_raster *raster, const char *path);

/* The status of reading a file, with its message in test_error. */
dt_status grid_try_read(const char *path);
dt_status grid_try_import(const char *path, dtdb_import import);

/* Rows count from the south. */
static inline float *grid_post(const dtdb_raster *raster, uint32_t column, uint32_t row)
{
    return &raster->posts[(size_t)row * raster->columns + column];
}

/* The posts as text, north row first, as in "1 2 / 3 nan". It lasts until the next call. */
const char *grid_text(const dtdb_raster *raster);

/* The greatest distance of a post from height(x, y). A void counts as infinite. */
double grid_error(const dtdb_raster *raster, double (*height)(double x, double y));

#endif
