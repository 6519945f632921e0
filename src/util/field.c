#include "util/field.h"

#include "util/lines.h"
#include "util/text.h"

#include <assert.h>
#include <limits.h>

void dt_fields_append(dt_field *fields, const dt_field *more)
{
    size_t count = 0;
    while (fields[count].name)
        count++;
    for (; more && more->name; more++) {
        assert(count + 1 < DT_MAX_FIELDS);
        fields[count++] = *more;
    }
    fields[count] = (dt_field){0};
}

static bool goes_by(const dt_field *field, const char *name)
{
    if (dt_name_equal(field->name, name))
        return true;
    char spellings[256];
    dt_text_copy(spellings, sizeof spellings, field->also ? field->also : "");
    for (char *rest = spellings, *word; (word = dt_next_word(&rest));)
        if (dt_name_equal(word, name))
            return true;
    return false;
}

const dt_field *dt_field_find(const dt_field *fields, const char *name)
{
    for (; fields->name; fields++)
        if (goes_by(fields, name))
            return fields;
    return NULL;
}

const char *dt_field_guess(const dt_field *fields, const char *name)
{
    dt_guess guess = {.typed = name};
    for (; fields->name; fields++)
        dt_guess_offer(&guess, fields->name);
    return guess.best;
}

static dt_status store_flag(bool *flag, const char *value, dt_error *error)
{
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    for (size_t i = 0; i < DT_COUNT(words); i++) {
        if (value[0] != '-' && dt_name_equal(words[i], value)) {
            *flag = i % 2;
            return DT_OK;
        }
    }
    return dt_fail(error, DT_INVALID, "\"%s\" is neither yes nor no; write 1 or 0", value);
}

static dt_status store_choice(const dt_field *field, const char *value, dt_error *error)
{
    char known[512] = "";
    dt_buffer list = dt_buffer_over(known, sizeof known);
    for (int i = 0; field->choices[i]; i++) {
        if (dt_name_equal(field->choices[i], value)) {
            *field->integer = i;
            return DT_OK;
        }
        dt_put_format(&list, "%s%s", i ? ", " : "", field->choices[i]);
    }
    return dt_fail(error, DT_INVALID, "\"%s\" is not one of %s", value, known);
}

static dt_status check_range(const dt_field *field, double number, const char *value,
                             dt_error *error)
{
    double min = field->min, max = field->max;
    if (min == 0 && max == 0) {
        if (!field->integer)
            return DT_OK;
        min = INT_MIN;
        max = INT_MAX;
    }
    if (number >= min && number <= max)
        return DT_OK;
    return dt_fail(error, DT_INVALID, "%s is out of range; it runs from %.10g to %.10g", value, min,
                   max);
}

static dt_status store_integer(const dt_field *field, const char *value, dt_error *error)
{
    int64_t number;
    if (!dt_parse_integer(value, &number))
        return dt_fail(error, DT_INVALID, "\"%s\" is not a whole number", value);
    DT_TRY(check_range(field, (double)number, value, error));
    *field->integer = (int)number;
    return DT_OK;
}

static dt_status store_reals(const dt_field *field, const char *value, dt_error *error)
{
    size_t count = field->count ? field->count : 1;
    if (!dt_parse_reals(value, field->real, count)) {
        if (count > 1)
            return dt_fail(error, DT_INVALID, "\"%s\" is not %zu numbers%s%s", value, count,
                           field->argument ? "; write " : "",
                           field->argument ? field->argument : "");
        return dt_fail(error, DT_INVALID, "\"%s\" is not a number%s", value,
                       strchr(value, ',') ? "; write a decimal point, and no comma" : "");
    }
    for (size_t i = 0; i < count; i++)
        DT_TRY(check_range(field, field->real[i], value, error));
    return DT_OK;
}

dt_status dt_field_store(const dt_field *field, char *value, dt_error *error)
{
    if (field->given)
        *field->given = true;
    if (field->parse)
        return field->parse(field->context, value, error);
    if (field->flag)
        return store_flag(field->flag, value, error);
    if (field->choices)
        return store_choice(field, value, error);
    if (field->integer)
        return store_integer(field, value, error);
    if (field->real)
        return store_reals(field, value, error);
    if (field->path)
        return dt_path_join(field->path, "", value, error);
    if (field->text)
        *field->text = value;
    return DT_OK;
}
