/* A hollow is a connected set of cells that are cut to the right depth. One that is long enough is
 * a cut, and takes the key of an earlier cut that lay in it. */
#include "dtr/object/survey.h"

#include "util/hash.h"

#include <dt/mine.h>

#define BLOCKS_AT_ONCE 512
#define MAX_CELLS 250000 /* in one hollow; more is a quarry, and no ditch */
#define LEAST_LENGTH_M 4
#define LEAST_SLENDERNESS 2 /* length over width */
#define NEAR_MINES_M 10     /* for a scrape to be a lane */

typedef struct due_block {
    dt_place_key key;
    bool in_hand;
} due_block;

typedef struct hollow {
    dt_cut cut; /* with no strips if it is none */
    bool vast, claimed;
} hollow;

#define ITEMS(buffer, type) ((type *)(void *)(buffer).data)
#define COUNT(buffer, type) ((buffer).size / sizeof(type))

dt_survey dt_survey_of(const dtdb *ground, const dt_object_settings *settings)
{
    return (dt_survey){settings, dt_lattice_of(ground), .due = {.block_bytes = sizeof(due_block)}};
}

void dt_survey_free(dt_survey *survey)
{
    dt_lattice_clear(&survey->lattice);
    dt_sparse_clear(&survey->due);
    dt_buffer_free(&survey->known);
    dt_buffer_free(&survey->hollows);
    dt_buffer_free(&survey->soundings);
}

/* ---- What is due ---- */

static double margin_m(const dt_survey *s)
{
    return 2 * s->lattice.step_m;
}

static void wake_blocks(dt_survey *s, dt_rect area)
{
    area = dt_rect_grown(area, margin_m(s));
    dt_place_key from =
        dt_lattice_block_of(dt_lattice_nearest(&s->lattice, (dt_point){area.x0, area.y0}));
    dt_place_key to =
        dt_lattice_block_of(dt_lattice_nearest(&s->lattice, (dt_point){area.x1, area.y1}));
    for (int32_t y = from.y; y <= to.y; y++)
        for (int32_t x = from.x; x <= to.x; x++)
            s->out_of_memory |= !dt_sparse_make(&s->due, (dt_place_key){x, y});
}

typedef struct waking {
    dt_survey *survey;
    dt_rect area;
} waking;

static bool wake_tile(void *context, dtdb_window tile)
{
    const waking *w = context;
    dt_rect rect = dtdb_window_rect(w->survey->lattice.ground, DTDB_ELEVATION, tile);
    if (dt_rects_meet(rect, w->area))
        wake_blocks(w->survey, rect);
    return true;
}

static bool wake_cut(void *survey, const dtdb_record *record)
{
    dt_cut cut;
    if (dt_cut_read(record, &cut))
        wake_blocks(survey, dt_rect_around(cut.anchor, 0));
    return true;
}

dt_status dt_survey_wake(dt_survey *s, dt_rect area)
{
    const dtdb *ground = s->lattice.ground;
    area = dt_rect_intersection(area, dtdb_describe(ground)->extent);
    if (dt_rect_is_empty(area))
        return DT_OK;
    double side_m = DT_LATTICE_SIDE * s->lattice.step_m;
    s->out_of_memory = false;
    if (((area.x1 - area.x0) / side_m + 1) * ((area.y1 - area.y0) / side_m + 1) < 64) {
        wake_blocks(s, area);
    } else {
        DT_TRY(dtdb_tiles(ground, DTDB_ELEVATION, wake_tile, &(waking){s, area}));
        DT_TRY(dtdb_records(ground, DT_CUT_KIND, area, wake_cut, s));
    }
    return s->out_of_memory ? DT_NO_MEMORY : DT_OK;
}

/* ---- Hollows ---- */

static bool is_deep_enough(const dt_survey *s, const dt_cell *cell)
{
    bool ditch = cell->depth_m >= s->settings->ditch_depth_m;
    return s->kind == DT_THING_DITCH ? ditch : !ditch && cell->depth_m >= s->settings->lane_depth_m;
}

/* A lane's edges are left out, and with them all of a rut, and the lip of a ditch. */
static bool belongs(dt_survey *s, dt_place_key at)
{
    static const dt_place_key cross[] = {{0, 0}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    size_t count = s->kind == DT_THING_LANE ? DT_COUNT(cross) : 1;
    for (size_t i = 0; i < count; i++)
        if (!is_deep_enough(s, dt_lattice_cell(&s->lattice, (dt_place_key){at.x + cross[i].x,
                                                                           at.y + cross[i].y})))
            return false;
    return true;
}

/* A cell's mark is its hollow's place in the list, plus 1. Lanes and ditches share no cell. */
static hollow *hollow_at(dt_survey *s, dt_place_key at)
{
    uint32_t mark = dt_lattice_cell(&s->lattice, at)->mark;
    return mark ? &ITEMS(s->hollows, hollow)[mark - 1] : NULL;
}

static void sound(dt_survey *s, dt_place_key at)
{
    dt_cell *cell = dt_lattice_cell(&s->lattice, at);
    const dt_sounding sounding = {dt_lattice_place(&s->lattice, at), cell->depth_m};
    cell->mark = (uint32_t)COUNT(s->hollows, hollow);
    dt_put(&s->soundings, &sounding, sizeof sounding);
}

/* Gathers the newest hollow's soundings. It stops early in a vast one, so the rest of that is known
 * by touching it. */
static void flood(dt_survey *s, hollow *h, dt_place_key seed)
{
    dt_buffer_clear(&s->soundings);
    sound(s, seed);
    for (size_t next = 0; next < COUNT(s->soundings, dt_sounding) && !h->vast; next++) {
        dt_point place = ITEMS(s->soundings, dt_sounding)[next].at;
        dt_place_key centre = dt_lattice_nearest(&s->lattice, place);
        h->cut.box = dt_rect_union(h->cut.box, dt_rect_around(place, 0));
        h->vast = next >= MAX_CELLS;
        for (int i = 0; i < 9; i++) {
            dt_place_key at = {centre.x + i % 3 - 1, centre.y + i / 3 - 1};
            const hollow *other = hollow_at(s, at);
            if (other)
                h->vast |= other->vast && other->cut.kind == s->kind;
            else if (belongs(s, at))
                sound(s, at);
        }
    }
}

static void measure(dt_survey *s, dt_cut *cut)
{
    double step_m = s->lattice.step_m, edges_m = s->kind == DT_THING_LANE ? 2 * step_m : 0;
    size_t count = dt_strips_fit(ITEMS(s->soundings, dt_sounding), COUNT(s->soundings, dt_sounding),
                                 step_m, cut->strips);
    double length_m = 0, area_m2 = 0;
    for (dt_strip *strip = cut->strips; strip < cut->strips + count; strip++) {
        dt_turn direction = dt_strip_direction(strip);
        *strip = (dt_strip){dt_point_along(strip->from, direction, -edges_m / 2),
                            dt_point_along(strip->to, direction, edges_m / 2),
                            strip->width_m + edges_m, strip->depth_m};
        length_m += dt_strip_length_m(strip);
        area_m2 += dt_strip_length_m(strip) * strip->width_m;
    }
    /* Strips that were cut from a round or ragged pit add up to a length that it does not have. */
    double across_m = hypot(cut->box.x1 - cut->box.x0, cut->box.y1 - cut->box.y0) + step_m;
    length_m = fmin(length_m, across_m + edges_m);
    bool slender = length_m * length_m >= LEAST_SLENDERNESS * area_m2 * (count > 1 ? 2 : 1);
    if (length_m >= LEAST_LENGTH_M && across_m <= DT_CUT_MAX_SPAN_M && slender)
        cut->strip_count = count;
}

static void explore(dt_survey *s, dt_place_key seed)
{
    if (!belongs(s, seed) || hollow_at(s, seed))
        return;
    hollow *h = dt_buffer_extend(&s->hollows, sizeof *h);
    if (!h)
        return;
    *h = (hollow){
        {.kind = s->kind, .box = DT_NO_RECT, .anchor = dt_lattice_place(&s->lattice, seed)}};
    flood(s, h, seed);
    s->out_of_memory |= s->soundings.failed;
    if (!h->vast && !s->out_of_memory)
        measure(s, &h->cut);
}

static void explore_block(dt_survey *s, dt_place_key block)
{
    for (int32_t y = 0; y < DT_LATTICE_SIDE; y++)
        for (int32_t x = 0; x < DT_LATTICE_SIDE; x++)
            explore(s,
                    (dt_place_key){block.x * DT_LATTICE_SIDE + x, block.y * DT_LATTICE_SIDE + y});
}

/* ---- Hollows and records ---- */

static bool note_known(void *survey, const dtdb_record *record)
{
    dt_survey *s = survey;
    for (size_t i = 0; i < COUNT(s->known, dtdb_record); i++)
        if (ITEMS(s->known, dtdb_record)[i].key == record->key)
            return true;
    dt_put(&s->known, record, sizeof *record);
    return true;
}

static hollow *claim_at(dt_survey *s, dt_point place)
{
    dt_place_key at = dt_lattice_nearest(&s->lattice, place);
    explore(s, at);
    hollow *h = hollow_at(s, at);
    if (!h || h->claimed || h->cut.kind != s->kind || h->cut.strip_count == 0)
        return NULL;
    h->claimed = true;
    return h;
}

/* What has become of an earlier cut; or NULL. */
static hollow *heir_of(dt_survey *s, const dt_cut *old)
{
    s->kind = old->kind;
    hollow *h = claim_at(s, old->anchor);
    if (h)
        h->cut.anchor = dt_lattice_place(&s->lattice, dt_lattice_nearest(&s->lattice, old->anchor));
    for (const dt_strip *strip = old->strips; strip < old->strips + old->strip_count; strip++) {
        dt_turn direction = dt_strip_direction(strip);
        for (int metres = 0; !h && metres < dt_strip_length_m(strip); metres++)
            h = claim_at(s, dt_point_along(strip->from, direction, metres));
    }
    return h;
}

static void follow(dt_survey *s, dtdb_record old, dt_buffer *records)
{
    dt_cut cut;
    if (!dt_cut_read(&old, &cut))
        return;
    hollow *h = heir_of(s, &cut);
    dtdb_record now = old;
    now.deleted = true;
    if (h) {
        h->cut.key = old.key;
        now = dt_cut_record(&h->cut);
    }
    bool moved = dt_rect_centre(now.box).x != dt_rect_centre(old.box).x ||
                 dt_rect_centre(now.box).y != dt_rect_centre(old.box).y;
    if (!h || moved || now.size != old.size || memcmp(now.data, old.data, now.size) != 0)
        dt_put(records, &now, sizeof now);
}

static bool note_mine(void *any, const dt_mine *mine)
{
    (void)mine;
    *(bool *)any = true;
    return false;
}

static bool passes_mines(const dt_survey *s, const dt_cut *cut)
{
    bool any = false;
    for (const dt_strip *strip = cut->strips; strip < cut->strips + cut->strip_count; strip++) {
        dt_turn direction = dt_strip_direction(strip);
        for (int metres = 0; !any && metres < dt_strip_length_m(strip); metres += 2)
            dt_mines_near(
                s->lattice.ground,
                dt_rect_around(dt_point_along(strip->from, direction, metres), NEAR_MINES_M),
                note_mine, &any);
    }
    return any;
}

static void introduce(const dt_survey *s, dt_cut cut, dt_buffer *records)
{
    if (cut.strip_count == 0 || (cut.kind == DT_THING_LANE && !passes_mines(s, &cut)))
        return;
    dtdb_record record;
    cut.key = dt_hash_add(dt_double_bits(cut.anchor.x), dt_double_bits(cut.anchor.y));
    while (dtdb_record_get(s->lattice.ground, DT_CUT_KIND, cut.key, &record) == DT_OK)
        cut.key++;
    record = dt_cut_record(&cut);
    dt_put(records, &record, sizeof record);
}

/* ---- A round ---- */

static bool is_still_due(const void *block)
{
    return !((const due_block *)block)->in_hand;
}

static dt_status look_over(dt_survey *s, dt_buffer *records)
{
    for (size_t i = 0; i < s->due.count && i < BLOCKS_AT_ONCE; i++) {
        due_block *block = s->due.blocks[i];
        block->in_hand = true;
        dt_rect rect = dt_rect_grown(dt_lattice_block_rect(&s->lattice, block->key), margin_m(s));
        DT_TRY(dtdb_records(s->lattice.ground, DT_CUT_KIND, rect, note_known, s));
        for (s->kind = DT_THING_DITCH; s->kind <= DT_THING_LANE; s->kind++)
            explore_block(s, block->key);
    }
    /* A cut that has come to join another finds that one's record only by its own new box. */
    for (size_t i = 0; i < COUNT(s->hollows, hollow); i++) {
        const dt_cut *cut = &ITEMS(s->hollows, hollow)[i].cut;
        if (cut->strip_count > 0)
            DT_TRY(dtdb_records(s->lattice.ground, DT_CUT_KIND, cut->box, note_known, s));
    }
    size_t fresh = COUNT(s->hollows, hollow);
    for (size_t i = 0; i < COUNT(s->known, dtdb_record); i++)
        follow(s, ITEMS(s->known, dtdb_record)[i], records);
    for (size_t i = 0, room = dt_object_records_room(s->lattice.ground); i < fresh; i++)
        if (!ITEMS(s->hollows, hollow)[i].claimed && COUNT(*records, dtdb_record) < room)
            introduce(s, ITEMS(s->hollows, hollow)[i].cut, records);
    return s->lattice.status;
}

dt_status dt_survey_round(dt_survey *s, dt_buffer *records, dt_error *error)
{
    dt_buffer_clear(records);
    dt_buffer_clear(&s->known);
    dt_buffer_clear(&s->hollows);
    s->out_of_memory = false;
    dt_status status = look_over(s, records);
    dt_lattice_clear(&s->lattice);
    if (s->out_of_memory || records->failed || s->known.failed || s->hollows.failed)
        return dt_fail_memory(error);
    if (status == DT_OK)
        dt_sparse_sift(&s->due, is_still_due);
    return status;
}
