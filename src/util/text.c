#include "util/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Reads "e-12". Without digits it is no exponent, and nothing is taken. */
static const char *scan_exponent(const char *at, const char *end, long *exponent)
{
    if (at == end || (*at != 'e' && *at != 'E'))
        return at;
    const char *digit = at + 1;
    bool negative = digit < end && *digit == '-';
    digit += digit < end && (*digit == '-' || *digit == '+');
    if (digit == end || !is_digit(*digit))
        return at;
    long size = 0;
    for (; digit < end && is_digit(*digit); digit++)
        if (size < 100000)
            size = size * 10 + (*digit - '0');
    *exponent += negative ? -size : size;
    return digit;
}

/* Hands strtod the digits without their point, which is the one thing that a locale changes. */
static double convert_slowly(const char *digit, const char *end, long exponent)
{
    char plain[832];
    size_t length = 0;
    for (; digit < end; digit++) {
        if (*digit == '.' || (length == 0 && *digit == '0'))
            continue;
        if (length < sizeof plain - 32)
            plain[length++] = *digit;
        else
            exponent++;
    }
    snprintf(plain + length, 32, "%se%ld", length ? "" : "0", exponent);
    return strtod(plain, NULL);
}

const char *dt_scan_real(const char *text, const char *end, double *value)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    bool negative = text < end && *text == '-';
    text += text < end && (*text == '-' || *text == '+');

    const char *at = text;
    uint64_t whole = 0;
    long digits = 0, exponent = 0;
    for (; at < end && is_digit(*at); at++, digits++)
        whole = whole * 10 + (uint64_t)(*at - '0');
    if (at < end && *at == '.')
        for (at++; at < end && is_digit(*at); at++, digits++, exponent--)
            whole = whole * 10 + (uint64_t)(*at - '0');
    if (digits == 0)
        return NULL;
    const char *stop = scan_exponent(at, end, &exponent);

    /* Both numbers are exact as doubles, so one operation rounds once (Clinger, 1990). */
    double size;
    if (digits <= 19 && whole <= UINT64_C(1) << 53 && labs(exponent) <= 22)
        size = exponent < 0 ? (double)whole / tens[-exponent] : (double)whole * tens[exponent];
    else
        size = convert_slowly(text, at, exponent);
    *value = negative ? -size : size;
    return stop;
}

bool dt_parse_reals(const char *text, double *values, size_t count)
{
    const char *end = text + strlen(text);
    for (size_t i = 0; i < count; i++) {
        const char *before = text;
        text += strspn(text, " \t");
        if (i > 0 && *text == ',')
            text += 1 + strspn(text + 1, " \t");
        if (i > 0 && text == before)
            return false;
        text = dt_scan_real(text, end, &values[i]);
        if (!text || !isfinite(values[i]))
            return false;
        text += *text == 'f' || *text == 'F';
    }
    return text[strspn(text, " \t")] == '\0';
}

bool dt_parse_real(const char *text, double *value)
{
    return dt_parse_reals(text, value, 1);
}

bool dt_parse_integer(const char *text, int64_t *value)
{
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
        size_t digits = strspn(text + 2, "0123456789abcdefABCDEF");
        if (digits == 0 || digits > 15 || text[2 + digits] != '\0')
            return false;
        *value = strtoll(text, NULL, 16);
        return true;
    }
    double real;
    if (!dt_parse_real(text, &real) || real != floor(real) || fabs(real) > 0x1p53)
        return false;
    *value = (int64_t)real;
    return true;
}

static char *format_shortest(char *text, double value, bool single)
{
    for (int digits = single ? 6 : 15; digits <= (single ? 9 : 17); digits++) {
        int length = snprintf(text, DT_NUMBER_BYTES, "%.*g", digits, value);
        char *comma = strchr(text, ',');
        if (comma)
            *comma = '.';
        double back;
        if (!dt_scan_real(text, text + length, &back) ||
            (single ? (float)back == (float)value : back == value))
            break;
    }
    return text;
}

char *dt_format_real(char text[DT_NUMBER_BYTES], double value)
{
    return format_shortest(text, value, false);
}

char *dt_format_float(char text[DT_NUMBER_BYTES], float value)
{
    return format_shortest(text, value, true);
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool dt_name_equal(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "_-");
        b += strspn(b, "_-");
        if (lower(*a) != lower(*b))
            return false;
        if (*a == '\0')
            return true;
    }
}

/* By Levenshtein's distance. A third of the name may be wrong. */
void dt_guess_offer(dt_guess *guess, const char *name)
{
    enum {
        LONGEST = 63
    };
    size_t length = strlen(name), row[LONGEST + 1];
    if (length > LONGEST)
        return;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (const char *typed = guess->typed; *typed; typed++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (lower(*typed) != lower(name[j - 1]));
            size_t skipped = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    if (row[length] <= (length + 2) / 3 && (!guess->best || row[length] < guess->distance)) {
        guess->best = name;
        guess->distance = row[length];
    }
}

bool dt_text_copy(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size);
    bool whole = length < size;
    if (!whole)
        for (length--; length > 0 && (from[length] & 0xC0) == 0x80;)
            length--;
    memmove(to, from, length);
    to[length] = '\0';
    return whole;
}

void dt_text_printable(char *to, size_t size, const char *from)
{
    size_t used = 0;
    while (*from) {
        const unsigned char *byte = (const unsigned char *)from;
        size_t length = dt_utf8_length(from);
        bool escaped =
            length == 0 || byte[0] < 0x20 || byte[0] == 0x7F || (byte[0] == 0xC2 && byte[1] < 0xA0);
        if (used + (escaped ? 4 : length) >= size)
            break;
        if (escaped) {
            used += (size_t)snprintf(to + used, 5, "\\x%02x", byte[0]);
            from++;
        } else {
            memcpy(to + used, from, length);
            used += length;
            from += length;
        }
    }
    to[used] = '\0';
}

size_t dt_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] < 0x80)
        return 1;
    if (byte[0] < 0xC0 || byte[0] > 0xF4)
        return 0;
    size_t length = byte[0] < 0xE0 ? 2 : byte[0] < 0xF0 ? 3 : 4;
    uint32_t code = byte[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((byte[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (byte[i] & 0x3F);
    }
    bool surrogate = code >= 0xD800 && code < 0xE000;
    return code < least[length] || code > 0x10FFFF || surrogate ? 0 : length;
}

size_t dt_utf8_encode(char to[4], uint32_t code)
{
    if (code < 0x80) {
        to[0] = (char)code;
        return 1;
    }
    size_t length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        to[i] = (char)(0x80 | (code & 0x3F));
    to[0] = (char)(0xFF00U >> length | code);
    return length;
}
