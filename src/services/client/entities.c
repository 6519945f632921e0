/* The Entity Service's client interface: the log-on, the frame, and queries. */
#include "services/client/entities.h"

#include "util/rect.h"
#include "util/text.h"

#include <stdlib.h>

static const dt_service_name entity_service = {.program = "entityServ",
                                               .title = "entity service",
                                               .config_file = "eserv.cfg",
                                               .heading = "ESERV_CONFIG_FILE",
                                               .usual_key = DT_ENTITY_KEY};

static dt_status connect_to_service(dt_entities *entities, const dt_logon *logon, dt_error *error)
{
    DT_TRY(dt_connection_open(logon, &entity_service, &entities->client, error));
    size_t bytes = 0;
    entities->board = dt_connection_shared(entities->client, &bytes);
    if (!entities->board || bytes < sizeof *entities->board ||
        entities->board->format != DT_ENTITY_FORMAT)
        return dt_fail(error, DT_UNSUPPORTED,
                       "the entity service is of another release; use that release's library");
    dt_text_copy(entities->folder, sizeof entities->folder, logon->site ? logon->site : ".");
    dt_frame_spec spec = dt_entities_frame_spec(entities, DT_FRAME_TERRAIN);
    return dt_entities_set_frame(entities, &spec, error);
}

dt_status dt_entities_log_on(const dt_logon *logon, dt_entities **entities, dt_error *error)
{
    *entities = calloc(1, sizeof **entities);
    if (!*entities)
        return dt_fail_memory(error);
    dt_status status = connect_to_service(*entities, logon, error);
    if (status != DT_OK) {
        dt_entities_log_off(*entities);
        *entities = NULL;
    }
    return status;
}

void dt_entities_log_off(dt_entities *entities)
{
    if (!entities)
        return;
    if (entities->client)
        dt_connection_close(entities->client);
    dt_frame_close(entities->frame);
    free(entities);
}

dt_client *dt_entities_client(dt_entities *entities)
{
    return entities ? entities->client : NULL;
}

const dt_exercise *dt_entities_exercise(const dt_entities *entities)
{
    return &entities->board->exercise;
}

dt_exercise_time dt_entities_time(dt_entities *entities)
{
    /* A reading that straddles a freeze or a resume is out by a moment. */
    dt_exercise_time now = dt_board_time(entities->board, dt_clock_ns());
    now.seconds = entities->latest_s = fmax(now.seconds, entities->latest_s);
    return now;
}

dt_frame_spec dt_entities_frame_spec(const dt_entities *entities, dt_frame_kind kind)
{
    const dt_exercise *exercise = dt_entities_exercise(entities);
    return (dt_frame_spec){.kind = kind,
                           .extent = exercise->extent,
                           .placement = exercise->placement,
                           .folder = entities->folder};
}

dt_status dt_entities_set_frame(dt_entities *entities, const dt_frame_spec *spec, dt_error *error)
{
    dt_frame *frame;
    DT_TRY(dt_frame_open(spec, &frame, error));
    dt_frame_close(entities->frame);
    entities->frame = frame;
    entities->query = DT_QUERY_NONE;
    return DT_OK;
}

const dt_frame *dt_entities_frame(const dt_entities *entities)
{
    return entities->frame;
}

static dt_vector direction_of(const dt_frame *frame, double x, double y)
{
    dt_vector position = dt_frame_position_to_dis(frame, (dt_vector){x, y, 0});
    return dt_scaled(position, 1 / dt_length(position));
}

/* Gives the question a cone that holds the area, if the area is small and its vertical is the
 * Earth's. The margin covers the lean of that vertical from the radius, up to 100 km high. */
static void loosen_area(const dt_frame *frame, dt_rect area, dt_entity_question *question)
{
    double largest = frame->shape == DT_SHAPE_GLOBE ? 10 : 1e6, angle = 0;
    if (frame->shape == DT_SHAPE_PLANE ||
        !(area.x1 - area.x0 < largest && area.y1 - area.y0 < largest))
        return;
    question->axis = direction_of(frame, (area.x0 + area.x1) / 2, (area.y0 + area.y1) / 2);
    for (int corner = 0; corner < 4; corner++) {
        dt_vector to =
            direction_of(frame, corner & 1 ? area.x1 : area.x0, corner & 2 ? area.y1 : area.y0);
        angle = fmax(angle, dt_length(dt_difference(to, question->axis)));
    }
    question->cosine = cos(1.02 * angle + 400 / DT_WGS84_A);
}

dt_status dt_entities_query_assert(dt_entities *entities, const dt_entity_filter *filter,
                                   dt_error *error)
{
    entities->query = DT_QUERY_NONE;
    entities->filter = filter ? *filter : (dt_entity_filter){0};
    filter = &entities->filter;
    if (filter->within && dt_rect_is_empty(filter->area))
        return dt_fail(error, DT_INVALID, "the filter's area needs x0 <= x1 and y0 <= y1");

    dt_entity_question question = {.kinds = filter->kinds,
                                   .domains = filter->domains,
                                   .forces = filter->forces,
                                   .id = filter->id,
                                   .unsmoothed = filter->unsmoothed};
    if (filter->within)
        loosen_area(entities->frame, filter->area, &question);
    dt_buffer body;
    DT_TRY(dt_connection_begin(entities->client, DT_QUERY, &body, error));
    dt_put(&body, &question, sizeof question);
    DT_TRY(dt_connection_send(entities->client, DT_QUERY, DT_ASK_ENTITIES, &body, error));
    entities->query = DT_QUERY_ASSERTED;
    return DT_OK;
}

dt_status dt_entities_query_wait(dt_entities *entities, dt_error *error)
{
    if (entities->query == DT_QUERY_NONE)
        return dt_fail(error, DT_INVALID, "there is no query to wait for; assert one first");
    if (entities->query == DT_QUERY_ANSWERED)
        return DT_OK;
    DT_TRY(dt_connection_wait(entities->client, DT_QUERY, 0, error));
    DT_TRY(dt_connection_read(entities->client, DT_QUERY, &entities->sightings, error));
    entities->query = DT_QUERY_ANSWERED;
    entities->block.count = entities->block.next = 0;
    return DT_OK;
}

dt_status dt_entities_query(dt_entities *entities, const dt_entity_filter *filter, dt_error *error)
{
    DT_TRY(dt_entities_query_assert(entities, filter, error));
    return dt_entities_query_wait(entities, error);
}

/* Returns whether there were any more. */
static bool convert_block(dt_entities *entities)
{
    dt_reader *sightings = &entities->sightings;
    /* The answer is in another core's cache, and each sighting's place depends on the last. */
    for (size_t at = 0; at < DT_BLOCK * sizeof(dt_sighting) * 5 / 4 && at < sightings->left;
         at += 64)
        __builtin_prefetch(sightings->at + at);
    size_t count = 0;
    while (count < DT_BLOCK && sightings->left >= sizeof(dt_sighting)) {
        const dt_sighting *seen = (const void *)sightings->at;
        if (dt_get(sightings, dt_sighting_bytes(seen->part_count)))
            entities->block.bodies[count++] = &seen->body;
    }
    dt_frame_motions_of_bodies(entities->frame, entities->block.bodies, count,
                               entities->block.motions);
    entities->block.count = count;
    entities->block.next = 0;
    return count > 0;
}

static void fill_in(dt_entity *entity, const dt_sighting *seen, const dt_motion *motion)
{
    entity->id = seen->id;
    entity->force = seen->force;
    entity->algorithm = seen->algorithm;
    entity->type = seen->type;
    entity->alternative_type = seen->alternative_type;
    entity->appearance = seen->appearance;
    entity->capabilities = seen->capabilities;
    memcpy(entity->marking, seen->marking, sizeof entity->marking);
    entity->motion = *motion;
    entity->parts = (const dt_part *)(seen + 1);
    entity->part_count = seen->part_count;
    entity->age_s = seen->age_s;
    entity->local = seen->local;
    entity->astray = dt_globe_is_astray(seen->body.position);
}

dt_status dt_entities_query_read(dt_entities *entities, dt_entity *entity, dt_error *error)
{
    if (entities->query != DT_QUERY_ANSWERED)
        return dt_fail(error, DT_INVALID, "there is no answer to read; assert and wait first");
    while (entities->block.next < entities->block.count || convert_block(entities)) {
        size_t i = entities->block.next++;
        fill_in(entity, (const dt_sighting *)entities->block.bodies[i],
                &entities->block.motions[i]);
        dt_point at = {entity->motion.position.x, entity->motion.position.y};
        if (!entities->filter.within ||
            (!entity->astray && dt_rect_holds(entities->filter.area, at)))
            return DT_OK;
    }
    return DT_END;
}
