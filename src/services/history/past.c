/* The ground at a past time. A move finds the tiles and records that have a version between the two
 * times, and makes each what it was at the second. */
#include "services/history/internal.h"

#include "services/channel/block.h"
#include "services/channel/changes.h"
#include "util/os_pages.h"

#include <stdlib.h>

/* Tiles or records to a commit: what stays in the cache, and fits an update to a service. */
#define PART (512 - DT_MOST_EXPECTED)

/* libdtdb's limit on max_tiles and max_records. */
#define MOST_ROOM (UINT32_C(1) << 28)

/* A history of this size makes enough tiles to be worth huge pages. */
#define LARGE_BYTES ((size_t)16 << 20)

typedef struct goal {
    uint64_t name;
    uint32_t thing, version;
} goal;

struct dt_past {
    dt_history *history;
    char *memory;
    dtdb *db;
    unsigned generation; /* of the history, when it was last moved */
    bool astray;         /* a move failed part of the way */
    uint32_t position;   /* every version up to this is in the ground, and no later one */

    goal *goals;
    size_t goal_count, goal_capacity;
    dt_buffer has_goal; /* a byte for each thing; all 0 between moves */
    dtdb_edits edits;
    dt_buffer changes;
};

/* Whom a move tells. Either may be NULL. */
typedef struct audience {
    dt_past_watcher *watcher;
    void (*changed)(void *context, const dt_hey_you *change);
    void *context;
} audience;

dt_status dt_past_check_terrain(const dt_past *past, const dtdb *db, dt_error *error)
{
    dt_error why;
    if (dt_terrain_hashes_check(past->history->header.terrain, db, &why) == DT_OK)
        return DT_OK;
    return dt_fail(error, DT_INVALID,
                   "%s was made on other terrain: %s; `dtctl init --like` makes a site with the "
                   "same terrain as another",
                   past->history->path, why.message);
}

static uint32_t doubled(uint32_t room)
{
    return room < MOST_ROOM / 2 ? 2 * room : MOST_ROOM;
}

/* In the middle of a move it holds some of each ground, so it has twice the room. */
static dt_status make_ground(dt_past *past, dtdb_spec spec, dt_error *error)
{
    size_t bytes;
    spec.max_tiles = doubled(spec.max_tiles);
    spec.max_records = doubled(spec.max_records);
    DT_TRY(dtdb_spec_size(&spec, &bytes, error));
    past->memory = calloc(1, bytes + 64);
    if (!past->memory)
        return dt_fail_memory(error);
    if (past->history->size >= LARGE_BYTES)
        dt_pages_will_fill(past->memory, bytes);
    char *aligned = past->memory + (64 - (uintptr_t)past->memory % 64);
    return dtdb_create(&spec, aligned, bytes, &past->db, error);
}

dt_status dt_past_open(dt_history *history, const dtdb_spec *base, dt_past **past, dt_error *error)
{
    dt_past *made = calloc(1, sizeof *made);
    *past = NULL;
    if (!made)
        return dt_fail_memory(error);
    made->history = history;
    made->generation = history->generation;
    dt_status status = make_ground(made, *base, error);
    if (status == DT_OK)
        status = dt_past_check_terrain(made, made->db, error);
    if (status != DT_OK) {
        dt_past_close(made);
        return status;
    }
    *past = made;
    return DT_OK;
}

void dt_past_close(dt_past *past)
{
    if (!past)
        return;
    dtdb_close(past->db);
    free(past->memory);
    free(past->goals);
    dt_buffer_free(&past->has_goal);
    dtdb_edits_free(&past->edits);
    dt_buffer_free(&past->changes);
    free(past);
}

const dtdb *dt_past_ground(const dt_past *past)
{
    return past->db;
}

/* ---- What must change ---- */

static bool make_room_for_goals(dt_past *past)
{
    size_t things = past->history->index.thing_count;
    goal *grown = dt_array_grow(past->goals, &past->goal_capacity, things + 1, sizeof *grown);
    if (!grown)
        return false;
    past->goals = grown;
    size_t more = things > past->has_goal.size ? things - past->has_goal.size : 0;
    void *added = more > 0 ? dt_buffer_extend(&past->has_goal, more) : NULL;
    if (added)
        memset(added, 0, more);
    return added || more == 0;
}

static int compare_goals(const void *a, const void *b)
{
    const goal *left = a, *right = b;
    return (left->name > right->name) - (left->name < right->name);
}

/* Going from the new position towards the old, the first version met of each thing tells its goal.
 */
static void list_goals(dt_past *past, uint32_t position)
{
    const dt_piece_index *index = &past->history->index;
    bool forwards = position > past->position;
    uint32_t count = forwards ? position - past->position : past->position - position;
    past->goal_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = forwards ? position - i : position + 1 + i;
        const dt_version *version = &index->versions[number];
        if (past->has_goal.data[version->thing])
            continue;
        past->has_goal.data[version->thing] = 1;
        past->goals[past->goal_count++] = (goal){index->things[version->thing].name, version->thing,
                                                 forwards ? number : version->before};
    }
    for (size_t i = 0; i < past->goal_count; i++)
        past->has_goal.data[past->goals[i].thing] = 0;
    qsort(past->goals, past->goal_count, sizeof *past->goals, compare_goals);
}

/* ---- From goals to edits ---- */

static void edit_additive(uint32_t *restrict words, const uint32_t *restrict now)
{
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++)
        words[post] -= now[post];
}

/* False if the layer could not hold the words. */
static bool edit_latest(uint32_t *restrict words, const uint32_t *restrict now)
{
    uint32_t unsound = 0;
    for (size_t post = 0; post < DTDB_TILE_POSTS; post++) {
        unsound |= !dt_word_is_sound(words[post]);
        words[post] = words[post] == now[post] ? DTDB_UNTOUCHED : words[post];
    }
    return !unsound;
}

static dt_status edit_tile(dt_past *past, dtdb_tile_id id, uint32_t version, dt_error *error)
{
    const dt_history *history = past->history;
    if (!dtdb_tile_is_valid(past->db, id))
        return dt_fail(error, DT_DAMAGED, "%s holds a tile outside the terrain", history->path);
    dt_twists twists;
    uint32_t words[DTDB_TILE_POSTS], now[DTDB_TILE_POSTS],
        blank = dt_blank_word(past->db, id.layer);
    DT_TRY(dt_history_tile(history, version, &twists, error));
    dt_twists_to_words(&twists, blank, words);
    dtdb_tile_words(past->db, id, now);
    if (memcmp(words, now, sizeof words) == 0)
        return DT_OK;
    if (blank == 0)
        edit_additive(words, now);
    else if (!edit_latest(words, now))
        return dt_history_malformed(history, history->index.versions[version].at, error);
    dtdb_tile_edit *edit = dtdb_edits_tile(&past->edits, past->db, id);
    if (!edit)
        return dt_fail_memory(error);
    memcpy(edit->words, words, sizeof words);
    return DT_OK;
}

static dt_status edit_record(dt_past *past, const dt_piece *any, uint32_t version, dt_error *error)
{
    dtdb_record record = {any->record_kind, any->record_key, .deleted = true}, now;
    if (version != 0)
        DT_TRY(dt_history_record(past->history, version, &record, error));
    if (record.deleted && dtdb_record_get(past->db, record.kind, record.key, &now) != DT_OK)
        return DT_OK;
    return dtdb_edits_add_record(&past->edits, &record) ? DT_OK : dt_fail_memory(error);
}

static dt_status edit_thing(dt_past *past, const goal *wanted, dt_error *error)
{
    dtdb_tile_id id;
    if (dt_tile_of_name(wanted->name, &id))
        return edit_tile(past, id, wanted->version, error);
    dt_piece any =
        dt_history_piece(past->history, past->history->index.things[wanted->thing].latest);
    return edit_record(past, &any, wanted->version, error);
}

/* ---- Moving ---- */

static void tell(const audience *to, dt_hey_you_kind kind, dt_change change)
{
    to->changed(to->context, &(dt_hey_you){kind, change.layer, change.area, change.record_kind,
                                           change.record_key});
}

static dt_status commit(dt_past *past, const audience *to, dt_error *error)
{
    const dtdb_edits *edits = &past->edits;
    if (edits->tile_count + edits->record_count == 0)
        return DT_OK;
    DT_TRY(dtdb_check_room(past->db, edits, error));
    if (to->watcher)
        DT_TRY(to->watcher(to->context, past->db, edits, error));
    dt_buffer_clear(&past->changes);
    if (to->changed)
        dt_changes_list(past->db, edits, &past->changes);
    if (past->changes.failed)
        return dt_fail_memory(error);
    dtdb_commit(past->db, edits);

    const dt_change *changes = (const dt_change *)past->changes.data;
    for (size_t i = 0; to->changed && i < past->changes.size / sizeof *changes; i++)
        tell(to, changes[i].record_kind ? DT_HEY_RECORD : DT_HEY_LAYER, changes[i]);
    return DT_OK;
}

static dt_status edit_a_few(dt_past *past, size_t *next, dt_error *error)
{
    const goal *goals = &past->goals[*next];
    uint32_t versions[DT_MOST_EXPECTED];
    size_t count = 0;
    for (; count < DT_MOST_EXPECTED && *next + count < past->goal_count; count++)
        versions[count] = goals[count].version;
    dt_history_expect(past->history, versions, count);
    *next += count;
    for (size_t i = 0; i < count; i++)
        DT_TRY(edit_thing(past, &goals[i], error));
    return DT_OK;
}

static dt_status reach_goals(dt_past *past, const audience *to, dt_error *error)
{
    for (size_t next = 0; next < past->goal_count;) {
        dtdb_edits_clear(&past->edits);
        while (next < past->goal_count && past->edits.tile_count + past->edits.record_count < PART)
            DT_TRY(edit_a_few(past, &next, error));
        DT_TRY(commit(past, to, error));
    }
    return DT_OK;
}

static dt_status go_to(dt_past *past, int64_t time_us, const audience *to, dt_error *error)
{
    dt_history *history = past->history;
    int64_t start_us = history->header.start_us;
    size_t steps = dt_history_steps_until(history, time_us > start_us ? time_us : start_us);
    DT_TRY(dt_history_index(history, steps, error));
    if (!make_room_for_goals(past))
        return dt_fail_memory(error);
    uint32_t position = steps > 0 ? history->steps[steps - 1].versions_after : 0;
    list_goals(past, position);
    dt_status status = reach_goals(past, to, error);
    past->position = position;
    past->astray = status != DT_OK;
    return status;
}

static bool is_lost(const dt_past *past)
{
    return past->astray || past->generation != past->history->generation;
}

/* By way of the bare base, and then everything has changed, as after a reset. */
static dt_status start_again(dt_past *past, int64_t time_us, const audience *to, dt_error *error)
{
    DT_TRY(dt_past_check_terrain(past, past->db, error));
    dtdb_clear(past->db);
    past->position = 0;
    past->generation = past->history->generation;
    dt_status status = go_to(past, time_us, &(audience){0}, error);
    const dtdb_spec *spec = dtdb_describe(past->db);
    for (dtdb_layer_id layer = 0; to->changed && layer < spec->layer_count; layer++)
        tell(to, DT_HEY_LAYER, (dt_change){spec->extent, layer});
    if (to->changed)
        tell(to, DT_HEY_RECORD, (dt_change){spec->extent});
    return status;
}

dt_status dt_past_move(dt_past *past, int64_t time_us,
                       void (*changed)(void *context, const dt_hey_you *change), void *context,
                       dt_error *error)
{
    const audience to = {.changed = changed, .context = context};
    return (is_lost(past) ? start_again : go_to)(past, time_us, &to, error);
}

dt_status dt_past_move_watched(dt_past *past, int64_t time_us, dt_past_watcher *watcher,
                               void *context, dt_error *error)
{
    if (is_lost(past))
        return dt_fail(error, DT_CONFLICT,
                       "the replay has lost its place in %s, which was folded or reset, or in "
                       "which a move failed; start it again",
                       past->history->path);
    return go_to(past, time_us, &(audience){.watcher = watcher, .context = context}, error);
}
