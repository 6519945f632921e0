#include "dtdb/strip.h"

#include "dtdb/lanes.h"

void dtdb_strip_of_posts(dtdb_strip *strip, const dtdb_plane *plane, uint32_t first, size_t count)
{
    strip->count = 0;
    for (uint32_t post = first; post < first + count; post++)
        dtdb_strip_add(strip, (dtdb_along){dtdb_post_in_base(plane, DTDB_X, post), {post, 0}});
}

#if DTDB_LANES
/* dtdb_bilinear for four cells. Each argument holds the west and east posts of two. */
static inline dtdb_floats blend(dtdb_floats south_ab, dtdb_floats north_ab, dtdb_floats south_cd,
                                dtdb_floats north_cd, dtdb_floats east, float north)
{
    dtdb_floats ab = south_ab + north * (north_ab - south_ab);
    dtdb_floats cd = south_cd + north * (north_cd - south_cd);
    dtdb_floats left = DTDB_PICK(ab, cd, 0, 2, 4, 6), right = DTDB_PICK(ab, cd, 1, 3, 5, 7);
    return left + east * (right - left);
}
#endif

void dtdb_strip_base(const dtdb_strip *strip, const dtdb_grid *base, dtdb_spot y, float *values)
{
    size_t i = 0, count = strip->count;
    const float *south = base->posts + (size_t)y.post * base->columns;
    for (size_t end = base->surface == DTDB_BITMAP ? count : 0; i < end; i++)
        values[i] = south[strip->base_post[i]];
#if DTDB_LANES
    /* The post after a row's last is read too. It is finite, and its weight is 0. */
    const float *north = y.post + 1 < base->rows ? south + base->columns : south;
    for (size_t end = base->surface == DTDB_BILINEAR ? count : 0; i + 4 <= end; i += 4) {
        const uint32_t *post = &strip->base_post[i];
        dtdb_lanes_store(values + i, blend(dtdb_lanes_pairs(south + post[0], south + post[1]),
                                           dtdb_lanes_pairs(north + post[0], north + post[1]),
                                           dtdb_lanes_pairs(south + post[2], south + post[3]),
                                           dtdb_lanes_pairs(north + post[2], north + post[3]),
                                           dtdb_lanes_load(&strip->base_fraction[i]), y.fraction));
    }
#endif
    for (; i < count; i++)
        values[i] =
            dtdb_grid_value(base, (dtdb_spot){strip->base_post[i], strip->base_fraction[i]}, y);
}

void dtdb_strip_add_change(const dtdb_strip *strip, const dtdb_word *const *columns, dtdb_spot y,
                           float *values)
{
    size_t i = 0, count = strip->count;
    size_t south = dtdb_stored_index(0, y.post), north = south + DTDB_STORED_SIDE;
#if DTDB_LANES
    for (; i + 4 <= count; i += 4) {
        const dtdb_word *a = columns[i], *b = columns[i + 1];
        const dtdb_word *c = columns[i + 2], *d = columns[i + 3];
        dtdb_floats change = blend(dtdb_lanes_from_words(dtdb_lanes_pairs(a + south, b + south)),
                                   dtdb_lanes_from_words(dtdb_lanes_pairs(a + north, b + north)),
                                   dtdb_lanes_from_words(dtdb_lanes_pairs(c + south, d + south)),
                                   dtdb_lanes_from_words(dtdb_lanes_pairs(c + north, d + north)),
                                   dtdb_lanes_load(&strip->detail_fraction[i]), y.fraction);
        dtdb_lanes_store(values + i, dtdb_lanes_load(values + i) + change * (float)DTDB_UNIT);
    }
#endif
    for (; i < count; i++) {
        const dtdb_word *at = columns[i];
        float corners[4] = {
            (float)(int32_t)DTDB_PEEK(at[south]), (float)(int32_t)DTDB_PEEK(at[south + 1]),
            (float)(int32_t)DTDB_PEEK(at[north]), (float)(int32_t)DTDB_PEEK(at[north + 1])};
        values[i] +=
            dtdb_bilinear(corners, strip->detail_fraction[i], y.fraction) * (float)DTDB_UNIT;
    }
}
