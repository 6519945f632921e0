/* The entities as messages, made once in each frame for all the viewers. Whichever viewer first
 * finds the board out of date asks the Entity Service, and the others copy what it put up. */
#ifndef DTVIS_BOARD_H
#define DTVIS_BOARD_H

#include "settings.h"

#include "util/key_index.h"

#include <dt/entity.h>

#include <pthread.h>

typedef struct posting {
    dt_buffer message, draft;
    uint64_t version; /* rises when the message changes */
} posting;

/* Start from all zero but the mutex. */
typedef struct board {
    pthread_mutex_t mutex;
    int64_t next_frame_ns;
    posting roster, poses;
    dt_buffer names; /* of types, as the roster has them */
    dt_key_index name_places;
} board;

/* What one viewer has had. Start from all zero. */
typedef struct board_reader {
    uint64_t roster, poses;
    int64_t due_ns;
} board_reader;

/* Adds the messages that the reader has not had. It never waits for another viewer.
 * Fails as the query does. */
dt_status board_put(board *b, board_reader *reader, const settings *chosen, dt_entities *entities,
                    const dtdb *ground, dt_buffer *out);

/* Adds the messages that clear a page of the entities that it has. */
void board_put_nobody(board_reader *reader, dt_buffer *out);

void board_free(board *b);

#endif
