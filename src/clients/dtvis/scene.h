/* What one viewer is shown: a ground and its water, as a list of fields. */
#ifndef DTVIS_SCENE_H
#define DTVIS_SCENE_H

#include "settings.h"

#include "util/json_writer.h"
#include "util/layers.h"

#include <dt/fluid.h>
#include <dt/heat.h>
#include <dt/mobility.h>

#define MAX_OTHER_FIELDS (4 + MAX_VEHICLES) /* besides the layers */

typedef enum field_kind {
    FIELD_LAYER,
    FIELD_TEMPERATURE, /* a layer, with the ambient added */
    FIELD_CHANGE,
    FIELD_WATER,
    FIELD_MOBILITY
} field_kind;

typedef struct field {
    field_kind kind;
    dtdb_layer_id layer; /* of the ground or of the water; or the number of a vehicle */
    double step;         /* a power of two */
    double low, high;    /* for a legend */
} field;

typedef struct scene {
    const settings *settings;
    const dtdb *ground; /* live or past; NULL while there is none */
    const dtdb *water;  /* may be NULL */

    dt_rect extent;
    double spacing_m;
    unsigned levels;
    field *fields;
    size_t field_count;
    dtdb_layer_id soil;
    dt_ambient ambient;
    float ambient_c[DT_SOIL_MAX_NUMBER + 1]; /* for each class of soil */
} scene;

/* Lists the fields of its `ground`. */
dt_status scene_list_fields(scene *s, dt_error *error);
void scene_free(scene *s);

/* The members of the `ground` message. */
void scene_describe(const scene *s, dt_json_writer *json);

/* Whether the ambient temperature differs from when this was last called. */
bool scene_renew_ambient(scene *s);

/* Where a field may differ after a change to the ground, or to the water. It may be empty. */
dt_rect scene_reach(const scene *s, const field *f, const dt_hey_you *change, bool of_water);

/* Whether it takes far longer to read than a layer. */
bool field_is_costly(const field *f);

/* At most a patch of posts, `spacing_m` apart and counted from the extent's south-west corner. */
typedef struct lattice {
    double spacing_m;
    int64_t column, row;
    uint32_t columns, rows;
} lattice;

/* Fills `values` in rows. A post outside the extent takes the value at the nearest edge. */
dt_status scene_read(const scene *s, const field *f, const lattice *posts, float *values);

/* The place lies within the extent, and the field is not one of mobility. */
dt_status scene_point(const scene *s, const field *f, dt_point at, float *value);

/* The same two for mobility. */
dt_status scene_read_mobility(const scene *s, const field *f, const lattice *posts, float *values);
dt_status scene_judge(const scene *s, const field *f, dt_point at, float *value,
                      dt_mobility_verdict *verdict);

#endif
