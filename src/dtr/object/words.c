/* Things as DIS objects, or as the entities that stand in for them. */
#include "dtr/object/words.h"

#include "dtr/crater/note.h"
#include "dtr/object/cut.h"

#include <dt/breach.h>

#define COMPLETE 100     /* per cent */
#define RIM_HEIGHT 0.317 /* of a crater's depth: the peak of craterDTR's rim, 60 / 189 */

/* SISO-REF-010's types. */
static const struct {
    dt_object_form form;
    dt_object_type type;
    const char *marking;
} kinds[DT_THING_BREACH] = {
    [DT_THING_MINEFIELD] = {DT_OBJECT_AREAL, {0, 1, 1, 0}, "MINEFIELD"},
    [DT_THING_DITCH] = {DT_OBJECT_LINEAR, {1, 1, 1, 0}, "DITCH"},
    [DT_THING_LANE] = {DT_OBJECT_LINEAR, {1, 7, 1, 0}, "LANE"},
    [DT_THING_RUBBLE] = {DT_OBJECT_POINT, {1, 3, 2, 0}, "RUBBLE"},
    [DT_THING_CRATER] = {DT_OBJECT_POINT, {1, 1, 3, 0}, "CRATER"},
};

static dt_vector place_on(const dt_words *w, dt_point at, dtdb_part part)
{
    float z = 0;
    dt_point within = dt_rect_nearest(dtdb_describe(w->ground)->extent, at);
    dtdb_area area = dtdb_area_upright(dt_rect_around(within, 0), 1, 1);
    dtdb_query(w->ground, &area, &(dtdb_output){DTDB_ELEVATION, part, .z = &z}, 1, NULL);
    return (dt_vector){at.x, at.y, z};
}

dt_vector dt_words_place(const dt_words *words, dt_point at)
{
    return place_on(words, at, DTDB_VALUE);
}

/* ---- Objects ----
 * They stand on the base, which is the ground that their hearers have. */

static dt_object_part *add_part(const dt_words *w, dt_object *object, dt_point at)
{
    dt_object_part *part = &object->parts[object->part_count++];
    *part = (dt_object_part){place_on(w, at, DTDB_BASE), .general = COMPLETE};
    return part;
}

static void add_strip(const dt_words *w, dt_object *object, const dt_strip *strip)
{
    dt_object_part *part = add_part(w, object, strip->from);
    dt_vector end = place_on(w, strip->to, DTDB_BASE), start = part->position;
    part->length_m = dt_strip_length_m(strip);
    part->angles.heading = atan2(end.x - start.x, end.y - start.y) / DT_DEGREE;
    part->angles.pitch = atan2(end.z - start.z, part->length_m) / DT_DEGREE;
    part->length_m = hypot(part->length_m, end.z - start.z);
    part->width_m = strip->width_m;
    part->depth_m = strip->depth_m;
}

static uint32_t in_a_byte(double number)
{
    return (uint32_t)fmax(1, fmin(round(number), UINT8_MAX));
}

static void describe_crater(const dt_words *w, const dt_thing *thing, dt_object *object)
{
    dtdb_record record;
    dt_crater crater;
    if (dtdb_record_get(w->ground, DT_CRATER_NOTE_KIND, thing->source, &record) != DT_OK ||
        !dt_crater_note_read(&record, &crater))
        return;
    add_part(w, object, crater.centre)->specific =
        in_a_byte(2 * crater.radius_m) | in_a_byte(100 * crater.depth_m) << 8 |
        in_a_byte(100 * RIM_HEIGHT * crater.depth_m) << 16;
}

static void describe_rubble(const dt_words *w, const dt_thing *thing, dt_object *object)
{
    dtdb_record record;
    dt_rubble heap;
    if (dtdb_record_get(w->ground, DT_RUBBLE_KIND, thing->source, &record) == DT_OK &&
        dt_rubble_from_record(&record, &heap))
        add_part(w, object, heap.at);
}

static void describe_cut(const dt_words *w, const dt_thing *thing, dt_object *object)
{
    dtdb_record record;
    dt_cut cut;
    if (dtdb_record_get(w->ground, DT_CUT_KIND, thing->source, &record) == DT_OK &&
        dt_cut_read(&record, &cut))
        for (size_t i = 0; i < cut.strip_count; i++)
            add_strip(w, object, &cut.strips[i]);
}

static void describe_minefield(const dt_words *w, const dt_thing *thing, dt_object *object)
{
    dt_mine_list list = dt_census_field(w->census, thing->source);
    dt_point corners[DT_MAX_CORNERS];
    size_t count = dt_minefield_outline(list, corners);
    for (size_t i = 0; i < count; i++)
        add_part(w, object, corners[i]);
    object->parts->specific = (uint32_t)(list.count < UINT16_MAX ? list.count : UINT16_MAX) << 16;
}

/* All that is known of it is its box. */
static void describe_gone(const dt_words *w, const dt_thing *thing, dt_object *object)
{
    dt_rect box = thing->box;
    const dt_point corners[] = {
        {box.x0, box.y0}, {box.x1, box.y0}, {box.x1, box.y1}, {box.x0, box.y1}};
    for (size_t i = 0; i < DT_COUNT(corners) && object->form == DT_OBJECT_AREAL; i++)
        add_part(w, object, corners[i]);
    if (object->form != DT_OBJECT_AREAL)
        add_part(w, object, dt_rect_centre(box));
    object->parts->general |= DT_OBJECT_DEACTIVATED;
}

static void describe(const dt_words *w, const dt_thing *thing, dt_object *object)
{
    static void (*const describers[])(const dt_words *, const dt_thing *,
                                      dt_object *) = {[DT_THING_MINEFIELD] = describe_minefield,
                                                      [DT_THING_DITCH] = describe_cut,
                                                      [DT_THING_LANE] = describe_cut,
                                                      [DT_THING_RUBBLE] = describe_rubble,
                                                      [DT_THING_CRATER] = describe_crater};
    object->form = kinds[thing->kind].form;
    object->id = thing->id;
    object->update = thing->update;
    object->force = (uint8_t)w->settings->force;
    object->type = kinds[thing->kind].type;
    object->part_count = 0;
    double width_m = thing->box.x1 - thing->box.x0;
    if (thing->kind == DT_THING_CRATER)
        object->type.subcategory = 1 + (width_m >= 2.5) + (width_m >= 5); /* small to large */
    (thing->gone ? describe_gone : describers[thing->kind])(w, thing, object);
}

/* ---- Saying ---- */

/* An entity has no size, so a line becomes the middle of its longest segment. */
static void say_as_entity(const dt_words *w, const dt_thing *thing, const dt_object *object)
{
    const dt_object_part *longest = object->parts;
    for (size_t i = 1; i < object->part_count; i++)
        longest = object->parts[i].length_m > longest->length_m ? &object->parts[i] : longest;
    dt_point at = dt_point_along((dt_point){longest->position.x, longest->position.y},
                                 dt_turn_of((90 - longest->angles.heading) * DT_DEGREE),
                                 longest->length_m * cos(longest->angles.pitch * DT_DEGREE) / 2);
    if (object->form == DT_OBJECT_AREAL)
        at = dt_rect_centre(thing->box);

    dt_dis_type type = w->settings->entity_types[thing->kind];
    dt_entity entity = {thing->id,
                        object->force,
                        DT_RECKON_STATIC,
                        type,
                        type,
                        .appearance = thing->gone ? DT_APPEARANCE_DEACTIVATED : 0,
                        .motion = {place_on(w, at, DTDB_BASE), .angles = longest->angles}};
    snprintf(entity.marking, sizeof entity.marking, "%s", kinds[thing->kind].marking);
    dt_outbox_put_entity(w->outbox, &entity);
}

static void say_as_minefield(const dt_words *w, const dt_thing *thing, const dt_object *area)
{
    dt_point corners[DT_MAX_CORNERS];
    for (size_t i = 0; i < area->part_count; i++)
        corners[i] = (dt_point){area->parts[i].position.x, area->parts[i].position.y};
    dt_words_say_minefield_state(w, thing, corners, area->part_count);
    if (!thing->gone && !w->settings->mines_on_request)
        dt_words_say_mines(w, thing, &DT_USUAL_QUERY(thing->id), NULL);
}

void dt_words_say(const dt_words *words, const dt_thing *thing)
{
    if (thing->kind >= DT_THING_BREACH) {
        dt_words_say_set_data(words, thing);
        return;
    }
    dt_object object;
    describe(words, thing, &object);
    if (object.part_count == 0)
        return;
    if (words->settings->output == DT_OUTPUT_ENTITIES) {
        say_as_entity(words, thing, &object);
        return;
    }
    /* The mines go first, so that a hearer of both need not scatter any over the area. */
    if (thing->kind == DT_THING_MINEFIELD)
        say_as_minefield(words, thing, &object);
    uint8_t pdu[DT_PDU_BYTES];
    dt_outbox_put_pdu(words->outbox, pdu,
                      dt_object_write(&object, words->frame, words->dis_version, pdu));
}
