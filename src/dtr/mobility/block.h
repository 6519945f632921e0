/* Judges one small rectangle of a chart, from samples of the ground at one spacing. */
#ifndef DT_MOBILITY_BLOCK_H
#define DT_MOBILITY_BLOCK_H

#include "dtr/mobility/chart.h"
#include "util/bytes.h"

/* What is read. The first four are the ground's layers. */
typedef enum dt_input {
    DT_INPUT_HEIGHT,
    DT_INPUT_SOIL,
    DT_INPUT_COMPACTION,
    DT_INPUT_LOOSE,
    DT_INPUT_WATER,
    DT_INPUTS
} dt_input;

/* Leaves `db` NULL if the world lacks it. */
dtdb_layer_id dt_input_layer(const dt_vehicle_world *world, dt_input input, const dtdb **db);

#define DT_KNOWN_FOOTINGS 256

/* What it keeps from one block to the next. Start from all zero, and free the buffer. */
typedef struct dt_block_memory {
    dt_buffer arrays;
    struct dt_known_footing {
        uint32_t key; /* 0: none */
        dt_finding soil;
        float steepest;
    } known[DT_KNOWN_FOOTINGS];
} dt_block_memory;

/* `changed` has a bit for each input with tiles that bear on it. Of the rest it reads the base. */
dt_status dt_block_judge(dt_chart *chart, dt_block_memory *memory, dt_rect rect, double spacing_m,
                         unsigned changed);

#endif
