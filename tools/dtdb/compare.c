/* dtdb compare: the correlation of two terrains. */
#include "commands.h"
#include "terrain.h"

#include "util/json_writer.h"
#include "util/log.h"
#include "util/raster_options.h"

#include <dt/analysis.h>

#include <inttypes.h>
#include <math.h>

#define BAR_WIDTH 40

static uint64_t post_count(const dtdb_comparison *c)
{
    return (uint64_t)c->differences.columns * c->differences.rows;
}

static double bin_middle(const dtdb_comparison *c, int bin)
{
    const int half = DTDB_HISTOGRAM_BINS / 2;
    return (bin - half) * c->bin_m;
}

static void print_histogram(const dtdb_comparison *c)
{
    int first = DTDB_HISTOGRAM_BINS, last = 0;
    uint64_t most = 1;
    for (int bin = 0; bin < DTDB_HISTOGRAM_BINS; bin++) {
        first = c->bins[bin] && bin < first ? bin : first;
        last = c->bins[bin] ? bin : last;
        most = c->bins[bin] > most ? c->bins[bin] : most;
    }
    printf("\nhistogram, in bins of %g m\n", c->bin_m);
    for (int bin = first; bin <= last; bin++) {
        const char *beyond = bin == 0 ? "<=" : bin == DTDB_HISTOGRAM_BINS - 1 ? ">=" : "";
        printf("  %2s %8g %10" PRIu64 " %s", beyond, bin_middle(c, bin), c->bins[bin],
               c->bins[bin] ? " " : "");
        for (uint64_t i = 0; i < (c->bins[bin] * BAR_WIDTH + most - 1) / most; i++)
            putchar('#');
        putchar('\n');
    }
}

static void print_text(const dtdb_comparison *c, const dtdb_compare_options *options)
{
    const dtdb_raster *grid = &c->differences;
    printf("B less A, in metres, at %u by %u posts %.6g m apart\n", grid->columns, grid->rows,
           fmax(grid->spacing_x, grid->spacing_y));
    printf("  mean       %10.4f\n  deviation  %10.4f\n  rms        %10.4f\n", c->mean, c->deviation,
           c->rms);
    printf("  min        %10.4f\n  max        %10.4f\n", c->min, c->max);
    printf("  50%% within %10.4f\n  95%% within %10.4f\n  99%% within %10.4f\n", c->size_50,
           c->size_95, c->size_99);
    if (c->largest != 0)
        printf("  largest    %10.4f at %.10g,%.10g\n", c->largest, c->largest_at.x,
               c->largest_at.y);
    if (c->changed_tiles > 0) {
        printf("at the detail posts of %" PRIu64 " changed tiles\n  largest    %10.4f",
               c->changed_tiles, c->detail_largest);
        if (c->detail_largest != 0)
            printf(" at %.10g,%.10g", c->detail_largest_at.x, c->detail_largest_at.y);
        putchar('\n');
    }
    print_histogram(c);
    if (options->sight_lines == 0)
        return;
    printf("\n%u sight lines, %g m above the ground: %.2f%% disagree\n", options->sight_lines,
           options->eye_height_m,
           100.0 * (c->clear_in_a_only + c->clear_in_b_only) / options->sight_lines);
    printf("  clear in both    %8u\n  blocked in both  %8u\n", c->clear_in_both,
           c->blocked_in_both);
    printf("  clear in A alone %8u\n  clear in B alone %8u\n", c->clear_in_a_only,
           c->clear_in_b_only);
}

static void put_largest(dt_json_writer *json, const char *name, double difference, dt_point at)
{
    dt_json_begin_object(json, name);
    dt_json_put_real(json, "difference", difference);
    dt_json_put_real(json, "x", difference != 0 ? at.x : NAN);
    dt_json_put_real(json, "y", difference != 0 ? at.y : NAN);
    dt_json_end_object(json);
}

static void put_sight(dt_json_writer *json, const dtdb_comparison *c, uint32_t lines)
{
    dt_json_begin_object(json, "sight");
    dt_json_put_count(json, "lines", lines);
    dt_json_put_real(json, "disagreement",
                     lines ? (double)(c->clear_in_a_only + c->clear_in_b_only) / lines : NAN);
    dt_json_put_count(json, "clear_in_both", c->clear_in_both);
    dt_json_put_count(json, "blocked_in_both", c->blocked_in_both);
    dt_json_put_count(json, "clear_in_a_only", c->clear_in_a_only);
    dt_json_put_count(json, "clear_in_b_only", c->clear_in_b_only);
    dt_json_end_object(json);
}

static dt_status print_json(const dtdb_comparison *c, const dtdb_compare_options *options,
                            dt_error *error)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {{"spacing_x", c->differences.spacing_x},
                   {"spacing_y", c->differences.spacing_y},
                   {"mean", c->mean},
                   {"deviation", c->deviation},
                   {"rms", c->rms},
                   {"min", c->min},
                   {"max", c->max},
                   {"p50", c->size_50},
                   {"p95", c->size_95},
                   {"p99", c->size_99},
                   {"bin", c->bin_m}};
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_count(&json, "posts", post_count(c));
    for (size_t i = 0; i < DT_COUNT(figures); i++)
        dt_json_put_real(&json, figures[i].name, figures[i].value);
    dt_json_begin_array(&json, "histogram");
    for (int bin = 0; bin < DTDB_HISTOGRAM_BINS; bin++)
        dt_json_put_count(&json, NULL, c->bins[bin]);
    dt_json_end_array(&json);
    put_largest(&json, "largest", c->largest, c->largest_at);
    dt_json_put_count(&json, "changed_tiles", c->changed_tiles);
    put_largest(&json, "detail_largest", c->detail_largest, c->detail_largest_at);
    put_sight(&json, c, options->sight_lines);
    dt_json_end_object(&json);

    return dt_json_write_line(&json, stdout, error);
}

static dt_status compare(char *const *paths, const dtdb_compare_options *options,
                         dtdb_comparison *comparison, dt_error *error)
{
    terrain a, b = {0};
    dt_status status = terrain_open(&a, paths[0], NULL, DTDB_BILINEAR, error);
    if (status == DT_OK)
        status = terrain_open(&b, paths[1], NULL, DTDB_BILINEAR, error);
    if (status == DT_OK)
        status = dtdb_compare(a.db, b.db, options, dt_log_observer(), comparison, error);
    terrain_close(&a);
    terrain_close(&b);
    return status;
}

int command_compare(int argc, char **argv)
{
    dtdb_compare_options how = dtdb_compare_options_default();
    dtdb_export export = {.content = DTDB_DIFFERENCES, .title = "B - A (m)"};
    int lines = (int)how.sight_lines, seed = (int)how.seed;
    double tolerance_m = INFINITY;
    const char *out = NULL;
    bool json = false;
    const dt_field options[] = {
        {"out", "o picture", "FILE", "write the differences: a picture (.png) or a grid",
         .text = &out},
        {"json", .help = "print one JSON object", .flag = &json},
        {"tolerance", .argument = "M", .help = "end with status 1 if any difference is larger",
         .real = &tolerance_m, .min = 0, .max = 1e9},
        {"rect", .argument = "X0,Y0,X1,Y1", .help = "only this part", .parse = dt_parse_rect,
         .context = &how.rect},
        {"spacing", .argument = "M", .help = "posts this far apart (the finer one's)",
         .real = &how.spacing_m, .min = 1e-4, .max = 1e6},
        {"lines", .argument = "N", .help = "random sight lines (10000)", .integer = &lines,
         .min = 0, .max = 1e9},
        {"height", .argument = "M", .help = "of their ends above the ground (2)",
         .real = &how.eye_height_m, .min = 0, .max = 1e6},
        {"radius", .argument = "M", .help = "their greatest length", .real = &how.sight_range_m,
         .min = 1e-3, .max = 1e9},
        {"seed", .argument = "N", .help = "chooses them (1)", .integer = &seed},
        {"range", .argument = "LOW,HIGH", .help = "the range of the picture's colours",
         .parse = dt_parse_export_range, .context = &export},
        {0},
    };
    const dt_usage usage = {.name = "dtdb compare",
                            .operands = "A B",
                            .summary =
                                "Says how two terrains differ, in height and in what can be seen.",
                            .details = TERRAIN_HELP,
                            .options = options,
                            .min_operands = 2,
                            .max_operands = 2};
    dt_options_parse(&usage, argc, argv);
    if (out)
        check_output(&usage, out, argv, 2);
    how.sight_lines = (uint32_t)lines;
    how.seed = (uint64_t)seed;

    dt_error error;
    dtdb_comparison c = {0};
    dt_status status = compare(argv, &how, &c, &error);
    if (status == DT_OK && out)
        status = dtdb_raster_write(&c.differences, out, &export, dt_log_observer(), &error);
    if (status == DT_OK && json)
        status = print_json(&c, &how, &error);
    else if (status == DT_OK)
        print_text(&c, &how);
    dtdb_raster_free(&c.differences);
    double largest = fmax(fabs(c.largest), fabs(c.detail_largest));
    if (status == DT_OK && largest > tolerance_m)
        status =
            dt_fail(&error, DT_INVALID, "they differ by %.6g m, more than the tolerance of %g m",
                    largest, tolerance_m);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
