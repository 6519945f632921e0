/* soilDTR: slumps the soil wherever the ground has changed, and sleeps once it is at rest. */
#include "dtr/common/alone.h"
#include "dtr/soil/agenda.h"
#include "dtr/soil/alone.h"
#include "dtr/soil/piece.h"

#include <dt/dtr.h>

#include <math.h>

#define PIECE_SIDE 512 /* posts */
#define ATTEMPTS 3
#define MAX_STEPS_MADE_UP 4 /* by a step that is late; past that, soil slows down */

typedef struct slumper {
    dt_slump_settings settings;
    dt_slump_ground ground;
    dt_agenda agenda;
    dt_slump_piece piece;
} slumper;

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    slumper *self = dtr->state;
    return dt_slump_settings_load(path, dtr->observer, &self->settings, error);
}

static void finish(dt_dtr *dtr)
{
    slumper *self = dtr->state;
    dt_slump_ground_close(&self->ground);
    dt_soils_free(self->settings.soils);
    dt_agenda_free(&self->agenda);
    dt_buffer_free(&self->piece.memory);
}

static void wake(dt_dtr *dtr, dt_box posts)
{
    slumper *self = dtr->state;
    dt_agenda_wake(&self->agenda, posts);
    dtr->tick_s = 1 / self->settings.steps_hz;
}

static dt_status start(dt_dtr *dtr, dt_error *error)
{
    slumper *self = dtr->state;
    DT_TRY(dt_slump_ground_open(&self->ground, dtr->ground, &self->settings, error));
    dt_agenda_clear(&self->agenda);
    self->agenda.vast = self->ground.whole;
    wake(dtr, DT_NO_BOX);
    return DT_OK;
}

static dt_status hear(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    const slumper *self = dtr->state;
    if (news->kind != DT_HEY_LAYER || news->own ||
        !dt_slump_ground_heeds(&self->ground, news->layer))
        return DT_OK;
    dt_box posts = dt_box_of(dtdb_window_within(dtr->ground, DTDB_ELEVATION, news->area));
    if (news->layer == DTDB_ELEVATION && dt_box_posts(posts) == dt_box_posts(self->ground.whole))
        return start(dtr, error); /* it may be a new epoch */
    wake(dtr, posts);
    return DT_OK;
}

static dt_status step_once(dt_dtr *dtr, dt_box posts, double seconds, dt_error *error)
{
    slumper *self = dtr->state;
    dt_slump_piece *piece = &self->piece;
    DT_TRY(dt_slump_piece_step(piece, &self->ground, posts, seconds, error));
    if (piece->too_high)
        dt_dtr_count(dtr, "changes too high to slump", 1);
    if (dt_box_is_empty(piece->changed))
        return DT_OK;
    DT_TRY(dt_terrain_write(dtr->terrain, &piece->update, &(dt_write){.cause = "a slump"}, error));
    dt_agenda_keep(&self->agenda, piece->changed);
    dt_dtr_count(dtr, "steps", 1);
    return dt_slump_piece_applied(piece, &self->ground, error);
}

/* A slide that the store has no room for is dropped, and goes on when it is next disturbed. */
static dt_status step(dt_dtr *dtr, dt_box posts, double seconds, dt_error *error)
{
    slumper *self = dtr->state;
    dt_status status = DT_CONFLICT;
    for (int attempt = 0; attempt < ATTEMPTS && status == DT_CONFLICT; attempt++)
        status = step_once(dtr, posts, seconds, error);
    if (status == DT_CONFLICT)
        dt_agenda_keep(&self->agenda, posts);
    return status == DT_CONFLICT ? DT_OK : status;
}

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    slumper *self = dtr->state;
    double seconds = self->settings.speed * fmin(elapsed_s, MAX_STEPS_MADE_UP * dtr->tick_s);
    const dt_box *places;
    size_t count;
    DT_TRY(dt_agenda_take(&self->agenda, dtr->ground, self->ground.loose, &places, &count, error));
    dt_status outcome = DT_OK;
    for (size_t i = 0; i < count; i++) {
        for (dt_box piece = DT_NO_BOX; dt_box_next_piece(places[i], PIECE_SIDE, &piece);) {
            dt_status status = step(dtr, piece, seconds, outcome == DT_OK ? error : NULL);
            if (status == DT_GONE || status == DT_TIMEOUT) {
                self->agenda.vast = self->ground.whole;
                return status;
            }
            outcome = outcome == DT_OK ? status : outcome;
        }
    }
    if (dt_agenda_is_empty(&self->agenda)) {
        dtr->tick_s = 0;
        dt_dtr_count(dtr, "times at rest", 1);
    }
    return outcome;
}

int main(int argc, char **argv)
{
    if (dt_alone_is_asked(argc, argv))
        return dt_slump_alone_main(argc, argv);
    static slumper self;
    const dt_dtr_spec spec = {
        .name = "soilDTR",
        .summary = "Slumps soil that has been dug, piled or blasted too steep.\n"
                   "With no service: soilDTR --alone --terrain FILE --soil USCS --out FILE",
        .config_name = "soil.cfg",
        .role = "soil",
        .state = &self,
        .configure = configure,
        .start = start,
        .hey_you = hear,
        .tick = tick,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
