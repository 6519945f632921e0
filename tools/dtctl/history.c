/* dtctl history. */
#include "commands.h"
#include "site.h"

#include "util/json_writer.h"
#include "util/raster_options.h"
#include "util/rect.h"
#include "util/text.h"
#include "util/when.h"

#include <ctype.h>

/* An entry that was made this long before it arrived is shown with both times. */
#define LATE_US 1000000

typedef struct request {
    dt_when from, until;
    dt_rect rect;
    bool has_rect;
    const char *program, *cause;
    char shooter[DT_DIS_TEXT_BYTES];
    int last;
    bool json, geojson;
    const char *save;
} request;

/* ---- Choosing ---- */

static dt_status parse_shooter(void *text, char *value, dt_error *error)
{
    dt_dis_id id;
    DT_TRY(dt_dis_id_parse(value, &id, error));
    dt_dis_id_format(text, id);
    return DT_OK;
}

static bool holds_in_any_case(const char *text, const char *part)
{
    for (size_t length = strlen(part);; text++) {
        size_t same = 0;
        while (same < length &&
               tolower((unsigned char)text[same]) == tolower((unsigned char)part[same]))
            same++;
        if (same == length || !*text)
            return same == length;
    }
}

static bool is_wanted(const request *r, const dt_history_entry *entry)
{
    return (!r->has_rect || dt_rects_meet(r->rect, entry->area)) &&
           (!r->program || holds_in_any_case(entry->program, r->program)) &&
           (!r->cause || holds_in_any_case(entry->cause, r->cause)) &&
           (!r->shooter[0] || strcmp(r->shooter, entry->shooter) == 0);
}

/* The entries from `*first` up to `*end` hold all that are wanted. */
static void find_range(const request *r, const dt_history *history, size_t *first, size_t *end)
{
    dt_history_span span = dt_history_span_now(history);
    /* A time as it is shown has been rounded up, and must still find its entry. */
    int64_t before_us = dt_when_resolve(r->from, span) - (r->from.us % 1000 == 0 ? 1000 : 1);
    *first = r->from.form ? dt_history_count_until(history, before_us) : 0;
    *end = dt_history_count_until(history, dt_when_resolve(r->until, span));
    int found = 0;
    for (size_t number = *end; r->last > 0 && number > *first; number--) {
        dt_history_entry entry;
        dt_history_entry_get(history, number - 1, &entry);
        if (is_wanted(r, &entry) && ++found == r->last)
            *first = number - 1;
    }
}

/* ---- As text ---- */

static void print_heading(void)
{
    printf("%-23s %11s  %-13s %11s %11s  %-13s  %s\n", "time", "from start", "program", "x", "y",
           "size (m)", "cause");
}

static void print_line(const dt_history_entry *entry, const dt_history_span *span)
{
    char time[DT_TIME_TEXT_BYTES], since[32], size[64], place[128];
    char program[4 * sizeof entry->program], cause[4 * sizeof entry->cause];
    dt_text_printable(program, sizeof program, entry->program);
    dt_text_printable(cause, sizeof cause, entry->cause);
    int64_t since_ms = (entry->time_us - span->start_us + 999) / 1000;
    snprintf(since, sizeof since, "+%.3f", (double)since_ms / 1000);
    dt_rect area = entry->area;
    snprintf(size, sizeof size, "%.1f x %.1f", area.x1 - area.x0, area.y1 - area.y0);
    if (dt_rect_is_empty(area))
        snprintf(place, sizeof place, "%11s %11s  %-13s", "-", "-", "-");
    else
        snprintf(place, sizeof place, "%11.2f %11.2f  %-13s", dt_rect_centre(area).x,
                 dt_rect_centre(area).y, size);
    printf("%s %11s  %-13s %s  %s", dt_format_local(time, entry->time_us), since, program, place,
           cause);
    if (entry->remote && entry->time_us - entry->made_us > LATE_US)
        printf(" (at another site, at %s)", dt_format_local(time, entry->made_us));
    else if (entry->remote)
        printf(" (at another site)");
    putchar('\n');
}

static void print_summary(size_t shown, const dt_history_span *span)
{
    char start[DT_TIME_TEXT_BYTES], end[DT_TIME_TEXT_BYTES];
    fflush(stdout);
    dt_log("%zu of %zu entries; the history runs from %s to %s%s", shown, span->entry_count,
           dt_format_local(start, span->start_us), dt_format_local(end, span->end_us),
           span->folded ? ", and what came earlier is folded into its starting state" : "");
}

/* ---- As JSON and GeoJSON ---- */

static void put_properties(dt_json_writer *json, const dt_history_entry *entry,
                           const dt_history_span *span)
{
    char time[DT_TIME_TEXT_BYTES];
    dt_json_put_text(json, "time", dt_format_utc(time, entry->time_us));
    dt_json_put_real(json, "seconds", (double)(entry->time_us - span->start_us) / 1e6);
    dt_json_put_text(json, "made", dt_format_utc(time, entry->made_us));
    dt_json_put_bool(json, "remote", entry->remote);
    dt_json_put_text(json, "program", entry->program);
    dt_json_put_text(json, "cause", entry->cause);
    dt_json_put_text(json, "shooter", entry->shooter[0] ? entry->shooter : NULL);
    dt_rect area = dt_rect_is_empty(entry->area) ? DT_NO_RECT : entry->area;
    dt_json_put_real(json, "x0", area.x0);
    dt_json_put_real(json, "y0", area.y0);
    dt_json_put_real(json, "x1", area.x1);
    dt_json_put_real(json, "y1", area.y1);
}

/* Longitudes stay within half a turn of the terrain's own, so that no area spans the globe. */
static void put_position(dt_json_writer *json, dt_point point, const dt_placement *placement)
{
    if (dt_placement_is_set(placement)) {
        dt_lat_lon place = dt_placement_unproject(placement, point);
        double lon = placement->origin.lon + remainder(place.lon - placement->origin.lon, 360);
        point = (dt_point){round(lon * 1e8) / 1e8, round(place.lat * 1e8) / 1e8};
    }
    dt_json_begin_array(json, NULL);
    dt_json_put_real(json, NULL, point.x);
    dt_json_put_real(json, NULL, point.y);
    dt_json_end_array(json);
}

static void put_geometry(dt_json_writer *json, dt_rect area, const dt_placement *placement)
{
    if (dt_rect_is_empty(area)) {
        dt_json_put_raw(json, "geometry", "null");
        return;
    }
    if (area.x0 == area.x1 || area.y0 == area.y1)
        area = dt_rect_grown(area, 0.05); /* a polygon must have an inside */
    const dt_point ring[] = {{area.x0, area.y0},
                             {area.x1, area.y0},
                             {area.x1, area.y1},
                             {area.x0, area.y1},
                             {area.x0, area.y0}};
    dt_json_begin_object(json, "geometry");
    dt_json_put_text(json, "type", "Polygon");
    dt_json_begin_array(json, "coordinates");
    dt_json_begin_array(json, NULL);
    for (size_t i = 0; i < DT_COUNT(ring); i++)
        put_position(json, ring[i], placement);
    dt_json_end_array(json);
    dt_json_end_array(json);
    dt_json_end_object(json);
}

static dt_status print_object(const dt_history_entry *entry, const dt_history_span *span,
                              bool as_feature, dt_error *error)
{
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    if (as_feature) {
        dt_json_put_text(&json, "type", "Feature");
        put_geometry(&json, entry->area, &span->placement);
        dt_json_begin_object(&json, "properties");
    }
    put_properties(&json, entry, span);
    if (as_feature)
        dt_json_end_object(&json);
    dt_json_end_object(&json);
    dt_status status = json.text.failed ? dt_fail_memory(error) : DT_OK;
    if (status == DT_OK)
        printf(as_feature ? "%s" : "%s\n", (const char *)json.text.data);
    dt_buffer_free(&json.text);
    return status;
}

/* With no "crs", a reader would take the metres of an untied terrain for degrees. */
static void begin_collection(const dt_history_span *span)
{
    printf("{\"type\":\"FeatureCollection\",\"name\":\"history\",%s\"features\":[",
           dt_placement_is_set(&span->placement)
               ? ""
               : "\"crs\":{\"type\":\"name\",\"properties\":{\"name\":"
                 "\"LOCAL_CS[\\\"terrain\\\",UNIT[\\\"metre\\\",1]]\"}},");
}

static dt_status list(const request *r, const dt_history *history, dt_error *error)
{
    dt_history_span span = dt_history_span_now(history);
    if (r->from.form && r->until.form &&
        dt_when_resolve(r->from, span) > dt_when_resolve(r->until, span))
        return dt_fail(error, DT_INVALID, "--from is later than --until");
    size_t first, end, shown = 0;
    find_range(r, history, &first, &end);
    if (r->geojson)
        begin_collection(&span);
    for (size_t number = first; number < end && !ferror(stdout); number++) {
        dt_history_entry entry;
        dt_history_entry_get(history, number, &entry);
        if (!is_wanted(r, &entry))
            continue;
        if (r->geojson)
            fputs(shown > 0 ? ",\n" : "\n", stdout);
        else if (!r->json && shown == 0)
            print_heading();
        if (r->json || r->geojson)
            DT_TRY(print_object(&entry, &span, r->geojson, error));
        else
            print_line(&entry, &span);
        shown++;
    }
    if (r->geojson)
        puts("\n]}");
    else if (!r->json)
        print_summary(shown, &span);
    return DT_OK;
}

int command_history(int argc, char **argv)
{
    request r = {0};
    const dt_field options[] = {
        {"from", .argument = "T", .help = "at or after this time", .parse = dt_when_parse,
         .context = &r.from},
        {"until", .also = "to", .argument = "T", .help = "at or before this time",
         .parse = dt_when_parse, .context = &r.until},
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "that meet this rectangle",
         .parse = dt_parse_rect, .context = &r.rect, .given = &r.has_rect},
        {"program", .argument = "NAME", .help = "whose program has this in its name",
         .text = &r.program},
        {"shooter", .argument = "SITE:APP:N", .help = "that this entity caused",
         .parse = parse_shooter, .context = r.shooter},
        {"cause", .argument = "TEXT", .help = "whose cause has this in it", .text = &r.cause},
        {"last", .argument = "N", .help = "only the last so many", .integer = &r.last, .min = 1,
         .max = 1e9},
        {"json", .help = "one JSON object a line", .flag = &r.json},
        {"geojson", .help = "a GeoJSON collection of their areas", .flag = &r.geojson},
        {"save", .argument = "FILE", .help = "keep the whole history, for `dtctl replay`",
         .text = &r.save},
        {0},
    };
    const dt_usage usage = {"dtctl history",
                            "(DIR | FILE)",
                            "Lists what changed, when, where and by whom. The site may be down.",
                            DT_WHEN_HELP,
                            options,
                            1,
                            1};
    dt_options_parse(&usage, argc, argv);
    if (r.json && r.geojson)
        dt_options_refuse(&usage, "give either --json or --geojson");
    if (r.save && (r.from.form || r.until.form || r.has_rect || r.program || r.shooter[0] ||
                   r.cause || r.last || r.json || r.geojson))
        dt_options_refuse(&usage, "--save keeps the whole history, and takes no other option");

    dt_history *history;
    dt_error error;
    dt_status status = dt_history_open(argv[0], &history, &error);
    if (status == DT_OK)
        status = r.save ? dt_history_save(history, r.save, &error) : list(&r, history, &error);
    dt_history_close(history);
    return exit_status(status, &error);
}
