/* Rectangles of detail posts, clipped to a layer. */
#ifndef DTDB_WINDOW_H
#define DTDB_WINDOW_H

#include "dtdb/database.h"

/* The posts from (x0, y0) up to, but not including, (x1, y1). */
typedef struct dtdb_span {
    uint32_t x0, y0, x1, y1;
} dtdb_span;

static inline bool dtdb_span_is_empty(dtdb_span span)
{
    return span.x0 >= span.x1 || span.y0 >= span.y1;
}

/* The posts of the window that the layer has. All zero if there are none. */
dtdb_span dtdb_span_of(const dtdb_plane *plane, dtdb_window window);

/* The tiles that hold a span's posts. */
static inline dtdb_span dtdb_span_tiles(dtdb_span posts)
{
    return (dtdb_span){posts.x0 / DTDB_TILE_SIDE, posts.y0 / DTDB_TILE_SIDE,
                       (posts.x1 + DTDB_TILE_SIDE - 1) / DTDB_TILE_SIDE,
                       (posts.y1 + DTDB_TILE_SIDE - 1) / DTDB_TILE_SIDE};
}

/* Those of a span's posts that lie in one tile. */
static inline dtdb_span dtdb_span_in_tile(dtdb_span posts, dtdb_tile_id id)
{
    uint32_t x = id.x * DTDB_TILE_SIDE, y = id.y * DTDB_TILE_SIDE;
    return (dtdb_span){posts.x0 > x ? posts.x0 : x, posts.y0 > y ? posts.y0 : y,
                       posts.x1 < x + DTDB_TILE_SIDE ? posts.x1 : x + DTDB_TILE_SIDE,
                       posts.y1 < y + DTDB_TILE_SIDE ? posts.y1 : y + DTDB_TILE_SIDE};
}

/* Where a post lies in a window's array. */
static inline size_t dtdb_window_index(dtdb_window window, uint32_t column, uint32_t row)
{
    return (size_t)((int64_t)row - window.row) * window.columns +
           (size_t)((int64_t)column - window.column);
}

/* The detail posts from `low` to `high` along one axis, both included: the first, and how many. */
uint32_t dtdb_posts_between(const dtdb_plane *plane, int axis, double low, double high,
                            uint32_t *first);

/* How near an edge a post may lie, in metres, and count as on it. */
static inline double dtdb_edge_tolerance(const dtdb_plane *plane)
{
    return 1e-6 * plane->spacing_m + plane->slack[DTDB_X] + plane->slack[DTDB_Y];
}

#endif
