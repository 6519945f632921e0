#include "support/basin.h"

#include "util/hash.h"

#include <stdlib.h>

dtdb_window basin_window(const basin *self)
{
    return (dtdb_window){0, 0, self->columns, self->rows};
}

size_t basin_cells(const basin *self)
{
    return (size_t)self->columns * self->rows;
}

static dt_point centre_of(const basin *self, size_t column, size_t row)
{
    return (dt_point){(column + 0.5) * self->options.spacing_x_m,
                      (row + 0.5) * self->options.spacing_y_m};
}

dt_point basin_centre(const basin *self, size_t cell)
{
    return centre_of(self, cell % self->columns, cell / self->columns);
}

static double value_at(basin_field *field, dt_point at)
{
    return field ? field(at.x, at.y) : 0;
}

static void give_ground(void *context, dtdb_window window, float *bed_m, float *manning_n,
                        float *infiltration_m_s)
{
    const basin *self = context;
    CHECK(window.column >= 0 && window.column + window.columns <= self->columns);
    CHECK(window.row >= 0 && window.row + window.rows <= self->rows);
    for (uint32_t i = 0; i < window.columns * window.rows; i++) {
        dt_point at =
            centre_of(self, window.column + i % window.columns, window.row + i / window.columns);
        bed_m[i] = (float)(self->altitude_m + value_at(self->bed, at));
        manning_n[i] = (float)self->manning_n;
        infiltration_m_s[i] = (float)self->infiltration_m_s;
    }
}

void basin_open_sparse(basin *self)
{
    dt_water_options *options = &self->options;
    options->spacing_x_m = self->spacing_m > 0 ? self->spacing_m : 1;
    if (options->spacing_y_m == 0)
        options->spacing_y_m = options->spacing_x_m;
    options->south_west = centre_of(self, 0, 0);
    options->columns = self->columns;
    options->rows = self->rows;
    options->ground = give_ground;
    options->context = self;
    CHECK_OK(dt_water_create(options, &self->water, &test_error));
}

void basin_open(basin *self)
{
    basin_open_sparse(self);
    size_t cells = basin_cells(self);
    self->depths = calloc(3 * cells, sizeof(float));
    CHECK(self->depths);
    self->easts = self->depths + cells;
    self->norths = self->easts + cells;
    for (size_t i = 0; i < cells; i++) {
        dt_point at = basin_centre(self, i);
        self->depths[i] = (float)fmax(0, value_at(self->depth, at));
        self->easts[i] = (float)value_at(self->east, at);
        self->norths[i] = (float)value_at(self->north, at);
    }
    CHECK_OK(dt_water_write(self->water, basin_window(self), self->depths, self->easts,
                            self->norths, &test_error));
}

void basin_close(basin *self)
{
    dt_water_free(self->water);
    free(self->depths);
}

void basin_read(basin *self)
{
    dt_water_read(self->water, basin_window(self), self->depths, self->easts, self->norths);
    for (size_t i = 0; i < basin_cells(self); i++)
        if (!(self->depths[i] >= 0 && isfinite(self->depths[i] + self->easts[i] + self->norths[i])))
            FAIL("cell %zu is %g m deep, at (%g, %g) m/s", i, self->depths[i], self->easts[i],
                 self->norths[i]);
    dt_water_balance b = dt_water_measure(self->water);
    CHECK_NEAR(b.stored_m3, b.added_m3 - b.drained_m3 - b.infiltrated_m3 - b.outflow_m3,
               1e-6 * (b.added_m3 + fabs(b.outflow_m3)));
}

void basin_run(basin *self, double seconds)
{
    CHECK_NEAR(dt_water_advance(self->water, seconds, 0), seconds, 0);
    basin_read(self);
}

double basin_depth_at(const basin *self, double x, double y)
{
    return self->depths[(size_t)(y / self->options.spacing_y_m) * self->columns +
                        (size_t)(x / self->options.spacing_x_m)];
}

double basin_volume(const basin *self)
{
    double sum = 0;
    for (size_t i = 0; i < basin_cells(self); i++)
        sum += self->depths[i];
    return sum * self->options.spacing_x_m * self->options.spacing_y_m;
}

double basin_top_speed(const basin *self)
{
    double top = 0;
    for (size_t i = 0; i < basin_cells(self); i++)
        top = fmax(top, hypotf(self->easts[i], self->norths[i]));
    return top;
}

double basin_error(const basin *self, basin_field *exact)
{
    double error = 0, sum = 0;
    for (size_t i = 0; i < basin_cells(self); i++) {
        double depth = fmax(0, value_at(exact, basin_centre(self, i)));
        error += fabs(self->depths[i] - depth);
        sum += depth;
    }
    return error / sum;
}

double basin_difference(const basin *a, const basin *b)
{
    double most = 0;
    for (size_t i = 0; i < basin_cells(a); i++)
        most = fmax(most, fabsf(a->depths[i] - b->depths[i]));
    return most;
}

double rough_hills(double x, double y)
{
    uint64_t noise = dt_hash_add(dt_hash_add(0, (uint64_t)x), (uint64_t)y);
    double height = 2 * sin(x / 9) * cos(y / 7) + dt_random_between(&noise, -0.15, 0.15) +
                    (fmod(x + y, 37) < 11 ? 0.8 : 0);
    return round(height * 1024) / 1024; /* so that a float holds it at any altitude */
}
