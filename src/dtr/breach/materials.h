/* How each material of a wall gives way, by a table of data/. */
#ifndef DT_BREACH_MATERIALS_H
#define DT_BREACH_MATERIALS_H

#include <dt/solid.h>

#include "util/words.h"

typedef struct dt_masonry {
    double factor; /* of a hole's diameter, against concrete */
    double span_m; /* the widest opening that it bridges */
} dt_masonry;

/* A material that the file leaves out keeps its built-in row. `path` may be NULL or empty. */
dt_status dt_materials_load(const char *path, const dt_observer *observer,
                            dt_masonry materials[DT_MATERIAL_COUNT], dt_error *error);

#endif
