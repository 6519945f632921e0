/* Entities, events and changes of the ground. */
#include "line.h"

#include "util/os_udp.h"
#include "util/words.h"

#include <inttypes.h>
#include <math.h>

static void put_parts(printer *out, const dt_part *parts, size_t count)
{
    if (!out->json) {
        put_number(out, "parts", (double)count, count > 0 ? 0 : JSON_ONLY);
        return;
    }
    dt_json_begin_array(&out->line, "parts");
    for (size_t i = 0; i < count; i++) {
        char type[DT_DIS_TEXT_BYTES];
        dt_json_begin_object(&out->line, NULL);
        put_number(out, parts[i].attached ? "station" : "parameter", parts[i].parameter, 0);
        put_number(out, "parent", parts[i].parent, 0);
        put_number(out, "changes", parts[i].changes, 0);
        if (parts[i].attached)
            put_text(out, "type", dt_dis_type_format(type, parts[i].type), true);
        else
            put_number(out, "value", parts[i].value, 0);
        dt_json_end_object(&out->line);
    }
    dt_json_end_array(&out->line);
}

void show_entity(printer *out, const dt_entity *entity, double seconds)
{
    const dt_motion *motion = &entity->motion;
    char type[DT_DIS_TEXT_BYTES];
    begin_line(out, "entity", seconds);
    put_id(out, "id", entity->id);
    put_text(out, "marking", entity->marking, true);
    put_type(out, entity->type);
    put_number(out, "force", entity->force, 0);
    dt_angles true_angles = put_place(out, motion, entity->astray).angles;
    put_heading(out, true_angles.heading, 1);
    put_number(out, "pitch", true_angles.pitch, JSON_ONLY);
    put_number(out, "roll", true_angles.roll, JSON_ONLY);
    put_number(out, "speed",
               hypot(hypot(motion->velocity.x, motion->velocity.y), motion->velocity.z), 1);
    put_triple(out, "angles",
               (dt_vector){motion->angles.heading, motion->angles.pitch, motion->angles.roll});
    put_triple(out, "acceleration", motion->acceleration);
    put_triple(out, "angular_velocity", motion->angular_velocity);
    put_number(out, "algorithm", entity->algorithm, JSON_ONLY);
    put_text(out, "alternative_type", dt_dis_type_format(type, entity->alternative_type), false);
    put_number(out, "appearance", entity->appearance, JSON_ONLY);
    put_number(out, "capabilities", entity->capabilities, JSON_ONLY);
    put_number(out, "age", entity->age_s, JSON_ONLY);
    put_parts(out, entity->parts, entity->part_count);
    put_flag(out, "local", entity->local);
    end_line(out);
}

static void put_descriptor(printer *out, const dt_descriptor *descriptor)
{
    static const char *const kinds[] = {"munition", "expendable", "explosion"};
    put_type(out, descriptor->type);
    put_text(out, "descriptor", kinds[descriptor->kind], descriptor->kind != DT_DESCRIBES_MUNITION);
    if (descriptor->kind == DT_DESCRIBES_MUNITION) {
        put_number(out, "warhead", descriptor->warhead, JSON_ONLY);
        put_number(out, "fuse", descriptor->fuse, JSON_ONLY);
        put_number(out, "quantity", descriptor->quantity, 0);
        put_number(out, "rate", descriptor->rate, JSON_ONLY);
    } else if (descriptor->kind == DT_DESCRIBES_EXPLOSION) {
        put_number(out, "material", descriptor->material, 0);
        put_number(out, "force_kg", descriptor->force_kg, 1);
    }
}

static void put_parties(printer *out, dt_dis_id event, dt_dis_id shooter, dt_dis_id target,
                        dt_dis_id munition)
{
    put_id(out, "id", event);
    put_id(out, "shooter", shooter);
    put_id(out, "target", target);
    put_id(out, "munition", munition);
}

static void put_fire(printer *out, const dt_fire *fire)
{
    put_parties(out, fire->event, fire->shooter, fire->target, fire->munition);
    put_descriptor(out, &fire->descriptor);
    put_place(out, &(dt_motion){.position = fire->position, .velocity = fire->velocity},
              fire->astray);
    put_number(out, "range", fire->range_m, 0);
    put_number(out, "mission", fire->mission, JSON_ONLY);
}

static void put_detonation(printer *out, const dt_detonation *d)
{
    char key[17];
    snprintf(key, sizeof key, "%016" PRIx64, d->event_key);
    put_parties(out, d->event, d->shooter, d->target, d->munition);
    put_descriptor(out, &d->descriptor);
    put_number(out, "result", d->result, 0);
    put_place(out, &(dt_motion){.position = d->position, .velocity = d->velocity}, d->astray);
    put_triple(out, "on_target", d->on_target);
    put_parts(out, d->parts, d->part_count);
    put_text(out, "event_key", key, false);
}

static void put_collision(printer *out, const dt_collision *collision)
{
    put_id(out, "id", collision->event);
    put_id(out, "issuer", collision->issuer);
    put_id(out, "other", collision->other);
    put_flag(out, "elastic", collision->elastic);
    put_number(out, "mass", collision->mass_kg, 0);
    put_triple(out, "velocity", collision->velocity);
    put_triple(out, "contact", collision->contact);
}

static bool put_datum(void *context, const dt_dis_datum *datum)
{
    printer *out = context;
    char hex[2 * 256 + 1] = "";
    for (size_t i = 0; 8 * i < datum->bits && 2 * i + 1 < sizeof hex; i++)
        snprintf(hex + 2 * i, 3, "%02x", datum->value[i]);
    dt_json_begin_object(&out->line, NULL);
    put_number(out, "id", datum->id, 0);
    put_number(out, "bits", datum->bits, 0);
    put_text(out, "hex", hex, true);
    dt_json_end_object(&out->line);
    return true;
}

static void put_pdu(printer *out, const dt_raw_pdu *pdu)
{
    char from[DT_ADDRESS_BYTES];
    put_number(out, "pdu_type", pdu->bytes[2], 0);
    put_number(out, "version", pdu->bytes[0], 0);
    put_number(out, "bytes", (double)pdu->size, 0);
    put_text(out, "from",
             dt_address_format(from, (dt_address){pdu->sender_address, pdu->sender_port}), true);
    if (out->json) {
        dt_json_begin_array(&out->line, "datums");
        dt_dis_datums(pdu->bytes, pdu->size, put_datum, out);
        dt_json_end_array(&out->line);
    }
}

void show_event(printer *out, const dt_event *event)
{
    switch (event->kind) {
    case DT_EVENT_FIRE:
        begin_line(out, "fire", event->seconds);
        put_fire(out, &event->fire);
        break;
    case DT_EVENT_DETONATION:
        begin_line(out, "detonation", event->seconds);
        put_detonation(out, &event->detonation);
        break;
    case DT_EVENT_COLLISION:
        begin_line(out, "collision", event->seconds);
        put_collision(out, &event->collision);
        break;
    case DT_EVENT_CAME:
    case DT_EVENT_WENT:
        begin_line(out, event->kind == DT_EVENT_CAME ? "came" : "went", event->seconds);
        put_id(out, "id", event->presence.id);
        put_type(out, event->presence.type);
        put_number(out, "force", event->presence.force, 0);
        put_flag(out, "timed_out", event->presence.timed_out);
        break;
    case DT_EVENT_FREEZE:
    case DT_EVENT_RESUME:
        begin_line(out, event->kind == DT_EVENT_FREEZE ? "freeze" : "resume", event->seconds);
        break;
    case DT_EVENT_PDU:
    case DT_EVENT_OTHER_PDU:
        begin_line(out, "pdu", event->seconds);
        put_pdu(out, &event->pdu);
        break;
    case DT_EVENT_DROPPED:
        begin_line(out, "dropped", event->seconds);
        put_number(out, "events", (double)event->dropped, 0);
        break;
    }
    end_line(out);
}

void show_attach(printer *out, const dt_attach *attach, double seconds)
{
    char key[17];
    snprintf(key, sizeof key, "%016" PRIx64, attach->bridge);
    begin_line(out, "attach", seconds);
    put_id(out, "id", attach->launcher);
    put_text(out, "action", dt_attach_action_names[attach->action], true);
    put_text(out, "outcome", dt_attach_outcome_names[attach->outcome], true);
    put_number(out, "number", attach->number, JSON_ONLY);
    put_text(out, "bridge", key, attach->bridge != 0);
    put_place(out, &(dt_motion){.position = attach->from}, false);
    int decimals = dt_frame_describe(out->frame)->kind == DT_FRAME_GEODETIC ? 6 : 2;
    put_number(out, "to_x", attach->to.x, decimals);
    put_number(out, "to_y", attach->to.y, decimals);
    put_number(out, "to_z", attach->to.z, JSON_ONLY);
    put_text(out, "reason", attach->reason, attach->reason[0] != '\0');
    end_line(out);
}

void show_hey_you(printer *out, const dt_hey_you *hey_you, const dtdb *ground, double seconds)
{
    const dtdb_spec *spec = dtdb_describe(ground);
    begin_line(out, "terrain", seconds);
    if (hey_you->kind == DT_HEY_RECORD)
        put_number(out, "record_kind", hey_you->record_kind, 0);
    else if (hey_you->layer < spec->layer_count)
        put_text(out, "layer", spec->layers[hey_you->layer].name, true);
    put_number(out, "x0", hey_you->area.x0, 2);
    put_number(out, "y0", hey_you->area.y0, 2);
    put_number(out, "x1", hey_you->area.x1, 2);
    put_number(out, "y1", hey_you->area.y1, 2);
    end_line(out);
}
