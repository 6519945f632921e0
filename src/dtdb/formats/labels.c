/* The header of a text grid, or the .hdr file beside a binary one. */
#include "dtdb/formats/text_grid.h"

#include <math.h>

static bool at_values(const dtdb_text *text)
{
    double number;
    return *text->at == '%' || dt_scan_real(text->at, text->end, &number) ||
           dtdb_text_number(text->at, strcspn(text->at, " \t\r\n"), &number);
}

/* Cuts off the name and returns the value. Before an '=', a name may hold spaces. */
static char *cut_name(char *line)
{
    char *end = line + strcspn(line, "=#");
    if (*end != '=')
        end = line + strcspn(line, " \t:");
    char *value = end + strspn(end, " \t:=");
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return value;
}

static dt_status keep_value(dtdb_text *text, char *value, dt_buffer *values, dt_error *error)
{
    size_t start = values->size;
    bool braced = *value == '{';
    value += braced;
    while (braced && !strchr(value, '}')) {
        dt_put(values, value, strlen(value));
        if (!dtdb_text_skip(text))
            return dt_fail(error, DT_DAMAGED, "cut short: a '{' has no '}'");
        DT_TRY(dtdb_text_line(text, &value, error));
    }
    dt_put(values, value, strcspn(value, braced ? "}" : "#"));
    while (values->size > start && strchr(" \t", values->data[values->size - 1]))
        values->size--;
    dt_put_u8(values, 0);
    return DT_OK;
}

dt_status dtdb_labels_read(dtdb_text *text, dtdb_labels *labels, dt_error *error)
{
    labels->source = text->source;
    labels->count = 0;
    dt_buffer values = dt_buffer_over(labels->values, sizeof labels->values);
    while (dtdb_text_skip(text) && !at_values(text)) {
        char *line;
        DT_TRY(dtdb_text_line(text, &line, error));
        char *value = cut_name(line);
        dt_text_copy(labels->items[labels->count].name, sizeof labels->items[0].name, line);
        labels->items[labels->count].line = text->source->line;
        labels->items[labels->count].value = values.size;
        DT_TRY(keep_value(text, value, &values, error));
        if (++labels->count == DTDB_MAX_LABELS || values.failed)
            return dt_fail(error, DT_DAMAGED, "the header runs past %d lines or %d bytes",
                           DTDB_MAX_LABELS - 1, DTDB_LONGEST_LINE);
    }
    text->source->line = 0;
    return DT_OK;
}

/* The count, if there is none. */
static size_t find(const dtdb_labels *labels, const char *name)
{
    size_t i = 0;
    while (i < labels->count && !dt_name_equal(labels->items[i].name, name))
        i++;
    return i;
}

dt_status dtdb_labels_allow(const dtdb_labels *labels, const char *const *names, dt_error *error)
{
    for (size_t i = 0; i < labels->count; i++) {
        dt_guess guess = {.typed = labels->items[i].name};
        const char *const *name = names;
        for (; *name && !dt_name_equal(*name, guess.typed); name++)
            dt_guess_offer(&guess, *name);
        if (*name && find(labels, *name) == i)
            continue;
        labels->source->line = labels->items[i].line;
        if (*name)
            return dt_fail(error, DT_DAMAGED, "%s is given twice; keep one of them", *name);
        if (guess.best)
            return dt_fail(error, DT_DAMAGED, "unknown heading \"%s\"; did you mean \"%s\"?",
                           guess.typed, guess.best);
        return dt_fail(error, DT_DAMAGED, "\"%s\" is neither a heading nor a number", guess.typed);
    }
    return DT_OK;
}

const char *dtdb_label(const dtdb_labels *labels, const char *name)
{
    size_t i = find(labels, name);
    return i < labels->count ? labels->values + labels->items[i].value : NULL;
}

dt_status dtdb_label_number(const dtdb_labels *labels, const char *name, double *value,
                            dt_error *error)
{
    const char *text = dtdb_label(labels, name);
    if (!text || dtdb_text_number(text, strlen(text), value) || dt_parse_real(text, value))
        return DT_OK;
    labels->source->line = labels->items[find(labels, name)].line;
    return dt_fail(error, DT_DAMAGED, "%s: \"%.40s\" is not a number", name, text);
}

dt_status dtdb_label_needed(const dtdb_labels *labels, const char *name, double *value,
                            dt_error *error)
{
    *value = NAN;
    DT_TRY(dtdb_label_number(labels, name, value, error));
    return isfinite(*value) ? DT_OK : dt_fail(error, DT_DAMAGED, "the header gives no %s", name);
}
