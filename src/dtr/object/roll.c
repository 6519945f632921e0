#include "dtr/object/roll.h"

#include "util/hash.h"
#include "util/key_index.h"
#include "util/rect.h"

#include <stdlib.h>

typedef struct calling {
    dt_roll *roll;
    const dtdb *ground;
    dt_buffer *records;
    dt_buffer things;     /* the new roll */
    dt_key_index before;  /* the live things of the old one, by name */
    dt_key_index present; /* the names of the new one */
    bool out_of_memory;
    size_t numbers_taken;
    dt_dis_id holders[DT_NUMBERS]; /* of each number; all zero if it is free */
} calling;

void dt_roll_free(dt_roll *roll)
{
    free(roll->things);
    *roll = (dt_roll){0};
}

/* ---- A thing's record ---- */

static uint64_t name_of(const dt_thing *thing)
{
    return dt_hash_add(dt_hash_mix(thing->kind), thing->source);
}

static void write_name(calling *c, const dt_thing *thing)
{
    dtdb_record record = {DT_NAME_KIND, name_of(thing), thing->gone, .box = thing->box};
    dt_buffer out = dt_record_writer(&record, DT_OBJECT_FORMAT);
    dt_put_u8(&out, (uint8_t)thing->kind);
    dt_record_put_id(&out, thing->id);
    dt_put_u16(&out, thing->update);
    dt_put_u64(&out, thing->source);
    dt_put_u64(&out, thing->print);
    record.size = (uint32_t)out.size;
    dt_put(c->records, &record, sizeof record);
}

static bool read_name(const dtdb_record *record, dt_thing *thing)
{
    dt_reader in = dt_record_reader(record, DT_OBJECT_FORMAT);
    *thing = (dt_thing){.kind = dt_get_u8(&in), .box = record->box};
    thing->id = dt_record_get_id(&in);
    thing->update = dt_get_u16(&in);
    thing->source = dt_get_u64(&in);
    thing->print = dt_get_u64(&in);
    return !in.failed && thing->kind < DT_THING_KINDS && thing->id.number >= DT_FIRST_NUMBER &&
           thing->id.number < DT_FIRST_NUMBER + DT_NUMBERS;
}

/* ---- Numbers ---- */

static dt_dis_id *holder_of(calling *c, dt_dis_id id)
{
    return &c->holders[id.number - DT_FIRST_NUMBER];
}

static void enrol(calling *c, const dt_thing *thing)
{
    dt_dis_id *holder = holder_of(c, thing->id);
    c->numbers_taken += holder->number == 0;
    *holder = thing->id;
    dt_put(&c->things, thing, sizeof *thing);
}

/* Numbers go round, so that one is given again as late as can be. */
static uint16_t free_number(calling *c)
{
    uint16_t *last = &c->roll->last_number;
    do
        *last = *last < DT_FIRST_NUMBER || *last == DT_FIRST_NUMBER + DT_NUMBERS - 1
                    ? DT_FIRST_NUMBER
                    : *last + 1;
    while (c->holders[*last - DT_FIRST_NUMBER].number != 0);
    return *last;
}

/* ---- The steps of a call ---- */

/* Passes over a thing that has no name yet; or one whose number another has too, as after a
 * partition. */
static void keep_name(calling *c, dt_thing thing)
{
    dtdb_record record;
    dt_thing named;
    uint64_t name = name_of(&thing);
    if (dtdb_record_get(c->ground, DT_NAME_KIND, name, &record) != DT_OK ||
        !read_name(&record, &named) || holder_of(c, named.id)->number != 0)
        return;
    thing.id = named.id;
    thing.fresh = thing.print != named.print;
    thing.update = thing.fresh ? named.update % UINT16_MAX + 1 : named.update;
    if (thing.fresh)
        write_name(c, &thing);

    size_t place = dt_key_index_find(&c->before, name);
    const dt_thing *old = place == DT_NO_PLACE ? NULL : &c->roll->things[place];
    thing.fresh |= old && (old->fresh || old->update != thing.update);
    thing.said_s = old ? old->said_s : -INFINITY;
    c->out_of_memory |= !dt_key_index_put(&c->present, name, 0);
    enrol(c, &thing);
}

/* Set Data has no way to take a thing back. */
static void bid_farewell(calling *c, dt_thing thing)
{
    if (thing.kind >= DT_THING_BREACH || thing.farewells >= DT_FAREWELLS ||
        dt_dis_id_key(*holder_of(c, thing.id)) == dt_dis_id_key(thing.id))
        return;
    if (!thing.gone) {
        thing.gone = thing.fresh = true;
        thing.update = thing.update % UINT16_MAX + 1;
    }
    enrol(c, &thing);
}

static bool drop_if_orphaned(void *context, const dtdb_record *record)
{
    calling *c = context;
    dt_thing thing;
    if (dt_key_index_find(&c->present, record->key) == DT_NO_PLACE && read_name(record, &thing)) {
        bid_farewell(c, thing);
        thing.gone = true;
        write_name(c, &thing);
    }
    return true;
}

/* Craters and dings leave the last tenth of the numbers to the rarer things. */
static void give_name(calling *c, dt_thing thing, dt_dis_id voice, size_t max_things, size_t *room)
{
    bool common = thing.kind == DT_THING_CRATER || thing.kind == DT_THING_DING;
    if (c->numbers_taken >= max_things - (common ? max_things / 10 : 0) || *room == 0) {
        c->roll->left_out++;
        return;
    }
    --*room;
    thing.id = (dt_dis_id){voice.site, voice.application, free_number(c)};
    thing.update = 1;
    thing.fresh = true;
    write_name(c, &thing);
    enrol(c, &thing);
}

static dt_status call(calling *c, const dt_census *census, dt_dis_id voice, size_t max_things)
{
    dt_roll *roll = c->roll;
    for (size_t i = 0; i < roll->count; i++)
        if (!roll->things[i].gone)
            c->out_of_memory |= !dt_key_index_put(&c->before, name_of(&roll->things[i]), i);

    const dt_thing *listed = (const void *)census->things.data;
    size_t count = census->things.size / sizeof *listed;
    for (size_t i = 0; i < count; i++)
        keep_name(c, listed[i]);
    DT_TRY(dtdb_records(c->ground, DT_NAME_KIND, DT_EVERYWHERE, drop_if_orphaned, c));
    for (size_t i = 0; i < roll->count; i++)
        bid_farewell(c, roll->things[i]);

    for (size_t i = DT_NUMBERS; i > 0 && roll->last_number == 0; i--)
        roll->last_number = c->holders[i - 1].number;
    size_t room = dt_object_records_room(c->ground);
    roll->left_out = 0;
    for (size_t i = 0; i < count; i++)
        if (dt_key_index_find(&c->present, name_of(&listed[i])) == DT_NO_PLACE)
            give_name(c, listed[i], voice, max_things, &room);
    return c->out_of_memory || c->things.failed || c->records->failed ? DT_NO_MEMORY : DT_OK;
}

dt_status dt_roll_call(dt_roll *roll, const dt_census *census, const dtdb *ground, dt_dis_id voice,
                       size_t max_things, dt_buffer *records, dt_error *error)
{
    calling *c = calloc(1, sizeof *c);
    if (!c)
        return dt_fail_memory(error);
    c->roll = roll;
    c->ground = ground;
    c->records = records;
    dt_buffer_clear(records);
    dt_status status = call(c, census, voice, max_things);
    if (status == DT_OK) {
        free(roll->things);
        roll->things = (void *)c->things.data;
        roll->count = c->things.size / sizeof *roll->things;
    } else {
        dt_buffer_free(&c->things);
    }
    dt_key_index_free(&c->before);
    dt_key_index_free(&c->present);
    free(c);
    return status == DT_NO_MEMORY ? dt_fail_memory(error) : status;
}
