/* What fluidDTR keeps while it holds the fluid role: a model, and its ties to the services.
 *
 * 1. The model is the truth, and the service has a rounded copy. Whatever differs from the model is
 *    rewritten, whoever wrote it, so that after a partition one holder's whole field wins.
 * 2. Everything that a successor needs is in the service: the tiles, the balance, and how far each
 *    source has run.
 * 3. A reset or a restore starts an epoch, and then the service is the truth. So each write first
 *    checks the epoch, and is conditional on the tiles that it saw. */
#ifndef DT_FLUID_HOLDER_H
#define DT_FLUID_HOLDER_H

#include "dtr/fluid/settings.h"
#include "util/sparse.h"

#include <dt/dtr.h>

/* Kinds of record that only holders read. */
#define DT_FLUID_HOLDER_RECORD 12
#define DT_FLUID_PROGRESS_RECORD 13

/* A source that is at work. */
typedef struct dt_fluid_task {
    dt_fluid_source source;
    bool configured; /* otherwise it is a record */
    bool spent;
    double run_s;
    dt_fluid_float raft;
    dt_dis_id entity; /* the raft's */
} dt_fluid_task;

typedef struct dt_fluid_holder {
    dt_dtr *dtr;
    const dt_fluid_settings *settings;
    uint64_t id; /* of this process */

    dt_water *model;   /* NULL until the service's water has been taken over */
    dtdb_window cells; /* those of the service's that the model covers */
    double spacing_m;
    dtdb_layer_id soil_layer; /* may be DT_NO_LAYER */
    bool misread; /* the terrain could not be read for the model, which is then unsound */
    double epoch;
    dt_fluid_balance inherited; /* the balance, less what the model has counted */
    double pace;

    dt_sparse unpublished; /* tiles that may differ from the service's */
    dt_buffer batch;
    dt_fluid_task *tasks;
    size_t task_count;
    dt_buffer records; /* to write with the balance */
} dt_fluid_holder;

/* ---- holder.c ---- */

typedef struct dt_fluid_standing {
    double epoch;
    bool in_step; /* no linked site is known to have other water */
} dt_fluid_standing;

dt_status dt_holder_ask_standing(dt_fluid_holder *holder, dt_fluid_standing *standing,
                                 dt_error *error);

/* Makes a model of the water that the service has. */
dt_status dt_holder_take_over(dt_fluid_holder *holder, double epoch, dt_error *error);
void dt_holder_let_go(dt_fluid_holder *holder);

/* Whether no other process has held the water since this one did. */
bool dt_holder_is_latest(const dt_fluid_holder *holder);

/* Writes the balance and the sources' progress, where the service's differ. */
dt_status dt_holder_write_books(dt_fluid_holder *holder, dt_error *error);

/* Adds a record to those that are written with the balance, unless the service has it so. */
void dt_holder_book(dt_fluid_holder *holder, const dtdb_record *record);

/* Writes an update by rule 3. Returns DT_CONFLICT, with nothing written, if it is out of date. */
dt_status dt_holder_write(dt_fluid_holder *holder, dtdb_update update, dt_error *error);

/* ---- publish.c ---- */

typedef struct dt_fluid_news {
    bool visible;    /* something had changed visibly */
    float speed_m_s; /* the greatest among the tiles that were looked at */
} dt_fluid_news;

/* Writes the tiles that have changed visibly; or, if `thorough`, at all. */
dt_status dt_holder_publish(dt_fluid_holder *holder, bool thorough, dt_fluid_news *news,
                            dt_error *error);

/* Has the next thorough publishing compare every tile that the model or the service has. */
dt_status dt_holder_doubt_all(dt_fluid_holder *holder);

/* ---- tasks.c ---- */

/* Brings the tasks into line with the configuration and the records, and fills new lakes. */
dt_status dt_holder_read_sources(dt_fluid_holder *holder, dt_error *error);

/* Advances by a few steps at most, and never past the end of a source. Returns the seconds. */
double dt_holder_advance(dt_fluid_holder *holder, double seconds);

/* Whether a spring, a drain or rain is running. */
bool dt_holder_is_fed(const dt_fluid_holder *holder);

/* Whether a source is running that has an end. */
bool dt_holder_is_counting_down(const dt_fluid_holder *holder);

void dt_holder_book_progress(dt_fluid_holder *holder);

/* ---- stirring.c ---- */

/* Moves the rafts, and tells the exercise. `moving` is set if one is. */
dt_status dt_holder_drift(dt_fluid_holder *holder, double seconds, bool *moving, dt_error *error);
void dt_holder_withdraw_raft(dt_fluid_holder *holder, dt_fluid_task *task);

/* Gives the model the hulls that are under way, and the floats of bridges that are pressed down.
 * It counts those that move, and the craft that might. */
dt_status dt_holder_follow_craft(dt_fluid_holder *holder, size_t *hulls, size_t *craft,
                                 dt_error *error);

/* Returns DT_END if the detonation makes no wave. */
dt_status dt_holder_blast(dt_fluid_holder *holder, const dt_detonation *detonation,
                          dt_error *error);

#endif
