/* Making a database in memory, and making a handle on one. */
#include "dtdb/database.h"

#include "dtdb/spec.h"
#include "dtdb/tiles.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* ---- Writing the constant part ---- */

static dt_status store_base(const dtdb_layer *layer, dtdb_stored_layer *stored, float *posts,
                            dt_error *error)
{
    size_t count = layer->posts ? (size_t)layer->columns * layer->rows : 4;
    uint64_t lanes[4] = {stored->columns, stored->rows}; /* four, to overlap their latencies */
    for (size_t i = 0; i < count; i++) {
        float value = layer->posts ? layer->posts[i] : layer->constant;
        if (!(fabsf(value) <= DTDB_MAX_VALUE))
            return dt_fail(error, DT_INVALID,
                           "layer \"%s\": post %zu is %g; fill the voids of a base before use",
                           layer->name, i, value);
        posts[i] = value + 0.0f; /* no negative zero */
        lanes[i % 4] = dt_hash_add(lanes[i % 4], dt_float_bits(posts[i]));
    }
    for (int lane = 0; lane < 4; lane++)
        stored->base_hash = dt_hash_add(stored->base_hash, lanes[lane]);
    return DT_OK;
}

static dt_status store_spec(const dtdb_spec *spec, const dtdb_layout *layout, char *memory,
                            dt_error *error)
{
    dtdb_stored_layer *stored = (dtdb_stored_layer *)(memory + layout->layers);
    char *base = memory + layout->bases;
    for (dtdb_layer_id id = 0; id < spec->layer_count; id++) {
        const dtdb_layer *layer = &spec->layers[id];
        stored[id] = (dtdb_stored_layer){.surface = layer->surface,
                                         .merge = layer->merge,
                                         .fades = layer->fades,
                                         .has_posts = layer->posts != NULL,
                                         .columns = layer->posts ? layer->columns : 0,
                                         .rows = layer->posts ? layer->rows : 0,
                                         .constant = layer->posts ? 0 : layer->constant,
                                         .detail_spacing_m = dtdb_spec_spacing(spec, id)};
        memcpy(stored[id].name, layer->name, strlen(layer->name) + 1);
        DT_TRY(store_base(layer, &stored[id], (float *)base, error));
        base += dtdb_base_bytes(layer);
    }
    if (spec->wall_count > 0 && !spec->walls)
        return dt_fail(error, DT_INVALID, "the spec counts %u walls, and has none",
                       spec->wall_count);
    DT_TRY(dtdb_walls_store(spec->walls, spec->wall_count, memory + layout->walls, error));
    uint64_t *hash = &stored[DTDB_ELEVATION].base_hash;
    *hash = dtdb_walls_hash(*hash, spec->walls, spec->wall_count);

    dtdb_header *header = (dtdb_header *)memory;
    header->format = DTDB_FORMAT;
    header->layer_count = spec->layer_count;
    header->extent = spec->extent;
    header->placement = spec->placement;
    header->texture_scale_s = spec->texture_scale_s;
    header->texture_scale_t = spec->texture_scale_t;
    header->temporary_surface = spec->temporary_surface;
    header->max_tiles = spec->max_tiles;
    header->max_records = spec->max_records;
    header->epsg = spec->epsg;
    header->wall_count = spec->wall_count;
    DTDB_POKE(header->version, 1);
    DTDB_RELEASE(header->magic, DTDB_MAGIC);
    return DT_OK;
}

/* ---- Making a handle ---- */

static dt_status check_header(const dtdb_header *header, size_t bytes, dt_error *error)
{
    if (!header || (uintptr_t)header % 64 != 0)
        return dt_fail(error, DT_INVALID, "a database's memory must be aligned to 64 bytes");
    if (bytes < sizeof *header || DTDB_ACQUIRE(header->magic) != DTDB_MAGIC)
        return dt_fail(error, DT_DAMAGED, "the memory holds no terrain database");
    if (header->format != DTDB_FORMAT)
        return dt_fail(error, DT_UNSUPPORTED,
                       "the database has format %u, and this program reads format %d; use "
                       "programs of one release",
                       header->format, DTDB_FORMAT);
    return DT_OK;
}

static const dtdb_stored_layer *stored_layers(const dtdb *db)
{
    return (const dtdb_stored_layer *)(db->header + 1);
}

/* Copies the description out, so that what is checked cannot change afterwards. */
static void load_spec(dtdb *db, uint32_t layer_count)
{
    const dtdb_header *header = db->header;
    db->spec = (dtdb_spec){.extent = header->extent,
                           .placement = header->placement,
                           .layers = db->layers,
                           .layer_count = layer_count,
                           .temporary_surface = (dtdb_surface)header->temporary_surface,
                           .texture_scale_s = header->texture_scale_s,
                           .texture_scale_t = header->texture_scale_t,
                           .max_tiles = header->max_tiles,
                           .max_records = header->max_records,
                           .epsg = header->epsg,
                           .wall_count = header->wall_count};
    static const float not_found_yet;
    for (dtdb_layer_id id = 0; id < layer_count; id++) {
        const dtdb_stored_layer *stored = &stored_layers(db)[id];
        db->layers[id] = (dtdb_layer){.surface = (dtdb_surface)stored->surface,
                                      .merge = (dtdb_merge)stored->merge,
                                      .fades = stored->fades != 0,
                                      .detail_spacing_m = stored->detail_spacing_m,
                                      .columns = stored->columns,
                                      .rows = stored->rows,
                                      .posts = stored->has_posts ? &not_found_yet : NULL,
                                      .constant = stored->constant};
        memcpy(db->layers[id].name, stored->name, DTDB_NAME_BYTES);
    }
}

static void prepare_axis(dtdb_plane *plane, int axis, double low, double high, uint32_t base_posts)
{
    plane->low[axis] = low;
    plane->high[axis] = high;
    plane->slack[axis] = 4 * DBL_EPSILON * fmax(fabs(low), fabs(high));
    plane->base_scale[axis] = (base_posts - 1) / (high - low);
    plane->detail_scale[axis] = 1 / plane->spacing_m;
    dtdb_spot edge = dtdb_spot_at((high - low) * plane->detail_scale[axis]);
    plane->detail_posts[axis] = edge.post + (edge.fraction > 0 ? 2 : 1);
    if (plane->merge == DTDB_ADDITIVE && plane->base.surface == DTDB_BILINEAR)
        plane->quick_limit[axis] = ((uint64_t)(base_posts - 1) << DTDB_SPOT_BITS) - 1;
}

static void prepare_plane(dtdb *db, dtdb_layer_id id, const float *posts)
{
    dtdb_layer *layer = &db->layers[id];
    dtdb_plane *plane = &db->planes[id];
    plane->base = (dtdb_grid){posts, 2, 2, layer->surface};
    if (layer->posts) {
        layer->posts = posts;
        plane->base.columns = layer->columns;
        plane->base.rows = layer->rows;
    }
    plane->db = db;
    plane->store = db->store;
    plane->key = dtdb_layer_key(id);
    plane->salt = (uint32_t)dt_hash_mix(id);
    plane->merge = layer->merge;
    plane->blank = layer->merge == DTDB_LATEST ? DTDB_UNWRITTEN : 0;
    plane->spacing_m = dtdb_spec_spacing(&db->spec, id);
    plane->base_hash = stored_layers(db)[id].base_hash;
    prepare_axis(plane, DTDB_X, db->spec.extent.x0, db->spec.extent.x1, plane->base.columns);
    prepare_axis(plane, DTDB_Y, db->spec.extent.y0, db->spec.extent.y1, plane->base.rows);
    DTDB_POKE(plane->read_point, dtdb_point_reader_for(plane));
}

static dt_status find_parts(dtdb *db, size_t bytes, dt_error *error)
{
    dtdb_layout layout;
    if (dtdb_spec_lay_out(&db->spec, &layout, error) != DT_OK) {
        dt_error_prefix(error, "the database is damaged: ");
        return DT_DAMAGED;
    }
    if (layout.bytes > bytes)
        return dt_fail(error, DT_DAMAGED, "the database needs %zu bytes, and its memory has %zu",
                       layout.bytes, bytes);

    char *memory = (char *)db->header;
    db->store = (dtdb_store){.buckets = (void *)(memory + layout.buckets),
                             .hash_factor = dtdb_hash_factor(layout.bucket_count),
                             .bucket_mask = layout.bucket_count - 1,
                             .max_tiles = db->spec.max_tiles,
                             .heads = (void *)(memory + layout.heads),
                             .words = (void *)(memory + layout.words),
                             .freed = (void *)(memory + layout.freed),
                             .last_freeing = &db->header->last_freeing};
    db->records_by_name = (void *)(memory + layout.records_by_name);
    db->records_by_cell = (void *)(memory + layout.records_by_cell);
    db->record_mask = layout.record_bucket_count - 1;
    db->record_heads = (void *)(memory + layout.record_heads);
    db->record_data = (void *)(memory + layout.record_data);
    db->walls = dtdb_walls_attach(memory + layout.walls, db->spec.wall_count);
    db->spec.walls = db->walls.solids;

    const char *base = memory + layout.bases;
    for (dtdb_layer_id id = 0; id < db->spec.layer_count; id++) {
        prepare_plane(db, id, (const float *)base);
        base += dtdb_base_bytes(&db->layers[id]);
    }
    return DT_OK;
}

dt_status dtdb_attach(const void *memory, size_t bytes, dtdb **db, dt_error *error)
{
    *db = NULL;
    const dtdb_header *header = memory;
    DT_TRY(check_header(header, bytes, error));
    uint32_t count = header->layer_count;
    if (count < 1 || count > DTDB_MAX_LAYERS ||
        count * sizeof(dtdb_stored_layer) > bytes - sizeof *header)
        return dt_fail(error, DT_DAMAGED, "the database is damaged: it claims %u layers", count);

    size_t size = sizeof(dtdb) + count * sizeof(dtdb_plane);
    dtdb *made = aligned_alloc(_Alignof(dtdb), size);
    if (!made)
        return dt_fail_memory(error);
    memset(made, 0, size);
    made->header = (dtdb_header *)header;
    made->layers = calloc(count, sizeof *made->layers);
    if (made->layers)
        load_spec(made, count);
    dt_status status = made->layers ? find_parts(made, bytes, error) : dt_fail_memory(error);
    if (status == DT_OK)
        *db = made;
    else
        dtdb_close(made);
    return status;
}

dt_status dtdb_create(const dtdb_spec *spec, void *memory, size_t bytes, dtdb **db, dt_error *error)
{
    *db = NULL;
    dtdb_layout layout;
    DT_TRY(dtdb_spec_lay_out(spec, &layout, error));
    if (memory && (bytes < layout.bytes || (uintptr_t)memory % 64 != 0))
        return dt_fail(error, DT_INVALID, "the database needs %zu bytes, aligned to 64",
                       layout.bytes);

    char *own = memory ? NULL : calloc(1, layout.bytes + 64);
    if (!memory && !own)
        return dt_fail(error, DT_NO_MEMORY,
                       "no room for a database of %zu MB; lower max_tiles, or crop the terrain",
                       layout.bytes / 1000000);
    if (own)
        memory = own + (64 - (uintptr_t)own % 64);

    dt_status status = store_spec(spec, &layout, memory, error);
    if (status == DT_OK)
        status = dtdb_attach(memory, layout.bytes, db, error);
    if (status != DT_OK) {
        free(own);
        return status;
    }
    (*db)->writable = true;
    (*db)->own_memory = own;
    return DT_OK;
}

void dtdb_close(dtdb *db)
{
    if (!db)
        return;
    dtdb_edits_free(&db->edits);
    free(db->layers);
    free(db->own_memory);
    free(db);
}

void dtdb_abandon(dtdb *db)
{
    atomic_store(&db->abandoned, true);
    for (dtdb_layer_id id = 0; id < db->spec.layer_count; id++)
        atomic_store(&db->planes[id].read_point, dtdb_point_anyhow);
}
