/* fluidDTR: moves the water. This file decides when to step, when to publish, and when to sleep. */
#include "dtr/common/alone.h"
#include "dtr/fluid/alone.h"
#include "dtr/fluid/holder.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/log.h"
#include "util/rect.h"

#include <dt/solid.h>

#define CATCH_UP_S 3.0  /* it makes up this much lost time; past that, the water slows */
#define REPAIR_WAIT_S 3 /* with no news of other sites' water, before a takeover goes ahead */
#define BOOKS_S 1.0     /* between writes of the balance */
#define SETTLE_S 1.0    /* from the last visible change to a thorough publishing */
#define THOROUGH_S 16.0 /* between thorough publishings otherwise */
#define REST_S 10.0     /* with nothing visible and nothing fast, after which it sleeps */
#define REST_M_S 0.02F  /* fast */
#define WATCH_S 0.25    /* between looks at the craft while the water rests */
#define PUBLISHING 0.2  /* the most of its time that it spends on that */
#define PACE_WINDOW_S 2.0

/* Times are the exercise's. */
typedef struct flow {
    dt_fluid_settings settings;
    dt_fluid_holder holder;
    bool resting;
    bool sources_changed;
    bool doubted; /* someone else has written water */
    double owed_s;
    double heard_s; /* of someone else's water */
    double stirred_s, visible_s;
    double publish_at_s, thorough_s, books_s;
    double window_s, lost_s; /* over which the pace is being measured, and of that */
    bool told_of_cells;
} flow;

static void wake(flow *f)
{
    dt_dtr *dtr = f->holder.dtr;
    if (f->resting || dtr->tick_s == 0)
        dtr->tick_s = f->settings.period_s;
    f->resting = false;
    f->stirred_s = dtr->seconds;
}

/* ---- Stepping ---- */

static void note_pace(flow *f, double elapsed_s, double lost_s)
{
    f->window_s += elapsed_s;
    f->lost_s += lost_s;
    if (f->window_s < PACE_WINDOW_S)
        return;
    double pace = round(100 * (1 - f->lost_s / f->window_s)) / 100;
    if (pace < 1 && f->holder.pace == 1)
        dt_log("the water has outgrown its time, and runs at %.2f of the exercise's pace", pace);
    if (pace == 1 && f->holder.pace < 1)
        dt_log("the water runs in real time again");
    f->holder.pace = pace;
    f->window_s = f->lost_s = 0;
}

/* Returns the seconds that the water advanced. */
static double step(flow *f, double elapsed_s)
{
    double budget_s = f->settings.cpu_share * f->settings.period_s, advanced_s = 0;
    int64_t deadline_ns = dt_clock_ns() + (int64_t)(budget_s * 1e9);
    f->owed_s += elapsed_s;
    do {
        advanced_s += dt_holder_advance(&f->holder, f->owed_s - advanced_s);
    } while (f->owed_s - advanced_s > 1e-9 && dt_clock_ns() < deadline_ns);
    f->owed_s -= advanced_s;
    double lost_s = fmax(0, f->owed_s - CATCH_UP_S);
    f->owed_s -= lost_s;
    note_pace(f, elapsed_s, lost_s);
    return advanced_s;
}

/* ---- Publishing ---- */

static dt_status write_books(flow *f, dt_error *error)
{
    DT_TRY(dt_holder_write_books(&f->holder, error));
    f->books_s = f->holder.dtr->seconds;
    dt_fluid_balance books;
    dt_fluid_balance_get(f->holder.dtr->water, &books);
    if (books.held_back && !f->told_of_cells)
        dt_log("the water has outgrown its cells, and is held back; raise max_cells in fserv.cfg");
    f->told_of_cells |= books.held_back;
    return DT_OK;
}

static dt_status publish(flow *f, bool thorough, dt_error *error)
{
    double now_s = f->holder.dtr->seconds;
    int64_t began_ns = dt_clock_ns();
    if (thorough && f->doubted)
        DT_TRY(dt_holder_doubt_all(&f->holder));
    f->doubted &= !thorough;
    dt_fluid_news news;
    DT_TRY(dt_holder_publish(&f->holder, thorough, &news, error));
    f->visible_s = news.visible ? now_s : f->visible_s;
    f->stirred_s = news.visible || news.speed_m_s > REST_M_S ? now_s : f->stirred_s;
    f->thorough_s = thorough ? now_s : f->thorough_s;
    f->publish_at_s = now_s + fmax((f->settings.cycles_per_update - 0.5) * f->settings.period_s,
                                   (double)(dt_clock_ns() - began_ns) / 1e9 / PUBLISHING);
    /* A successor runs a source for what the books say is left, so they keep up with its water. */
    bool books_due = thorough || now_s >= f->books_s + BOOKS_S ||
                     (news.visible && dt_holder_is_counting_down(&f->holder));
    return books_due ? write_books(f, error) : DT_OK;
}

static bool is_thorough_due(const flow *f, double now_s)
{
    return now_s >= f->thorough_s + (f->doubted ? SETTLE_S : THOROUGH_S) ||
           (f->thorough_s <= f->visible_s && now_s >= f->visible_s + SETTLE_S);
}

/* ---- A turn ---- */

static dt_status go_to_rest(flow *f, size_t craft, dt_error *error)
{
    bool moving;
    f->holder.pace = 1;
    DT_TRY(publish(f, true, error));
    DT_TRY(dt_holder_drift(&f->holder, 0, &moving, error));
    f->resting = true;
    f->owed_s = f->window_s = f->lost_s = 0;
    f->holder.dtr->tick_s = craft > 0 ? WATCH_S : 0;
    return DT_OK;
}

static dt_status flow_on(flow *f, double elapsed_s, dt_error *error)
{
    dt_fluid_holder *holder = &f->holder;
    double now_s = holder->dtr->seconds;
    size_t hulls, craft;
    DT_TRY(dt_holder_follow_craft(holder, &hulls, &craft, error));
    if (hulls > 0)
        wake(f);
    if (f->resting) {
        holder->dtr->tick_s = craft > 0 ? WATCH_S : 0;
        return DT_OK;
    }
    double advanced_s = step(f, elapsed_s);
    bool drifting = false;
    if (holder->misread)
        return DT_CONFLICT;
    if (advanced_s > 0)
        DT_TRY(dt_holder_drift(holder, advanced_s, &drifting, error));
    if (now_s < f->publish_at_s)
        return DT_OK;
    DT_TRY(publish(f, is_thorough_due(f, now_s), error));

    if (advanced_s == 0 || drifting || hulls > 0 || dt_holder_is_fed(holder))
        return DT_OK;
    dt_water_balance now = dt_water_measure(holder->model);
    bool soaking = f->settings.infiltration && now.stored_m3 > 0;
    bool still = now.moving_cells == 0 || (!soaking && now_s >= f->stirred_s + REST_S);
    return still ? go_to_rest(f, craft, error) : DT_OK;
}

static dt_status read_sources(flow *f, dt_error *error)
{
    DT_TRY(dt_holder_read_sources(&f->holder, error));
    if (f->holder.misread)
        return DT_CONFLICT;
    DT_TRY(publish(f, false, error));
    DT_TRY(write_books(f, error));
    f->sources_changed = false;
    return DT_OK;
}

/* Water that is still on its way from another site would be taken for a rival's, and undone. So a
 * takeover waits for it. */
static dt_status review(flow *f, dt_error *error)
{
    dt_fluid_holder *holder = &f->holder;
    dt_fluid_standing standing;
    DT_TRY(dt_holder_ask_standing(holder, &standing, error));
    if (holder->model && (standing.epoch != holder->epoch || holder->misread)) {
        dt_holder_let_go(holder);
        f->heard_s = holder->dtr->seconds;
    }
    if (holder->model || (!standing.in_step && holder->dtr->seconds < f->heard_s + REPAIR_WAIT_S))
        return DT_OK;
    f->sources_changed = true;
    f->doubted = true;
    f->owed_s = 0;
    return dt_holder_take_over(holder, standing.epoch, error);
}

static dt_status take_turn(flow *f, double elapsed_s, dt_error *error)
{
    if (!f->holder.model || f->holder.misread || f->doubted || f->sources_changed)
        DT_TRY(review(f, error));
    if (!f->holder.model)
        return DT_OK;
    if (f->sources_changed)
        DT_TRY(read_sources(f, error));
    return flow_on(f, elapsed_s, error);
}

/* ---- The loop's calls ---- */

static dt_status tick(dt_dtr *dtr, double elapsed_s, dt_error *error)
{
    flow *f = dtr->state;
    int64_t began_ns = dt_clock_ns();
    dt_status status = take_turn(f, elapsed_s, error);
    if (!f->resting) /* it leaves time to hear the news, however much there is to do */
        dtr->tick_s = fmax(f->settings.period_s,
                           (double)(dt_clock_ns() - began_ns) / 1e9 / f->settings.cpu_share);
    f->doubted |= status == DT_CONFLICT; /* the next turn finds out why */
    return status == DT_CONFLICT ? DT_OK : status;
}

static dt_status configure(dt_dtr *dtr, const char *path, dt_error *error)
{
    flow *f = dtr->state;
    f->holder = (dt_fluid_holder){dtr, &f->settings, .id = dt_random_id()};
    return dt_fluid_settings_load(path, dtr->observer, &f->settings, error);
}

/* After a service's restart the model is better than the service's copy, unless another has held
 * the role meanwhile. */
static dt_status start(dt_dtr *dtr, dt_error *error)
{
    flow *f = dtr->state;
    dt_fluid_holder *holder = &f->holder;
    const dtdb_spec *spec = dtdb_describe(dtr->water);
    if (holder->model && dt_holder_is_latest(holder) &&
        spec->layers[DT_WATER_DEPTH].detail_spacing_m == holder->spacing_m)
        dt_water_ground_changed(holder->model, dt_rect_grown(spec->extent, holder->spacing_m));
    else
        dt_holder_let_go(holder);
    f->heard_s = dtr->seconds;
    f->doubted = f->sources_changed = true;
    wake(f);
    return tick(dtr, 0, error);
}

static bool moves_bed(const dt_fluid_holder *holder, const dt_hey_you *news)
{
    uint32_t kind = news->record_kind;
    if (news->kind == DT_HEY_RECORD)
        return kind == 0 || kind == DT_HOLE_KIND || kind == DT_SOLID_KIND;
    return news->kind == DT_HEY_LAYER &&
           (news->layer == DTDB_ELEVATION || news->layer == holder->soil_layer);
}

static dt_status hear_of_ground(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    (void)error;
    flow *f = dtr->state;
    const dt_fluid_holder *holder = &f->holder;
    if (!moves_bed(holder, news) || !holder->model)
        return DT_OK;
    double reach_m = news->kind == DT_HEY_LAYER
                         ? dtdb_describe(dtr->ground)->layers[news->layer].detail_spacing_m
                         : 0;
    dt_water_ground_changed(holder->model, dt_rect_grown(news->area, reach_m + holder->spacing_m));
    if (f->resting && dtdb_usage_now(dtr->water).tiles > 0)
        wake(f);
    return DT_OK;
}

static dt_status hear_of_water(dt_dtr *dtr, const dt_hey_you *news, dt_error *error)
{
    (void)error;
    flow *f = dtr->state;
    if (news->own || news->kind == DT_HEY_ROLE)
        return DT_OK;
    f->doubted |= news->kind == DT_HEY_LAYER;
    f->sources_changed |= news->kind == DT_HEY_RECORD;
    f->heard_s = dtr->seconds;
    wake(f);
    return DT_OK;
}

static dt_status hear_event(dt_dtr *dtr, const dt_event *event, dt_error *error)
{
    flow *f = dtr->state;
    if (!f->holder.model || dtdb_usage_now(dtr->water).tiles == 0)
        return DT_OK;
    if (event->kind == DT_EVENT_CAME) {
        dtr->tick_s = f->resting ? WATCH_S : dtr->tick_s;
        return DT_OK;
    }
    DT_TRY(dt_holder_blast(&f->holder, &event->detonation, error));
    dt_dtr_count(dtr, "detonations in water", 1);
    wake(f);
    return DT_OK;
}

/* The model stays, since a service that has just restarted withholds every role for a moment. */
static void stand_down(dt_dtr *dtr)
{
    dt_fluid_holder *holder = &((flow *)dtr->state)->holder;
    for (size_t i = 0; i < holder->task_count; i++)
        dt_holder_withdraw_raft(holder, &holder->tasks[i]);
}

static void finish(dt_dtr *dtr)
{
    flow *f = dtr->state;
    dt_holder_let_go(&f->holder);
    dt_fluid_settings_free(&f->settings);
}

int main(int argc, char **argv)
{
    if (dt_alone_is_asked(argc, argv))
        return dt_water_alone_main(argc, argv);
    static flow f;
    const dt_dtr_spec spec = {
        .name = "fluidDTR",
        .summary =
            "Lets water flow over the ground as it changes.\n"
            "With no service: fluidDTR --alone --terrain FILE --depth FILE --seconds T --out FILE",
        .config_name = "fluid.cfg",
        .role = DT_FLUID_ROLE,
        .events = DT_EVENT_DETONATION | DT_EVENT_CAME,
        .entities = DT_DTR_OPTIONAL,
        .state = &f,
        .configure = configure,
        .start = start,
        .event = hear_event,
        .hey_you = hear_of_ground,
        .fluid_hey_you = hear_of_water,
        .tick = tick,
        .stand_down = stand_down,
        .finish = finish,
    };
    return dt_dtr_main(&spec, argc, argv);
}
