/* Grids written as text. They can be far larger than a configuration, so they are read in pieces.
 * Like one, they may be UTF-8 or UTF-16 and end their lines in any of the three ways. */
#ifndef DTDB_TEXT_GRID_H
#define DTDB_TEXT_GRID_H

#include "dtdb/formats/formats.h"

#include "util/text.h"

#define DTDB_LONGEST_LINE 16384 /* that is read as a line; a run of values may be any length */

typedef struct dtdb_text {
    dtdb_source *source;
    uint64_t offset; /* of the next bytes to fetch */
    uint64_t line;   /* that `at` is on */
    char *at, *end;  /* a zero stands at the end */
    bool warned_of_commas;
    dt_status status; /* of fetching: the text ends early if that fails */
    dt_error error;
    char buffer[4 * DTDB_LONGEST_LINE + 1];
} dtdb_text;

/* Fills source->text from the first `size` bytes of source->head. */
void dtdb_text_of_head(dtdb_source *source, size_t size);

/* The first word of source->text that is not in a comment. Returns `word`. */
const char *dtdb_text_first_word(const dtdb_source *source, char word[32]);

/* Calls `read` with the file's text, from its start. */
typedef dt_status dtdb_text_reader(dtdb_text *text, void *context, dt_error *error);
dt_status dtdb_text_read(dtdb_source *source, dtdb_text_reader *read, void *context,
                         dt_error *error);

/* Passes over spaces, line ends and # comments. Returns whether anything follows. */
bool dtdb_text_skip(dtdb_text *text);

/* The rest of the line, which lasts until the next call. Sets source->line to its number. */
dt_status dtdb_text_line(dtdb_text *text, char **line, dt_error *error);

/* One whole word as a number. It may have a decimal comma; "nan", "null" and their kin are NaN. */
bool dtdb_text_number(const char *word, size_t length, double *value);

/* Reads up to `count` values, and says how many there were before the text ended. */
dt_status dtdb_text_values(dtdb_text *text, float *values, size_t count, size_t *got,
                           dt_error *error);

/* Reads exactly the raster's posts, north row first, and the end of the text. */
dt_status dtdb_text_rows(dtdb_text *text, dtdb_raster *raster, dt_error *error);

/* Writes the fewest digits that read back as the same float, and then `after`. */
void dtdb_text_write(FILE *stream, float value, char after);

/* A coordinate to 15 digits, so that 0.1 + 0.2 is 0.3. Returns `text`. */
char *dtdb_text_coordinate(char text[DT_NUMBER_BYTES], double value);

/* The "name value" or "name = value" lines that label a grid. */
#define DTDB_MAX_LABELS 128
typedef struct dtdb_labels {
    dtdb_source *source;
    struct {
        char name[40];
        size_t value; /* where in `values` */
        uint64_t line;
    } items[DTDB_MAX_LABELS];
    size_t count;
    char values[DTDB_LONGEST_LINE];
} dtdb_labels;

/* Reads labels up to a number, a '%' or the end. A value in braces may take several lines. */
dt_status dtdb_labels_read(dtdb_text *text, dtdb_labels *labels, dt_error *error);

/* Refuses a label that is not among `names`, which end with NULL, or that stands twice. */
dt_status dtdb_labels_allow(const dtdb_labels *labels, const char *const *names, dt_error *error);

/* The value, or NULL. */
const char *dtdb_label(const dtdb_labels *labels, const char *name);

/* Leaves `value` as it is if there is no such label. */
dt_status dtdb_label_number(const dtdb_labels *labels, const char *name, double *value,
                            dt_error *error);

/* The label must be there. */
dt_status dtdb_label_needed(const dtdb_labels *labels, const char *name, double *value,
                            dt_error *error);

/* Takes the position and the nodata marker from ESRI's labels: xllcorner and its kin. */
dt_status dtdb_esri_position(const dtdb_labels *labels, dtdb_source *source, dtdb_raster *raster,
                             dt_error *error);

/* The extent that the report's corners p1 to p4 go round, in either direction. */
dt_status dtdb_corners_extent(const dt_point corners[4], dt_rect *extent, dt_error *error);

#endif
