/* entityServ's part of the status object. Scripts rely on the names in docs/reference/dis.md. */
#include "services/entity/server.h"

static uint64_t sum(const uint64_t counts[256])
{
    uint64_t total = 0;
    for (size_t i = 0; i < 256; i++)
        total += counts[i];
    return total;
}

static void put_settings(const dt_entity_server *server, dt_json_writer *json)
{
    char text[DT_ADDRESS_BYTES];
    const dt_exercise *exercise = &server->exercise;
    dt_json_begin_object(json, "dis");
    dt_json_put_text(json, "address", dt_address_format(text, server->network.to));
    dt_json_put_text(json, "delivery", server->network.delivery);
    dt_json_put_text(json, "interface", exercise->interface);
    dt_json_put_count(json, "exercise", exercise->number);
    snprintf(text, sizeof text, "%u:%u", exercise->site, exercise->application);
    dt_json_put_text(json, "id", text);
    dt_json_put_count(json, "version", exercise->dis_version);
    dt_json_put_bool(json, "frozen", server->board->clock < 0);
    dt_json_put_bool(json, "has_terrain", exercise->has_terrain);
    dt_json_put_count(json, "receive_buffer_bytes", server->network.ears[0].receive_bytes);
    dt_json_end_object(json);
}

static void put_heard(const dt_entity_server *server, const uint64_t other_types[256],
                      dt_json_writer *json)
{
    const dt_entity_counts *counts = &server->counts;
    uint64_t overflowed = 0;
    for (size_t i = 0; i < server->network.ear_count; i++)
        overflowed += dt_udp_overflows(&server->network.ears[i]);
    const struct {
        const char *name;
        uint64_t count;
    } rows[] = {
        {"datagrams", counts->datagrams},
        {"pdus", sum(counts->by_type)},
        {"entity_states", counts->by_type[DT_PDU_STATE]},
        {"entity_updates", counts->by_type[DT_PDU_UPDATE]},
        {"fires", counts->by_type[DT_PDU_FIRE]},
        {"detonations", counts->by_type[DT_PDU_DETONATION]},
        {"collisions", counts->by_type[DT_PDU_COLLISION]},
        {"other_type", sum(other_types)},
        {"other_exercise", sum(counts->by_exercise)},
        {"other_version", counts->other_version},
        {"malformed", counts->malformed},
        {"off_terrain", server->survey.off_terrain},
        {"astray", counts->astray},
        {"out_of_order", counts->hearings[DT_HEARD_LATE]},
        {"unknown_updates", counts->hearings[DT_HEARD_UNKNOWN]},
        {"id_conflicts", counts->hearings[DT_HEARD_OURS]},
        {"over_limit", counts->hearings[DT_HEARD_NO_ROOM]},
        {"overflowed", overflowed},
    };
    dt_json_begin_object(json, "heard");
    for (size_t i = 0; i < DT_COUNT(rows); i++)
        dt_json_put_count(json, rows[i].name, rows[i].count);
    dt_json_end_object(json);
}

static void put_tally(dt_json_writer *json, const char *name, const char *of,
                      const uint64_t counts[256])
{
    dt_json_begin_array(json, name);
    for (size_t i = 0; i < 256; i++) {
        if (counts[i] == 0)
            continue;
        dt_json_begin_object(json, NULL);
        dt_json_put_count(json, of, i);
        dt_json_put_count(json, "pdus", counts[i]);
        dt_json_end_object(json);
    }
    dt_json_end_array(json);
}

void dt_entity_status(void *state, dt_json_writer *json)
{
    const dt_entity_server *server = state;
    const dt_entity_counts *counts = &server->counts;
    uint64_t other_types[256];
    for (unsigned type = 0; type < 256; type++)
        other_types[type] = dt_pdu_type_is_read(type) ? 0 : counts->by_type[type];

    char from[DT_ADDRESS_BYTES];
    put_settings(server, json);
    put_heard(server, other_types, json);
    put_tally(json, "other_exercises", "exercise", counts->by_exercise);
    put_tally(json, "other_types", "type", other_types);
    dt_survey_report(&server->survey, json);
    dt_json_put_text(json, "last_malformed_from",
                     counts->malformed ? dt_address_format(from, counts->last_malformed) : NULL);
    dt_json_put_text(json, "astray_cause", counts->astray_cause);

    dt_json_begin_object(json, "entities");
    dt_json_put_count(json, "present", server->ghosts.present);
    dt_json_put_count(json, "local", server->owners.count);
    dt_json_put_count(json, "max_entities", (uint64_t)server->ghosts.rules.max_entities);
    dt_json_put_count(json, "timed_out", server->ghosts.timed_out);
    dt_json_put_count(json, "deactivated", server->ghosts.deactivated);
    dt_json_end_object(json);

    dt_json_begin_object(json, "sent");
    dt_json_put_count(json, "pdus", counts->sent);
    dt_json_put_count(json, "failed", counts->not_sent);
    dt_json_end_object(json);
    dt_json_put_count(json, "events_dropped", counts->events_dropped);
}
