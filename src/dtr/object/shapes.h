/* The table of what each type of object does to the ground: data/objects.txt. */
#ifndef DT_OBJECT_SHAPES_H
#define DT_OBJECT_SHAPES_H

#include <dt/object.h>

typedef enum dt_object_shape {
    DT_DIGS_NOTHING,
    DT_DIGS_CRATER,
    DT_DIGS_POTHOLE,
    DT_DIGS_TRENCH,
    DT_LAYS_MINES
} dt_object_shape;

typedef struct dt_shape_row {
    int form, shape;
    dt_dis_prefix type; /* an object's four numbers stand first */
    double length_m, width_m, depth_m;
} dt_shape_row;

typedef struct dt_shape_table {
    dt_shape_row *rows;
    size_t count;
} dt_shape_table;

/* A path that is NULL or empty stands for the built-in table. Free it whatever this returns. */
dt_status dt_shape_table_load(const char *path, const dt_observer *observer, dt_shape_table *table,
                              dt_error *error);
void dt_shape_table_free(dt_shape_table *table);

/* NULL if no row matches. */
const dt_shape_row *dt_shape_row_of(const dt_shape_table *table, const dt_object *object);

#endif
