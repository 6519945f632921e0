#include "support/grids.h"

#include "util/bytes.h"

#include <stdio.h>
#include <stdlib.h>

static char messages[16384];

static void hear(void *context, const char *message)
{
    (void)context;
    size_t used = strlen(messages);
    snprintf(messages + used, sizeof messages - used, "%s\n", message);
}

const dt_observer *listener(void)
{
    static const dt_observer observer = {.warning = hear, .fault = hear};
    return &observer;
}

const char *heard(void)
{
    static char told[sizeof messages];
    memcpy(told, messages, sizeof told);
    messages[0] = '\0';
    return told;
}

/* They stay reachable from here until the test's process ends. */
static dtdb_raster *fresh_raster(void)
{
    static dtdb_raster rasters[512];
    static size_t count;
    CHECK(count < DT_COUNT(rasters));
    return &rasters[count++];
}

dtdb_raster *grid_of(double (*height)(double x, double y), double x0, double y0, double spacing,
                     uint32_t columns, uint32_t rows)
{
    dtdb_raster *raster = fresh_raster();
    dt_rect extent = {x0, y0, x0 + (columns - 1) * spacing, y0 + (rows - 1) * spacing};
    CHECK_OK(dtdb_raster_create(extent, columns, rows, raster, &test_error));
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            *grid_post(raster, column, row) =
                (float)height(x0 + column * spacing, y0 + row * spacing);
    return raster;
}

dtdb_raster *grid_read(const char *path)
{
    dtdb_raster *raster = fresh_raster();
    CHECK_OK(dtdb_raster_read(path, listener(), raster, &test_error));
    return raster;
}

dtdb_raster *grid_import_all(const char *const *paths, size_t count, dtdb_import import)
{
    dtdb_raster *raster = fresh_raster();
    CHECK_OK(dtdb_raster_import(paths, count, &import, listener(), raster, &test_error));
    return raster;
}

dtdb_raster *grid_import(const char *path, dtdb_import import)
{
    return grid_import_all(&path, 1, import);
}

void grid_write(const dtdb_raster *raster, const char *path)
{
    CHECK_OK(dtdb_raster_write(raster, path, NULL, listener(), &test_error));
}

static dt_status settle(dt_status status, dtdb_raster *raster)
{
    CHECK((status == DT_OK) == (raster->posts != NULL));
    dtdb_raster_free(raster);
    return status;
}

dt_status grid_try_read(const char *path)
{
    dtdb_raster raster;
    return settle(dtdb_raster_read(path, NULL, &raster, &test_error), &raster);
}

dt_status grid_try_import(const char *path, dtdb_import import)
{
    dtdb_raster raster;
    return settle(dtdb_raster_import(&path, 1, &import, NULL, &raster, &test_error), &raster);
}

const char *grid_text(const dtdb_raster *raster)
{
    static char memory[4096];
    dt_buffer text = dt_buffer_over(memory, sizeof memory);
    for (uint32_t row = raster->rows; row-- > 0;) {
        for (uint32_t column = 0; column < raster->columns; column++) {
            float post = *grid_post(raster, column, row);
            const char *before = column > 0 ? " " : text.size > 0 ? " / " : "";
            dt_put_format(&text, "%s%g", before, isnan(post) ? NAN : post);
        }
    }
    return memory;
}

double grid_error(const dtdb_raster *raster, double (*height)(double x, double y))
{
    double most = 0;
    for (uint32_t row = 0; row < raster->rows; row++) {
        for (uint32_t column = 0; column < raster->columns; column++) {
            double off = *grid_post(raster, column, row) -
                         height(raster->south_west.x + column * raster->spacing_x,
                                raster->south_west.y + row * raster->spacing_y);
            most = fmax(most, isnan(off) ? INFINITY : fabs(off));
        }
    }
    return most;
}
