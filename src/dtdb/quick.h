/* The commonest read, in a few dozen instructions: one value of an additive, bilinear layer, away
 * from the edges, in a tile that no one is writing. It gives the bits that sample.c gives.
 *
 * When the ground is in no cache, the time depends on how many reads the processor has under way.
 * Four more loads here have cost a quarter, even where they spared three times as many
 * instructions. */
#ifndef DTDB_QUICK_H
#define DTDB_QUICK_H

#include "dtdb/lanes.h"
#include "dtdb/sample.h"
#include "util/cpu.h"

#define DTDB_ANY_VERSION 0

#if DTDB_LANES

/* The words at the corners of a cell, as floats. `post` has the column in its low half and the row
 * in its high half. Most chains are empty or hold the one tile, so only two links are followed. */
DT_INLINE bool dtdb_quick_cell(const dtdb_plane *plane, uint64_t post, uint64_t version,
                               dtdb_floats *corners)
{
    const dtdb_store *store = &plane->store;
    uint64_t key = (post / DTDB_TILE_SIDE & DTDB_KEY_PLACE) | plane->key;
    uint32_t bucket = dtdb_key_bucket(plane, key);
    uint32_t number = DTDB_ACQUIRE(store->buckets[bucket]);
#pragma GCC unroll 2
    for (int link = 0; link < 2; link++) {
        if (number == (link == 0 ? 0 : DTDB_CHAIN_END | dtdb_key_bucket(plane, key))) {
            *corners = (dtdb_floats){0};
            return !version || !dtdb_freed_since(plane, bucket, version);
        }
        if (number > store->max_tiles)
            return false;
        const dtdb_tile_head *head = &store->heads[number];
        uint64_t sequence = version ? 0 : DTDB_ACQUIRE(head->sequence);
        if (__builtin_expect(DTDB_PEEK(head->key) == key, 1)) {
            /* dtdb_stored_index, in one multiplication. */
            uint64_t index = (post & 0xF0000000F) * (UINT64_C(1) << 32 | DTDB_STORED_SIDE) >> 32;
            const dtdb_word *cell = &store->words[number][index];
            *corners = dtdb_lanes_from_words(dtdb_lanes_pairs(cell, cell + DTDB_STORED_SIDE));
            return version ? dtdb_sequence_after(&head->sequence) <= 2 * version
                           : dtdb_read_held(&head->sequence, sequence);
        }
        number = dtdb_chain_next(head);
    }
    return false;
}

/* False for any other read, and unless the tile is as it was at `version`. `slope` may be NULL. */
DT_INLINE bool dtdb_quick_value(const dtdb_plane *plane, double x, double y, uint64_t version,
                                float *value, dt_point *slope)
{
    /* dtdb_spot_at, for both axes at once. One unsigned comparison for each turns away the edges,
     * the outside, NaN and other kinds of layer. */
    dtdb_doubles bias = {DTDB_SPOT_BIAS, DTDB_SPOT_BIAS};
    dtdb_doubles at = (dtdb_doubles){x, y} - (dtdb_doubles){plane->low[0], plane->low[1]};
    dtdb_doubles base_scale = {plane->base_scale[0], plane->base_scale[1]};
    dtdb_doubles detail_scale = {plane->detail_scale[0], plane->detail_scale[1]};
    dtdb_longs base = (dtdb_longs)(at * base_scale + bias) - (dtdb_longs)bias;
    dtdb_longs detail = (dtdb_longs)(at * detail_scale + bias);
    if (__builtin_expect(
            base[0] - 1 >= plane->quick_limit[0] || base[1] - 1 >= plane->quick_limit[1], 0))
        return false;

    size_t columns = plane->base.columns;
    const float *south =
        plane->base.posts + ((base[1] >> DTDB_SPOT_BITS) * columns + (base[0] >> DTDB_SPOT_BITS));
    dtdb_floats posts = dtdb_lanes_pairs(south, south + columns), words;
    dtdb_ints post = (dtdb_ints)(detail >> DTDB_SPOT_BITS);
    if (!dtdb_quick_cell(plane, ((dtdb_longs)DTDB_PICK(post, post, 0, 2, 0, 2))[0], version,
                         &words))
        return false;

    /* dtdb_bilinear, with the base in lanes 0 and 1 and the change in lanes 2 and 3. */
    dtdb_ints low_bits = DTDB_PICK((dtdb_ints)base, (dtdb_ints)detail, 0, 2, 4, 6);
    dtdb_floats fractions =
        __builtin_convertvector(low_bits & (int32_t)DTDB_SPOT_FRACTION, dtdb_floats) * 0x1p-23f;
    dtdb_floats lower = DTDB_PICK(posts, words, 0, 1, 4, 5);
    dtdb_floats upper = DTDB_PICK(posts, words, 2, 3, 6, 7);
    dtdb_floats sides = lower + DTDB_PICK(fractions, fractions, 1, 1, 3, 3) * (upper - lower);
    dtdb_floats both = sides + fractions * (DTDB_PICK(sides, sides, 1, 1, 3, 3) - sides);
    *value = both[0] + both[2] * (float)DTDB_UNIT;

    if (slope) {
        dt_point rise = dtdb_bilinear_slope((double[]){posts[0], posts[1], posts[2], posts[3]},
                                            fractions[0], fractions[1]);
        words *= (float)DTDB_UNIT;
        *slope = dtdb_slope_with_change(
            plane, (dt_point){rise.x * base_scale[0], rise.y * base_scale[1]},
            (double[]){words[0], words[1], words[2], words[3]},
            (dtdb_spot){(uint32_t)post[0] % DTDB_MAX_GRID_SIDE, fractions[2]},
            (dtdb_spot){(uint32_t)post[2] % DTDB_MAX_GRID_SIDE, fractions[3]});
    }
    return true;
}

#else

DT_INLINE bool dtdb_quick_value(const dtdb_plane *plane, double x, double y, uint64_t version,
                                float *value, dt_point *slope)
{
    (void)plane, (void)x, (void)y, (void)version, (void)value, (void)slope;
    return false;
}

#endif
#endif
