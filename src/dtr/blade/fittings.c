#include "dtr/blade/fittings.h"

#include "dtr/blade/shape.h"
#include "dtr/common/types.h"
#include "util/columns.h"
#include "util/placement.h"

#include <math.h>
#include <stdlib.h>

#define MAX_ROWS 1000
#define METRICS 32 /* to a class */

typedef struct row {
    dt_type_pattern types;
    int part_class, metric;
    double rest_m, rise_m, ahead_m;
    dt_blade *blade;
    dt_digger *digger;
} row;

struct dt_fittings {
    row *rows;
    size_t count, capacity;
};

typedef struct reading {
    dt_fittings *table;
    const char *path;
    const dt_soils *soils;
    const dt_observer *observer;
    row row;
    int metric_index;
    const char *blade, *name;
} reading;

static dt_status check_row(const dt_fittings *table, const row *r, dt_error *error)
{
    if (r->part_class % METRICS != 0)
        return dt_fail(error, DT_INVALID, "part: a class is a multiple of %d, such as %d", METRICS,
                       r->part_class / METRICS * METRICS);
    for (const row *other = table->rows; other < table->rows + table->count; other++)
        if (dt_type_pattern_equal(other->types, r->types) && other->part_class == r->part_class &&
            other->metric == r->metric)
            return dt_fail(error, DT_INVALID,
                           "this type has a row for that part already; keep one of them");
    if (table->count == MAX_ROWS)
        return dt_fail(error, DT_FULL, "the table may have at most %d rows", MAX_ROWS);
    return DT_OK;
}

static dt_status take_row(void *context, dt_error *error)
{
    reading *r = context;
    dt_fittings *table = r->table;
    row *grown = dt_array_grow(table->rows, &table->capacity, table->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    table->rows = grown;
    r->row.metric = 2 * r->metric_index + 1;
    DT_TRY(check_row(table, &r->row, error));
    row *added = &grown[table->count++];
    *added = r->row;
    char beside[DT_PATH_BYTES];
    DT_TRY(dt_path_beside(beside, r->path ? r->path : "", r->blade, error));
    DT_TRY(dt_blade_load(dt_blade_is_built_in(r->blade) ? r->blade : beside, r->observer,
                         &added->blade, error));
    return dt_digger_create(added->blade, r->soils, &added->digger, error);
}

dt_status dt_fittings_load(const char *path, const dt_soils *soils, const dt_observer *observer,
                           dt_fittings **fittings, dt_error *error)
{
    static const char *const metrics[] = {"position", "extension", "x",        "y", "z",
                                          "azimuth",  "elevation", "rotation", NULL};
    *fittings = NULL;
    reading r = {calloc(1, sizeof *r.table), path, soils, observer};
    if (!r.table)
        return dt_fail_memory(error);
    const dt_field fields[] = {
        {"type", .parse = dt_type_pattern_parse, .context = &r.row.types, .required = true},
        {"part", .integer = &r.row.part_class, .min = METRICS, .max = 1 << 30, .required = true},
        {"metric", .integer = &r.metric_index, .choices = metrics, .required = true},
        {"rest_m", .real = &r.row.rest_m, .min = -10, .max = 10, .required = true},
        {"rise_m", .real = &r.row.rise_m, .min = -100, .max = 100, .required = true},
        {"ahead_m", .real = &r.row.ahead_m, .min = -30, .max = 30, .required = true},
        {"blade", .text = &r.blade, .required = true},
        {"name", .text = &r.name},
        {0},
    };
    dt_status status =
        dt_columns_read(&(dt_columns){path, "blades.txt", fields, take_row, &r, observer}, error);
    if (status == DT_OK)
        *fittings = r.table;
    else
        dt_fittings_free(r.table);
    return status;
}

void dt_fittings_free(dt_fittings *fittings)
{
    if (!fittings)
        return;
    for (size_t i = 0; i < fittings->count; i++) {
        dt_digger_free(fittings->rows[i].digger);
        dt_blade_free(fittings->rows[i].blade);
    }
    free(fittings->rows);
    free(fittings);
}

/* NAN if it has no such part, or gives it no number. */
static double value_of(const dt_entity *entity, const row *r, int metric)
{
    for (const dt_part *part = entity->parts; part < entity->parts + entity->part_count; part++)
        if (!part->attached && part->parameter == (uint32_t)(r->part_class + metric))
            return isfinite(part->value) ? part->value : NAN;
    return NAN;
}

/* The metric that lifts the blade does not turn it too. */
static double degrees_of(const dt_entity *entity, const row *r, int metric)
{
    double radians = metric == r->metric ? 0 : value_of(entity, r, metric);
    return isnan(radians) ? 0 : remainder(radians, 2 * DT_PI) / DT_DEGREE;
}

bool dt_fittings_find(const dt_fittings *fittings, const dt_entity *entity, dt_held_blade *held)
{
    const row *best = NULL;
    for (size_t i = 0; entity->part_count > 0 && i < fittings->count; i++) {
        const row *r = &fittings->rows[i];
        if ((!best || dt_type_pattern_rank(r->types) > dt_type_pattern_rank(best->types)) &&
            dt_type_pattern_matches(r->types, entity->type) &&
            !isnan(value_of(entity, r, r->metric)))
            best = r;
    }
    if (!best)
        return false;
    double value = value_of(entity, best, best->metric);
    if (best->metric >= DT_METRIC_AZIMUTH)
        value = remainder(value, 2 * DT_PI);
    *held = (dt_held_blade){best->blade,
                            best->digger,
                            best->ahead_m,
                            best->rest_m + best->rise_m * value,
                            degrees_of(entity, best, DT_METRIC_AZIMUTH),
                            degrees_of(entity, best, DT_METRIC_ROTATION)};
    return true;
}
