/* Reading JSON (RFC 8259), strictly: no comments, no trailing commas, and valid UTF-8 throughout.
 * A byte-order mark is passed over. Memory is at most 32 times the size of the text. */
#ifndef DT_UTIL_JSON_READER_H
#define DT_UTIL_JSON_READER_H

#include "util/error.h"

#include <stddef.h>

#define DT_JSON_MAX_DEPTH 64

typedef enum dt_json_kind {
    DT_JSON_NULL,
    DT_JSON_BOOL,
    DT_JSON_NUMBER,
    DT_JSON_TEXT,
    DT_JSON_ARRAY,
    DT_JSON_OBJECT
} dt_json_kind;

typedef struct dt_json {
    dt_json_kind kind;
    unsigned line;              /* where it starts */
    const char *name;           /* within an object; NULL elsewhere */
    const struct dt_json *next; /* within its array or object */
    size_t count;               /* the elements or members that it holds */
    union {
        double number; /* finite; 1 or 0 for true or false */
        const char *text;
    };
} dt_json;

typedef struct dt_json_document {
    dt_json *root;
    char *texts;
} dt_json_document;

/* `source` names the text in messages. Returns DT_DAMAGED, with the line, for what is not JSON or
 * holds \u0000, and DT_FULL past DT_JSON_MAX_DEPTH. After a failure there is nothing to free. */
dt_status dt_json_parse(dt_json_document *document, const char *text, size_t size,
                        const char *source, dt_error *error);

/* The same of one value or more, such as one to a line. The root is an array of them. */
dt_status dt_json_parse_sequence(dt_json_document *document, const char *text, size_t size,
                                 const char *source, dt_error *error);

void dt_json_free(dt_json_document *document);

/* Each of these takes NULL, or a value of another kind, as holding nothing; so calls can nest. */
const dt_json *dt_json_first(const dt_json *array_or_object);
const dt_json *dt_json_member(const dt_json *object, const char *name); /* the first so named */
double dt_json_number(const dt_json *value, double otherwise);          /* or a bool's 1 or 0 */
const char *dt_json_text(const dt_json *value, const char *otherwise);

#define DT_JSON_EACH(item, parent)                                                                 \
    for (const dt_json *(item) = dt_json_first(parent); (item); (item) = (item)->next)

#endif
