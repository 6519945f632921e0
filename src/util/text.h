/* Reading numbers and names as people type them. Nothing here depends on the locale. */
#ifndef DT_UTIL_TEXT_H
#define DT_UTIL_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads a decimal number, correctly rounded, from the start of [text, end). Returns where it
 * stopped, or NULL if there is no number. One that is too large reads as infinity. */
const char *dt_scan_real(const char *text, const char *end, double *value);

/* The whole string is one finite number. C's "f" suffix is allowed. */
bool dt_parse_real(const char *text, double *value);

/* The whole string is `count` finite numbers, parted by a comma or by spaces. */
bool dt_parse_reals(const char *text, double *values, size_t count);

/* The whole string is a whole number: decimal, or hexadecimal after 0x. "12.0" is whole. */
bool dt_parse_integer(const char *text, int64_t *value);

/* The fewest digits that read back as the same number. Each returns `text`. */
#define DT_NUMBER_BYTES 32
char *dt_format_real(char text[DT_NUMBER_BYTES], double value);
char *dt_format_float(char text[DT_NUMBER_BYTES], float value);

/* Equal but for letter case, '_' and '-'. */
bool dt_name_equal(const char *a, const char *b);

/* Finds the likely meaning of a mistyped name: offer each known name, then look at `best`. */
typedef struct dt_guess {
    const char *typed;
    const char *best; /* NULL while nothing is near */
    size_t distance;
} dt_guess;
void dt_guess_offer(dt_guess *guess, const char *name);

/* Copies as much as fits, in whole UTF-8 characters. Returns whether that was all. */
bool dt_text_copy(char *to, size_t size, const char *from);

/* The same, with control characters and bytes that are not UTF-8 written as \xNN. */
void dt_text_printable(char *to, size_t size, const char *from);

/* The bytes in the UTF-8 character that starts `text`, or 0 if it is not valid. */
size_t dt_utf8_length(const char *text);

/* Writes one character and returns its bytes. */
size_t dt_utf8_encode(char to[4], uint32_t code);

#endif
