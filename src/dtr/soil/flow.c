/* Loose soil runs to its angle of repose.
 *
 * The excess between two posts is their drop, less the drop that the repose allows. In its turn a
 * post sheds part of its greatest excess, and deals that out to each neighbour by the excess there
 * over the distance squared, which makes soil spread equally fast in every direction.
 *
 * 1. A post sheds too little to end below those that it feeds. So the sum of the squared heights
 *    falls, and the soil comes to rest without ringing.
 * 2. It never sheds more than its greatest excess. So soil that is added to ground at rest takes
 *    none of that ground with it: no post falls below where it was.
 * 3. Posts take their turns in four colours, by whether x and y are odd. No neighbour of a post has
 *    its colour, so a slide cannot race along the sweep, and a pile stays where it was put. */
#include "dtr/soil/field.h"

#define EVEN_BITS UINT64_C(0x5555555555555555)
#define BORDER DT_NEIGHBOUR_REACH
#define SPAN (2 * BORDER + 1)

/* The neighbours that a post can shed soil to. */
typedef struct outlets {
    int count, greatest;
    int ways[DT_NEIGHBOURS];
    double claims[DT_NEIGHBOURS], all_claims;
    int32_t excess; /* the greatest */
} outlets;

static void set_repose(dt_slump_field *field, float tan_repose)
{
    field->tan_repose = tan_repose;
    for (int k = 0; k < DT_NEIGHBOURS; k++)
        field->allowed[k] = dt_slump_drop(&field->neighbours[k], tan_repose);
}

/* A bit for each neighbour that lies further down than the repose allows. */
static inline unsigned steep_ways(const dt_slump_field *field, const int32_t *post, int x, int y)
{
    unsigned ways = 0;
    if (dt_box_holds(field->clear_of_edges, x, y)) {
#pragma GCC unroll 16
        for (int k = DT_NEIGHBOURS - 1; k >= 0; k--)
            ways = 2 * ways + (*post - post[field->offsets[k]] > field->allowed[k]);
        return ways;
    }
    for (int k = 0; k < DT_NEIGHBOURS; k++)
        if (dt_box_holds(field->whole, x + field->neighbours[k].x, y + field->neighbours[k].y))
            ways |= (unsigned)(*post - post[field->offsets[k]] > field->allowed[k]) << k;
    return ways;
}

/* Only what stands above the lower side of the way counts: soil does not leap a thin wall. */
static inline void find_outlets(const dt_slump_field *field, const int32_t *post, unsigned ways,
                                outlets *found)
{
    found->count = found->greatest = found->excess = 0;
    found->all_claims = 0;
    for (; ways; ways &= ways - 1) {
        int k = __builtin_ctz(ways);
        const dt_neighbour *way = &field->neighbours[k];
        int32_t floor = (int32_t)dt_greater(post[field->offsets[k]] + field->allowed[k],
                                            dt_lesser(post[way->via[0]], post[way->via[1]]));
        int32_t excess = (int32_t)dt_greater(*post - floor, 0);
        found->greatest = excess > found->excess ? k : found->greatest;
        found->excess = (int32_t)dt_greater(excess, found->excess);
        found->ways[found->count] = k;
        found->all_claims += found->claims[found->count++] = excess * way->nearness;
    }
}

/* Half of the excess would level a pair. Less of a great one keeps a tall column from flinging soil
 * along the sixteen directions. More of a slight one sends the last grains all the way down, where
 * they would creep, at the price of a slope that is a tenth of a degree shallow. */
static inline int64_t part_of(int32_t excess, int32_t allowed)
{
    return dt_lesser(excess, dt_lesser(excess / 2, allowed / 2 + excess / 8) + allowed / 256 + 1);
}

/* How much of `wanted` can move. Soil without cohesion is loose all through, down to any rock. */
static inline int64_t yield(const dt_slump_field *field, int x, int y, int64_t wanted)
{
    ptrdiff_t at = dt_slump_index(field, x, y);
    const dt_slump_grid *grid = &field->grid;
    if (!grid->loose || grid->loose[at] >= wanted)
        return wanted;
    if (dt_slump_soil(field, at)->cohesion_kpa > 0)
        return grid->loose[at];
    int64_t cover =
        dt_greater(grid->loose[at], (int64_t)grid->heights[at] - dt_slump_base(field, at));
    return cover < wanted && dt_slump_is_cliff(field, x, y) ? cover : wanted;
}

static inline void hand_over(const dt_slump_grid *grid, ptrdiff_t to, int32_t amount)
{
    grid->heights[to] += amount;
    if (grid->loose)
        grid->loose[to] =
            (int32_t)dt_lesser(dt_greater(grid->loose[to] + amount, 0), DT_SLUMP_MAX_UNITS);
}

/* Gives a post its turn, and returns whether it shed any soil. */
static inline bool shed(dt_slump_field *field, int x, int y)
{
    const dt_slump_grid *grid = &field->grid;
    ptrdiff_t at = dt_slump_index(field, x, y);
    const dt_strength *soil = dt_slump_soil(field, at);
    if (grid->loose && grid->loose[at] <= 0 && soil->cohesion_kpa > 0)
        return false;
    if (soil->tan_repose != field->tan_repose)
        set_repose(field, soil->tan_repose);
    unsigned ways = steep_ways(field, grid->heights + at, x, y);
    if (!ways)
        return false;

    outlets out;
    find_outlets(field, grid->heights + at, ways, &out);
    int32_t amount =
        (int32_t)yield(field, x, y, part_of(out.excess, field->allowed[field->nearest]));
    if (amount <= 0)
        return false;
    hand_over(grid, at, -amount);
    double per_claim = amount / out.all_claims;
    for (int i = 0; i < out.count; i++) {
        int32_t share = (int32_t)(per_claim * out.claims[i]);
        hand_over(grid, at + field->offsets[out.ways[i]], share);
        amount -= share;
    }
    hand_over(grid, at + field->offsets[out.greatest], amount);
    field->stirred = dt_box_with(field->stirred, x, y);
    return true;
}

/* ---- Only the posts that are awake ---- */

/* Post x is bit x + BORDER of its row. */
static inline uint64_t *awake_row(const dt_slump_field *field, int y)
{
    return field->awake + (size_t)(y + BORDER) * field->words_per_row;
}

/* The bits of one word of a row that stand for posts of the box. */
static inline uint64_t bits_within(dt_box posts, int word)
{
    int64_t first = dt_greater(posts.x0 + BORDER - 64 * word, 0);
    int64_t last = dt_lesser(posts.x1 + BORDER - 64 * word, 63);
    return UINT64_MAX << first & UINT64_MAX >> (63 - last);
}

void dt_slump_wake(dt_slump_field *field, dt_box posts)
{
    for (int y = posts.y0; y <= posts.y1; y++)
        for (int word = (posts.x0 + BORDER) / 64; word <= (posts.x1 + BORDER) / 64; word++)
            awake_row(field, y)[word] |= bits_within(posts, word);
}

/* A post that has shed soil may shed more; so may those that took it, and any that lean on it. */
static inline void wake_around(dt_slump_field *field, int x, int y)
{
    const uint64_t run = (1 << SPAN) - 1;
    int shift = x % 64;
    uint64_t *word = awake_row(field, y - BORDER) + x / 64;
    for (int row = 0; row < SPAN; row++, word += field->words_per_row) {
        word[0] |= run << shift;
        if (shift > 64 - SPAN)
            word[1] |= run >> (64 - shift);
    }
}

static void sweep_row(dt_slump_field *field, dt_box posts, int y, uint64_t colour)
{
    uint64_t *row = awake_row(field, y);
    for (int word = (posts.x0 + BORDER) / 64; word <= (posts.x1 + BORDER) / 64; word++) {
        for (uint64_t ahead = colour & bits_within(posts, word); row[word] & ahead;) {
            int bit = __builtin_ctzll(row[word] & ahead), x = 64 * word + bit - BORDER;
            row[word] &= ~(UINT64_C(1) << bit);
            ahead &= UINT64_MAX << bit << 1;
            if (shed(field, x, y))
                wake_around(field, x, y);
        }
    }
}

static const struct {
    int x, y;
} colours[] = {{0, 0}, {1, 1}, {1, 0}, {0, 1}};

void dt_slump_sweep(dt_slump_field *field, dt_box posts)
{
    for (int c = 0; c < 4; c++) {
        dt_box woken = dt_box_intersection(dt_box_grown(field->stirred, BORDER), field->inner);
        posts = dt_box_union(posts, woken);
        for (int y = posts.y0 + (posts.y0 + colours[c].y) % 2; y <= posts.y1; y += 2)
            sweep_row(field, posts, y, EVEN_BITS << colours[c].x);
    }
}

void dt_slump_sweep_plainly(dt_slump_field *field)
{
    for (int c = 0; c < 4; c++)
        for (int y = colours[c].y; y <= field->whole.y1; y += 2)
            for (int x = colours[c].x; x <= field->whole.x1; x += 2)
                shed(field, x, y);
}
