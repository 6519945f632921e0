/* A mine's key is its field's key above a hash of its place. So every site lays the same mines, a
 * repeat lays none, and one that a plough has moved is not put back. */
#include "dtr/object/mining.h"

#include "dtr/common/counting.h"
#include "dtr/object/outline.h"
#include "util/hash.h"
#include "util/rect.h"

#include <dt/history.h>

#include <stdlib.h>

#define FOOTFALL_KG 10
#define TRIES_FOR_EACH_MINE 64 /* to land within an outline that fills little of its box */

typedef struct field {
    dt_dis_id id;
    bool listed;     /* by Minefield State and Data; otherwise it is an areal object */
    uint16_t update; /* or its sequence number */
    uint16_t mine_types;
    uint32_t mines_laid;
    uint64_t settled; /* stands for the state whose mines were last laid in full; or 0 */
    dt_minefield_axes axes;
    dt_rect box;
} field;

void dt_mining_free(dt_mining *mining)
{
    for (size_t i = 0; i < DT_COUNT(mining->listings); i++) {
        dt_buffer_free(&mining->listings[i].keys);
        dt_buffer_free(&mining->listings[i].types);
    }
    dt_buffer_free(&mining->mines);
    dt_buffer_free(&mining->keys);
}

/* ---- A field's record ---- */

static uint64_t key_of(const field *f)
{
    return dt_hash_add(dt_dis_id_key(f->id), f->listed) >> 32 | 1;
}

static dtdb_record record_of(const field *f)
{
    dtdb_record record = {DT_FOREIGN_FIELD_KIND, key_of(f), .box = f->box};
    dt_buffer out = dt_record_writer(&record, DT_OBJECT_FORMAT);
    dt_record_put_id(&out, f->id);
    dt_put_u8(&out, f->listed);
    dt_put_u16(&out, f->update);
    dt_put_u16(&out, f->mine_types);
    dt_put_u32(&out, f->mines_laid);
    dt_put_u64(&out, f->settled);
    dt_vector o = f->axes.origin;
    dt_angles a = f->axes.angles;
    const double numbers[] = {o.x, o.y, o.z, a.heading, a.pitch, a.roll};
    for (size_t i = 0; i < DT_COUNT(numbers); i++)
        dt_put_f64(&out, numbers[i]);
    record.size = (uint32_t)out.size;
    return record;
}

static bool read_field(const dtdb_record *record, field *f)
{
    dt_reader in = dt_record_reader(record, DT_OBJECT_FORMAT);
    f->id = dt_record_get_id(&in);
    f->listed = dt_get_u8(&in) != 0;
    f->update = dt_get_u16(&in);
    f->mine_types = dt_get_u16(&in);
    f->mines_laid = dt_get_u32(&in);
    f->settled = dt_get_u64(&in);
    double n[6];
    for (size_t i = 0; i < DT_COUNT(n); i++)
        n[i] = dt_get_f64(&in);
    f->axes = (dt_minefield_axes){{n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
    f->box = record->box;
    return !in.failed;
}

/* Fills in the rest from `id` and `listed`, if the ground knows that field. */
static bool recall(const dt_mining *m, field *f)
{
    dtdb_record record;
    return dtdb_record_get(m->dtr->ground, DT_FOREIGN_FIELD_KIND, key_of(f), &record) == DT_OK &&
           read_field(&record, f);
}

static dt_status keep(dt_mining *m, const field *f, dt_error *error)
{
    char cause[DT_CAUSE_BYTES];
    dtdb_record record = record_of(f), old;
    if (dtdb_record_get(m->dtr->ground, record.kind, record.key, &old) == DT_OK &&
        memcmp(old.data, record.data, record.size) == 0)
        return DT_OK;
    return dt_object_records_write(m->dtr, &record, 1,
                                   dt_cause_format(cause, "minefield object", f->id), error);
}

/* ---- Laying and lifting ---- */

/* Notes the mine's key in `keys`, and the mine in m->mines if it is new. */
static void want(dt_mining *m, const field *f, dt_mine mine, dt_buffer *keys)
{
    if (!dt_rect_holds(dtdb_describe(m->dtr->ground)->extent, mine.at))
        return;
    long long x_cm = llround(100 * mine.at.x), y_cm = llround(100 * mine.at.y);
    mine.at = (dt_point){(double)x_cm / 100, (double)y_cm / 100};
    mine.key = key_of(f) << 32 | dt_hash_add(dt_hash_mix((uint64_t)x_cm), (uint64_t)y_cm) >> 32;
    mine.from_file = true;
    if (mine.munition.domain == DT_AGAINST_PEOPLE)
        mine.trigger_kg = FOOTFALL_KG;
    dt_put(keys, &mine.key, sizeof mine.key);
    if (dt_rect_holds(dtdb_describe(m->dtr->ground)->extent, mine.at) &&
        !dt_mine_was_laid(m->dtr->ground, mine.key))
        dt_put(&m->mines, &mine, sizeof mine);
}

static dt_status lay_wanted(dt_mining *m, const field *f, dt_error *error)
{
    char cause[DT_CAUSE_BYTES];
    size_t count = m->mines.size / sizeof(dt_mine);
    if (m->mines.failed)
        return dt_fail_memory(error);
    if (count == 0)
        return DT_OK;
    DT_TRY(dt_mines_lay(m->dtr->terrain, (void *)m->mines.data, count,
                        &(dt_write){.cause = dt_cause_format(cause, "mines laid", f->id)}, error));
    dt_dtr_count(m->dtr, "mines laid", count);
    return DT_OK;
}

static int by_value(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

typedef struct sweep {
    uint64_t field_key;
    const uint64_t *spared;
    size_t spared_count;
    dt_buffer *lifted;
} sweep;

static bool try_mine(void *context, const dt_mine *mine)
{
    const sweep *s = context;
    if (mine->key >> 32 != s->field_key || !dt_mine_is_foreign(mine) ||
        (s->spared_count > 0 &&
         bsearch(&mine->key, s->spared, s->spared_count, sizeof mine->key, by_value)))
        return true;
    dt_mine lifted = *mine;
    lifted.from_file = false; /* so that it leaves no mark, and its owner may lay it again */
    dt_put(s->lifted, &lifted, sizeof lifted);
    return true;
}

/* Lifts the field's mines, but for those whose keys are in `spared`. */
static dt_status lift(dt_mining *m, const field *f, dt_buffer spared, dt_error *error)
{
    char cause[DT_CAUSE_BYTES];
    const dtdb *ground = m->dtr->ground;
    sweep s = {key_of(f), (void *)spared.data, spared.size / sizeof(uint64_t), &m->mines};
    if (s.spared_count > 0)
        qsort(spared.data, s.spared_count, sizeof(uint64_t), by_value);
    dt_buffer_clear(&m->mines);
    DT_TRY(dt_mines_near(ground, dtdb_describe(ground)->extent, try_mine, &s));
    size_t count = m->mines.size / sizeof(dt_mine);
    if (m->mines.failed || spared.failed)
        return dt_fail_memory(error);
    if (count == 0)
        return DT_OK;
    DT_TRY(dt_mines_remove(m->dtr->terrain, (void *)m->mines.data, count,
                           &(dt_write){.cause = dt_cause_format(cause, "mines lifted", f->id)},
                           error));
    dt_dtr_count(m->dtr, "mines lifted", count);
    return DT_OK;
}

static dt_status forget(dt_mining *m, const field *f, dt_error *error)
{
    char cause[DT_CAUSE_BYTES];
    dtdb_record gone = record_of(f);
    gone.deleted = true;
    DT_TRY(lift(m, f, (dt_buffer){0}, error));
    return dt_object_records_write(m->dtr, &gone, 1,
                                   dt_cause_format(cause, "minefield gone", f->id), error);
}

/* ---- One field, told of in two ways ---- */

typedef struct likeness {
    const field *area;
    bool found;
} likeness;

static bool try_listed(void *context, const dtdb_record *record)
{
    likeness *l = context;
    field f;
    l->found = read_field(record, &f) && f.listed && f.mines_laid > 0 &&
               dt_dis_id_key(f.id) >> 16 == dt_dis_id_key(l->area->id) >> 16 &&
               dt_rect_holds(f.box, dt_rect_centre(l->area->box)) &&
               dt_rect_holds(l->area->box, dt_rect_centre(f.box));
    return !l->found;
}

/* Whether its simulator has listed the mines of a field in the same place. */
static bool is_also_listed(const dt_mining *m, const field *area)
{
    likeness l = {area};
    dtdb_records(m->dtr->ground, DT_FOREIGN_FIELD_KIND, area->box, try_listed, &l);
    return l.found;
}

static bool collect_field(void *fields, const dtdb_record *record)
{
    field f;
    if (read_field(record, &f))
        dt_put(fields, &f, sizeof f);
    return true;
}

dt_status dt_mining_review(dt_mining *m, dt_rect area, dt_error *error)
{
    dt_buffer fields = {0};
    dt_status status =
        dtdb_records(m->dtr->ground, DT_FOREIGN_FIELD_KIND, area, collect_field, &fields);
    for (size_t i = 0; i < fields.size / sizeof(field) && status == DT_OK; i++) {
        const field *f = (const field *)(void *)fields.data + i;
        if (dt_id_is_ours(m->dtr, m->settings, f->id) || (!f->listed && is_also_listed(m, f)))
            status = forget(m, f, error);
    }
    dt_buffer_free(&fields);
    return status;
}

/* ---- An areal object ---- */

/* The first mines fall in the same places whatever the count. */
static void scatter(dt_mining *m, const field *f, const dt_point *corners, size_t corner_count,
                    size_t count)
{
    dt_mine mine = dt_mine_default(DT_FUSE_PROXIMITY);
    mine.munition = m->settings->mine;
    uint64_t random = key_of(f);
    for (size_t tries = TRIES_FOR_EACH_MINE * count; count > 0 && tries > 0; tries--) {
        mine.at.x = dt_random_between(&random, f->box.x0, f->box.x1);
        mine.at.y = dt_random_between(&random, f->box.y0, f->box.y1);
        if (dt_outline_holds(corners, corner_count, mine.at)) {
            want(m, f, mine, &m->keys);
            count--;
        }
    }
}

static dt_status lay_area(dt_mining *m, field *f, const dt_point *corners, size_t corner_count,
                          double count, dt_error *error)
{
    if (count > m->settings->max_mines)
        dt_dtr_count(m->dtr, "objects cut down to the largest size", 1);
    dt_buffer_clear(&m->mines);
    dt_buffer_clear(&m->keys);
    scatter(m, f, corners, corner_count, (size_t)fmin(count, m->settings->max_mines));
    if (m->mines.size / sizeof(dt_mine) >= dt_object_records_room(m->dtr->ground))
        return dt_count_outcome(m->dtr, "objects refused for want of records");
    DT_TRY(lay_wanted(m, f, error));
    DT_TRY(lift(m, f, m->keys, error));
    return keep(m, f, error);
}

dt_status dt_mining_take_area(dt_mining *m, const dt_object *object, const dt_shape_row *row,
                              dt_error *error)
{
    field old = {object->id}, f = {object->id, .update = object->update};
    bool known = recall(m, &old);
    if (object->parts->general & DT_OBJECT_DEACTIVATED)
        return known ? forget(m, &old, error) : DT_OK;

    dt_point corners[DT_PDU_MAX_LIST];
    for (size_t i = 0; i < object->part_count; i++) {
        dt_vector at = object->parts[i].position;
        corners[i] = (dt_point){round(100 * at.x) / 100 + 0.0, round(100 * at.y) / 100 + 0.0};
        f.settled = dt_hash_add(dt_hash_add(f.settled, dt_double_bits(corners[i].x)),
                                dt_double_bits(corners[i].y));
    }
    uint32_t given = object->parts->specific >> 16;
    f.settled = dt_hash_add(f.settled, given);
    f.box = dt_outline_box(corners, object->part_count);
    if (known && old.settled == f.settled)
        return DT_OK;
    if (known && dt_update_is_older(f.update, old.update) && dt_rects_meet(f.box, old.box))
        return dt_count_outcome(m->dtr, "objects out of date");
    if (!dt_rects_meet(f.box, dtdb_describe(m->dtr->ground)->extent))
        return known ? forget(m, &old, error) : dt_count_outcome(m->dtr, "minefields outside");
    if (is_also_listed(m, &f))
        return DT_OK;
    double room = dt_outline_area_m2(corners, object->part_count) / (row->width_m * row->width_m);
    return lay_area(m, &f, corners, object->part_count, given ? given : ceil(room), error);
}

/* ---- Minefield State and Data ---- */

static uint64_t settled_at(uint16_t sequence)
{
    return sequence + UINT64_C(1);
}

static dt_point place_of(const dt_mining *m, const field *f, dt_vector offset)
{
    dt_vector at = dt_minefield_to_frame(&f->axes, dt_entities_frame(m->dtr->entities), offset);
    return (dt_point){at.x, at.y};
}

/* A requester is an entity, and ours is the first number that our objects never take. */
static dt_dis_id requester(const dt_mining *m)
{
    const dt_exercise *exercise = dt_entities_exercise(m->dtr->entities);
    return (dt_dis_id){exercise->site, exercise->application, DT_FIRST_NUMBER - 1};
}

static dt_status ask(dt_mining *m, const dt_minefield_state *state, dt_error *error)
{
    m->last_request = m->last_request % UINT8_MAX + 1;
    const dt_minefield_query query = {{state->id, requester(m), m->last_request}, DT_FILTER_FUSING};
    uint8_t pdu[DT_PDU_BYTES];
    return dt_entities_write_pdu(m->dtr->entities, pdu, dt_minefield_query_write(&query, pdu),
                                 error);
}

dt_status dt_mining_take_state(dt_mining *m, const dt_minefield_state *state, dt_error *error)
{
    field f = {state->id, .listed = true};
    bool known = recall(m, &f);
    if (state->appearance & DT_MINEFIELD_DEACTIVATED)
        return known ? forget(m, &f, error) : DT_OK;
    f.update = state->sequence;
    f.mine_types = (uint16_t)state->mine_type_count;
    f.axes = state->axes;
    f.box = dt_rect_around(place_of(m, &f, (dt_vector){0}), 0);
    for (size_t i = 0; i < state->corner_count; i++) {
        dt_point corner = place_of(m, &f, (dt_vector){state->corners[i].x, state->corners[i].y, 0});
        f.box = dt_rect_union(i > 0 ? f.box : DT_NO_RECT, dt_rect_around(corner, 0));
    }
    if (!known && !dt_rects_meet(f.box, dtdb_describe(m->dtr->ground)->extent))
        return dt_count_outcome(m->dtr, "minefields outside");
    if (!known && dt_object_records_room(m->dtr->ground) == 0)
        return dt_count_outcome(m->dtr, "objects refused for want of records");
    DT_TRY(keep(m, &f, error));
    return state->on_request && f.settled != settled_at(f.update) ? ask(m, state, error) : DT_OK;
}

static dt_mine_listing *listing_of(dt_mining *m, const field *f, const dt_minefield_data *data)
{
    dt_mine_listing *l = m->listings, *end = l + DT_COUNT(m->listings);
    while (l < end && l->owner != key_of(f))
        l++;
    if (l == end)
        l = &m->listings[m->listings_begun++ % DT_COUNT(m->listings)];
    if (l->owner != key_of(f) || l->sequence != f->update || l->request != data->request.number) {
        *l = (dt_mine_listing){key_of(f), f->update, data->request.number, .keys = l->keys,
                               .types = l->types};
        dt_buffer_clear(&l->keys);
        dt_buffer_clear(&l->types);
    }
    return l;
}

/* Adds the PDU, whose keys are in m->keys, to its listing. Once that is whole, and has every type
 * of mine that the State named, what it lacks is lifted. */
static dt_status settle(dt_mining *m, field *f, const dt_minefield_data *data, dt_error *error)
{
    dt_mine_listing *l = listing_of(m, f, data);
    if (l->heard[data->pdu_number])
        return DT_OK;
    l->heard[data->pdu_number] = true;
    l->heard_count++;
    dt_put(&l->keys, m->keys.data, m->keys.size);
    size_t at = 0, type_bytes = sizeof data->mine_type;
    while (at < l->types.size && memcmp(l->types.data + at, &data->mine_type, type_bytes) != 0)
        at += type_bytes;
    if (at == l->types.size)
        dt_put(&l->types, &data->mine_type, type_bytes);
    if (l->heard_count < data->pdu_count || l->types.size / type_bytes < f->mine_types)
        return DT_OK;

    l->owner = 0;
    DT_TRY(lift(m, f, l->keys, error));
    f->settled = settled_at(f->update);
    f->mines_laid = (uint32_t)(l->keys.size / sizeof(uint64_t));
    return DT_OK;
}

dt_status dt_mining_take_data(dt_mining *m, const dt_minefield_data *data, dt_error *error)
{
    field f = {data->request.minefield, .listed = true};
    if (!recall(m, &f) || (data->sequence != f.update && data->sequence != 0))
        return dt_count_outcome(m->dtr, "Minefield Data without its State");
    dt_buffer_clear(&m->mines);
    dt_buffer_clear(&m->keys);
    for (const dt_minefield_mine *given = data->mines; given < data->mines + data->mine_count;
         given++) {
        bool pressure = (given->fusing & DT_FUSING_PRIMARY) == DT_FUSING_PRESSURE;
        dt_mine mine = dt_mine_default(pressure ? DT_FUSE_PRESSURE : DT_FUSE_PROXIMITY);
        mine.munition = data->mine_type.kind ? data->mine_type : m->settings->mine;
        mine.at = place_of(m, &f, given->offset);
        want(m, &f, mine, &m->keys);
    }
    size_t fresh = m->mines.size / sizeof(dt_mine);
    bool too_many = fresh > 0 && f.mines_laid + fresh > (size_t)m->settings->max_mines;
    if (too_many || fresh > dt_object_records_room(m->dtr->ground)) {
        dt_count_outcome(m->dtr, too_many ? "objects cut down to the largest size"
                                          : "objects refused for want of records");
    } else {
        DT_TRY(lay_wanted(m, &f, error));
        f.mines_laid += (uint32_t)fresh;
    }
    /* An answer to someone else may leave mines out. */
    bool whole = data->request.number == 0 ||
                 dt_dis_id_key(data->request.requester) == dt_dis_id_key(requester(m));
    if (whole && f.settled != settled_at(f.update))
        DT_TRY(settle(m, &f, data, error));
    return keep(m, &f, error);
}
