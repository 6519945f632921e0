/* trackDTR: lays ruts behind land vehicles. Every site follows every vehicle that it hears, and the
 * holder of its simulator's role lays the ruts. */
#include "dtr/track/laying.h"
#include "dtr/traffic/watch.h"

#include <stdlib.h>

#define LOOK_S 0.1

/* A tile costs about as much for a little rut as for a lot. So past this many moving vehicles the
 * batches grow longer, up to four times. */
#define FEW_VEHICLES 100

typedef struct rutter {
    dt_watch watch; /* first, for its callbacks */
    dt_laying laying;
    double batch_due_s;
    bool batch_now;
    size_t moving; /* vehicles in this batch */
    bool has_looked;
} rutter;

static dt_status moved(dt_dtr *dtr, dt_mover *mover, dt_error *error)
{
    rutter *self = dtr->state;
    if (!dt_laying_wants(&self->laying, mover))
        return DT_OK;
    if (!mover->trail) {
        mover->trail = calloc(1, sizeof *mover->trail);
        if (!mover->trail)
            return dt_fail_memory(error);
        mover->trail->inherited = !self->has_looked;
    }
    dt_trail *trail = mover->trail;
    dt_trail_extend(trail, mover, fmax(0.4, 1.5 * self->laying.canvas.grid.spacing_m));
    bool acting = dt_watch_acts_for(&self->watch, mover->id);
    if (!trail->acting && (acting || self->batch_now))
        dt_trail_catch_up(dtr->ground, DT_RUT_END_KIND, mover);
    trail->acting = acting;
    if (!acting || !self->batch_now || trail->laid + 1 == trail->count)
        return DT_OK;
    self->moving++;
    return dt_laying_add(&self->laying, dtr, mover, error);
}

/* The end of its trail, and the removal of its bookmark, go with the next batch. */
static void leaving(void *context, dt_mover *mover)
{
    dt_dtr *dtr = context;
    rutter *self = dtr->state;
    if (dtr->terrain && mover->trail && mover->trail->acting &&
        dt_laying_wants(&self->laying, mover)) {
        dt_laying_add(&self->laying, dtr, mover, NULL);
        dtdb_record removal;
        if (dt_trail_unmark(dtr->ground, DT_RUT_END_KIND, mover, &removal))
            dt_canvas_add_record(&self->laying.canvas, &removal);
    }
    free(mover->trail);
}

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    rutter *self = dtr->state;
    self->batch_now = dtr->seconds + LOOK_S / 2 >= self->batch_due_s;
    self->moving = 0;
    DT_TRY(dt_watch_look(&self->watch, dtr, error));
    self->has_looked = true;
    if (self->batch_now)
        self->batch_due_s =
            dtr->seconds +
            self->laying.settings.batch_s * fmin(4, fmax(1, (double)self->moving / FEW_VEHICLES));
    return dt_laying_write(&self->laying, dtr, error);
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    rutter *self = dtr->state;
    DT_TRY(dt_rut_settings_load(path, dtr->observer, &self->laying.settings, error));
    self->watch.fleet.table = self->laying.settings.vehicles;
    return DT_OK;
}

/* The last batch may have been lost with the service. The bookmarks tell. */
static dt_status start(dt_dtr *dtr, dt_error *error)
{
    rutter *self = dtr->state;
    dt_canvas_bind(&self->laying.canvas, dtr->ground, dtr->observer);
    for (size_t i = 0; i < self->watch.fleet.count; i++)
        if (self->watch.fleet.movers[i].trail)
            self->watch.fleet.movers[i].trail->acting = false;
    dt_watch_rouse(&self->watch, dtr, true);
    return dt_terrain_subscribe(dtr->terrain, false, error); /* it wants news of roles alone */
}

static void finish(dt_dtr *dtr)
{
    rutter *self = dtr->state;
    dt_watch_free(&self->watch, dtr);
    dt_canvas_free(&self->laying.canvas);
    dt_rut_settings_free(&self->laying.settings);
}

int main(int argc, char **argv)
{
    rutter self = {.watch = {"track", 1 << DT_KIND_PLATFORM, LOOK_S, moved, .leaving = leaving}};
    const dt_dtr_spec spec = {
        .name = "trackDTR",
        .summary = "Lays ruts behind the land vehicles of a DIS exercise.",
        .config_name = "track.cfg",
        .events = DT_EVENT_CAME,
        .state = &self,
        .configure = configure,
        .start = start,
        .event = dt_watch_hear_arrival,
        .hey_you = dt_watch_hear_hey_you,
        .tick = tick,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
