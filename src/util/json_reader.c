/* The values lie in one array, in the order of the text, so a parent's first child follows it.
 * The text is walked twice: to check it and count the values, and then to fill them in. */
#include "util/json_reader.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct parser {
    const char *at, *end;
    unsigned line;
    dt_json *values; /* NULL on the first walk */
    size_t count;
    char *texts; /* where the next one goes; none is longer than its quoted form */
    dt_error *error;
} parser;

static int peek(const parser *p)
{
    return p->at < p->end ? (unsigned char)*p->at : -1;
}

static bool take(parser *p, const char *word)
{
    size_t length = strlen(word);
    if ((size_t)(p->end - p->at) < length || memcmp(p->at, word, length) != 0)
        return false;
    p->at += length;
    return true;
}

static void skip_spaces(parser *p)
{
    for (int c; (c = peek(p)) == ' ' || c == '\t' || c == '\r' || c == '\n'; p->at++)
        p->line += c == '\n';
}

static dt_status expected(const parser *p, const char *what)
{
    int c = peek(p);
    if (c < 0)
        return dt_fail(p->error, DT_DAMAGED, "the JSON is cut short, before %s", what);
    if (c < ' ' || c > '~')
        return dt_fail(p->error, DT_DAMAGED, "expected %s, and found the byte 0x%02X", what, c);
    return dt_fail(p->error, DT_DAMAGED, "expected %s, and found '%c'", what, c);
}

static bool take_digits(parser *p)
{
    const char *start = p->at;
    while (peek(p) >= '0' && peek(p) <= '9')
        p->at++;
    return p->at > start;
}

static dt_status read_number(parser *p, double *number)
{
    const char *start = p->at;
    take(p, "-");
    if (!take(p, "0") && !take_digits(p))
        return expected(p, p->at == start ? "a value" : "a digit");
    if (take(p, ".") && !take_digits(p))
        return expected(p, "a digit");
    if (take(p, "e") || take(p, "E")) {
        if (!take(p, "+"))
            take(p, "-");
        if (!take_digits(p))
            return expected(p, "a digit");
    }
    if (dt_scan_real(start, p->at, number) != p->at || !isfinite(*number))
        return dt_fail(p->error, DT_DAMAGED, "a number is too large");
    return DT_OK;
}

static dt_status read_code_unit(parser *p, uint32_t *unit)
{
    *unit = 0;
    for (int i = 0; i < 4; i++, p->at++) {
        int c = peek(p), letter = c | 0x20;
        if (c >= '0' && c <= '9')
            *unit = *unit << 4 | (uint32_t)(c - '0');
        else if (letter >= 'a' && letter <= 'f')
            *unit = *unit << 4 | (uint32_t)(letter - 'a' + 10);
        else
            return expected(p, "four hexadecimal digits after \\u");
    }
    return DT_OK;
}

static dt_status read_escape(parser *p)
{
    static const char written[] = "\"\\/bfnrt", meant[] = "\"\\/\b\f\n\r\t";
    const char *simple = peek(p) > 0 ? strchr(written, peek(p)) : NULL;
    if (simple) {
        p->at++;
        *p->texts++ = meant[simple - written];
        return DT_OK;
    }
    if (!take(p, "u"))
        return expected(p, "an escape after the backslash");

    uint32_t code, low;
    DT_TRY(read_code_unit(p, &code));
    if (code >> 10 == 0xD800 >> 10 && take(p, "\\u")) {
        DT_TRY(read_code_unit(p, &low));
        if (low >> 10 == 0xDC00 >> 10)
            code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
    }
    if (code == 0 || (code >= 0xD800 && code <= 0xDFFF))
        return dt_fail(p->error, DT_DAMAGED, "\\u%04X is not a character of text", (unsigned)code);
    p->texts += dt_utf8_encode(p->texts, code);
    return DT_OK;
}

static dt_status read_character(parser *p)
{
    if (peek(p) < ' ')
        return expected(p, "the closing quote");
    char bytes[5] = "";
    memcpy(bytes, p->at, p->end - p->at < 4 ? (size_t)(p->end - p->at) : 4);
    size_t length = dt_utf8_length(bytes);
    if (length == 0)
        return dt_fail(p->error, DT_DAMAGED, "the text is not UTF-8; save the file as UTF-8");
    memcpy(p->texts, bytes, length);
    p->texts += length;
    p->at += length;
    return DT_OK;
}

/* The opening quote has been taken. */
static dt_status read_text(parser *p, const char **text)
{
    *text = p->texts;
    while (!take(p, "\""))
        DT_TRY(take(p, "\\") ? read_escape(p) : read_character(p));
    *p->texts++ = '\0';
    return DT_OK;
}

static dt_status read_name(parser *p, const char **name)
{
    skip_spaces(p);
    if (!take(p, "\""))
        return expected(p, "a name in double quotes");
    DT_TRY(read_text(p, name));
    skip_spaces(p);
    return take(p, ":") ? DT_OK : expected(p, "':'");
}

static dt_status read_value(parser *p, const char *name, int depth);

static dt_status read_children(parser *p, dt_json *parent, int depth)
{
    if (depth > DT_JSON_MAX_DEPTH)
        return dt_fail(p->error, DT_FULL, "nested more than %d deep", DT_JSON_MAX_DEPTH);
    bool named = parent->kind == DT_JSON_OBJECT;
    skip_spaces(p);
    for (size_t previous = 0; !take(p, named ? "}" : "]"); parent->count++) {
        if (parent->count > 0 && !take(p, ","))
            return expected(p, named ? "',' or '}'" : "',' or ']'");
        if (parent->count > 0 && p->values)
            p->values[previous].next = &p->values[p->count];
        previous = p->count;
        const char *name = NULL;
        if (named)
            DT_TRY(read_name(p, &name));
        DT_TRY(read_value(p, name, depth));
    }
    return DT_OK;
}

static dt_status read_value(parser *p, const char *name, int depth)
{
    skip_spaces(p);
    size_t index = p->count++;
    dt_json value = {.name = name, .line = p->line};
    if (take(p, "{") || take(p, "[")) {
        value.kind = p->at[-1] == '{' ? DT_JSON_OBJECT : DT_JSON_ARRAY;
        DT_TRY(read_children(p, &value, depth + 1));
    } else if (take(p, "\"")) {
        value.kind = DT_JSON_TEXT;
        DT_TRY(read_text(p, &value.text));
    } else if (take(p, "true")) {
        value.kind = DT_JSON_BOOL;
        value.number = 1;
    } else if (take(p, "false")) {
        value.kind = DT_JSON_BOOL;
    } else if (!take(p, "null")) {
        value.kind = DT_JSON_NUMBER;
        DT_TRY(read_number(p, &value.number));
    }
    if (p->values)
        p->values[index] = value;
    skip_spaces(p);
    return DT_OK;
}

/* The values become the elements of an array. RFC 7464 puts a record separator before each. */
static dt_status read_sequence(parser *p)
{
    dt_json all = {DT_JSON_ARRAY, 1};
    p->count++;
    for (size_t previous = 0; all.count == 0 || p->at < p->end; all.count++) {
        if (all.count > 0 && p->values)
            p->values[previous].next = &p->values[p->count];
        previous = p->count;
        take(p, "\x1E");
        DT_TRY(read_value(p, NULL, 0));
    }
    if (p->values)
        p->values[0] = all;
    return DT_OK;
}

static dt_status read_one(parser *p)
{
    DT_TRY(read_value(p, NULL, 0));
    return p->at == p->end ? DT_OK : expected(p, "the end of the JSON");
}

static dt_status parse(dt_json_document *document, const char *text, size_t size,
                       dt_status (*walk)(parser *p), const char *source, dt_error *error)
{
    *document = (dt_json_document){.texts = malloc(size + 4)};
    if (!document->texts)
        return dt_fail_memory(error);
    parser counting = {text, text + size, 1, .texts = document->texts, .error = error};
    take(&counting, "\xEF\xBB\xBF");
    parser filling = counting;
    dt_status status = walk(&counting);
    if (status == DT_OK) {
        filling.values = document->root = calloc(counting.count, sizeof(dt_json));
        status = filling.values ? walk(&filling) : dt_fail_memory(error);
    }
    if (status != DT_OK) {
        dt_error_prefix(error, "%s:%u: ", source, counting.line);
        dt_json_free(document);
    }
    return status;
}

dt_status dt_json_parse(dt_json_document *document, const char *text, size_t size,
                        const char *source, dt_error *error)
{
    return parse(document, text, size, read_one, source, error);
}

dt_status dt_json_parse_sequence(dt_json_document *document, const char *text, size_t size,
                                 const char *source, dt_error *error)
{
    return parse(document, text, size, read_sequence, source, error);
}

void dt_json_free(dt_json_document *document)
{
    free(document->root);
    free(document->texts);
    *document = (dt_json_document){0};
}

const dt_json *dt_json_first(const dt_json *array_or_object)
{
    return array_or_object && array_or_object->count > 0 ? array_or_object + 1 : NULL;
}

const dt_json *dt_json_member(const dt_json *object, const char *name)
{
    DT_JSON_EACH (member, object)
        if (member->name && strcmp(member->name, name) == 0)
            return member;
    return NULL;
}

double dt_json_number(const dt_json *value, double otherwise)
{
    bool counts = value && (value->kind == DT_JSON_NUMBER || value->kind == DT_JSON_BOOL);
    return counts ? value->number : otherwise;
}

const char *dt_json_text(const dt_json *value, const char *otherwise)
{
    return value && value->kind == DT_JSON_TEXT ? value->text : otherwise;
}
