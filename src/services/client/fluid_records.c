/* The records of sources and of the balance. Each begins with its format's version. */
#include <dt/fluid.h>

#include "util/bytes.h"
#include "util/hash.h"
#include "util/rect.h"

#include <stdlib.h>

#define FORMAT 1

static dt_status check_source(const dtdb *water, const dt_fluid_source *source, dt_error *error)
{
    dt_rect area = source->area, extent = dtdb_describe(water)->extent;
    if ((unsigned)source->kind > DT_FLUID_RAFT)
        return dt_fail(error, DT_INVALID, "a source is a spring, rain, a lake or a raft");
    if (!isfinite(area.x0 + area.y0 + area.x1 + area.y1) || dt_rect_is_empty(area) ||
        !dt_rects_meet(area, extent))
        return dt_fail(error, DT_INVALID,
                       "the place is outside the terrain (x %.10g to %.10g, y %.10g to %.10g)",
                       extent.x0, extent.x1, extent.y0, extent.y1);
    bool has_sign = source->kind == DT_FLUID_SPRING || source->kind == DT_FLUID_LAKE;
    double least = has_sign ? -DT_FLUID_MAX_AMOUNT : 0;
    if (!(source->amount >= least && source->amount <= DT_FLUID_MAX_AMOUNT))
        return dt_fail(error, DT_INVALID, "such a source's amount runs from %.0f to %.0f", least,
                       DT_FLUID_MAX_AMOUNT);
    if (!(source->seconds >= 0 && isfinite(source->seconds)))
        return dt_fail(error, DT_INVALID, "a source runs for some seconds, or with 0 for ever");
    return DT_OK;
}

static dt_status write_record(dt_terrain *fluid, const dtdb_record *record, dt_error *error)
{
    return dt_terrain_write(fluid, &(dtdb_update){.records = record, .record_count = 1},
                            &(dt_write){.cause = "a source of water"}, error);
}

dt_status dt_fluid_source_put(dt_terrain *fluid, dt_fluid_source *source, dt_error *error)
{
    DT_TRY(check_source(dt_terrain_ground(fluid), source, error));
    if (source->id == 0)
        source->id = dt_random_id();
    dtdb_record record = {DT_FLUID_SOURCE_KIND, source->id, .box = source->area};
    dt_buffer data = dt_buffer_over(record.data, sizeof record.data);
    dt_put_u8(&data, FORMAT);
    dt_put_u8(&data, (uint8_t)source->kind);
    dt_put_f64(&data, source->amount);
    dt_put_f64(&data, source->seconds);
    record.size = (uint32_t)data.size;
    return write_record(fluid, &record, error);
}

dt_status dt_fluid_source_remove(dt_terrain *fluid, uint64_t id, dt_error *error)
{
    dtdb_record record;
    dt_status status = dtdb_record_get(dt_terrain_ground(fluid), DT_FLUID_SOURCE_KIND, id, &record);
    if (status != DT_OK)
        return dt_fail(error, status, "cannot find that source: %s", dt_status_text(status));
    record.deleted = true;
    return write_record(fluid, &record, error);
}

typedef struct listing {
    const dtdb *water;
    dt_buffer sources;
} listing;

/* Any client may have written the record, so one that makes no sense is passed over. */
static bool list_source(void *context, const dtdb_record *record)
{
    listing *found = context;
    dt_reader data = dt_reader_over(record->data, record->size);
    bool known = dt_get_u8(&data) == FORMAT;
    dt_fluid_source source = {record->key, (dt_fluid_source_kind)dt_get_u8(&data),
                              .area = record->box};
    source.amount = dt_get_f64(&data);
    source.seconds = dt_get_f64(&data);
    if (known && !data.failed && check_source(found->water, &source, NULL) == DT_OK)
        dt_put(&found->sources, &source, sizeof source);
    return true;
}

static int by_id(const void *left, const void *right)
{
    const dt_fluid_source *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

dt_status dt_fluid_sources(const dtdb *water, dt_fluid_source **sources, size_t *count,
                           dt_error *error)
{
    listing found = {.water = water};
    dt_status status = dtdb_records(water, DT_FLUID_SOURCE_KIND, dtdb_describe(water)->extent,
                                    list_source, &found);
    if (status == DT_OK && found.sources.failed)
        status = DT_NO_MEMORY;
    if (status != DT_OK) {
        dt_buffer_free(&found.sources);
        dt_error_set(error, "cannot read the sources of water: %s", dt_status_text(status));
    }
    *sources = (dt_fluid_source *)found.sources.data;
    *count = found.sources.size / sizeof **sources;
    if (*count > 1)
        qsort(*sources, *count, sizeof **sources, by_id);
    return status;
}

dt_status dt_fluid_balance_get(const dtdb *water, dt_fluid_balance *balance)
{
    *balance = (dt_fluid_balance){.pace = 1};
    dtdb_record record;
    DT_TRY(dtdb_record_get(water, DT_FLUID_BALANCE_KIND, 0, &record));
    dt_reader data = dt_reader_over(record.data, record.size);
    if (dt_get_u8(&data) != FORMAT)
        return DT_UNSUPPORTED;
    dt_fluid_balance read = {.held_back = dt_get_u8(&data)};
    double *const numbers[] = {
        &read.stored_m3,  &read.added_m3,   &read.drained_m3, &read.infiltrated_m3,
        &read.outflow_m3, &read.refused_m3, &read.pace};
    for (size_t i = 0; i < DT_COUNT(numbers); i++) {
        *numbers[i] = dt_get_f64(&data);
        if (data.failed || !isfinite(*numbers[i]))
            return DT_DAMAGED;
    }
    *balance = read;
    return DT_OK;
}

dtdb_record dt_fluid_balance_to_record(const dtdb *water, const dt_fluid_balance *balance)
{
    dtdb_record record = {DT_FLUID_BALANCE_KIND, .box = dtdb_describe(water)->extent};
    dt_buffer data = dt_buffer_over(record.data, sizeof record.data);
    dt_put_u8(&data, FORMAT);
    dt_put_u8(&data, balance->held_back);
    const double numbers[] = {
        balance->stored_m3,  balance->added_m3,   balance->drained_m3, balance->infiltrated_m3,
        balance->outflow_m3, balance->refused_m3, balance->pace};
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        dt_put_f64(&data, numbers[i]);
    record.size = (uint32_t)data.size;
    return record;
}
