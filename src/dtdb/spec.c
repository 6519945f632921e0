#include "dtdb/spec.h"

#include "dtdb/database.h"
#include "util/text.h"

#include <math.h>

#define MAX_CAPACITY (UINT32_C(1) << 28)
#define MAX_BASE_POSTS (UINT64_C(1) << 32)
#define MAX_COORDINATE_M 1e12
#define MIN_LENGTH_M 1e-6

dtdb_spec dtdb_spec_default(void)
{
    return (dtdb_spec){.temporary_surface = DTDB_BILINEAR,
                       .texture_scale_s = 1,
                       .texture_scale_t = 1,
                       .max_tiles = 262144,
                       .max_records = 131072};
}

double dtdb_spec_spacing(const dtdb_spec *spec, dtdb_layer_id layer)
{
    const dtdb_layer *it = &spec->layers[layer];
    double width = spec->extent.x1 - spec->extent.x0, height = spec->extent.y1 - spec->extent.y0;
    if (it->detail_spacing_m != 0)
        return it->detail_spacing_m;
    if (it->posts)
        return fmin(width / (it->columns - 1), height / (it->rows - 1));
    return layer == DTDB_ELEVATION ? 1 : dtdb_spec_spacing(spec, DTDB_ELEVATION);
}

static bool spans(double low, double high)
{
    return low >= -MAX_COORDINATE_M && high <= MAX_COORDINATE_M && high - low >= MIN_LENGTH_M;
}

static dt_status check_whole(const dtdb_spec *spec, dt_error *error)
{
    dt_rect extent = spec->extent;
    if (!spans(extent.x0, extent.x1) || !spans(extent.y0, extent.y1))
        return dt_fail(error, DT_INVALID,
                       "the extent from (%.12g, %.12g) to (%.12g, %.12g) must have a width and a "
                       "height, and lie within %g m of (0, 0)",
                       extent.x0, extent.y0, extent.x1, extent.y1, MAX_COORDINATE_M);
    if (!spec->layers || spec->layer_count < 1 || spec->layer_count > DTDB_MAX_LAYERS)
        return dt_fail(error, DT_INVALID, "a database has from 1 to %d layers, not %u",
                       DTDB_MAX_LAYERS, spec->layers ? spec->layer_count : 0);
    if ((unsigned)spec->temporary_surface > DTDB_BITMAP)
        return dt_fail(error, DT_INVALID, "the temporary surface is none of the four");
    if (!isfinite(spec->texture_scale_s) || !isfinite(spec->texture_scale_t))
        return dt_fail(error, DT_INVALID, "a texture scale is not finite");
    if (spec->max_tiles > MAX_CAPACITY || spec->max_records > MAX_CAPACITY)
        return dt_fail(error, DT_INVALID, "max_tiles and max_records may each be %u at most",
                       MAX_CAPACITY);
    if (spec->wall_count > DTDB_MAX_WALLS)
        return dt_fail(error, DT_INVALID, "a database has at most %u walls, not %u", DTDB_MAX_WALLS,
                       spec->wall_count);
    return DT_OK;
}

static dt_status check_name(const dtdb_spec *spec, dtdb_layer_id layer, dt_error *error)
{
    const char *name = spec->layers[layer].name;
    if (!memchr(name, '\0', DTDB_NAME_BYTES) || !*name)
        return dt_fail(error, DT_INVALID, "layer %u needs a name of 1 to %d bytes", layer,
                       DTDB_NAME_BYTES - 1);
    for (dtdb_layer_id other = 0; other < layer; other++)
        if (dt_name_equal(spec->layers[other].name, name))
            return dt_fail(error, DT_INVALID, "layers %u and %u are both named \"%s\"", other,
                           layer, name);
    return DT_OK;
}

static dt_status check_layer(const dtdb_spec *spec, dtdb_layer_id id, dt_error *error)
{
    const dtdb_layer *layer = &spec->layers[id];
    if ((unsigned)layer->surface > DTDB_BITMAP || (unsigned)layer->merge > DTDB_LATEST)
        return dt_fail(error, DT_INVALID, "its surface or its merge rule is unknown");
    if (layer->fades && layer->merge != DTDB_LATEST)
        return dt_fail(error, DT_INVALID, "only a layer that merges by \"latest\" may fade");
    if (!layer->posts && !(fabsf(layer->constant) <= DTDB_MAX_VALUE))
        return dt_fail(error, DT_INVALID, "its constant, %g, is out of range", layer->constant);
    if (layer->posts && (layer->columns < 2 || layer->rows < 2 ||
                         layer->columns > DTDB_MAX_GRID_SIDE || layer->rows > DTDB_MAX_GRID_SIDE ||
                         (uint64_t)layer->columns * layer->rows > MAX_BASE_POSTS))
        return dt_fail(error, DT_INVALID,
                       "a base has at least 2 by 2 posts and at most 2^32 in all, not %u by %u",
                       layer->columns, layer->rows);

    double spacing = dtdb_spec_spacing(spec, id);
    double longer = fmax(spec->extent.x1 - spec->extent.x0, spec->extent.y1 - spec->extent.y0);
    double least = fmax(MIN_LENGTH_M, longer / (DTDB_MAX_GRID_SIDE - 2));
    if (!(spacing >= least && spacing <= MAX_COORDINATE_M))
        return dt_fail(error, DT_INVALID,
                       "detail_spacing is %g m; over this extent it must be from %g to %g", spacing,
                       least, MAX_COORDINATE_M);
    return DT_OK;
}

static uint64_t whole_lines(uint64_t bytes)
{
    return (bytes + 63) & ~UINT64_C(63);
}

uint64_t dtdb_base_bytes(const dtdb_layer *layer)
{
    uint64_t posts = layer->posts ? (uint64_t)layer->columns * layer->rows : 4;
    return whole_lines((posts + 1) * sizeof(float));
}

/* At least twice the capacity, so that chains are short and most buckets are empty. */
static uint32_t buckets_for(uint32_t capacity)
{
    uint32_t count = 1024;
    while (count < 2 * capacity)
        count *= 2;
    return count;
}

static size_t take(uint64_t *end, uint64_t count, size_t size)
{
    uint64_t start = *end;
    *end += whole_lines(count * size);
    return (size_t)start;
}

dt_status dtdb_spec_lay_out(const dtdb_spec *spec, dtdb_layout *layout, dt_error *error)
{
    DT_TRY(check_whole(spec, error));
    uint64_t end = sizeof(dtdb_header);
    layout->layers = take(&end, spec->layer_count, sizeof(dtdb_stored_layer));
    layout->bases = (size_t)end;
    for (dtdb_layer_id id = 0; id < spec->layer_count; id++) {
        DT_TRY(check_name(spec, id, error));
        if (check_layer(spec, id, error) != DT_OK) {
            dt_error_prefix(error, "layer \"%s\": ", spec->layers[id].name);
            return DT_INVALID;
        }
        end += dtdb_base_bytes(&spec->layers[id]);
    }

    layout->walls = take(&end, dtdb_walls_bytes(spec->wall_count), 1);
    layout->bucket_count = buckets_for(spec->max_tiles);
    layout->buckets = take(&end, layout->bucket_count, sizeof(dtdb_word));
    layout->freed = take(&end, layout->bucket_count, sizeof(uint64_t));
    layout->heads = take(&end, spec->max_tiles + 1, sizeof(dtdb_tile_head));
    layout->words = take(&end, spec->max_tiles + 1, sizeof(dtdb_word[DTDB_STORED_POSTS]));

    layout->record_bucket_count = buckets_for(spec->max_records);
    layout->records_by_name = take(&end, layout->record_bucket_count, sizeof(dtdb_word));
    layout->records_by_cell = take(&end, layout->record_bucket_count, sizeof(dtdb_word));
    layout->record_heads = take(&end, spec->max_records + 1, sizeof(dtdb_record_head));
    layout->record_data = take(&end, spec->max_records + 1, sizeof(dtdb_record_data));

    if (end > SIZE_MAX / 2)
        return dt_fail(error, DT_FULL, "the database is too large for this machine's addresses");
    layout->bytes = (size_t)end;
    return DT_OK;
}

dt_status dtdb_spec_size(const dtdb_spec *spec, size_t *bytes, dt_error *error)
{
    dtdb_layout layout;
    DT_TRY(dtdb_spec_lay_out(spec, &layout, error));
    *bytes = layout.bytes;
    return DT_OK;
}
