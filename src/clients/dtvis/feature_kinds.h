/* How each kind of feature is found and described. */
#ifndef DTVIS_FEATURE_KINDS_H
#define DTVIS_FEATURE_KINDS_H

#include "scene.h"

typedef struct feature {
    size_t kind; /* its place in feature_kinds */
    uint64_t key;
    uint64_t look; /* a hash of all that the page is told; never 0 */
    double distance_m;
} feature;

typedef struct feature_search {
    const scene *scene;
    dt_point focus;
    size_t kind;
    dt_buffer *found; /* of features */
} feature_search;

typedef struct feature_kind {
    size_t most; /* that one page is shown */
    /* Finds at least those that meet `rect`. */
    dt_status (*find)(feature_search *search, dt_rect rect);
    /* Writes its members but `key`, or returns false if it has just gone. */
    bool (*describe)(const scene *s, uint64_t key, dt_json_writer *json);
} feature_kind;

/* Ends with {0}. */
extern const feature_kind feature_kinds[];

/* Whether a hey-you of that record_kind may concern a feature. */
bool record_is_feature(uint32_t record_kind, bool of_water);

#endif
