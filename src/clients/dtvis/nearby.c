#include "nearby.h"

#include "feature_kinds.h"
#include "say.h"

#include "util/clock.h"
#include "util/rect.h"

#include <inttypes.h>
#include <stdlib.h>

#define FIRST_RADIUS_M 250
#define MESSAGE_BYTES (128 << 10)
#define REST 3 /* times as long as the work */
#define LEAST_REST_NS (30 * DT_MS)

static feature *list_of(const dt_buffer *list, size_t *count)
{
    *count = list->size / sizeof(feature);
    return (feature *)list->data;
}

static int compare_distances(const void *a, const void *b)
{
    const feature *left = a, *right = b;
    if (left->distance_m != right->distance_m)
        return left->distance_m < right->distance_m ? -1 : 1;
    return (left->key > right->key) - (left->key < right->key);
}

static int compare_names(const void *a, const void *b)
{
    const feature *left = a, *right = b;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return (left->key > right->key) - (left->key < right->key);
}

static void sort_from(dt_buffer *list, size_t first_byte,
                      int (*compare)(const void *, const void *))
{
    if (list->size > first_byte)
        qsort(list->data + first_byte, (list->size - first_byte) / sizeof(feature), sizeof(feature),
              compare);
}

static bool covers(dt_rect outer, dt_rect inner)
{
    return dt_rect_holds(outer, (dt_point){inner.x0, inner.y0}) &&
           dt_rect_holds(outer, (dt_point){inner.x1, inner.y1});
}

/* Looks further and further out, until it has enough of one kind or has looked everywhere. */
static dt_status find_nearest(feature_search *search)
{
    dt_buffer *found = search->found;
    size_t first_byte = found->size;
    size_t end_byte = first_byte + feature_kinds[search->kind].most * sizeof(feature);
    dt_rect rect = dt_rect_around(search->focus, FIRST_RADIUS_M);
    for (;; rect = dt_rect_grown(rect, rect.x1 - rect.x0)) {
        found->size = first_byte;
        DT_TRY(feature_kinds[search->kind].find(search, rect));
        if (found->size >= end_byte || covers(rect, search->scene->extent))
            break;
    }
    if (found->size > end_byte) {
        sort_from(found, first_byte, compare_distances);
        found->size = end_byte;
    }
    return found->failed ? DT_NO_MEMORY : DT_OK;
}

static dt_status find_all(const nearby *n, const scene *s, dt_buffer *found)
{
    feature_search search = {s, n->focus, .found = found};
    for (; feature_kinds[search.kind].find; search.kind++)
        DT_TRY(find_nearest(&search));
    sort_from(found, 0, compare_names);
    return DT_OK;
}

static const feature *find_in(const dt_buffer *list, const feature *one)
{
    size_t count;
    const feature *all = list_of(list, &count);
    return count > 0 ? bsearch(one, all, count, sizeof *one, compare_names) : NULL;
}

static void put_key(dt_json_writer *json, const char *name, const feature *one)
{
    char key[40];
    snprintf(key, sizeof key, "%zu.%" PRIx64, one->kind, one->key);
    dt_json_put_text(json, name, key);
}

static size_t put_gone(const nearby *n, const dt_buffer *found, dt_json_writer *json)
{
    size_t count, gone = 0;
    const feature *shown = list_of(&n->shown, &count);
    dt_json_begin_array(json, "drop");
    for (size_t i = 0; i < count; i++) {
        if (!find_in(found, &shown[i])) {
            put_key(json, NULL, &shown[i]);
            gone++;
        }
    }
    dt_json_end_array(json);
    return gone;
}

static bool put_feature(const scene *s, const feature *one, dt_json_writer *json)
{
    size_t size = json->text.size;
    bool needed_comma = json->needs_comma;
    dt_json_begin_object(json, NULL);
    put_key(json, "key", one);
    bool described = feature_kinds[one->kind].describe(s, one->key, json);
    dt_json_end_object(json);
    if (!described) {
        json->text.size = size;
        json->needs_comma = needed_comma;
    }
    return described;
}

/* One that does not fit in this message is left with no look, so it differs next time. */
static size_t put_changed(nearby *n, const scene *s, dt_buffer *found, dt_json_writer *json)
{
    size_t count, changed = 0;
    feature *all = list_of(found, &count);
    dt_json_begin_array(json, "put");
    for (size_t i = 0; i < count; i++) {
        const feature *had = find_in(&n->shown, &all[i]);
        if (had && had->look == all[i].look)
            continue;
        bool fits = json->text.size < MESSAGE_BYTES;
        if (fits && put_feature(s, &all[i], json))
            changed++;
        else
            all[i].look = 0;
        n->stale |= !fits;
    }
    dt_json_end_array(json);
    return changed;
}

void nearby_put(nearby *n, const scene *s, dt_buffer *out)
{
    int64_t start_ns = dt_clock_ns();
    if (start_ns < nearby_due_ns(n))
        return;
    dt_buffer found = {0};
    if (find_all(n, s, &found) == DT_OK) {
        dt_json_writer json = say_begin("features");
        n->stale = false;
        size_t news = put_gone(n, &found, &json);
        if (news + put_changed(n, s, &found, &json) > 0)
            say_end(&json, out);
        dt_buffer_free(&json.text);
        dt_buffer_free(&n->shown);
        n->shown = found;
    } else {
        dt_buffer_free(&found);
    }
    n->rest_until_ns = start_ns + LEAST_REST_NS + (REST + 1) * (dt_clock_ns() - start_ns);
}

int64_t nearby_due_ns(const nearby *n)
{
    return n->has_focus && n->stale ? n->rest_until_ns : DT_NEVER;
}

void nearby_look(nearby *n, dt_point focus)
{
    n->focus = focus;
    n->has_focus = n->stale = true;
}

void nearby_hear(nearby *n, const dt_hey_you *change, bool of_water)
{
    n->stale |= change->kind == DT_HEY_RECORD && record_is_feature(change->record_kind, of_water);
}

void nearby_free(nearby *n)
{
    dt_buffer_free(&n->shown);
    *n = (nearby){0};
}
