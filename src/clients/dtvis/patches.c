#include "patches.h"

#include "posts.h"
#include "websocket.h"

#include "util/clock.h"
#include "util/hash.h"
#include "util/rect.h"

#include <stdlib.h>

#define POSTS_MESSAGE 1
#define SLICE_NS (5 * DT_MS)
#define SLICE_BYTES (64 << 10)
#define FEW_PATCHES 64 /* more than these are found sooner by going through all that are held */
#define COSTLY_REST 3  /* times as long as the work: a flood takes a quarter of a core at most */
#define UNREADABLE_REST_NS (50 * DT_MS)

typedef struct patch {
    uint32_t id;
    patch_place place;
    bool sent;
    post_rect stale;
    uint64_t stale_turn;
    patch_posts *posts; /* NULL while they are all zero */
} patch;

/* In the order in which they are served. */
typedef enum urgency {
    CHANGED,
    WANTED,
    CHANGED_AND_COSTLY
} urgency;

static urgency urgency_of(const scene *s, const patch *one)
{
    return !one->sent                                      ? WANTED
           : field_is_costly(&s->fields[one->place.field]) ? CHANGED_AND_COSTLY
                                                           : CHANGED;
}

static uint64_t key_of(patch_place place)
{
    return dt_hash_add(dt_hash_add(0, (uint64_t)place.field << 32 | place.level),
                       (uint64_t)place.column << 32 | place.row);
}

static double spacing_at(const scene *s, uint32_t level)
{
    return s->spacing_m * (double)(UINT64_C(1) << level);
}

static void mark_stale(patches *p, const scene *s, patch *one, post_rect rect)
{
    if (post_rect_is_empty(rect))
        return;
    if (post_rect_is_empty(one->stale))
        one->stale_turn = ++p->turn;
    one->stale = post_rect_union(one->stale, rect);
    p->has_work[urgency_of(s, one) == CHANGED_AND_COSTLY] = true;
}

/* ---- What the page holds ---- */

void patches_free(patches *p)
{
    for (size_t i = 0; i < p->count; i++)
        free(p->held[i].posts);
    free(p->held);
    dt_key_index_free(&p->by_place);
    *p = (patches){0};
}

static bool index_patch(patches *p, size_t at, patch_place place)
{
    p->levels_held[place.field] |= 1U << place.level;
    return dt_key_index_put(&p->by_place, key_of(place), at);
}

dt_status patches_want(patches *p, const scene *s, uint32_t id, patch_place place, dt_error *error)
{
    if (place.field >= s->field_count || place.level >= s->levels)
        return DT_OK;
    size_t at = dt_key_index_find(&p->by_place, key_of(place));
    if (at != DT_NO_PLACE) {
        free(p->held[at].posts);
    } else if (p->count == MAX_PATCHES) {
        return dt_fail(error, DT_FULL, "a page may hold at most %d patches", MAX_PATCHES);
    } else {
        patch *grown = dt_array_grow(p->held, &p->capacity, p->count + 1, sizeof *grown);
        p->held = grown ? grown : p->held;
        if (!grown || !index_patch(p, p->count, place))
            return dt_fail_memory(error);
        at = p->count++;
    }
    p->held[at] = (patch){id, place};
    mark_stale(p, s, &p->held[at], WHOLE_PATCH);
    return DT_OK;
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

void patches_drop(patches *p, uint32_t *ids, size_t count)
{
    qsort(ids, count, sizeof *ids, compare_ids);
    dt_key_index_clear(&p->by_place);
    memset(p->levels_held, 0, sizeof p->levels_held);
    size_t kept = 0;
    for (size_t i = 0; i < p->count; i++) {
        if (bsearch(&p->held[i].id, ids, count, sizeof *ids, compare_ids)) {
            free(p->held[i].posts);
        } else {
            index_patch(p, kept, p->held[i].place);
            p->held[kept++] = p->held[i];
        }
    }
    p->count = kept;
}

/* ---- What has changed ---- */

/* The posts of one level that an area covers, counted from the extent's corner. An area that
 * reaches an edge takes in all the posts beyond it, since they repeat the edge. */
static dt_rect posts_within(const scene *s, uint32_t level, dt_rect area)
{
    dt_rect e = s->extent;
    double spacing_m = spacing_at(s, level);
    return (dt_rect){
        area.x0 <= e.x0 ? -1 : ceil((area.x0 - e.x0) / spacing_m),
        area.y0 <= e.y0 ? -1 : ceil((area.y0 - e.y0) / spacing_m),
        floor((fmin(area.x1, e.x1) - e.x0) / spacing_m) + (area.x1 >= e.x1 ? PATCH_POSTS : 0),
        floor((fmin(area.y1, e.y1) - e.y0) / spacing_m) + (area.y1 >= e.y1 ? PATCH_POSTS : 0)};
}

static uint8_t within_patch(double post, uint32_t patch_number)
{
    double own = post - (double)patch_number * PATCH_CELLS + 1;
    return own < 0 ? 0 : own > PATCH_POSTS ? PATCH_POSTS : (uint8_t)own;
}

static void mark_posts(patches *p, const scene *s, patch *one, dt_rect posts)
{
    patch_place at = one->place;
    mark_stale(p, s, one,
               (post_rect){within_patch(posts.x0, at.column), within_patch(posts.y0, at.row),
                           within_patch(posts.x1 + 1, at.column),
                           within_patch(posts.y1 + 1, at.row)});
}

static void mark_level(patches *p, const scene *s, uint32_t number, uint32_t level, dt_rect area)
{
    dt_rect posts = posts_within(s, level, area);
    if (dt_rect_is_empty(posts))
        return;
    const patch_place first = {number, level, fmax(0, posts.x0 - 2) / PATCH_CELLS,
                               fmax(0, posts.y0 - 2) / PATCH_CELLS};
    const patch_place last = {number, level, (posts.x1 + 1) / PATCH_CELLS,
                              (posts.y1 + 1) / PATCH_CELLS};
    if ((last.column - first.column + 1.0) * (last.row - first.row + 1.0) > FEW_PATCHES) {
        for (patch *one = p->held; one < p->held + p->count; one++)
            if (one->place.field == number && one->place.level == level)
                mark_posts(p, s, one, posts);
        return;
    }
    for (patch_place place = first; place.row <= last.row; place.row++) {
        for (place.column = first.column; place.column <= last.column; place.column++) {
            size_t at = dt_key_index_find(&p->by_place, key_of(place));
            if (at != DT_NO_PLACE)
                mark_posts(p, s, &p->held[at], posts);
        }
    }
}

void patches_hear(patches *p, const scene *s, const dt_hey_you *change, bool of_water)
{
    for (uint32_t number = 0; number < s->field_count; number++) {
        uint32_t levels = p->levels_held[number];
        dt_rect area = levels ? scene_reach(s, &s->fields[number], change, of_water) : DT_NO_RECT;
        if (dt_rect_is_empty(area) || !dt_rects_meet(area, s->extent))
            continue;
        /* A post of mobility stands for the ground around it too. */
        double cells = s->fields[number].kind == FIELD_MOBILITY ? 1 : 0;
        for (uint32_t level = 0; level < s->levels; level++)
            if (levels >> level & 1)
                mark_level(p, s, number, level, dt_rect_grown(area, cells * spacing_at(s, level)));
    }
}

void patches_doubt(patches *p, const scene *s, unsigned kinds)
{
    for (size_t i = 0; i < p->count; i++)
        if (kinds >> s->fields[p->held[i].place.field].kind & 1)
            mark_stale(p, s, &p->held[i], WHOLE_PATCH);
}

/* ---- Telling the page ---- */

static uint32_t in_steps(float value, double steps_a_unit)
{
    double steps = value * steps_a_unit + 0x1p31 + 0.5;
    return (steps < 0 ? 0 : steps < 0x1p32 ? (uint32_t)steps : UINT32_MAX) - 0x80000000U;
}

/* Reads the stale posts, and gives how they differ from the page's, and where. */
static dt_status compare(const scene *s, const patch *one, patch_posts *differences,
                         post_rect *differing)
{
    const field *f = &s->fields[one->place.field];
    post_rect r = one->stale;
    const lattice posts = {spacing_at(s, one->place.level),
                           (int64_t)one->place.column * PATCH_CELLS + r.column - 1,
                           (int64_t)one->place.row * PATCH_CELLS + r.row - 1,
                           r.end_column - r.column, r.end_row - r.row};
    float values[PATCH_POSTS * PATCH_POSTS];
    DT_TRY(scene_read(s, f, &posts, values));

    const float *value = values;
    double steps_a_unit = 1 / f->step;
    *differing = (post_rect){0};
    for (uint8_t row = r.row; row < r.end_row; row++) {
        post_rect in_row = {.row = row, .end_row = row + 1};
        for (uint8_t column = r.column; column < r.end_column; column++) {
            uint32_t had = one->posts ? one->posts->at[row][column] : 0;
            differences->at[row][column] = in_steps(*value++, steps_a_unit) - had;
            if (differences->at[row][column] != 0) {
                in_row.column = in_row.end_column ? in_row.column : column;
                in_row.end_column = column + 1;
            }
        }
        *differing = post_rect_is_empty(in_row) ? *differing : post_rect_union(*differing, in_row);
    }
    return DT_OK;
}

static dt_status put_patch(const scene *s, patch *one, posts_message *message)
{
    patch_posts differences;
    post_rect r;
    DT_TRY(compare(s, one, &differences, &r));
    if (!post_rect_is_empty(r) && !one->posts && !(one->posts = calloc(1, sizeof *one->posts)))
        return DT_NO_MEMORY;
    for (int row = r.row; row < r.end_row; row++)
        for (int column = r.column; column < r.end_column; column++)
            one->posts->at[row][column] += differences.at[row][column];
    if (!post_rect_is_empty(r) || !one->sent)
        posts_put(message, one->id, r, &differences);
    one->sent = true;
    one->stale = (post_rect){0};
    return DT_OK;
}

typedef struct task {
    urgency urgency;
    patch *patch;
} task;

static int compare_tasks(const void *a, const void *b)
{
    const task *left = a, *right = b;
    if (left->urgency != right->urgency)
        return left->urgency < right->urgency ? -1 : 1;
    return left->patch->stale_turn < right->patch->stale_turn ? -1 : 1;
}

static dt_buffer list_tasks(const patches *p, const scene *s)
{
    dt_buffer tasks = {0};
    for (size_t i = 0; i < p->count; i++)
        if (!post_rect_is_empty(p->held[i].stale))
            dt_put(&tasks, &(task){urgency_of(s, &p->held[i]), &p->held[i]}, sizeof(task));
    if (tasks.size > 0)
        qsort(tasks.data, tasks.size / sizeof(task), sizeof(task), compare_tasks);
    return tasks;
}

int64_t patches_due_ns(const patches *p)
{
    return dt_earlier(p->has_work[0] ? p->due_ns[0] : DT_NEVER,
                      p->has_work[1] ? p->due_ns[1] : DT_NEVER);
}

/* Returns how many of the tasks it did. */
static size_t do_tasks(patches *p, const scene *s, const task *tasks, size_t count,
                       posts_message *message)
{
    int64_t start_ns = dt_clock_ns(), now_ns = start_ns, costly_ns = 0;
    size_t done = 0;
    for (; done < count && now_ns < start_ns + SLICE_NS && message->bytes.size < SLICE_BYTES;
         done++) {
        bool costly = tasks[done].urgency == CHANGED_AND_COSTLY;
        if (costly && start_ns < p->due_ns[1])
            break;
        if (put_patch(s, tasks[done].patch, message) != DT_OK) {
            p->due_ns[0] = p->due_ns[1] = now_ns + UNREADABLE_REST_NS;
            return done;
        }
        int64_t before_ns = now_ns;
        now_ns = dt_clock_ns();
        costly_ns += costly ? now_ns - before_ns : 0;
    }
    if (costly_ns > 0)
        p->due_ns[1] = now_ns + COSTLY_REST * costly_ns;
    return done;
}

void patches_put(patches *p, const scene *s, dt_buffer *out)
{
    if (dt_clock_ns() < patches_due_ns(p))
        return;
    dt_buffer list = list_tasks(p, s);
    posts_message message = {0};
    const task *tasks = (const task *)list.data;
    size_t count = list.size / sizeof *tasks;
    dt_put_u8(&message.bytes, POSTS_MESSAGE);
    size_t done = do_tasks(p, s, tasks, count, &message);
    p->has_work[0] = done < count && tasks[done].urgency != CHANGED_AND_COSTLY;
    p->has_work[1] = done < count && tasks[count - 1].urgency == CHANGED_AND_COSTLY;
    message.bytes.failed |= list.failed;
    if (message.bytes.size > 1 || message.bytes.failed)
        websocket_put(out, WEBSOCKET_BINARY, &message.bytes);
    posts_free(&message);
    dt_buffer_free(&list);
}
