/* libdtclient: the attach event, by which a launcher parts with its bridge and takes it back.
 * docs/formats/pdus.md gives the PDU's layout.
 *
 * A launcher asks, and asks again each second until it hears its own `launcher` and `number` with
 * another outcome. bridgeDTR does the work once, however often and wherever it hears the asking. */
#ifndef DT_ATTACH_H
#define DT_ATTACH_H

#include <dt/entity.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_ATTACH_PDU_TYPE 223
#define DT_ATTACH_REASON_BYTES 240

typedef enum dt_attach_action {
    DT_ATTACH_LAUNCH = 0,
    DT_ATTACH_RECOVER = 1,
    DT_ATTACH_FALL = 2 /* never asked for */
} dt_attach_action;

typedef enum dt_attach_outcome {
    DT_ATTACH_ASKED = 0,
    DT_ATTACH_DONE = 1,
    DT_ATTACH_REFUSED = 2
} dt_attach_outcome;

typedef struct dt_attach {
    dt_dis_id launcher;
    uint16_t number; /* each request of one launcher has a new one */
    dt_attach_action action;
    dt_attach_outcome outcome;
    uint64_t bridge;    /* its key; a request may leave it 0 */
    dt_vector from, to; /* its ends. To ask for a recovery, `from` is the launcher's front */
    char reason[DT_ATTACH_REASON_BYTES]; /* of a refusal or a fall; any bytes, terminated */
} dt_attach;

/* Sends the PDU, which this service's clients hear too. */
dt_status dt_attach_send(dt_entities *entities, const dt_attach *attach, dt_error *error);

/* Reads a DT_EVENT_OTHER_PDU, into that frame. Returns DT_NOT_FOUND for any other event or PDU,
 * DT_UNSUPPORTED for a later format, and DT_DAMAGED. */
dt_status dt_attach_read(const dt_event *event, const dt_frame *frame, dt_attach *attach);

#ifdef __cplusplus
}
#endif
#endif
