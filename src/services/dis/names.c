/* DIS ids and types as text. */
#include <dt/dis.h>

#include "util/lines.h"
#include "util/text.h"

enum {
    TYPE_FIELDS = 7,
    COUNTRY_FIELD = 2
};

/* Reads up to `limit` numbers below 65536, parted by '.' or ':'. Returns how many, or 0. */
static int scan_fields(const char *text, unsigned *fields, int limit)
{
    for (int count = 0; count < limit; text++) {
        const char *start = text;
        unsigned value = 0;
        while (*text >= '0' && *text <= '9' && value <= UINT16_MAX)
            value = 10 * value + (unsigned)(*text++ - '0');
        if (text == start || value > UINT16_MAX)
            break;
        fields[count++] = value;
        if (*text == '\0')
            return count;
        if (*text != '.' && *text != ':')
            break;
    }
    return 0;
}

dt_status dt_dis_id_parse(const char *text, dt_dis_id *id, dt_error *error)
{
    unsigned fields[3];
    if (scan_fields(text, fields, 3) != 3)
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not a DIS id; write SITE:APPLICATION:NUMBER, each up to 65535",
                       text);
    *id = (dt_dis_id){fields[0], fields[1], fields[2]};
    return DT_OK;
}

char *dt_dis_id_format(char text[DT_DIS_TEXT_BYTES], dt_dis_id id)
{
    snprintf(text, DT_DIS_TEXT_BYTES, "%u:%u:%u", id.site, id.application, id.number);
    return text;
}

static bool scan_prefix(const char *text, dt_dis_prefix *prefix)
{
    unsigned f[TYPE_FIELDS] = {0};
    int length = scan_fields(text, f, TYPE_FIELDS);
    for (int i = 0; i < length; i++)
        if (i != COUNTRY_FIELD && f[i] > UINT8_MAX)
            return false;
    if (length > 0)
        *prefix = (dt_dis_prefix){{f[0], f[1], f[2], f[3], f[4], f[5], f[6]}, length};
    return length > 0;
}

/* The next row of data/types: its name, or NULL at the end. */
static const char *next_row(dt_lines *table, dt_dis_prefix *prefix)
{
    char *line = dt_lines_next(table);
    const char *name = line ? dt_next_word(&line) : NULL;
    const char *numbers = name ? dt_next_word(&line) : NULL;
    return numbers && scan_prefix(numbers, prefix) ? name : NULL;
}

static dt_status look_up(dt_lines *table, const char *text, dt_dis_prefix *prefix, dt_error *error)
{
    dt_guess guess = {.typed = text};
    dt_dis_prefix row;
    for (const char *name; (name = next_row(table, &row)); dt_guess_offer(&guess, name))
        if (dt_name_equal(name, text)) {
            *prefix = row;
            return DT_OK;
        }
    if (guess.best)
        return dt_fail(error, DT_INVALID, "unknown DIS type \"%s\"; did you mean \"%s\"?", text,
                       guess.best);
    return dt_fail(error, DT_INVALID,
                   "\"%s\" is not a DIS type; write up to seven numbers, as in 2.9.225.2.14, or a "
                   "name that `dtsources types` lists",
                   text);
}

dt_status dt_dis_prefix_parse(const char *text, dt_dis_prefix *prefix, dt_error *error)
{
    if (scan_prefix(text, prefix))
        return DT_OK;
    dt_lines table;
    DT_TRY(dt_lines_open_table(&table, "types", error));
    dt_status status = look_up(&table, text, prefix, error);
    dt_lines_close(&table);
    return status;
}

dt_status dt_dis_type_parse(const char *text, dt_dis_type *type, dt_error *error)
{
    dt_dis_prefix prefix;
    DT_TRY(dt_dis_prefix_parse(text, &prefix, error));
    *type = prefix.type;
    return DT_OK;
}

bool dt_dis_prefix_matches(dt_dis_prefix prefix, dt_dis_type type)
{
    dt_dis_type p = prefix.type;
    const bool same[TYPE_FIELDS] = {
        p.kind == type.kind,         p.domain == type.domain,           p.country == type.country,
        p.category == type.category, p.subcategory == type.subcategory, p.specific == type.specific,
        p.extra == type.extra};
    for (int i = 0; i < prefix.length && i < TYPE_FIELDS; i++)
        if (!same[i])
            return false;
    return true;
}

char *dt_dis_type_format(char text[DT_DIS_TEXT_BYTES], dt_dis_type type)
{
    snprintf(text, DT_DIS_TEXT_BYTES, "%u.%u.%u.%u.%u.%u.%u", type.kind, type.domain, type.country,
             type.category, type.subcategory, type.specific, type.extra);
    return text;
}

char *dt_dis_type_name(char text[DT_DIS_TEXT_BYTES], dt_dis_type type)
{
    text[0] = '\0';
    dt_lines table;
    if (dt_lines_open_table(&table, "types", NULL) != DT_OK)
        return text;
    int longest = 0;
    dt_dis_prefix row;
    for (const char *name; (name = next_row(&table, &row));)
        if (row.length > longest && dt_dis_prefix_matches(row, type)) {
            longest = row.length;
            dt_text_copy(text, DT_DIS_TEXT_BYTES, name);
        }
    dt_lines_close(&table);
    return text;
}
