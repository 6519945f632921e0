/* dtctl replay. */
#include "commands.h"
#include "site.h"

#include "util/clock.h"
#include "util/text.h"
#include "util/wake.h"
#include "util/when.h"

#include <math.h>

typedef struct replay {
    const char *site, *source;
    dt_when from, until;
    double speed;
    bool at_once;

    dt_history *history;
    dt_terrain *terrain;
    dt_past *past;
} replay;

static dt_status open_replay(replay *r, dt_error *error)
{
    DT_TRY(dt_history_open(r->source, &r->history, error));
    DT_TRY(site_terrain(r->site, &r->terrain, error));
    const dtdb *ground = dt_terrain_ground(r->terrain);
    DT_TRY(dt_past_open(r->history, dtdb_describe(ground), &r->past, error));
    if (dtdb_usage_now(ground).tiles > 0)
        dt_log("warning: the ground of %s has changes already, and the replay adds to them",
               r->site);
    return dt_stop_signals_catch(NULL, error);
}

static dt_status leap(replay *r, int64_t time_us, dt_error *error)
{
    const char *slash = strrchr(r->source, '/');
    char cause[DT_PATH_BYTES];
    snprintf(cause, sizeof cause, "a replay of %s", slash && slash[1] ? slash + 1 : r->source);
    return dt_past_replay(r->past, time_us, r->terrain, cause, error);
}

/* Returns false if a signal asks for a stop. */
static bool wait_until(int64_t began_ns, double seconds)
{
    while (!dt_stop_requested()) {
        double left_s = seconds - (double)(dt_clock_ns() - began_ns) / DT_SECOND;
        if (left_s <= 0)
            return true;
        dt_clock_sleep((int64_t)(fmin(left_s, 0.2) * DT_SECOND));
    }
    return false;
}

/* The wait before the first entry is left out. */
static dt_status play_entries(replay *r, int64_t from_us, int64_t until_us, dt_error *error)
{
    size_t first = dt_history_count_until(r->history, from_us);
    size_t end = dt_history_count_until(r->history, until_us);
    int64_t began_ns = dt_clock_ns(), first_us = 0;
    for (size_t number = first; number < end; number++) {
        dt_history_entry entry;
        dt_history_entry_get(r->history, number, &entry);
        first_us = number == first ? entry.time_us : first_us;
        char time[DT_TIME_TEXT_BYTES];
        if (!wait_until(began_ns, (double)(entry.time_us - first_us) / 1e6 / r->speed))
            return dt_fail(error, DT_END, "stopped before %s, after %zu of %zu entries",
                           dt_format_local(time, entry.time_us), number - first, end - first);
        DT_TRY(dt_past_replay(r->past, entry.time_us, r->terrain, entry.cause, error));
        dt_progress(dt_log_observer(), "replaying", (double)(number + 1 - first) / (end - first));
    }
    return DT_OK;
}

static dt_status play(replay *r, dt_error *error)
{
    DT_TRY(open_replay(r, error));
    dt_history_span span = dt_history_span_now(r->history);
    int64_t from_us, until_us;
    DT_TRY(dt_when_within(r->from, span, &from_us, error));
    DT_TRY(dt_when_within(r->until, span, &until_us, error));
    if (r->until.form && from_us > until_us && until_us >= span.start_us)
        return dt_fail(error, DT_INVALID, "--from is later than --until");
    if (!r->at_once) {
        DT_TRY(leap(r, from_us, error));
        DT_TRY(play_entries(r, from_us, until_us, error));
    }
    return leap(r, until_us, error);
}

int command_replay(int argc, char **argv)
{
    replay r = {.from = {DT_WHEN_FROM_START}, .speed = 1};
    bool paced = false;
    const dt_field options[] = {
        {"speed", .argument = "N", .help = "so many times as fast as it happened (1)",
         .real = &r.speed, .min = 1e-3, .max = 1e12, .given = &paced},
        {"at-once", .help = "make only the final ground, to damage a site beforehand",
         .flag = &r.at_once},
        {"from", .argument = "T", .help = "make the ground of this time at once, and play on",
         .parse = dt_when_parse, .context = &r.from, .given = &paced},
        {"until", .also = "to", .argument = "T", .help = "stop at this time",
         .parse = dt_when_parse, .context = &r.until},
        {0},
    };
    const dt_usage usage = {
        "dtctl replay",
        "DIR HISTORY",
        "Plays a saved history, an archived one or another site's into a running site.",
        "For the same ground, start a fresh site with `dtctl up DIR --dtr none`.\n" DT_WHEN_HELP,
        options,
        2,
        2};
    dt_options_parse(&usage, argc, argv);
    if (paced && r.at_once)
        dt_options_refuse(&usage, "--at-once goes with neither --speed nor --from");
    r.site = argv[0];
    r.source = argv[1];

    dt_error error;
    dt_status status = play(&r, &error);
    dt_past_close(r.past);
    dt_history_close(r.history);
    dt_terrain_log_off(r.terrain);
    return exit_status(status, &error);
}
