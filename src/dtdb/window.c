/* Window reads. The words of one version go first into the caller's arrays, as bits (rule 4 of
 * README.md); the slower work of turning them into values then needs nothing that changes. */
#include "dtdb/window.h"

#include "dtdb/strip.h"
#include "util/cpu.h"

#include <math.h>

uint32_t dtdb_posts_between(const dtdb_plane *plane, int axis, double low, double high,
                            uint32_t *first)
{
    double tolerance = dtdb_edge_tolerance(plane), origin = plane->low[axis];
    double last_post = plane->detail_posts[axis] - 1;
    *first = 0;
    low -= tolerance;
    high += tolerance;
    if (!(low <= high && low <= plane->high[axis] && high >= origin))
        return 0;
    /* A last post that overhangs the extent stands for its edge. */
    double from = low <= origin ? 0 : fmin(ceil((low - origin) / plane->spacing_m), last_post);
    double to = high >= plane->high[axis] ? last_post : floor((high - origin) / plane->spacing_m);
    *first = (uint32_t)from;
    return to >= from ? (uint32_t)(to - from) + 1 : 0;
}

dtdb_window dtdb_window_within(const dtdb *db, dtdb_layer_id layer, dt_rect rect)
{
    if (layer >= db->spec.layer_count)
        return (dtdb_window){0};
    uint32_t column, row;
    uint32_t columns = dtdb_posts_between(&db->planes[layer], DTDB_X, rect.x0, rect.x1, &column);
    uint32_t rows = dtdb_posts_between(&db->planes[layer], DTDB_Y, rect.y0, rect.y1, &row);
    if (columns == 0 || rows == 0)
        return (dtdb_window){0};
    return (dtdb_window){(int32_t)column, (int32_t)row, columns, rows};
}

dt_rect dtdb_window_rect(const dtdb *db, dtdb_layer_id layer, dtdb_window window)
{
    if (layer >= db->spec.layer_count)
        return (dt_rect){0};
    const dtdb_plane *plane = &db->planes[layer];
    return (dt_rect){dtdb_post_position(plane, DTDB_X, window.column),
                     dtdb_post_position(plane, DTDB_Y, window.row),
                     dtdb_post_position(plane, DTDB_X, (int64_t)window.column + window.columns - 1),
                     dtdb_post_position(plane, DTDB_Y, (int64_t)window.row + window.rows - 1)};
}

static uint32_t clip(int64_t post, uint32_t count)
{
    return post < 0 ? 0 : post > count ? count : (uint32_t)post;
}

dtdb_span dtdb_span_of(const dtdb_plane *plane, dtdb_window window)
{
    const uint32_t *posts = plane->detail_posts;
    dtdb_span span = {clip(window.column, posts[DTDB_X]), clip(window.row, posts[DTDB_Y]),
                      clip((int64_t)window.column + window.columns, posts[DTDB_X]),
                      clip((int64_t)window.row + window.rows, posts[DTDB_Y])};
    return dtdb_span_is_empty(span) ? (dtdb_span){0} : span;
}

/* ---- The words ---- */

/* One attempt to see every tile as it was at `version`. After the first, only the tiles that have
 * changed since the attempt before are copied, so each is brief and a busy writer is soon outrun.
 */
typedef struct attempt {
    uint64_t version;
    uint64_t copied_at; /* the arrays hold each tile that has not changed since; 0 at first */
    bool outdated;      /* a tile is newer than `version` */
} attempt;

static void copy_words(const dtdb *db, const dtdb_window_output *out, dtdb_span posts,
                       uint32_t number)
{
    size_t count = posts.x1 - posts.x0;
    for (uint32_t row = posts.y0; row < posts.y1; row++) {
        float *to = out->values + dtdb_window_index(out->window, posts.x0, row);
        if (number == DTDB_ABSENT) {
            memset(to, (int)(db->planes[out->layer].blank & 0xFF), count * sizeof *to);
            continue;
        }
        const dtdb_word *from = &db->store.words[number][dtdb_stored_index(posts.x0, row)];
        for (size_t i = 0; i < count; i++) {
            uint32_t word = DTDB_PEEK(from[i]);
            memcpy(to + i, &word, sizeof word);
        }
    }
}

static dt_status copy_tile(const dtdb *db, const dtdb_window_output *out, dtdb_tile_id id,
                           dtdb_span posts, attempt *a, dt_error *error)
{
    const dtdb_plane *plane = &db->planes[id.layer];
    bool spoilt = a->copied_at == 0;
    for (dtdb_patience patience = {0};;) {
        uint32_t number = dtdb_tile_find(plane, id.x, id.y);
        if (number != DTDB_ASTRAY) {
            const dtdb_tile_head *head = &db->store.heads[number];
            uint64_t sequence = DTDB_ACQUIRE(head->sequence);
            uint64_t changed = dtdb_tile_changed(db, id, number);
            spoilt |= changed > a->copied_at;
            if (spoilt)
                copy_words(db, out, posts, number);
            if (number == DTDB_ABSENT ||
                (DTDB_PEEK(head->key) == dtdb_tile_key(plane, id.x, id.y) &&
                 dtdb_read_held(&head->sequence, sequence))) {
                a->outdated |= changed > a->version;
                return DT_OK;
            }
        }
        DT_TRY(dtdb_wait(db, &patience, error));
    }
}

static dt_status copy_window(const dtdb *db, const dtdb_window_output *out, attempt *a,
                             dt_error *error)
{
    dtdb_span posts = dtdb_span_of(&db->planes[out->layer], out->window);
    dtdb_span tiles = dtdb_span_tiles(posts);
    for (dtdb_tile_id id = {out->layer, 0, tiles.y0}; id.y < tiles.y1; id.y++)
        for (id.x = tiles.x0; id.x < tiles.x1; id.x++)
            DT_TRY(copy_tile(db, out, id, dtdb_span_in_tile(posts, id), a, error));
    return DT_OK;
}

static dt_status copy_windows(const dtdb *db, const dtdb_window_output *outputs, size_t count,
                              uint64_t *version, dt_error *error)
{
    attempt a = {0};
    for (dtdb_patience patience = {0};;) {
        a = (attempt){.version = DTDB_ACQUIRE(db->header->version), .copied_at = a.version};
        for (size_t i = 0; i < count; i++)
            if (outputs[i].part != DTDB_BASE)
                DT_TRY(copy_window(db, &outputs[i], &a, error));
        if (!a.outdated)
            break;
        DT_TRY(dtdb_wait(db, &patience, error));
    }
    if (version)
        *version = a.version;
    return DT_OK;
}

/* ---- The values ---- */

DT_INLINE void convert(dtdb_merge merge, dtdb_part part, const float *restrict base,
                       float *restrict values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, values + i, sizeof word);
        values[i] = dtdb_post_value(merge, part, base[i], word);
    }
}

/* A loop of a fixed length, with no choice left in it, is one that a compiler turns into vectors.
 */
DT_INLINE void convert_by_fours(dtdb_merge merge, dtdb_part part, const float *base, float *values,
                                size_t count)
{
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        convert(merge, part, base + i, values + i, 4);
    convert(merge, part, base + i, values + i, count - i);
}

static void words_to_values(dtdb_merge merge, dtdb_part part, const float *base, float *values,
                            size_t count)
{
    if (part == DTDB_BASE)
        memcpy(values, base, count * sizeof *values);
    else if (merge == DTDB_ADDITIVE && part == DTDB_VALUE)
        convert_by_fours(DTDB_ADDITIVE, DTDB_VALUE, base, values, count);
    else if (merge == DTDB_ADDITIVE)
        convert_by_fours(DTDB_ADDITIVE, DTDB_CHANGE, base, values, count);
    else if (part == DTDB_VALUE)
        convert_by_fours(DTDB_LATEST, DTDB_VALUE, base, values, count);
    else
        convert_by_fours(DTDB_LATEST, DTDB_CHANGE, base, values, count);
}

static void finish_window(const dtdb_plane *plane, const dtdb_window_output *out)
{
    dtdb_span posts = dtdb_span_of(plane, out->window);
    bool needs_base = out->part != DTDB_CHANGE || plane->merge != DTDB_ADDITIVE;
    float base[DTDB_STRIP] = {0};
    dtdb_strip strip;
    for (uint32_t column = posts.x0; column < posts.x1; column += DTDB_STRIP) {
        size_t count = posts.x1 - column < DTDB_STRIP ? posts.x1 - column : DTDB_STRIP;
        if (needs_base)
            dtdb_strip_of_posts(&strip, plane, column, count);
        for (uint32_t row = posts.y0; row < posts.y1; row++) {
            if (needs_base)
                dtdb_strip_base(&strip, &plane->base, dtdb_post_in_base(plane, DTDB_Y, row), base);
            words_to_values(plane->merge, out->part, base,
                            out->values + dtdb_window_index(out->window, column, row), count);
        }
    }
}

static dt_status check_output(const dtdb *db, const dtdb_window_output *out, dt_error *error)
{
    DT_TRY(dtdb_check_layer(db, out->layer, error));
    if ((unsigned)out->part > DTDB_CHANGE)
        return dt_fail(error, DT_INVALID, "a window holds the value, the base or the change");
    if (!out->values && out->window.columns > 0 && out->window.rows > 0)
        return dt_fail(error, DT_INVALID, "a window needs an array for its values");
    return dtdb_check_shape(out->window.columns, out->window.rows, error);
}

dt_status dtdb_window_read(const dtdb *db, const dtdb_window_output *outputs, size_t output_count,
                           uint64_t *version, dt_error *error)
{
    DT_TRY(dtdb_check_alive(db, error));
    for (size_t i = 0; i < output_count; i++)
        DT_TRY(check_output(db, &outputs[i], error));
    for (size_t i = 0; i < output_count; i++) {
        dtdb_window window = outputs[i].window;
        dtdb_span posts = dtdb_span_of(&db->planes[outputs[i].layer], window);
        size_t count = (size_t)window.columns * window.rows;
        if ((size_t)(posts.x1 - posts.x0) * (posts.y1 - posts.y0) < count)
            memset(outputs[i].values, 0, count * sizeof(float));
    }
    DT_TRY(copy_windows(db, outputs, output_count, version, error));
    for (size_t i = 0; i < output_count; i++)
        finish_window(&db->planes[outputs[i].layer], &outputs[i]);
    return DT_OK;
}
