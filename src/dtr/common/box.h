/* A rectangle of posts by its corners, which is handier for sums than a dtdb_window. */
#ifndef DT_COMMON_BOX_H
#define DT_COMMON_BOX_H

#include <dt/dtdb.h>

/* Both ends are included. */
typedef struct dt_box {
    int32_t x0, y0, x1, y1;
} dt_box;

/* Holds nothing, and adds nothing to a union. */
#define DT_NO_BOX ((dt_box){INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN})

static inline int64_t dt_lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t dt_greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline bool dt_box_is_empty(dt_box box)
{
    return box.x0 > box.x1 || box.y0 > box.y1;
}

static inline bool dt_box_holds(dt_box box, int32_t x, int32_t y)
{
    return x >= box.x0 && x <= box.x1 && y >= box.y0 && y <= box.y1;
}

static inline dt_box dt_box_union(dt_box a, dt_box b)
{
    return (dt_box){dt_lesser(a.x0, b.x0), dt_lesser(a.y0, b.y0), dt_greater(a.x1, b.x1),
                    dt_greater(a.y1, b.y1)};
}

static inline dt_box dt_box_with(dt_box box, int32_t x, int32_t y)
{
    return dt_box_union(box, (dt_box){x, y, x, y});
}

static inline dt_box dt_box_intersection(dt_box a, dt_box b)
{
    dt_box both = {dt_greater(a.x0, b.x0), dt_greater(a.y0, b.y0), dt_lesser(a.x1, b.x1),
                   dt_lesser(a.y1, b.y1)};
    return dt_box_is_empty(both) ? DT_NO_BOX : both;
}

static inline dt_box dt_box_grown(dt_box box, int32_t margin)
{
    if (dt_box_is_empty(box))
        return box;
    return (dt_box){box.x0 - margin, box.y0 - margin,
                    dt_lesser((int64_t)box.x1 + margin, INT32_MAX),
                    dt_lesser((int64_t)box.y1 + margin, INT32_MAX)};
}

static inline dt_box dt_box_of(dtdb_window window)
{
    if (window.columns == 0 || window.rows == 0)
        return DT_NO_BOX;
    return (dt_box){window.column, window.row,
                    dt_lesser((int64_t)window.column + window.columns - 1, INT32_MAX),
                    dt_lesser((int64_t)window.row + window.rows - 1, INT32_MAX)};
}

static inline dtdb_window dt_box_window(dt_box box)
{
    if (dt_box_is_empty(box))
        return (dtdb_window){0};
    return (dtdb_window){box.x0, box.y0, (uint32_t)box.x1 - box.x0 + 1,
                         (uint32_t)box.y1 - box.y0 + 1};
}

static inline size_t dt_box_posts(dt_box box)
{
    dtdb_window window = dt_box_window(box);
    return (size_t)window.columns * window.rows;
}

/* Cuts a box into pieces of at most `side` posts each way. `piece` starts as DT_NO_BOX. */
static inline bool dt_box_next_piece(dt_box box, int32_t side, dt_box *piece)
{
    int64_t x = box.x0, y = box.y0;
    if (!dt_box_is_empty(*piece)) {
        x = piece->x1 < box.x1 ? piece->x1 + 1 : box.x0;
        y = piece->x1 < box.x1 ? piece->y0 : (int64_t)piece->y1 + 1;
    }
    *piece = (dt_box){x, y, dt_lesser(x + side - 1, box.x1), dt_lesser(y + side - 1, box.y1)};
    return y <= box.y1;
}

#endif
