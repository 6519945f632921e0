#include "events.h"

#include "say.h"

#define MAX_TOLD 64 /* at one time; no eye follows more */

static void begin_event(dt_json_writer *json, const char *kind, dt_vector at, dt_vector velocity,
                        dt_dis_type munition, dt_dis_id shooter)
{
    char text[DT_DIS_TEXT_BYTES];
    dt_json_begin_object(json, NULL);
    dt_json_put_text(json, "kind", kind);
    say_place(json, at.x, at.y, at.z);
    say_numbers(json, "velocity", (double[]){velocity.x, velocity.y, velocity.z}, 3);
    dt_json_put_text(json, "munition", dt_dis_type_name(text, munition));
    dt_json_put_text(json, "shooter", dt_dis_id_format(text, shooter));
}

static bool put_event(dt_json_writer *json, const dt_event *event)
{
    const dt_fire *fire = &event->fire;
    const dt_detonation *burst = &event->detonation;
    if (event->kind == DT_EVENT_FIRE && !fire->astray) {
        begin_event(json, "fire", fire->position, fire->velocity, fire->descriptor.type,
                    fire->shooter);
    } else if (event->kind == DT_EVENT_DETONATION && !burst->astray) {
        begin_event(json, "detonation", burst->position, burst->velocity, burst->descriptor.type,
                    burst->shooter);
        dt_json_put_count(json, "result", burst->result);
    } else {
        return false;
    }
    dt_json_end_object(json);
    return true;
}

dt_status events_put(dt_entities *entities, dt_buffer *out)
{
    dt_event event;
    DT_TRY(dt_entities_event(entities, &event, NULL));
    dt_json_writer json = say_begin("events");
    dt_json_begin_array(&json, "list");
    size_t told = 0;
    do
        told += out && told < MAX_TOLD && put_event(&json, &event);
    while (dt_entities_event(entities, &event, NULL) == DT_OK);
    dt_json_end_array(&json);
    if (told > 0)
        say_end(&json, out);
    dt_buffer_free(&json.text);
    return DT_OK;
}
