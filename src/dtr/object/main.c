/* objectDTR: takes other simulators' DIS objects into the ground, and tells them of ours. */
#include "dtr/object/listener.h"
#include "dtr/object/speaker.h"

#define HELD_TICK_S 0.05

typedef struct go_between {
    dt_object_settings settings;
    dt_object_listener listener;
    dt_speaker speaker;
} go_between;

/* Each callback ends with this. */
static dt_status plan_tick(dt_dtr *dtr, dt_status status)
{
    const go_between *self = dtr->state;
    double pause_s = dt_speaker_pause_s(&self->speaker);
    if (self->listener.held.size > 0)
        pause_s = fmin(pause_s, HELD_TICK_S);
    dtr->tick_s = isfinite(pause_s) ? pause_s : 0;
    return status;
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    go_between *self = dtr->state;
    self->listener = dt_object_listener_of(dtr, &self->settings);
    self->speaker.dtr = dtr;
    self->speaker.settings = &self->settings;
    return dt_object_settings_load(path, dtr->observer, &self->settings, error);
}

/* Each half subscribes to hey-yous when it needs them. News of roles comes without. */
static dt_status start(dt_dtr *dtr, dt_error *error)
{
    go_between *self = dtr->state;
    DT_TRY(dt_terrain_subscribe(dtr->terrain, false, error));
    if (self->settings.input)
        DT_TRY(dt_object_listener_start(&self->listener, error));
    return plan_tick(dtr, dt_speaker_start(&self->speaker, error));
}

static dt_status hear(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    go_between *self = dtr->state;
    if (event->own)
        return DT_OK;
    dt_speaker_hear(&self->speaker, &event->pdu);
    return plan_tick(dtr, self->settings.input
                              ? dt_object_listener_hear(&self->listener, &event->pdu, error)
                              : DT_OK);
}

static dt_status heed(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    go_between *self = dtr->state;
    DT_TRY(plan_tick(dtr, dt_speaker_heed(&self->speaker, news, error)));
    return dt_object_listener_heed(&self->listener, news, error);
}

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    go_between *self = dtr->state;
    DT_TRY(dt_object_listener_tick(&self->listener, error));
    return plan_tick(dtr, dt_speaker_tick(&self->speaker, elapsed_s, error));
}

static void finish(dt_dtr *dtr)
{
    go_between *self = dtr->state;
    dt_object_listener_free(&self->listener);
    dt_speaker_free(&self->speaker);
    dt_object_settings_free(&self->settings);
}

int main(int argc, char **argv)
{
    static go_between self;
    const dt_dtr_spec spec = {
        .name = "objectDTR",
        .summary = "Digs other simulators' DIS objects into the ground, and sends them ours.",
        .config_name = "object.cfg",
        .events = DT_EVENT_OTHER_PDU,
        .state = &self,
        .configure = configure,
        .start = start,
        .event = hear,
        .hey_you = heed,
        .tick = tick,
        .finish = finish,
        .ignores_freezes = true, /* obstacles are often set out during one */
    };
    return dt_dtr_main(&spec, argc, argv);
}
