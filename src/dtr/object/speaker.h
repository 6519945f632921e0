/* The half of objectDTR that tells the exercise what is in the ground. Of all the linked sites, the
 * one that holds the role does. */
#ifndef DT_OBJECT_SPEAKER_H
#define DT_OBJECT_SPEAKER_H

#include "dtr/object/roll.h"
#include "dtr/object/survey.h"
#include "dtr/object/words.h"

#define DT_SPEAKER_ROLE "objects"

/* Start from all zero but the first two. */
typedef struct dt_speaker {
    dt_dtr *dtr;
    const dt_object_settings *settings;
    bool speaking;

    dt_survey survey;
    dt_census census;
    dt_roll roll;
    dt_buffer records;
    bool census_due;
    double survey_at_s, census_at_s; /* neither comes sooner */

    dt_outbox outbox;
    double allowance;               /* the PDUs that may go now */
    size_t next_fresh, next_repeat; /* places in the roll */
    double quiet_until_s;           /* nothing is due to be repeated before */

    dt_minefield_query queries[16]; /* the latest, for a NACK to refer to */
    size_t queries_heard;
} dt_speaker;

void dt_speaker_free(dt_speaker *speaker);

/* After each log-on. */
dt_status dt_speaker_start(dt_speaker *speaker, dt_error *error);

dt_status dt_speaker_heed(dt_speaker *speaker, const dt_hey_you *news, dt_error *error);

/* Answers a Minefield Query or Response NACK, and passes over any other PDU. */
void dt_speaker_hear(dt_speaker *speaker, const dt_raw_pdu *pdu);

dt_status dt_speaker_tick(dt_speaker *speaker, double elapsed_s, dt_error *error);

/* How soon it needs a tick; INFINITY if it has nothing to say. */
double dt_speaker_pause_s(const dt_speaker *speaker);

#endif
