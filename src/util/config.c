#include "util/config.h"

#include "util/lines.h"
#include "util/text.h"

#include <assert.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

void dt_config_fault(dt_config *config, unsigned line, const char *format, ...)
{
    dt_error fault;
    va_list values;
    va_start(values, format);
    vsnprintf(fault.message, sizeof fault.message, format, values);
    va_end(values);
    if (line)
        dt_error_prefix(&fault, "%s:%u: ", config->path, line);
    else
        dt_error_prefix(&fault, "%s: ", config->path);

    if (config->faults++ == 0)
        config->first_fault = fault;
    if (config->observer && config->observer->fault)
        config->observer->fault(config->observer->context, fault.message);
}

dt_status dt_config_verdict(const dt_config *config, dt_error *error)
{
    if (config->faults == 0)
        return DT_OK;
    if (config->observer && config->observer->fault)
        return dt_fail(error, DT_INVALID, "%s has %u fault%s", config->path, config->faults,
                       config->faults == 1 ? "" : "s");
    if (config->faults == 1)
        return dt_fail(error, DT_INVALID, "%s", config->first_fault.message);
    return dt_fail(error, DT_INVALID, "%s (and %u more; in a site, `dtctl check` lists them)",
                   config->first_fault.message, config->faults - 1);
}

dt_status dt_config_parse_key(void *key, char *value, dt_error *error)
{
    char *end;
    long long number = strtoll(value, &end, 0);
    if (end == value || *end != '\0' || number < 1 || number > INT32_MAX)
        return dt_fail(error, DT_INVALID, "\"%s\" is not a key; keys run from 0x1 to 0x7fffffff",
                       value);
    *(int32_t *)key = (int32_t)number;
    return DT_OK;
}

char *dt_config_cut_name(char *line)
{
    char *end = line + strcspn(line, " \t=:");
    char *value = end + strspn(end, " \t");
    if (*value == '=' || *value == ':')
        value += 1 + strspn(value + 1, " \t");
    *end = '\0';
    return value;
}

static char *unquote(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || value[0] != '"' || strchr(value + 1, '"') != value + length - 1)
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static bool starts_with_number(const char *line)
{
    double number;
    return dt_scan_real(line, line + strlen(line), &number) != NULL;
}

/* A missing file is found here, while its line is known. It is then forgotten, so that whoever
 * goes on to read the files does not report it again. */
static dt_status locate(const dt_config *config, const dt_field *field, dt_error *error)
{
    char *path = field->path;
    DT_TRY(dt_path_beside(path, config->path, path, error));
    if (field->may_be_missing || access(path, R_OK) == 0)
        return DT_OK;
    dt_error_set_errno(error, "cannot open %s", path);
    *path = '\0';
    return DT_NOT_FOUND;
}

static void store(dt_config *config, const dt_field *field, const char *name, char *value)
{
    dt_error fault;
    dt_status status = *value ? dt_field_store(field, unquote(value), &fault)
                              : dt_fail(&fault, DT_INVALID, "it has no value");
    if (status == DT_OK && field->path)
        status = locate(config, field, &fault);
    if (status != DT_OK)
        dt_config_fault(config, config->line, "%s: %s", name, fault.message);
}

static void note_unknown(dt_config *config, const char *name)
{
    const char *meant = dt_field_guess(config->fields, name);
    if (meant)
        dt_config_fault(config, config->line, "unknown setting \"%s\"; did you mean \"%s\"?", name,
                        meant);
    else
        dt_config_fault(config, config->line,
                        "unknown setting \"%s\"; remove it, or put # before it", name);
}

/* Reads the setting that starts at `line`, and returns the line after it. */
static char *read_setting(dt_config *config, dt_lines *lines, char *line, unsigned *set_at)
{
    config->line = lines->number;
    char *value = dt_config_cut_name(line);
    char *next = dt_lines_next(lines);
    const dt_field *field = dt_field_find(config->fields, line);
    if (!field) {
        if (!config->skip_unknown)
            note_unknown(config, line);
        return next;
    }

    char numbers[1024] = "";
    if (field->count > 1) {
        dt_buffer joined = dt_buffer_over(numbers, sizeof numbers);
        dt_put_format(&joined, "%s", value);
        for (; next && starts_with_number(next); next = dt_lines_next(lines))
            dt_put_format(&joined, " %s", next);
        value = numbers;
    }

    unsigned *earlier = &set_at[field - config->fields];
    if (*earlier && !field->repeats)
        dt_config_fault(config, config->line, "%s was set on line %u already; keep one of them",
                        line, *earlier);
    *earlier = config->line;
    store(config, field, line, value);
    return next;
}

static void read_settings(dt_config *config, dt_lines *lines)
{
    char *line = dt_lines_next(lines);
    bool headed = config->heading && line && dt_name_equal(line, config->heading);
    if (headed || (config->heading && !config->heading_optional)) {
        if (!headed) {
            dt_config_fault(config, line ? lines->number : 0,
                            "the file must begin with the line %s, and begins with \"%.40s\"",
                            config->heading, line ? line : "");
            return;
        }
        line = dt_lines_next(lines);
    }

    unsigned set_at[DT_MAX_FIELDS] = {0};
    while (line)
        line = read_setting(config, lines, line, set_at);
    for (size_t i = 0; config->fields[i].name; i++) {
        assert(i < DT_MAX_FIELDS);
        if (config->fields[i].required && !set_at[i])
            dt_config_fault(config, 0, "%s is missing; add a line for it", config->fields[i].name);
    }
}

dt_status dt_config_read(dt_config *config, dt_error *error)
{
    dt_lines lines;
    DT_TRY((config->built_in ? dt_lines_open_table : dt_lines_open)(&lines, config->path, error));
    read_settings(config, &lines);
    dt_lines_close(&lines);
    return dt_config_verdict(config, error);
}
