#include "review.h"

#include <math.h>

#define BINS 160

static dt_status refresh(review *r, const char *site, dt_error *error)
{
    if (!site)
        return dt_fail(error, DT_NOT_FOUND, "the history is a site's; start dtvis with --site");
    return r->history ? dt_history_refresh(r->history, error)
                      : dt_history_open(site, &r->history, error);
}

static void put_time(dt_json_writer *json, const char *name, int64_t time_us)
{
    dt_json_put_real(json, name, (double)time_us / 1e6);
}

dt_status review_describe_span(review *r, const char *site, dt_json_writer *json, dt_error *error)
{
    DT_TRY(refresh(r, site, error));
    dt_history_span span = dt_history_span_now(r->history);
    put_time(json, "start", span.start_us);
    put_time(json, "end", span.end_us);
    dt_json_begin_array(json, "changes");
    for (size_t bin = 1, before = 0; bin <= BINS; bin++) {
        int64_t end_us = span.start_us + (span.end_us - span.start_us) * (int64_t)bin / BINS;
        size_t until = dt_history_count_until(r->history, end_us);
        dt_json_put_count(json, NULL, until - before);
        before = until;
    }
    dt_json_end_array(json);
    return DT_OK;
}

dt_status review_go_to(review *r, const char *site, const dtdb_spec *base, double seconds,
                       void (*changed)(void *context, const dt_hey_you *change), void *context,
                       dt_error *error)
{
    DT_TRY(refresh(r, site, error));
    if (!r->past)
        DT_TRY(dt_past_open(r->history, base, &r->past, error));
    r->time_us = llround(seconds * 1e6);
    return dt_past_move(r->past, r->time_us, changed, context, error);
}

void review_describe_moment(const review *r, dt_json_writer *json)
{
    if (!r->past) {
        dt_json_put_raw(json, "seconds", "null");
        return;
    }
    put_time(json, "seconds", r->time_us);
    size_t count = dt_history_count_until(r->history, r->time_us);
    dt_history_entry entry;
    if (dt_history_entry_get(r->history, count, &entry) == DT_OK)
        put_time(json, "next", entry.time_us);
    if (count > 0 && dt_history_entry_get(r->history, count - 1, &entry) == DT_OK) {
        put_time(json, "previous", entry.time_us - 1);
        dt_json_put_text(json, "program", entry.program);
        dt_json_put_text(json, "cause", entry.cause);
    }
}

void review_go_live(review *r)
{
    dt_past_close(r->past);
    r->past = NULL;
}

void review_end(review *r)
{
    dt_past_close(r->past);
    dt_history_close(r->history);
    *r = (review){0};
}
