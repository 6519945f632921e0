/* What `dtctl status` learns about a site, shared by the files that gather, judge and print it. */
#ifndef DTCTL_STATUS_H
#define DTCTL_STATUS_H

#include "roster.h"
#include "site.h"

typedef struct survey {
    const char *site;
    pid_t supervisor;
    roster programs;

    /* All zero for a service that gave no answer; the error then says why. */
    report terrain, fluid, entities;
    dt_error terrain_error, fluid_error, entity_error;
    dt_fluid_balance water;

    dt_rect extent;
    bool tied_to_globe;
    double geoid_offset_m;

    size_t land_entities;   /* on the terrain */
    double median_height_m; /* of those, above our ground */

    dt_buffer findings; /* sentences, each with its terminator */
} survey;

/* Adds what the user should know, and what to do about it, to `findings`. */
void survey_judge(survey *s);

void survey_print(const survey *s);

static inline double number_in(const dt_json *object, const char *name)
{
    return dt_json_number(dt_json_member(object, name), 0);
}

static inline const char *text_in(const dt_json *object, const char *name)
{
    return dt_json_text(dt_json_member(object, name), "");
}

#define EACH_FINDING(sentence, s)                                                                  \
    for (const char *(sentence) = (const char *)(s)->findings.data;                                \
         (s)->findings.size > 0 && (sentence) < (char *)(s)->findings.data + (s)->findings.size;   \
         (sentence) += strlen(sentence) + 1)

#endif
