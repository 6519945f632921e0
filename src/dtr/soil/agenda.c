#include "dtr/soil/agenda.h"

#include "util/layers.h"

#include <stdlib.h>

#define MAX_WOKEN_POSTS ((size_t)512 * 512)
#define TILES_A_STEP 1024
#define SLACK_POSTS 512 /* what it costs to keep two places apart */

static dt_box *boxes(const dt_buffer *list)
{
    return (dt_box *)list->data;
}

static size_t length(const dt_buffer *list)
{
    return list->size / sizeof(dt_box);
}

void dt_agenda_clear(dt_agenda *agenda)
{
    dt_buffer_clear(&agenda->next);
    dt_buffer_clear(&agenda->tiles);
    agenda->vast = DT_NO_BOX;
}

void dt_agenda_free(dt_agenda *agenda)
{
    dt_buffer_free(&agenda->next);
    dt_buffer_free(&agenda->due);
    dt_buffer_free(&agenda->tiles);
}

bool dt_agenda_is_empty(const dt_agenda *agenda)
{
    return agenda->next.size == 0 && agenda->tiles.size == 0 && dt_box_is_empty(agenda->vast);
}

static bool meet(dt_box a, dt_box b)
{
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

/* A long diagonal ditch is better read in pieces than as the square around it. */
static bool are_worth_joining(dt_box a, dt_box b)
{
    return dt_box_posts(dt_box_union(a, b)) <=
           3 * (dt_box_posts(a) + dt_box_posts(b)) / 2 + SLACK_POSTS;
}

void dt_agenda_keep(dt_agenda *agenda, dt_box posts)
{
    if (dt_box_is_empty(posts))
        return;
    dt_buffer *next = &agenda->next;
    dt_box reach = dt_box_grown(posts, 1);
    for (size_t i = length(next); i-- > 0;) {
        dt_box *other = &boxes(next)[i];
        if (!meet(reach, *other) || !are_worth_joining(posts, *other))
            continue;
        posts = dt_box_union(posts, *other);
        reach = dt_box_grown(posts, 1);
        *other = boxes(next)[length(next) - 1];
        next->size -= sizeof posts;
        i = length(next);
    }
    dt_put(next, &posts, sizeof posts);
}

void dt_agenda_wake(dt_agenda *agenda, dt_box posts)
{
    if (dt_box_posts(posts) > MAX_WOKEN_POSTS)
        agenda->vast = dt_box_union(agenda->vast, dt_box_grown(posts, 1));
    else
        dt_agenda_keep(agenda, posts);
}

static bool list_tile(void *context, dtdb_window window)
{
    dt_agenda *agenda = context;
    dt_box tile = dt_box_of(window);
    if (meet(tile, agenda->vast))
        dt_put(&agenda->tiles, &tile, sizeof tile);
    return true;
}

static int compare_places(const void *left, const void *right)
{
    const dt_box *a = left, *b = right;
    return a->y0 != b->y0 ? (a->y0 > b->y0) - (a->y0 < b->y0) : (a->x0 > b->x0) - (a->x0 < b->x0);
}

/* In rows, so that neighbours come up together. */
static dt_status list_tiles(dt_agenda *agenda, const dtdb *ground, dtdb_layer_id loose)
{
    DT_TRY(dtdb_tiles(ground, DTDB_ELEVATION, list_tile, agenda));
    if (loose != DT_NO_LAYER)
        DT_TRY(dtdb_tiles(ground, loose, list_tile, agenda));
    agenda->vast = DT_NO_BOX;
    if (agenda->tiles.size > 0)
        qsort(agenda->tiles.data, length(&agenda->tiles), sizeof(dt_box), compare_places);
    return DT_OK;
}

dt_status dt_agenda_take(dt_agenda *agenda, const dtdb *ground, dtdb_layer_id loose,
                         const dt_box **places, size_t *count, dt_error *error)
{
    if (agenda->tiles.size == 0 && !dt_box_is_empty(agenda->vast))
        DT_TRY(list_tiles(agenda, ground, loose));
    for (int i = 0; i < TILES_A_STEP && agenda->tiles.size > 0; i++) {
        agenda->tiles.size -= sizeof(dt_box);
        dt_agenda_keep(agenda, boxes(&agenda->tiles)[length(&agenda->tiles)]);
    }
    if (agenda->next.failed || agenda->tiles.failed) {
        dt_agenda_clear(agenda);
        return dt_fail_memory(error);
    }
    dt_buffer spare = agenda->due;
    agenda->due = agenda->next;
    agenda->next = spare;
    dt_buffer_clear(&agenda->next);
    *places = boxes(&agenda->due);
    *count = length(&agenda->due);
    return DT_OK;
}
