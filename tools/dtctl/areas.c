#include "areas.h"

#include "util/bytes.h"

#include <stdlib.h>

static int compare_areas(const void *a, const void *b)
{
    const area *left = a, *right = b;
    if (left->row != right->row)
        return left->row < right->row ? -1 : 1;
    return (left->column > right->column) - (left->column < right->column);
}

const area *areas_named(const area *areas, size_t count, int32_t column, int32_t row)
{
    return count ? bsearch(&(area){.column = column, .row = row}, areas, count, sizeof *areas,
                           compare_areas)
                 : NULL;
}

static bool collect_tile(void *tiles, dtdb_window tile)
{
    dt_put(tiles, &(area){tile.column, tile.row, tile}, sizeof(area));
    return true;
}

static dtdb_window around_both(dtdb_window a, dtdb_window b)
{
    int64_t east_a = (int64_t)a.column + a.columns, east_b = (int64_t)b.column + b.columns;
    int64_t north_a = (int64_t)a.row + a.rows, north_b = (int64_t)b.row + b.rows;
    int32_t column = a.column < b.column ? a.column : b.column, row = a.row < b.row ? a.row : b.row;
    return (dtdb_window){column, row, (uint32_t)((east_a > east_b ? east_a : east_b) - column),
                         (uint32_t)((north_a > north_b ? north_a : north_b) - row)};
}

/* Disjoint sets of tiles. The first tile of a group leads it, and holds the window around it. */
typedef struct member {
    size_t leader;
    dtdb_window window;
    bool cut; /* it belongs to a group that is too wide */
} member;

static size_t leader_of(member *members, size_t tile)
{
    while (members[tile].leader != tile)
        tile = members[tile].leader = members[members[tile].leader].leader;
    return tile;
}

static void unite(member *members, size_t a, size_t b)
{
    a = leader_of(members, a);
    b = leader_of(members, b);
    size_t first = a < b ? a : b, second = a < b ? b : a;
    members[second].leader = first;
    members[first].window = around_both(members[first].window, members[second].window);
}

static bool share_a_block(const area *a, const area *b)
{
    return a->column / AREA_MOST_POSTS == b->column / AREA_MOST_POSTS &&
           a->row / AREA_MOST_POSTS == b->row / AREA_MOST_POSTS;
}

/* Each tile looks east, and at the three to its north. One that the extent clips has none there. */
static void group(const area *tiles, member *members, size_t count)
{
    int32_t side = 0;
    for (size_t i = 0; i < count; i++) {
        members[i].leader = i;
        members[i].window = tiles[i].window;
        side = side > (int32_t)tiles[i].window.columns ? side : (int32_t)tiles[i].window.columns;
    }
    for (size_t i = 0; i < count; i++) {
        const area *tile = &tiles[i];
        int32_t north = tile->row + (int32_t)tile->window.rows;
        const area *touching[] = {areas_named(tiles, count, tile->column + side, tile->row),
                                  areas_named(tiles, count, tile->column - side, north),
                                  areas_named(tiles, count, tile->column, north),
                                  areas_named(tiles, count, tile->column + side, north)};
        for (size_t k = 0; k < DT_COUNT(touching); k++)
            if (touching[k] && (!members[i].cut || share_a_block(tile, touching[k])))
                unite(members, i, (size_t)(touching[k] - tiles));
    }
}

dt_status areas_find(const dtdb *ground, dtdb_layer_id layer, area **areas, size_t *count,
                     dt_error *error)
{
    dt_buffer collected = {0};
    dt_status status = dtdb_tiles(ground, layer, collect_tile, &collected);
    area *tiles = (area *)collected.data;
    size_t tile_count = collected.size / sizeof *tiles;
    member *members = calloc(tile_count + 1, sizeof *members);
    *areas = NULL;
    *count = 0;
    if (status != DT_OK || collected.failed || !members) {
        dt_buffer_free(&collected);
        free(members);
        return status == DT_OK ? dt_fail_memory(error)
                               : dt_fail_to_read(error, status, "the ground");
    }
    if (tile_count > 0)
        qsort(tiles, tile_count, sizeof *tiles, compare_areas);

    group(tiles, members, tile_count);
    for (size_t i = 0; i < tile_count; i++) {
        dtdb_window whole = members[leader_of(members, i)].window;
        members[i].cut = whole.columns > AREA_MOST_POSTS || whole.rows > AREA_MOST_POSTS;
    }
    group(tiles, members, tile_count);
    for (size_t i = 0; i < tile_count; i++)
        if (members[i].leader == i)
            tiles[(*count)++] = (area){tiles[i].column, tiles[i].row, members[i].window};
    free(members);
    *areas = tiles;
    return DT_OK;
}
