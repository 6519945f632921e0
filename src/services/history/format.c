#include "services/history/format.h"

#include "services/channel/update_codec.h"
#include "util/hash.h"

#define MAGIC "DTHISTRY"
#define MAGIC_BYTES 8

/* So that no sum or difference of two times wraps. */
#define MAX_TIME_US (UINT64_C(1) << 61)

#define TILE_BITS 24 /* of a tile's x or y */

uint64_t dt_extent_hash(const dtdb_spec *spec)
{
    const double edges[] = {spec->extent.x0, spec->extent.y0, spec->extent.x1, spec->extent.y1};
    uint64_t hash = 0;
    for (size_t i = 0; i < DT_COUNT(edges); i++)
        hash = dt_hash_add(hash, dt_double_bits(edges[i] + 0.0));
    return hash;
}

uint64_t dt_grid_hash(const dtdb_layer *layer)
{
    uint64_t hash = dt_hash_bytes(0, layer->name, strlen(layer->name));
    return dt_hash_add(dt_hash_add(hash, layer->merge), dt_double_bits(layer->detail_spacing_m));
}

void dt_label_put(dt_buffer *out, const dt_label *label)
{
    dt_put_u64(out, label->made_us);
    dt_put_varint(out, label->stamp - label->made_us);
    dt_rect_put(out, label->area);
    dt_put_string(out, label->program);
    dt_put_string(out, label->cause);
}

static uint64_t get_time(dt_reader *in)
{
    uint64_t time_us = dt_get_u64(in);
    in->failed |= time_us >= MAX_TIME_US;
    return time_us;
}

void dt_label_get(dt_reader *in, dt_label *label)
{
    label->made_us = get_time(in);
    uint64_t lead = dt_get_varint(in);
    in->failed |= lead >= 2 * MAX_TIME_US;
    label->stamp = label->made_us + lead;
    label->area = dt_rect_get(in);
    dt_get_string(in, label->program, sizeof label->program);
    dt_get_string(in, label->cause, sizeof label->cause);
}

/* ---- The header ---- */

/* All of a layer's base that the digest counts. */
static uint64_t base_hash(const dtdb *db, dtdb_layer_id id)
{
    const dtdb_layer *layer = &dtdb_describe(db)->layers[id];
    return layer->fades ? 0 : dt_hash_add(dtdb_base_hash(db, id), layer->surface);
}

void dt_terrain_hashes_put(dt_buffer *out, const dtdb *db)
{
    const dtdb_spec *spec = dtdb_describe(db);
    dt_put_u64(out, dt_extent_hash(spec));
    for (dtdb_layer_id layer = 0; layer < spec->layer_count; layer++) {
        dt_put_u64(out, dt_grid_hash(&spec->layers[layer]));
        dt_put_u64(out, base_hash(db, layer));
    }
}

dt_status dt_terrain_hashes_check(dt_reader hashes, const dtdb *db, dt_error *error)
{
    const dtdb_spec *spec = dtdb_describe(db);
    if (dt_get_u64(&hashes) != dt_extent_hash(spec))
        return dt_fail(error, DT_INVALID, "the extent differs");
    if (hashes.left != 2 * sizeof(uint64_t) * spec->layer_count)
        return dt_fail(error, DT_INVALID, "the number of layers differs");
    for (dtdb_layer_id layer = 0; layer < spec->layer_count; layer++) {
        const char *name = spec->layers[layer].name;
        if (dt_get_u64(&hashes) != dt_grid_hash(&spec->layers[layer]))
            return dt_fail(error, DT_INVALID, "the name or detail spacing of \"%s\" differs", name);
        if (dt_get_u64(&hashes) != base_hash(db, layer))
            return dt_fail(error, DT_INVALID, "the base of \"%s\" differs%s", name,
                           layer == DTDB_ELEVATION ? ", or the buildings do" : "");
    }
    return DT_OK;
}

#define PLACEMENT_NUMBERS(p)                                                                       \
    {                                                                                              \
        &(p).origin.lat, &(p).origin.lon, &(p).at.x, &(p).at.y, &(p).scale, &(p).geoid_offset_m    \
    }

void dt_history_header_put(dt_buffer *file, const dt_history_header *header)
{
    dt_put(file, MAGIC, MAGIC_BYTES);
    dt_put_u32(file, DT_HISTORY_FORMAT);
    dt_put_u8(file, header->sealed ? DT_SEALED : DT_GROWING);
    size_t begun = dt_entry_begin(file);
    dt_put_u32(file, header->epoch.number);
    dt_put_u64(file, header->epoch.writer);
    dt_put_u64(file, (uint64_t)header->start_us);
    dt_put_u8(file, header->folded);
    const double *const numbers[] = PLACEMENT_NUMBERS(header->placement);
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        dt_put_f64(file, *numbers[i]);
    dt_put(file, header->terrain.at, header->terrain.left);
    dt_entry_end(file, begun);
}

static bool get_header_entry(dt_reader entry, dt_history_header *header)
{
    header->epoch.number = dt_get_u32(&entry);
    header->epoch.writer = dt_get_u64(&entry);
    header->start_us = (int64_t)get_time(&entry);
    header->folded = dt_get_u8(&entry);
    double *const numbers[] = PLACEMENT_NUMBERS(header->placement);
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        *numbers[i] = dt_get_f64(&entry);
    header->terrain = entry;
    return !entry.failed;
}

dt_status dt_history_header_get(dt_reader *file, dt_history_header *header, dt_error *error)
{
    const uint8_t *magic = dt_get(file, MAGIC_BYTES);
    if (!magic || memcmp(magic, MAGIC, MAGIC_BYTES) != 0)
        return dt_fail(error, DT_DAMAGED,
                       "it does not begin as a history does; `dtctl history --save` writes one");
    uint32_t format = dt_get_u32(file);
    if (!file->failed)
        DT_TRY(dt_format_check(format, DT_HISTORY_FORMAT, error));
    uint8_t seal = dt_get_u8(file);
    header->sealed = seal == DT_SEALED;
    dt_reader entry;
    dt_status status = dt_entry_open(file->at, file->left, &entry);
    if (status != DT_OK || !get_header_entry(entry, header) ||
        (seal != DT_SEALED && seal != DT_GROWING))
        return dt_fail(error, DT_DAMAGED, "its header is %s",
                       status == DT_END ? "cut short" : "damaged");
    dt_get(file, DT_ENTRY_FRAME_BYTES + entry.left);
    return DT_OK;
}

/* ---- Steps ---- */

size_t dt_step_begin(dt_buffer *file, const dt_step_head *head)
{
    size_t begun = dt_entry_begin(file);
    dt_put_u64(file, (uint64_t)head->time_us);
    dt_put_u64(file, head->mark);
    dt_put_u8(file, head->remote);
    dt_put_varint(file, head->labels.left);
    dt_put(file, head->labels.at, head->labels.left);
    return begun;
}

dt_step_head dt_step_head_get(dt_reader *step)
{
    dt_step_head head = {.time_us = (int64_t)get_time(step)};
    head.mark = dt_get_u64(step);
    head.remote = dt_get_u8(step);
    size_t size = dt_get_varint(step);
    const uint8_t *labels = dt_get(step, size);
    head.labels = dt_reader_over(labels, labels ? size : 0);
    return head;
}

/* A piece's head has a fixed size, since an index reads millions of them. */
static size_t begin_piece(dt_buffer *out, dt_piece_form form, uint32_t group, uint64_t place)
{
    dt_put_u8(out, (uint8_t)form);
    dt_put_u32(out, group);
    dt_put_u64(out, place);
    dt_put_u16(out, 0);
    return out->size;
}

static void end_piece(dt_buffer *out, size_t begun)
{
    if (!out->failed)
        dt_store_be16(out->data + begun - 2, (uint16_t)(out->size - begun));
}

void dt_piece_put_tile(dt_buffer *out, dt_piece_form form, dtdb_tile_id id, const dt_twists *twists)
{
    size_t begun = begin_piece(out, form, id.layer, (uint64_t)id.y << 32 | id.x);
    dt_twists_put(out, twists);
    end_piece(out, begun);
}

void dt_piece_put_record(dt_buffer *out, const dtdb_record *record)
{
    size_t begun = begin_piece(out, DT_PIECE_RECORD, record->kind, record->key);
    dt_record_put(out, record);
    end_piece(out, begun);
}

bool dt_piece_next(dt_reader *pieces, dt_piece *piece)
{
    const uint8_t *head = pieces->left > 0 ? dt_get(pieces, 15) : NULL;
    if (!head)
        return false;
    uint32_t group = dt_load_be32(head + 1);
    uint64_t place = dt_load_be64(head + 5);
    size_t size = dt_load_be16(head + 13);
    piece->form = head[0];
    piece->tile = (dtdb_tile_id){group, (uint32_t)place, (uint32_t)(place >> 32)};
    piece->record_kind = group;
    piece->record_key = place;
    piece->body = (dt_reader){dt_get(pieces, size), size};
    if (piece->form != DT_PIECE_RECORD)
        pieces->failed |= piece->form > DT_PIECE_RECORD || group >= DTDB_MAX_LAYERS ||
                          (piece->tile.x | piece->tile.y) >> TILE_BITS;
    return !pieces->failed;
}

bool dt_piece_record(const dt_piece *piece, dtdb_record *record)
{
    dt_reader body = piece->body;
    *record = (dtdb_record){.kind = piece->record_kind, .key = piece->record_key};
    dt_record_get(&body, record);
    return dt_reader_done(&body) && dtdb_record_check(record, NULL) == DT_OK;
}

/* By layer, then by square of 32 tiles a side, then by place in that. */
uint64_t dt_tile_name(dtdb_tile_id id)
{
    uint64_t square = ((uint64_t)id.layer << 19 | id.y / 32) << 19 | id.x / 32;
    return square << 10 | id.y % 32 << 5 | id.x % 32;
}

bool dt_tile_of_name(uint64_t name, dtdb_tile_id *id)
{
    const uint32_t square = (UINT32_C(1) << 19) - 1;
    *id = (dtdb_tile_id){(dtdb_layer_id)(name >> 48), (name >> 10 & square) * 32 + name % 32,
                         (name >> 29 & square) * 32 + name / 32 % 32};
    return name >> 63 == 0;
}

uint64_t dt_record_name(uint32_t kind, uint64_t key)
{
    return UINT64_C(1) << 63 | dt_hash_add(dt_hash_mix(kind), key);
}
