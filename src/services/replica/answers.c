/* The asked side of a walk. It keeps no state: each question is answered by itself. */
#include "services/replica/internal.h"

/* A prefix with no more items than this is listed rather than split. */
#define MAX_LEAVES 24

void dt_prefix_put(dt_buffer *out, dt_prefix prefix)
{
    dt_put_u8(out, (uint8_t)prefix.digits);
    dt_put_u64(out, prefix.key);
}

dt_prefix dt_prefix_get(dt_reader *in)
{
    dt_prefix prefix = {.digits = dt_get_u8(in)};
    prefix.key = dt_get_u64(in);
    in->failed |= prefix.digits >= DT_KEY_DIGITS || prefix.key << 4 * prefix.digits != 0;
    return prefix;
}

static void put_leaf(void *body, const dt_item *item)
{
    dt_put_u64(body, item->key);
    dt_put_u64(body, item->print);
    dt_put_varint(body, dt_item_open(item, NULL).version);
}

bool dt_answer_ask(dt_replica *replica, dt_reader body, dt_packer *reply)
{
    const dt_store *store = &replica->ledger.store;
    dt_prefix prefix = dt_prefix_get(&body);
    if (!dt_reader_done(&body))
        return false;

    uint8_t bytes[DT_MESSAGE_BYTES];
    dt_buffer answer = dt_buffer_over(bytes, sizeof bytes);
    dt_prefix_put(&answer, prefix);
    if (dt_store_tally(store, prefix).count <= MAX_LEAVES) {
        dt_store_visit(store, prefix, put_leaf, &answer);
        dt_packer_put(reply, DT_SAY_LEAVES, &answer);
    } else {
        for (unsigned digit = 0; digit < 16; digit++)
            dt_put_u64(&answer, dt_store_tally(store, dt_prefix_child(prefix, digit)).sum);
        dt_packer_put(reply, DT_SAY_BRANCH, &answer);
    }
    return true;
}

bool dt_is_answered_whole(const dt_replica *replica, dt_reader start)
{
    dt_head head = dt_head_get(&start);
    return dt_item_fades(replica->ledger.db, &head);
}

bool dt_answer_want(dt_replica *replica, dt_reader body, dt_packer *reply)
{
    dt_buffer question = {.data = (uint8_t *)body.at, .size = body.left};
    uint64_t key = dt_get_u64(&body);
    size_t part = dt_get_u16(&body);
    if (!dt_reader_done(&body))
        return false;
    const dt_item *item = dt_store_find(&replica->ledger.store, key);
    if (!item || part >= dt_part_count(item->size)) {
        dt_packer_put(reply, DT_SAY_ABSENT, &question);
        return true;
    }
    dt_reader bytes = dt_reader_over(item->bytes, item->size);
    bool whole = part == 0 && dt_is_answered_whole(replica, bytes);
    dt_packer_put_item(reply, bytes, part, whole ? DT_BURST : 1);
    return true;
}
