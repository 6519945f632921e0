#include "services/replica/item.h"

#include "services/channel/block.h"
#include "util/hash.h"

/* So that adding to a version or stamp never wraps. */
#define MAX_VERSION (UINT64_C(1) << 63)

void dt_head_put(dt_buffer *out, const dt_head *head)
{
    dt_put_u8(out, (uint8_t)head->kind);
    dt_put_u64(out, head->writer);
    dt_put_varint(out, head->version);
    for (int i = 0; i < 3; i++)
        dt_put_varint(out, head->name[i]);
}

dt_head dt_head_get(dt_reader *in)
{
    dt_head head;
    head.kind = dt_get_u8(in);
    head.writer = dt_get_u64(in);
    head.version = dt_get_varint(in);
    for (int i = 0; i < 3; i++)
        head.name[i] = dt_get_varint(in);
    in->failed |= head.version >= MAX_VERSION;
    return head;
}

dt_head dt_item_open(const dt_item *item, dt_reader *body)
{
    dt_reader in = dt_reader_over(item->bytes, item->size);
    dt_head head = dt_head_get(&in);
    if (body)
        *body = in;
    return head;
}

uint64_t dt_head_key(const dt_head *head)
{
    dt_item_kind kind = head->kind == DT_ITEM_STEP ? DT_ITEM_CONTRIBUTION : head->kind;
    uint64_t key = dt_hash_add(0, kind);
    for (int i = 0; i < 3; i++)
        key = dt_hash_add(key, head->name[i]);
    return kind == DT_ITEM_CONTRIBUTION ? dt_hash_add(key, head->writer) : key;
}

uint64_t dt_head_print(const dt_head *head)
{
    return dt_hash_add(dt_hash_add(dt_head_key(head), head->version), head->writer);
}

size_t dt_batch_begin_item(dt_buffer *batch)
{
    dt_put_u32(batch, 0);
    return batch->size;
}

void dt_batch_end_item(dt_buffer *batch, size_t begun)
{
    if (!batch->failed)
        dt_store_be32(batch->data + begun - 4, (uint32_t)(batch->size - begun));
}

void dt_batch_put(dt_buffer *batch, const void *item, size_t size)
{
    dt_put_u32(batch, (uint32_t)size);
    dt_put(batch, item, size);
}

bool dt_batch_next(dt_reader *batch, dt_reader *item)
{
    if (batch->left == 0)
        return false;
    uint32_t size = dt_get_u32(batch);
    *item = dt_reader_over(dt_get(batch, size), size);
    return !batch->failed;
}

void dt_offsets_put(dt_buffer *out, const dtdb_tile_edit *tile)
{
    static const uint32_t zeros[DTDB_TILE_POSTS];
    if (memcmp(tile->words, zeros, sizeof zeros) == 0)
        return;
    dt_put_varint(out, tile->id.x);
    dt_put_varint(out, tile->id.y);
    dt_put_varint(out, tile->id.layer);
    dt_block_put(out, tile->words, 0);
}

void dt_offsets_get(dt_reader *in, const dtdb *db, dtdb_tile_edit *tile)
{
    uint64_t x = dt_get_varint(in), y = dt_get_varint(in), layer = dt_get_varint(in);
    tile->id = (dtdb_tile_id){(dtdb_layer_id)layer, (uint32_t)x, (uint32_t)y};
    in->failed |= (x | y | layer) > UINT32_MAX || !dtdb_tile_is_valid(db, tile->id) ||
                  dtdb_describe(db)->layers[layer].merge != DTDB_ADDITIVE;
    dt_block_get(in, tile->words, 0);
}

uint64_t dt_label_stamp(const dt_item *item)
{
    dt_reader body;
    dt_label label;
    dt_item_open(item, &body);
    dt_label_get(&body, &label);
    return label.stamp;
}

static bool is_one_write(const dt_writes *writes, size_t post, size_t other)
{
    return writes->stamps[post] == writes->stamps[other] &&
           writes->writers[post] == writes->writers[other];
}

/* Few distinct writes share a tile, so each is listed once, and posts give its place in the list.
 */
void dt_writes_put(dt_buffer *out, const dt_writes *writes)
{
    uint32_t places[DTDB_TILE_POSTS], first_posts[DTDB_TILE_POSTS], count = 0;
    for (uint32_t post = 0, place = 0; post < DTDB_TILE_POSTS; post++) {
        places[post] = 0;
        if (writes->words[post] == DTDB_UNTOUCHED)
            continue;
        if (place == 0 || !is_one_write(writes, first_posts[place - 1], post))
            for (place = count; place > 0 && !is_one_write(writes, first_posts[place - 1], post);)
                place--;
        if (place == 0) {
            first_posts[count] = post;
            place = ++count;
        }
        places[post] = place - 1;
    }

    dt_block_put(out, writes->words, DTDB_UNTOUCHED);
    dt_put_varint(out, count);
    for (uint32_t i = 0; i < count; i++) {
        dt_put_u64(out, writes->stamps[first_posts[i]]);
        dt_put_u64(out, writes->writers[first_posts[i]]);
    }
    if (count > 1)
        dt_block_put(out, places, 0);
}

void dt_writes_get(dt_reader *in, dt_writes *writes)
{
    uint32_t places[DTDB_TILE_POSTS] = {0};
    dt_block_get(in, writes->words, DTDB_UNTOUCHED);
    uint64_t count = dt_get_varint(in);
    const uint8_t *list = dt_get(in, count <= DTDB_TILE_POSTS ? 16 * count : SIZE_MAX);
    if (count > 1)
        dt_block_get(in, places, 0);

    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        uint32_t word = writes->words[post];
        writes->stamps[post] = writes->writers[post] = 0;
        if (word == DTDB_UNTOUCHED)
            continue;
        in->failed |= places[post] >= count;
        if (in->failed || !list)
            continue;
        writes->stamps[post] = dt_load_be64(list + 16 * (size_t)places[post]);
        writes->writers[post] = dt_load_be64(list + 16 * (size_t)places[post] + 8);
        in->failed |= writes->stamps[post] == 0 || writes->stamps[post] >= MAX_VERSION ||
                      !dt_word_is_sound(word);
    }
}

uint64_t dt_writes_print(const dt_writes *writes, uint64_t key)
{
    uint64_t print = 0;
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        if (writes->stamps[post] != 0) {
            uint64_t write =
                dt_hash_add(dt_hash_add(key, writes->stamps[post]), writes->writers[post]);
            print += dt_hash_add(write, post);
        }
    }
    return print;
}
