/* What a database says of itself as a whole. */
#include "dtdb/tiles.h"

#include "util/hash.h"
#include "util/rect.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>

const dtdb_spec *dtdb_describe(const dtdb *db)
{
    return &db->spec;
}

uint64_t dtdb_base_hash(const dtdb *db, dtdb_layer_id layer)
{
    return db->planes[layer].base_hash;
}

void dtdb_filled_parts(const dtdb *db, dtdb_filled parts[DTDB_FILLED_PARTS])
{
    const dtdb_store *store = &db->store;
    const char *bases = (const char *)db->planes[0].base.posts;
    size_t tiles = DTDB_PEEK(db->header->tiles.highest);
    parts[0] = (dtdb_filled){bases, (size_t)((const char *)store->buckets - bases)};
    parts[1] = (dtdb_filled){(const char *)store->heads, tiles * sizeof *store->heads};
    parts[2] = (dtdb_filled){(const char *)store->words, tiles * sizeof *store->words};
}

dtdb_usage dtdb_usage_now(const dtdb *db)
{
    uint64_t version = DTDB_ACQUIRE(db->header->version);
    return (dtdb_usage){DTDB_PEEK(db->header->tiles.used), DTDB_PEEK(db->header->records.used),
                        version};
}

dt_status dtdb_layer_find(const dtdb *db, const char *name, dtdb_layer_id *layer, dt_error *error)
{
    for (dtdb_layer_id id = 0; id < db->spec.layer_count; id++)
        if (dt_name_equal(db->layers[id].name, name)) {
            *layer = id;
            return DT_OK;
        }
    dt_error_set(error, "there is no layer \"%.100s\"; the layers are %s", name,
                 db->layers[0].name);
    for (dtdb_layer_id id = 1; error && id < db->spec.layer_count; id++)
        dt_error_set(error, "%s, %s", error->message, db->layers[id].name);
    return DT_NOT_FOUND;
}

/* ---- The digest: a sum of hashes, so that the order of storage does not matter ---- */

typedef struct digesting {
    const dtdb *db;
    dtdb_layer_id layer;
    uint64_t sum;
} digesting;

static bool counts(const digesting *d, dtdb_layer_id layer)
{
    return d->layer == DTDB_WHOLE_GROUND ? !d->db->layers[layer].fades : layer == d->layer;
}

static uint64_t hash_rect(uint64_t hash, dt_rect rect)
{
    double edges[4] = {rect.x0, rect.y0, rect.x1, rect.y1};
    for (int i = 0; i < 4; i++)
        hash = dt_hash_add(hash, dt_double_bits(edges[i] + 0.0));
    return hash;
}

static uint64_t hash_base(const dtdb *db, dtdb_layer_id layer)
{
    const dtdb_plane *plane = &db->planes[layer];
    uint64_t hash = hash_rect(dt_hash_add(layer, plane->base_hash), db->spec.extent);
    return dt_hash_add(hash, plane->base.surface);
}

static dt_status add_tile(void *context, dtdb_tile_id id)
{
    digesting *d = context;
    if (!counts(d, id.layer))
        return DT_OK;
    dtdb_tile_copy tile;
    DT_TRY(dtdb_tile_read(d->db, id, &tile, NULL));
    const dtdb_plane *plane = &d->db->planes[id.layer];
    uint64_t seed = dt_hash_add(dt_hash_mix(dtdb_tile_key(plane, id.x, id.y)),
                                dt_double_bits(plane->spacing_m));
    for (uint32_t i = 0; i < DTDB_TILE_POSTS; i++) {
        uint32_t word = tile.words[dtdb_stored_index(i, i / DTDB_TILE_SIDE)];
        if (word != plane->blank)
            d->sum += dt_hash_add(seed, (uint64_t)i << 32 | word);
    }
    return DT_OK;
}

static bool add_record(void *context, const dtdb_record *record)
{
    digesting *d = context;
    uint64_t hash = hash_rect(dt_hash_add(dt_hash_mix(record->kind), record->key), record->box);
    d->sum += dt_hash_bytes(hash, record->data, record->size);
    return true;
}

dt_status dtdb_digest(const dtdb *db, dtdb_layer_id layer, uint64_t *digest, dt_error *error)
{
    DT_TRY(dtdb_check_layer(db, layer == DTDB_WHOLE_GROUND ? DTDB_ELEVATION : layer, error));
    digesting d = {db, layer, 0};
    for (dtdb_layer_id id = 0; id < db->spec.layer_count; id++)
        if (counts(&d, id))
            d.sum += hash_base(db, id);
    dt_status status = dtdb_tiles_each(db, add_tile, &d);
    if (status == DT_OK && layer == DTDB_WHOLE_GROUND)
        status = dtdb_records(db, 0, DT_EVERYWHERE, add_record, &d);
    if (status != DT_OK)
        return dt_fail_to_read(error, status, "the ground");
    *digest = dt_hash_mix(d.sum);
    return DT_OK;
}

/* ---- The dump ---- */

static bool count_tile(void *count, dtdb_window tile)
{
    (void)tile;
    ++*(size_t *)count;
    return true;
}

static void dump_layer(const dtdb *db, dtdb_layer_id id, FILE *out)
{
    static const char *const surfaces[] = {"bilinear", "bicubic", "triangles", "bitmap"};
    const dtdb_layer *layer = &db->layers[id];
    char name[4 * DTDB_NAME_BYTES];
    dt_text_printable(name, sizeof name, layer->name);
    fprintf(out, "layer %-5u %s: ", id, name);
    if (layer->posts)
        fprintf(out, "%u by %u posts", layer->columns, layer->rows);
    else
        fprintf(out, "constant %g", layer->constant);
    size_t tiles = 0;
    dtdb_tiles(db, id, count_tile, &tiles);
    fprintf(out, ", %s, %s%s, detail %g m, changed tiles %zu\n", surfaces[layer->surface],
            layer->merge == DTDB_LATEST ? "latest" : "additive", layer->fades ? ", fades" : "",
            layer->detail_spacing_m, tiles);
}

void dtdb_dump(const dtdb *db, FILE *out)
{
    const dtdb_spec *spec = &db->spec;
    dt_rect extent = spec->extent;
    fprintf(out, "extent      (%.12g, %.12g) to (%.12g, %.12g)\n", extent.x0, extent.y0, extent.x1,
            extent.y1);
    if (dt_placement_is_set(&spec->placement)) {
        dt_lat_lon at = dt_placement_unproject(&spec->placement, (dt_point){extent.x0, extent.y0});
        fprintf(out, "south-west  latitude %.7f, longitude %.7f\n", at.lat, at.lon);
    }
    for (dtdb_layer_id id = 0; id < spec->layer_count; id++)
        dump_layer(db, id, out);
    if (spec->wall_count > 0)
        fprintf(out, "walls       %u\n", spec->wall_count);
    dtdb_usage usage = dtdb_usage_now(db);
    fprintf(out, "tiles       %u of %u\n", usage.tiles, spec->max_tiles);
    fprintf(out, "records     %u of %u\n", usage.records, spec->max_records);
    fprintf(out, "version     %" PRIu64 "\n", usage.version);
}
