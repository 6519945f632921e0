/* dtctl query. */
#include "commands.h"
#include "site_layer.h"

#include "util/text.h"

#include <dt/solid.h>

#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINE_BYTES 512

static dt_status print_point(const site_layer *layer, dt_point point, uint64_t *outside,
                             dt_error *error)
{
    float value;
    dt_status status = dtdb_point(layer->ground, layer->id, point.x, point.y, &value);
    if (status == DT_OK && layer->standing) {
        double z;
        status = dt_standing_surface(layer->ground, point, INFINITY, &z, NULL);
        value = (float)z;
    }
    if (status != DT_OK && status != DT_OUTSIDE)
        return dt_fail_to_read(error, status, "the ground");
    if (status == DT_OUTSIDE && ++*outside == 1)
        site_layer_warn_outside(layer, point);
    char number[DT_NUMBER_BYTES];
    puts(layer->soils && status == DT_OK ? dt_soils_get(layer->soils, value)->name
                                         : dt_format_float(number, value));
    return DT_OK;
}

static dt_status print_line(const site_layer *layer, char *line, uint64_t number, uint64_t *outside,
                            dt_error *error)
{
    if (number == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0)
        line += 3;
    line += strspn(line, " \t");
    size_t length = strcspn(line, "#");
    while (length > 0 && strchr(" \t", line[length - 1]))
        length--;
    line[length] = '\0';
    double at[2];
    if (length == 0)
        return DT_OK;
    if (!dt_parse_reals(line, at, 2))
        return dt_fail(error, DT_INVALID,
                       "standard input:%" PRIu64 ": \"%.60s\" is not a point; write X Y", number,
                       line);
    return print_point(layer, (dt_point){at[0], at[1]}, outside, error);
}

/* Reads to the end of a line, of any of the three kinds, and never waits for more. A zero byte, and
 * the end of a line that is too long, are made into something that no point holds. */
static bool read_line(char line[MAX_LINE_BYTES], int *last)
{
    int c = getchar();
    if (*last == '\r' && c == '\n')
        c = getchar();
    size_t length = 0;
    for (; c != EOF && c != '\r' && c != '\n'; c = getchar()) {
        bool full = length == MAX_LINE_BYTES - 1;
        length -= full;
        line[length++] = c == '\0' || full ? '?' : (char)c;
    }
    line[length] = '\0';
    *last = c;
    return c != EOF || length > 0;
}

static dt_status print_each_line(const site_layer *layer, uint64_t *outside, dt_error *error)
{
    /* A program at the other end of a pipe may wait for each answer. */
    struct stat input;
    if (fstat(STDIN_FILENO, &input) != 0 || !S_ISREG(input.st_mode))
        setvbuf(stdout, NULL, _IOLBF, 0);
    char line[MAX_LINE_BYTES];
    int last = 0;
    dt_status status = DT_OK;
    for (uint64_t number = 1; status == DT_OK && read_line(line, &last); number++)
        status = print_line(layer, line, number, outside, error);
    if (*outside > 1)
        dt_log("warning: %" PRIu64 " points in all were outside", *outside);
    return status == DT_OK && ferror(stdin) ? dt_fail_errno(error, "cannot read standard input")
                                            : status;
}

int command_query(int argc, char **argv)
{
    const char *name = NULL;
    dt_when time = {0};
    bool standing = false;
    const dt_field options[] = {
        LAYER_OPTION(&name, "elevation"),
        DT_TIME_OPTION(&time),
        {"standing", .help = "the surface that one would stand on: a bridge, or the ground",
         .flag = &standing},
        {0}};
    const dt_usage usage = {
        "dtctl query",
        "DIR [X Y]",
        "Prints the ground at a point.",
        "With no X Y, it prints a line for each \"X Y\" line of standard input.",
        options,
        1,
        3};
    int operands = dt_options_parse(&usage, argc, argv);
    if (standing && name)
        dt_options_refuse(&usage, "--standing is a height, and takes no --layer");
    dt_point at = operands > 1 ? point_of_operands(&usage, argv + 1, operands - 1) : (dt_point){0};

    site_layer layer;
    dt_error error;
    uint64_t outside = 0;
    dt_status status = site_layer_open_at(argv[0], name, time, &layer, &error);
    layer.standing = standing;
    if (status == DT_OK)
        status = operands == 1 ? print_each_line(&layer, &outside, &error)
                               : print_point(&layer, at, &outside, &error);
    site_layer_close(&layer);
    return exit_status(status, &error);
}
