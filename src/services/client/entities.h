/* The inside of a log-on to the Entity Service. */
#ifndef DT_CLIENT_ENTITIES_H
#define DT_CLIENT_ENTITIES_H

#include "services/client/connection.h"
#include "services/dis/entity_protocol.h"
#include "services/dis/frame.h"
#include "services/dis/pdu.h"
#include "util/file.h"

struct dt_entities {
    dt_client *client;
    const dt_entity_board *board;
    double latest_s; /* that the exercise's clock has shown */
    dt_frame *frame;
    char folder[DT_PATH_BYTES];

    enum {
        DT_QUERY_NONE,
        DT_QUERY_ASSERTED,
        DT_QUERY_ANSWERED
    } query;
    dt_entity_filter filter;
    dt_reader sightings; /* those after the block */
    struct {
        size_t count, next;
        const dt_body *bodies[DT_BLOCK]; /* each is the start of its sighting */
        dt_motion motions[DT_BLOCK];
    } block;

    dt_part event_parts[DT_ENTITY_MAX_PARTS];
    dt_news news;
};

#endif
