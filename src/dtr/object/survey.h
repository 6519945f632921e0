/* Finds ditches and breached lanes in the change of the ground, whoever or whatever dug them. */
#ifndef DT_OBJECT_SURVEY_H
#define DT_OBJECT_SURVEY_H

#include "dtr/object/cut.h"
#include "dtr/object/lattice.h"

typedef struct dt_survey {
    const dt_object_settings *settings;
    dt_lattice lattice;
    dt_sparse due; /* the blocks that have changed */
    bool out_of_memory;

    /* Of the round in hand. */
    dt_thing_kind kind;
    dt_buffer known, hollows, soundings;
} dt_survey;

dt_survey dt_survey_of(const dtdb *ground, const dt_object_settings *settings);
void dt_survey_free(dt_survey *survey);

/* Says that the ground has changed there. The cost follows what has been dug, and not the area. */
dt_status dt_survey_wake(dt_survey *survey, dt_rect area);

/* Looks over some of what is due, and puts in `records` the cuts that are new, changed or gone.
 * Write them before the next round; if that fails, wake their boxes again. */
dt_status dt_survey_round(dt_survey *survey, dt_buffer *records, dt_error *error);

#endif
