/* The table of munitions, in our form or in ARL's (ARL-TR-2962, section 5.3). */
#include "dtr/munition/file.h"

#include "util/columns.h"
#include "util/dis_fields.h"
#include "util/lines.h"
#include "util/text.h"

#define MAX_TNT_KG 1e9
#define TYPE_FIELDS 7

typedef struct reading {
    dt_munition munition;
    dt_status (*visit)(void *context, const dt_munition *munition, dt_error *error);
    void *context;
} reading;

/* ---- Ours ---- */

static dt_status take_row(void *context, dt_error *error)
{
    reading *r = context;
    return r->visit(r->context, &r->munition, error);
}

static dt_status read_table(reading *r, const char *path, const dt_observer *observer,
                            dt_error *error)
{
    const dt_field columns[] = {
        {"type", .parse = dt_field_parse_prefix, .context = &r->munition.prefix, .required = true},
        {"tnt_kg", .real = &r->munition.tnt_kg, .max = MAX_TNT_KG, .required = true},
        {"name", .text = &r->munition.name},
        {0},
    };
    return dt_columns_read(&(dt_columns){path, "munitions.txt", columns, take_row, r, observer},
                           error);
}

/* ---- ARL's: Start { Name: Redeye Kind: 3 ... }, whose lines may break anywhere ---- */

typedef struct words {
    dt_lines lines;
    char *rest;
    char word[128];
} words;

/* A brace is a word, and a colon ends one. Returns false at the end of the file. */
static bool next_word(words *w)
{
    while (!w->rest || !*(w->rest += strspn(w->rest, " \t")))
        if (!(w->rest = dt_lines_next(&w->lines)))
            return false;
    size_t length = strcspn(w->rest, " \t{}:");
    size_t spaces = strspn(w->rest + length, " \t");
    bool colon = w->rest[length + spaces] == ':';
    length += length == 0 && !colon;
    snprintf(w->word, sizeof w->word, "%.*s%s", (int)(length < 100 ? length : 100), w->rest,
             colon ? ":" : "");
    w->rest += length + (colon ? spaces + 1 : 0);
    return true;
}

typedef struct block {
    char name[256];
    int type[TYPE_FIELDS];
    double tnt_kg;
    bool given[TYPE_FIELDS + 1];
} block;

/* Fields that nothing here uses, such as BurstRadius, are passed over. */
static dt_status take_value(block *b, const char *key, char *value, bool first, dt_error *error)
{
    const dt_field fields[] = {
        {"Kind", .integer = &b->type[0], .max = UINT8_MAX},
        {"Domain", .integer = &b->type[1], .max = UINT8_MAX},
        {"Country", .integer = &b->type[2], .max = UINT16_MAX},
        {"Category", .integer = &b->type[3], .max = UINT8_MAX},
        {"SubCategory", .integer = &b->type[4], .max = UINT8_MAX},
        {"Specific", .integer = &b->type[5], .max = UINT8_MAX},
        {"Extra", .integer = &b->type[6], .max = UINT8_MAX},
        {"EqWtTNT", .real = &b->tnt_kg, .max = MAX_TNT_KG},
        {0},
    };
    size_t used = strlen(b->name);
    if (dt_name_equal(key, "Name"))
        snprintf(b->name + used, sizeof b->name - used, "%s%s", used ? " " : "", value);
    const dt_field *field = dt_field_find(fields, key);
    if (!field || (!first && dt_name_equal(value, "Muzzle"))) /* the one name of two words */
        return DT_OK;
    if (b->given[field - fields])
        return dt_fail(error, DT_INVALID, "%s has two values; is a colon or a } missing?", key);
    b->given[field - fields] = true;
    dt_status status = dt_field_store(field, value, error);
    if (status != DT_OK)
        dt_error_prefix(error, "%s: ", key);
    return status;
}

static dt_status take_block(reading *r, const block *b, dt_error *error)
{
    int length = 0;
    while (length < TYPE_FIELDS && b->given[length])
        length++;
    bool gap = memchr(b->given + length, true, (size_t)(TYPE_FIELDS - length)) != NULL;
    if (length == 0 || gap || !b->given[TYPE_FIELDS])
        return dt_fail(error, DT_INVALID,
                       "\"%s\" needs EqWtTNT, and a type with no gap: Kind, Domain, Country, "
                       "Category, SubCategory",
                       b->name);
    const int *t = b->type;
    dt_dis_type type = {(uint8_t)t[0], (uint8_t)t[1], (uint16_t)t[2], (uint8_t)t[3],
                        (uint8_t)t[4], (uint8_t)t[5], (uint8_t)t[6]};
    return r->visit(r->context, &(dt_munition){{type, length}, b->name, b->tnt_kg}, error);
}

/* From its "Start", which is in hand, to its "}". */
static dt_status read_block(reading *r, words *w, dt_error *error)
{
    if (!dt_name_equal(w->word, "Start") || !next_word(w) || strcmp(w->word, "{") != 0)
        return dt_fail(error, DT_INVALID, "a munition begins with \"Start {\", not \"%s\"",
                       w->word);
    block b = {0};
    char key[sizeof w->word] = "";
    for (bool first = true; next_word(w) && strcmp(w->word, "{") != 0;) {
        size_t length = strlen(w->word);
        if (strcmp(w->word, "}") == 0)
            return take_block(r, &b, error);
        bool is_key = w->word[length - 1] == ':';
        if (is_key)
            snprintf(key, sizeof key, "%.*s", (int)length - 1, w->word);
        else
            DT_TRY(take_value(&b, key, w->word, first, error));
        first = is_key;
    }
    return dt_fail(error, DT_INVALID, "\"%s\" lacks its closing }", b.name);
}

dt_status dt_munitions_read(const char *path, const dt_observer *observer,
                            dt_status (*visit)(void *context, const dt_munition *munition,
                                               dt_error *error),
                            void *context, dt_error *error)
{
    reading r = {{.name = ""}, visit, context};
    words w = {0};
    if (!path || !*path)
        return read_table(&r, path, observer, error);
    DT_TRY(dt_lines_open(&w.lines, path, error));
    bool is_arls = next_word(&w) && dt_name_equal(w.word, "Start");
    dt_config faults = {.path = path, .observer = observer};
    for (bool more = is_arls; more && faults.faults == 0; more = next_word(&w)) {
        dt_error fault;
        if (read_block(&r, &w, &fault) != DT_OK)
            dt_config_fault(&faults, w.lines.number, "%s", fault.message);
    }
    dt_lines_close(&w.lines);
    return is_arls ? dt_config_verdict(&faults, error) : read_table(&r, path, observer, error);
}
