/* The commonest read, in a few dozen instructions: one value of an additive, bilinear layer, away
 * from the edges, in a tile that no one is writing. It gives the bits that sample.c gives. */
#ifndef DTDB_QUICK_H
#define DTDB_QUICK_H

#include "dtdb/lanes.h"
#include "dtdb/tiles.h"

#define DTDB_ANY_VERSION 0

/* False for any other read, and unless the tile is as it was at `version`. */
__attribute__((always_inline)) static inline bool dtdb_quick_value(const dtdb *db,
                                                                   const dtdb_plane *plane,
                                                                   double x, double y,
                                                                   uint64_t version, float *value);

#if DTDB_LANES

static inline bool dtdb_quick_value(const dtdb *db, const dtdb_plane *plane, double x, double y,
                                    uint64_t version, float *value)
{
    /* dtdb_spot_at, for both axes at once. One unsigned comparison for each turns away the edges,
     * the outside, NaN, other kinds of layer and an abandoned handle. */
    dtdb_doubles at = (dtdb_doubles){x, y} - (dtdb_doubles){plane->low[0], plane->low[1]};
    dtdb_longs bias = (dtdb_longs)(dtdb_doubles){DTDB_SPOT_BIAS, DTDB_SPOT_BIAS};
    dtdb_doubles base_scale = {plane->base_scale[0], plane->base_scale[1]};
    dtdb_doubles detail_scale = {plane->detail_scale[0], plane->detail_scale[1]};
    dtdb_longs base = (dtdb_longs)(at * base_scale + DTDB_SPOT_BIAS) - bias;
    dtdb_longs detail = (dtdb_longs)(at * detail_scale + DTDB_SPOT_BIAS) - bias;
    if (base[0] - 1 >= DTDB_PEEK(plane->quick_limit[0]) ||
        base[1] - 1 >= DTDB_PEEK(plane->quick_limit[1]))
        return false;

    const float *south = plane->base.posts + (base[1] >> DTDB_SPOT_BITS) * plane->base.columns +
                         (base[0] >> DTDB_SPOT_BITS);
    dtdb_floats posts = dtdb_lanes_pairs(south, south + plane->base.columns);
    dtdb_ints low_bits = DTDB_PICK((dtdb_ints)base, (dtdb_ints)detail, 0, 2, 4, 6);
    dtdb_floats fractions =
        __builtin_convertvector(low_bits & (int32_t)DTDB_SPOT_FRACTION, dtdb_floats) * 0x1p-23f;

    uint32_t column = (uint32_t)(detail[0] >> DTDB_SPOT_BITS);
    uint32_t row = (uint32_t)(detail[1] >> DTDB_SPOT_BITS);
    uint32_t tile_x = column / DTDB_TILE_SIDE, tile_y = row / DTDB_TILE_SIDE;
    uint32_t bucket = dtdb_tile_bucket(db, plane, tile_x, tile_y);
    uint32_t number = DTDB_ACQUIRE(db->buckets[bucket]);
    dtdb_floats words = {0};
    if (number != 0) {
        if (number > db->spec.max_tiles)
            return false;
        const dtdb_tile_head *head = &db->heads[number];
        uint64_t sequence = version ? 0 : DTDB_ACQUIRE(head->sequence);
        if (DTDB_PEEK(head->key) != dtdb_tile_key(plane, tile_x, tile_y))
            return false;
        const dtdb_word *cell = &db->words[number][dtdb_stored_index(column, row)];
        words = dtdb_lanes_from_words(dtdb_lanes_pairs(cell, cell + DTDB_STORED_SIDE));
        if (version ? dtdb_sequence_after(&head->sequence) > 2 * version
                    : !dtdb_read_held(&head->sequence, sequence))
            return false;
    } else if (version && dtdb_freed_since(db, bucket, version)) {
        return false;
    }

    /* dtdb_bilinear, with the base in lanes 0 and 1 and the change in lanes 2 and 3. */
    dtdb_floats lower = DTDB_PICK(posts, words, 0, 1, 4, 5);
    dtdb_floats upper = DTDB_PICK(posts, words, 2, 3, 6, 7);
    dtdb_floats sides = lower + DTDB_PICK(fractions, fractions, 1, 1, 3, 3) * (upper - lower);
    dtdb_floats both = sides + fractions * (DTDB_PICK(sides, sides, 1, 1, 3, 3) - sides);
    *value = both[0] + both[2] * (float)DTDB_UNIT;
    return true;
}

#else

static inline bool dtdb_quick_value(const dtdb *db, const dtdb_plane *plane, double x, double y,
                                    uint64_t version, float *value)
{
    (void)db, (void)plane, (void)x, (void)y, (void)version, (void)value;
    return false;
}

#endif
#endif
