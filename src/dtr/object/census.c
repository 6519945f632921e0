#include "dtr/object/census.h"

#include "dtr/crater/note.h"
#include "dtr/object/cut.h"
#include "dtr/object/mining.h"
#include "util/hash.h"
#include "util/key_index.h"
#include "util/layers.h"

#include <dt/breach.h>

#include <stdlib.h>

#define LEAST_RELIEF 0.1 /* of a crater's depth, below which it counts as filled */

typedef struct taking {
    dt_census *census;
    const dtdb *ground;
    dt_key_index walls;
} taking;

void dt_census_free(dt_census *census)
{
    dt_buffer_free(&census->things);
    dt_buffer_free(&census->mines);
}

bool dt_census_heeds(uint32_t kind)
{
    return kind == 0 || kind == DT_MINE_KIND || kind == DT_CRATER_NOTE_KIND ||
           kind == DT_CUT_KIND || kind == DT_HOLE_KIND || kind == DT_DING_KIND ||
           kind == DT_RUBBLE_KIND || kind == DT_NAME_KIND;
}

/* ---- Minefields ---- */

static bool collect_mine(void *mines, const dt_mine *mine)
{
    if (!dt_mine_is_foreign(mine))
        dt_put(mines, mine, sizeof *mine);
    return true;
}

static int by_field_munition_and_key(const void *left, const void *right)
{
    const dt_mine *a = left, *b = right;
    int order = a->field != b->field ? a->field - b->field
                                     : memcmp(&a->munition, &b->munition, sizeof a->munition);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

/* The first mine whose field is not below that number. */
static size_t first_of(const dt_census *census, uint64_t number)
{
    const dt_mine *mines = (const void *)census->mines.data;
    size_t low = 0, high = census->mines.size / sizeof *mines;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mines[middle].field < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

dt_mine_list dt_census_field(const dt_census *census, uint64_t number)
{
    size_t first = first_of(census, number), count = first_of(census, number + 1) - first;
    return (dt_mine_list){count ? (const dt_mine *)(void *)census->mines.data + first : NULL,
                          count};
}

static uint64_t print_of_mine(const dt_mine *mine)
{
    dt_dis_type t = mine->munition;
    const uint64_t facts[] = {dt_double_bits(mine->at.x),
                              dt_double_bits(mine->at.y),
                              mine->fuse,
                              t.domain,
                              t.country,
                              t.category,
                              t.subcategory,
                              t.specific};
    uint64_t print = mine->key;
    for (size_t i = 0; i < DT_COUNT(facts); i++)
        print = dt_hash_add(print, facts[i]);
    return print;
}

static dt_status list_minefields(dt_census *census, const dtdb *ground)
{
    DT_TRY(dt_mines_near(ground, dtdb_describe(ground)->extent, collect_mine, &census->mines));
    dt_mine *mines = (void *)census->mines.data;
    size_t count = census->mines.size / sizeof *mines;
    if (count > 0)
        qsort(mines, count, sizeof *mines, by_field_munition_and_key);
    for (size_t i = 0; i < count;) {
        dt_thing field = {DT_THING_MINEFIELD, mines[i].field, .box = DT_NO_RECT};
        for (; i < count && mines[i].field == field.source; i++) {
            field.print += print_of_mine(&mines[i]);
            field.box = dt_rect_union(field.box, dt_rect_around(mines[i].at, 0));
        }
        dt_put(&census->things, &field, sizeof field);
    }
    return DT_OK;
}

/* ---- Things that are one record each ---- */

static dt_thing thing_of(dt_thing_kind kind, const dtdb_record *record)
{
    dt_point centre = dt_rect_centre(record->box);
    uint64_t place = dt_hash_add(dt_double_bits(centre.x), dt_double_bits(centre.y));
    return (dt_thing){kind, record->key, dt_hash_bytes(place, record->data, record->size),
                      .box = record->box};
}

static bool list(const taking *t, dt_thing thing)
{
    dt_put(&t->census->things, &thing, sizeof thing);
    return true;
}

static bool list_cut(void *context, const dtdb_record *record)
{
    dt_cut cut;
    return !dt_cut_read(record, &cut) || list(context, thing_of(cut.kind, record));
}

static bool list_rubble(void *context, const dtdb_record *record)
{
    dt_rubble heap;
    return !dt_rubble_from_record(record, &heap) ||
           list(context, thing_of(DT_THING_RUBBLE, record));
}

static bool list_ding(void *context, const dtdb_record *record)
{
    dt_breach ding;
    return !dt_breach_from_record(record, &ding) || list(context, thing_of(DT_THING_DING, record));
}

/* Each breach is sent with all of its wall's triangles, so one for each wall is enough to repeat.
 */
static bool list_breach(void *context, const dtdb_record *record)
{
    taking *t = context;
    dt_breach breach;
    if (!dt_breach_from_record(record, &breach))
        return true;
    dt_thing thing = thing_of(DT_THING_BREACH, record);
    thing.said_once = dt_key_index_find(&t->walls, breach.wall) != DT_NO_PLACE;
    if (!thing.said_once)
        dt_key_index_put(&t->walls, breach.wall, 0);
    return list(t, thing);
}

/* Whether its middle lies hardly lower than its lip, in the change of the ground. */
static bool is_filled(const dtdb *ground, const dt_crater *crater)
{
    double drawn_m = fmax(crater->radius_m, dt_layer_spacing_m(ground, DTDB_ELEVATION));
    float z[9];
    dtdb_area area = dtdb_area_upright(dt_rect_around(crater->centre, drawn_m), 3, 3);
    dt_status status =
        dtdb_query(ground, &area, &(dtdb_output){DTDB_ELEVATION, DTDB_CHANGE, .z = z}, 1, NULL);
    double thinning = crater->radius_m * crater->radius_m / (drawn_m * drawn_m);
    double lip_m = fmaxf(fmaxf(z[1], z[3]), fmaxf(z[5], z[7]));
    return status == DT_OK && lip_m - z[4] < LEAST_RELIEF * thinning * crater->depth_m;
}

static bool list_crater(void *context, const dtdb_record *record)
{
    const taking *t = context;
    dt_crater crater;
    return !dt_crater_note_read(record, &crater) || is_filled(t->ground, &crater) ||
           list(t, thing_of(DT_THING_CRATER, record));
}

dt_status dt_census_take(dt_census *census, const dtdb *ground, const dt_object_settings *settings,
                         dt_error *error)
{
    const struct {
        uint32_t kind;
        bool (*list)(void *, const dtdb_record *);
        bool wanted;
    } sources[] = {{DT_CUT_KIND, list_cut, true},
                   {DT_HOLE_KIND, list_breach, settings->set_data},
                   {DT_RUBBLE_KIND, list_rubble, true},
                   {DT_CRATER_NOTE_KIND, list_crater, true},
                   {DT_DING_KIND, list_ding, settings->set_data}};
    dt_buffer_clear(&census->things);
    dt_buffer_clear(&census->mines);
    taking t = {census, ground};
    dt_status status = list_minefields(census, ground);
    for (size_t i = 0; i < DT_COUNT(sources) && status == DT_OK; i++)
        if (sources[i].wanted)
            status = dtdb_records(ground, sources[i].kind, DT_EVERYWHERE, sources[i].list, &t);
    dt_key_index_free(&t.walls);
    return census->things.failed || census->mines.failed ? dt_fail_memory(error) : status;
}
