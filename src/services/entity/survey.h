/* Whether traffic is on the terrain, and where the rest of it is. */
#ifndef DT_ENTITY_SURVEY_H
#define DT_ENTITY_SURVEY_H

#include "services/dis/frame.h"
#include "util/json_writer.h"

#include <dt/dis.h>

#define DT_SURVEY_PLACES 8

typedef struct dt_survey {
    dt_frame *frame; /* the terrain's; NULL if none is known, and then everything is on it */
    dt_axes axes;    /* at its centre */
    dt_point half;   /* its size */
    double doubt_m;  /* how far the plane of `axes` may be from the grid */

    uint64_t off_terrain;
    size_t place_count;
    struct dt_survey_place {
        dt_vector position; /* of the first PDU from around there */
        dt_dis_id id;
        uint64_t pdus;
    } places[DT_SURVEY_PLACES];
} dt_survey;

dt_status dt_survey_open(dt_survey *survey, dt_rect extent, dt_placement placement,
                         dt_error *error);
void dt_survey_close(dt_survey *survey);

void dt_survey_note(dt_survey *survey, dt_vector geocentric, dt_dis_id id);

/* Adds the array "off_terrain_places". */
void dt_survey_report(const dt_survey *survey, dt_json_writer *json);

#endif
