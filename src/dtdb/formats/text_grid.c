#include "dtdb/formats/text_grid.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define LONGEST_WORD 512
#define SPACES " \t\r\n\f\v\x1A"

static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9, 1e10,
                              1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20};

/* DOS's end-of-file mark is one too. */
static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0x1A;
}

static bool is_utf16(const dtdb_source *source)
{
    return dt_load_be16(source->head) == 0xFEFF || dt_load_be16(source->head) == 0xFFFE;
}

static size_t mark_bytes(const dtdb_source *source)
{
    return is_utf16(source) ? 2 : memcmp(source->head, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/* Turns UTF-16 into ASCII in place, which is all that a grid needs. Returns the new size. */
static size_t narrow(const dtdb_source *source, char *text, size_t size)
{
    if (!is_utf16(source))
        return size;
    size_t low = source->head[0] == 0xFE;
    for (size_t i = 0; i < size / 2; i++)
        text[i] = (char)(text[2 * i + 1 - low] ? '?' : text[2 * i + low]);
    return size / 2;
}

void dtdb_text_of_head(dtdb_source *source, size_t size)
{
    size_t mark = mark_bytes(source);
    memcpy(source->text, source->head + mark, size - mark);
    size = narrow(source, source->text, size - mark);
    source->text[size] = '\0';
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)source->text[i] < ' ' && !is_space(source->text[i]))
            source->text[0] = '\0';
}

const char *dtdb_text_first_word(const dtdb_source *source, char word[32])
{
    const char *at = source->text + strspn(source->text, SPACES);
    while (*at == '#') {
        at += strcspn(at, "\r\n");
        at += strspn(at, SPACES);
    }
    snprintf(word, 32, "%.*s", (int)strcspn(at, SPACES "=:"), at);
    return word;
}

/* Has at least `wanted` bytes at hand, unless the file ends first. */
static void fetch(dtdb_text *text, size_t wanted)
{
    size_t held = (size_t)(text->end - text->at);
    uint64_t left = text->source->size - text->offset;
    if (held >= wanted || left == 0 || text->status != DT_OK)
        return;
    memmove(text->buffer, text->at, held);
    size_t size = (sizeof text->buffer - 1 - held) & ~(size_t)1;
    size = left < size ? left : size;
    char *fresh = text->buffer + held;
    text->status = dtdb_source_read(text->source, text->offset, fresh, size, &text->error);
    text->offset += size;
    text->at = text->buffer;
    text->end = fresh + (text->status == DT_OK ? narrow(text->source, fresh, size) : 0);
    *text->end = '\0';
    dt_progress(text->source->observer, "reading",
                (double)(text->offset - size) / (double)text->source->size);
}

dt_status dtdb_text_read(dtdb_source *source, dtdb_text_reader *read, void *context,
                         dt_error *error)
{
    dtdb_text *text = calloc(1, sizeof *text);
    if (!text)
        return dt_fail_memory(error);
    text->source = source;
    text->offset = mark_bytes(source);
    text->line = 1;
    text->at = text->end = text->buffer;
    dt_status status = read(text, context, error);
    if (text->status != DT_OK)
        status = dt_fail(error, text->status, "%s", text->error.message);
    if (status == DT_OK)
        source->line = 0;
    free(text);
    return status;
}

bool dtdb_text_skip(dtdb_text *text)
{
    for (bool comment = false;; text->at++) {
        if (text->end - text->at < LONGEST_WORD)
            fetch(text, LONGEST_WORD);
        if (text->at == text->end)
            return false;
        char c = *text->at;
        if (c == '\n' || (c == '\r' && text->at[1] != '\n')) {
            text->line++;
            comment = false;
        } else if (c == '#') {
            comment = true;
        } else if (!comment && !is_space(c)) {
            return true;
        }
    }
}

dt_status dtdb_text_line(dtdb_text *text, char **line, dt_error *error)
{
    fetch(text, DTDB_LONGEST_LINE + 2);
    text->source->line = text->line++;
    *line = text->at;
    char *end = text->at + strcspn(text->at, "\r\n");
    if (end - text->at > DTDB_LONGEST_LINE)
        return dt_fail(error, DT_DAMAGED, "the line is longer than %d bytes", DTDB_LONGEST_LINE);
    if (*end == '\0' && end != text->end)
        return dt_fail(error, DT_DAMAGED, "the line holds a zero byte, so the file is damaged");
    text->at = end + (end != text->end) + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    return DT_OK;
}

static bool names_a_void(const char *word, size_t length)
{
    static const char *const names[] = {"nan",  "null",   "na",      "n/a",      "*",
                                        "inf",  "1.#inf", "1.#qnan", "nan(ind)", "1.#ind",
                                        "none", "#n/a",   "infinity"};
    size_t sign = length > 0 && (*word == '-' || *word == '+');
    for (size_t i = 0; i < DT_COUNT(names); i++)
        if (strlen(names[i]) == length - sign &&
            strncasecmp(word + sign, names[i], length - sign) == 0)
            return true;
    return false;
}

bool dtdb_text_number(const char *word, size_t length, double *value)
{
    char pointed[LONGEST_WORD];
    const char *comma = memchr(word, ',', length);
    if (comma && length < sizeof pointed) {
        memcpy(pointed, word, length);
        pointed[comma - word] = '.';
        word = pointed;
    }
    if (length < sizeof pointed && dt_scan_real(word, word + length, value) == word + length)
        return true;
    *value = NAN;
    return names_a_void(word, length);
}

/* The usual word, such as -133.1551055908203125, whose double need not be exact to give the right
 * float. Returns its end, or NULL for a word that needs dtdb_text_number. */
static char *scan_plain(char *at, float *value)
{
    bool negative = *at == '-';
    at += negative;
    int64_t whole = 0;
    unsigned digit, decimals = 0;
    const char *first = at;
    for (; (digit = (unsigned char)*at - '0') < 10 && at - first < 15; at++)
        whole = whole * 10 + digit;
    if (at == first)
        return NULL;
    if (*at == '.') {
        unsigned room = 18 - (unsigned)(at - first);
        for (at++; (digit = (unsigned char)*at - '0') < 10 && decimals < room; at++, decimals++)
            whole = whole * 10 + digit;
        if (digit < 10 && whole < INT64_C(1) << 53)
            return NULL;
        while ((unsigned char)(*at - '0') < 10)
            at++;
    }
    /* It is within 4 steps of the true double, which matters only half way between two floats. */
    double size = (double)whole / tens[decimals];
    if (!is_space(*at) || (dt_double_bits(size) & 0x1FFFFFFF) - (0x10000000 - 4) <= 8)
        return NULL;
    *value = (float)(negative ? -size : size);
    return at;
}

static dt_status scan_other(dtdb_text *text, float *value, dt_error *error)
{
    size_t length = strcspn(text->at, SPACES);
    double number;
    if (!dtdb_text_number(text->at, length, &number)) {
        text->source->line = text->line;
        return dt_fail(error, DT_DAMAGED, "\"%.*s\" is not a number; part the values by spaces",
                       (int)(length < 40 ? length : 40), text->at);
    }
    const char *comma = memchr(text->at, ',', length);
    if (comma && text->at + length - comma == 4 && !text->warned_of_commas) {
        dt_warn(text->source->observer, "%s:%llu: the comma in %.*s is taken as a decimal point",
                text->source->path, (unsigned long long)text->line, (int)length, text->at);
        text->warned_of_commas = true;
    }
    *value = (float)number;
    text->at += length;
    return DT_OK;
}

dt_status dtdb_text_values(dtdb_text *text, float *values, size_t count, size_t *got,
                           dt_error *error)
{
    size_t done = 0;
    for (; done < count && dtdb_text_skip(text); done++) {
        char *end = scan_plain(text->at, &values[done]);
        if (end)
            text->at = end + (*end == ' ');
        else
            DT_TRY(scan_other(text, &values[done], error));
    }
    *got = done;
    return DT_OK;
}

dt_status dtdb_text_rows(dtdb_text *text, dtdb_raster *raster, dt_error *error)
{
    for (uint32_t row = 0; row < raster->rows; row++) {
        size_t got;
        DT_TRY(dtdb_text_values(text, dtdb_raster_row_from_north(raster, row), raster->columns,
                                &got, error));
        if (got < raster->columns)
            return dt_fail(error, DT_DAMAGED, "cut short: it has %zu values, not %u by %u",
                           (size_t)row * raster->columns + got, raster->columns, raster->rows);
    }
    if (!dtdb_text_skip(text))
        return DT_OK;
    text->source->line = text->line;
    return dt_fail(error, DT_DAMAGED, "it has more values than the %u by %u of its header",
                   raster->columns, raster->rows);
}

static char *put_decimal(char *text, uint64_t digits, unsigned decimals)
{
    char reversed[24];
    unsigned count = 0;
    for (; digits > 0 || count <= decimals; digits /= 10)
        reversed[count++] = (char)('0' + digits % 10);
    while (count > 0) {
        if (count == decimals)
            *text++ = '.';
        *text++ = reversed[--count];
    }
    return text;
}

static char *put_float(char text[DT_NUMBER_BYTES], float value)
{
    float size = fabsf(value);
    bool plain = size < 1e9F && (size >= 1e-5F || size == 0);
    for (unsigned decimals = 0; plain && decimals <= 14; decimals++) {
        double digits = rint(size * tens[decimals]);
        if ((float)(digits / tens[decimals]) == size) {
            *text = '-';
            return put_decimal(text + (value < 0), (uint64_t)digits, decimals);
        }
    }
    return text + strlen(dt_format_float(text, value));
}

void dtdb_text_write(FILE *stream, float value, char after)
{
    char text[DT_NUMBER_BYTES + 1];
    char *end = put_float(text, value);
    *end++ = after;
    fwrite(text, 1, (size_t)(end - text), stream);
}

char *dtdb_text_coordinate(char text[DT_NUMBER_BYTES], double value)
{
    snprintf(text, DT_NUMBER_BYTES, "%.15g", value);
    char *comma = strchr(text, ',');
    if (comma)
        *comma = '.';
    return text;
}
