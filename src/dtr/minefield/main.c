/* minefieldDTR: lays the mines of mines.dat, and sets off any mine that a land entity strikes. */
#include "dtr/minefield/fuse.h"
#include "dtr/minefield/settings.h"
#include "dtr/minefield/strikes.h"
#include "util/bytes.h"
#include "util/rect.h"

#define LOOK_S 0.25

typedef struct sapper {
    dt_watch watch; /* first, for its callbacks */
    dt_minefield_settings settings;
    dt_strikes strikes;
} sapper;

/* ---- The file's mines ---- */

/* Those that the ground does not know yet. So a restart brings no mine back, and a reset does. */
static dt_status lay_file(dt_dtr *dtr, dt_error *error)
{
    const sapper *self = dtr->state;
    dt_buffer fresh = {0};
    size_t outside = 0;
    for (size_t i = 0; i < self->settings.count; i++) {
        const dt_mine *mine = &self->settings.mines[i];
        if (!dt_rect_holds(dtdb_describe(dtr->ground)->extent, mine->at)) {
            if (outside++ == 0)
                dt_warn(dtr->observer,
                        "the mine at %.10g, %.10g is outside the terrain; no such mine is laid",
                        mine->at.x, mine->at.y);
        } else if (!dt_mine_was_laid(dtr->ground, mine->key)) {
            dt_put(&fresh, mine, sizeof *mine);
        }
    }
    if (outside > 0)
        dt_dtr_count(dtr, "mines outside the terrain", outside);
    dt_status status =
        fresh.failed ? dt_fail_memory(error)
                     : dt_mines_lay(dtr->terrain, (void *)fresh.data, fresh.size / sizeof(dt_mine),
                                    &(dt_write){.cause = "mines from a file"}, error);
    dt_buffer_free(&fresh);
    return status;
}

static bool may_be_reset(const dt_dtr *dtr, const dt_hey_you *hey_you)
{
    dt_rect all = dtdb_describe(dtr->ground)->extent, area = hey_you->area;
    return hey_you->kind == DT_HEY_RECORD && hey_you->record_kind == 0 && area.x0 <= all.x0 &&
           area.y0 <= all.y0 && area.x1 >= all.x1 && area.y1 >= all.y1;
}

/* ---- Vehicles ---- */

typedef struct sweep {
    dt_dtr *dtr;
    const dt_mover *mover;
    dt_passage passage;
    bool out_of_memory;
} sweep;

static bool try_mine(void *context, const dt_mine *mine)
{
    sweep *s = context;
    sapper *self = s->dtr->state;
    dt_point under;
    if (dt_passage_triggers(&s->passage, mine, &under) &&
        !dt_mine_is_bridged(s->dtr->ground, mine, s->passage.to, s->mover->z))
        s->out_of_memory = !dt_strikes_note(&self->strikes, mine, s->mover, under, s->dtr->seconds);
    return !s->out_of_memory;
}

static dt_status moved(dt_dtr *dtr, dt_mover *mover, dt_error *error)
{
    if (!mover->chassis || (!mover->arrived && dt_pose_travel(mover->from, mover->to, 1) == 0))
        return DT_OK;
    sweep s = {dtr, mover, .passage = {mover->chassis, mover->from, mover->to}};
    DT_TRY(dt_mines_near(dtr->ground, dt_passage_reach(&s.passage), try_mine, &s));
    return s.out_of_memory ? dt_fail_memory(error) : DT_OK;
}

/* ---- The DTR ---- */

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    (void)elapsed_s;
    sapper *self = dtr->state;
    DT_TRY(dt_watch_look(&self->watch, dtr, error));
    if (self->strikes.count > 0)
        dtr->tick_s = LOOK_S;
    return dt_strikes_settle(&self->strikes, dtr, &self->watch, error);
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    sapper *self = dtr->state;
    DT_TRY(dt_minefield_settings_load(path, dtr->observer, &self->settings, error));
    self->watch.fleet.table = self->settings.vehicles;
    return DT_OK;
}

/* News of roles comes without a subscription. News of a reset matters only to the file's mines. */
static dt_status start(dt_dtr *dtr, dt_error *error)
{
    sapper *self = dtr->state;
    dt_watch_rouse(&self->watch, dtr, true);
    DT_TRY(dt_terrain_subscribe(dtr->terrain, self->settings.count > 0, error));
    return lay_file(dtr, error);
}

static dt_status hear_hey_you(dt_dtr *dtr, const dt_hey_you *hey_you, dt_error *error)
{
    sapper *self = dtr->state;
    if (hey_you->kind == DT_HEY_ROLE)
        dt_watch_rouse(&self->watch, dtr, true);
    return may_be_reset(dtr, hey_you) ? lay_file(dtr, error) : DT_OK;
}

static void finish(dt_dtr *dtr)
{
    sapper *self = dtr->state;
    dt_watch_free(&self->watch, dtr);
    dt_strikes_free(&self->strikes);
    dt_minefield_settings_free(&self->settings);
}

int main(int argc, char **argv)
{
    sapper self = {
        .watch = {"mines", 1 << DT_KIND_PLATFORM | 1 << DT_KIND_LIFE_FORM, LOOK_S, .moved = moved}};
    const dt_dtr_spec spec = {
        .name = "minefieldDTR",
        .summary = "Lays the mines of mines.dat, and sets off those that land vehicles strike.",
        .config_name = "mines.dat",
        .events = DT_EVENT_CAME,
        .state = &self,
        .configure = configure,
        .start = start,
        .event = dt_watch_hear_arrival,
        .hey_you = hear_hey_you,
        .tick = tick,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
