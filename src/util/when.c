#include "util/when.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <time.h>

#define SECOND_US INT64_C(1000000)
#define DAY_S 86400
#define MOST_SECONDS 1e10

/* Each `take` moves past what it reads, and returns whether that was there. */
static bool take(const char **at, const char *one_of)
{
    bool found = **at && strchr(one_of, **at);
    *at += found;
    return found;
}

static bool take_number(const char **at, int least_digits, int most_digits, int most, int *number)
{
    int digits = 0;
    for (*number = 0; digits < most_digits && isdigit((unsigned char)**at); digits++)
        *number = 10 * *number + (*(*at)++ - '0');
    return digits >= least_digits && *number <= most;
}

/* 14:03, 14:03:20 or 14:03:20.5 */
static bool take_clock(const char **at, int64_t *us)
{
    int hour, minute, second = 0;
    if (!take_number(at, 1, 2, 23, &hour) || !take(at, ":") || !take_number(at, 2, 2, 59, &minute))
        return false;
    bool has_seconds = take(at, ":");
    if (has_seconds && !take_number(at, 2, 2, 59, &second))
        return false;
    *us = ((hour * 60 + minute) * 60 + second) * SECOND_US;
    if (has_seconds && take(at, ".,"))
        for (int64_t unit = SECOND_US / 10; isdigit((unsigned char)**at); unit /= 10)
            *us += unit * (*(*at)++ - '0');
    return true;
}

/* 90, 1.5m or 1h30m */
static bool take_duration(const char **at, int64_t *us)
{
    static const char units[] = "smhd";
    static const double unit_s[] = {1, 60, 3600, DAY_S};
    double total_s = 0;
    do {
        double number;
        const char *end = isdigit((unsigned char)**at) || **at == '.'
                              ? dt_scan_real(*at, *at + strlen(*at), &number)
                              : NULL;
        if (!end)
            return false;
        bool in_ms = strncmp(end, "ms", 2) == 0;
        const char *unit = *end ? strchr(units, *end) : NULL;
        total_s += number * (in_ms ? 1e-3 : unit ? unit_s[unit - units] : 1);
        *at = end + (unit != NULL) + in_ms;
    } while (isdigit((unsigned char)**at));
    *us = total_s <= MOST_SECONDS ? llround(total_s * 1e6) : 0;
    return total_s <= MOST_SECONDS;
}

/* By years that begin in March, so that the leap day comes last. */
static int64_t days_since_1970(int year, int month, int day)
{
    int64_t y = year - (month <= 2), m = (month + 9) % 12;
    return 365 * y + y / 4 - y / 100 + y / 400 + (153 * m + 2) / 5 + day - 719469;
}

static int64_t local_us(struct tm day, int64_t since_midnight_us)
{
    int seconds = (int)(since_midnight_us / SECOND_US);
    day.tm_hour = seconds / 3600;
    day.tm_min = seconds / 60 % 60;
    day.tm_sec = seconds % 60;
    day.tm_isdst = -1;
    return (int64_t)mktime(&day) * SECOND_US + since_midnight_us % SECOND_US;
}

/* Z, +01, +0100 or +01:00 */
static bool take_zone(const char **at, int *east_s)
{
    int sign = **at == '-' ? -1 : 1, hours = 0, minutes = 0;
    *east_s = 0;
    if (take(at, "Zz"))
        return true;
    if (!take(at, "+-") || !take_number(at, 2, 2, 23, &hours))
        return false;
    if ((take(at, ":") || **at) && !take_number(at, 2, 2, 59, &minutes))
        return false;
    *east_s = sign * (hours * 60 + minutes) * 60;
    return true;
}

static bool is_date_and_time(const char *at, int64_t *us)
{
    int year, month, day, east_s;
    if (!take_number(&at, 4, 4, 9999, &year) || !take(&at, "-") ||
        !take_number(&at, 2, 2, 12, &month) || !take(&at, "-") ||
        !take_number(&at, 2, 2, 31, &day) || !take(&at, "Tt ") || !take_clock(&at, us))
        return false;
    int64_t days = days_since_1970(year, month, day);
    if (year < 1970 || month < 1 || day < 1 ||
        days >= days_since_1970(year + month / 12, month % 12 + 1, 1))
        return false;
    if (!*at) {
        *us =
            local_us((struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day}, *us);
        return true;
    }
    bool sound = take_zone(&at, &east_s) && !*at;
    *us += (days * DAY_S - east_s) * SECOND_US;
    return sound;
}

static bool is_clock(const char *at, int64_t *us)
{
    return take_clock(&at, us) && !*at;
}

static bool is_duration(const char *at, const char *ending, int64_t *us)
{
    return take_duration(&at, us) && strcmp(at, ending) == 0;
}

static int64_t now_us(void)
{
    return dt_clock_wall_ns() / DT_US;
}

dt_status dt_when_parse(void *time, char *value, dt_error *error)
{
    dt_when *parsed = time;
    int64_t us = 0;
    if (dt_name_equal(value, "end") || dt_name_equal(value, "now"))
        *parsed = (dt_when){DT_WHEN_END};
    else if (dt_name_equal(value, "start"))
        *parsed = (dt_when){DT_WHEN_FROM_START, 0};
    else if (is_duration(value + (value[0] == '+'), "", &us))
        *parsed = (dt_when){DT_WHEN_FROM_START, us};
    else if (value[0] == '-' ? is_duration(value + 1, "", &us) : is_duration(value, " ago", &us))
        *parsed = (dt_when){DT_WHEN_ABSOLUTE, now_us() - us};
    else if (is_clock(value, &us))
        *parsed = (dt_when){DT_WHEN_OF_DAY, us};
    else if (is_date_and_time(value, &us))
        *parsed = (dt_when){DT_WHEN_ABSOLUTE, us};
    else
        return dt_fail(error, DT_INVALID,
                       "\"%.60s\" is not a time; write 14:03:20, 2031-05-17T14:03:20Z, +90s (from "
                       "the start), -5m (ago), start or end",
                       value);
    return DT_OK;
}

/* The latest such time within the span; or else the one nearest to it. */
static int64_t on_the_right_day(int64_t since_midnight_us, dt_history_span span)
{
    time_t end = (time_t)(span.end_us / SECOND_US);
    struct tm day = {0};
    localtime_r(&end, &day);
    int64_t best_us = 0, least_miss_us = INT64_MAX;
    day.tm_mday++;
    for (int i = 0; i < 3; i++, day.tm_mday--) {
        int64_t us = local_us(day, since_midnight_us);
        int64_t miss_us = us > span.end_us     ? us - span.end_us
                          : us < span.start_us ? span.start_us - us
                                               : 0;
        if (miss_us < least_miss_us) {
            least_miss_us = miss_us;
            best_us = us;
        }
    }
    return best_us;
}

int64_t dt_when_resolve(dt_when time, dt_history_span span)
{
    switch (time.form) {
    case DT_WHEN_ABSOLUTE:
        return time.us;
    case DT_WHEN_FROM_START:
        return span.start_us + time.us;
    case DT_WHEN_OF_DAY:
        return on_the_right_day(time.us, span);
    default:
        return span.end_us;
    }
}

dt_status dt_when_within(dt_when time, dt_history_span span, int64_t *time_us, dt_error *error)
{
    char asked[DT_TIME_TEXT_BYTES], start[DT_TIME_TEXT_BYTES];
    *time_us = dt_when_resolve(time, span);
    dt_format_local(asked, *time_us);
    /* The second in which it starts will do, since that is what people type. */
    if (*time_us < span.start_us - span.start_us % SECOND_US)
        return dt_fail(error, DT_NOT_FOUND, "%s is before the history, which starts at %s%s", asked,
                       dt_format_local(start, span.start_us),
                       span.folded ? "; what came earlier has been folded into its starting state, "
                                     "and a larger historyBytes in tserv.cfg would keep more"
                                   : "");
    if (*time_us > span.end_us && *time_us > now_us() + SECOND_US)
        dt_log("warning: %s has not come yet, so the history's end stands for it", asked);
    return DT_OK;
}

static char *format_time(char text[DT_TIME_TEXT_BYTES], int64_t time_us, bool local)
{
    int64_t fraction_us = (time_us % SECOND_US + SECOND_US) % SECOND_US;
    time_t seconds = (time_t)((time_us - fraction_us) / SECOND_US);
    struct tm fields = {0};
    (local ? localtime_r : gmtime_r)(&seconds, &fields);
    size_t used = strftime(text, DT_TIME_TEXT_BYTES, "%Y-%m-%dT%H:%M:%S", &fields);
    snprintf(text + used, DT_TIME_TEXT_BYTES - used, ".%0*d%s", local ? 3 : 6,
             (int)(local ? fraction_us / 1000 : fraction_us), local ? "" : "Z");
    return text;
}

char *dt_format_utc(char text[DT_TIME_TEXT_BYTES], int64_t time_us)
{
    return format_time(text, time_us, false);
}

char *dt_format_local(char text[DT_TIME_TEXT_BYTES], int64_t time_us)
{
    return format_time(text, time_us + 999, true);
}
