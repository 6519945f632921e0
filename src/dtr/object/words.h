/* Puts things into PDUs, which wait in an outbox for their turn. */
#ifndef DT_OBJECT_WORDS_H
#define DT_OBJECT_WORDS_H

#include "dtr/object/census.h"

/* Start from all zero. */
typedef struct dt_outbox {
    dt_buffer letters;
    size_t next; /* where the first that is unsent begins */
} dt_outbox;

/* A size of 0, from a writer whose PDU did not fit, adds nothing. */
void dt_outbox_put_pdu(dt_outbox *outbox, const uint8_t *pdu, size_t size);
void dt_outbox_put_entity(dt_outbox *outbox, const dt_entity *entity);

static inline size_t dt_outbox_bytes(const dt_outbox *outbox)
{
    return outbox->letters.size - outbox->next;
}

/* Sends the first, of which there must be one. */
dt_status dt_outbox_send(dt_outbox *outbox, dt_entities *entities, dt_error *error);

typedef struct dt_words {
    const dtdb *ground;
    const dt_frame *frame;
    unsigned dis_version;
    const dt_object_settings *settings;
    const dt_census *census;
    dt_outbox *outbox;
} dt_words;

/* All that the settings call for. A thing that has gone since the census gives nothing. */
void dt_words_say(const dt_words *words, const dt_thing *thing);

/* ---- Its parts ---- */

/* The place on the ground as it is now. */
dt_vector dt_words_place(const dt_words *words, dt_point at);

/* A mine list's outline: convex, a little clear of the mines, and of at most DT_MAX_CORNERS. */
#define DT_MAX_CORNERS 48
size_t dt_minefield_outline(dt_mine_list list, dt_point corners[DT_MAX_CORNERS]);

void dt_words_say_minefield_state(const dt_words *words, const dt_thing *field,
                                  const dt_point *corners, size_t corner_count);

/* Answers the query; or with `nack`, gives again those PDUs of its answer that are missing. */
void dt_words_say_mines(const dt_words *words, const dt_thing *field,
                        const dt_minefield_query *query, const dt_minefield_nack *nack);

/* What is sent unasked. */
#define DT_USUAL_QUERY(field_id) ((dt_minefield_query){{field_id}, .filter = DT_FILTER_FUSING})

/* ARL's Set Data PDUs, for a breach or a ding. */
void dt_words_say_set_data(const dt_words *words, const dt_thing *thing);

#endif
