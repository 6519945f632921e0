#include "posts.h"

#include "util/hash.h"

#define BLOCK 16
#define REPEAT 255 /* in place of a first column */

post_rect post_rect_union(post_rect a, post_rect b)
{
    if (post_rect_is_empty(a) || post_rect_is_empty(b))
        return post_rect_is_empty(a) ? b : a;
    return (post_rect){a.column < b.column ? a.column : b.column, a.row < b.row ? a.row : b.row,
                       a.end_column > b.end_column ? a.end_column : b.end_column,
                       a.end_row > b.end_row ? a.end_row : b.end_row};
}

static uint32_t guess(const patch_posts *posts, post_rect rect, int column, int row)
{
    if (row == rect.row)
        return posts->at[row][column == rect.column ? column : column - 1];
    if (column == rect.column)
        return posts->at[row - 1][column];
    return posts->at[row][column - 1] + posts->at[row - 1][column] - posts->at[row - 1][column - 1];
}

static void put_block(dt_buffer *out, const uint32_t numbers[BLOCK])
{
    uint32_t all = 0;
    for (int i = 0; i < BLOCK; i++)
        all |= numbers[i];
    unsigned width = 0;
    for (; all != 0; all >>= 1)
        width++;
    uint8_t bytes[1 + sizeof(uint32_t[BLOCK])] = {(uint8_t)width}, *next = bytes + 1;
    uint64_t bits = 0;
    for (unsigned i = 0, held = 0; i < BLOCK; i++) {
        bits |= (uint64_t)numbers[i] << held;
        for (held += width; held >= 8; held -= 8, bits >>= 8)
            *next++ = (uint8_t)bits;
    }
    dt_put(out, bytes, (size_t)(next - bytes));
}

static void put_rectangle(dt_buffer *out, post_rect rect, const patch_posts *differences)
{
    uint32_t numbers[PATCH_POSTS * PATCH_POSTS + BLOCK];
    size_t count = 0, needed = 0;
    for (int row = rect.row; row < rect.end_row; row++) {
        for (int column = rect.column; column < rect.end_column; column++) {
            uint32_t error = differences->at[row][column] - guess(differences, rect, column, row);
            numbers[count++] = error << 1 ^ -(error >> 31);
            needed = error != 0 ? count : needed;
        }
    }
    memset(numbers + count, 0, sizeof(uint32_t[BLOCK]));

    dt_put(
        out,
        (uint8_t[]){rect.column, rect.row, rect.end_column - rect.column, rect.end_row - rect.row},
        4);
    dt_put_u32(out, count > 0 ? differences->at[rect.row][rect.column] : 0);
    dt_put_u16(out, (uint16_t)((needed + BLOCK - 1) / BLOCK));
    for (size_t first = 0; first < needed; first += BLOCK)
        put_block(out, numbers + first);
}

void posts_put(posts_message *message, uint32_t id, post_rect rect, const patch_posts *differences)
{
    dt_buffer *out = &message->bytes;
    dt_put_u32(out, id);
    size_t start = out->size;
    put_rectangle(out, rect, differences);
    if (out->failed)
        return;
    size_t size = out->size - start;
    uint64_t hash = dt_hash_bytes(0, out->data + start, size);
    size_t earlier = dt_key_index_find(&message->rectangles, hash);
    if (earlier == DT_NO_PLACE) {
        dt_key_index_put(&message->rectangles, hash, start);
    } else if (memcmp(out->data + earlier, out->data + start, size) == 0) {
        out->size = start;
        dt_put_u8(out, REPEAT);
        dt_put_u32(out, (uint32_t)earlier);
    }
}

void posts_free(posts_message *message)
{
    dt_buffer_free(&message->bytes);
    dt_key_index_free(&message->rectangles);
}
