#include "util/columns.h"

#include "util/lines.h"

typedef struct heading {
    size_t count;
    size_t field_of[DT_MAX_FIELDS]; /* for each column */
} heading;

static void read_heading(dt_config *faults, unsigned number, char *line, heading *columns)
{
    bool seen[DT_MAX_FIELDS] = {false};
    for (char *name; line && (name = dt_next_word(&line));) {
        const dt_field *field = dt_field_find(faults->fields, name);
        if (!field || seen[field - faults->fields]) {
            char known[512] = "";
            dt_buffer list = dt_buffer_over(known, sizeof known);
            for (field = faults->fields; field->name; field++)
                dt_put_format(&list, " %s", field->name);
            dt_config_fault(faults, number,
                            "\"%.40s\" is not a column, or is there twice; the first line names "
                            "the columns, parted by spaces:%s",
                            name, known);
            return;
        }
        seen[field - faults->fields] = true;
        columns->field_of[columns->count++] = (size_t)(field - faults->fields);
    }
    for (size_t i = 0; faults->fields[i].name; i++)
        if (faults->fields[i].required && !seen[i])
            dt_config_fault(faults, number, "the column \"%s\" is missing", faults->fields[i].name);
}

/* A last column of free text may be left empty. */
static dt_status read_row(const dt_columns *table, const heading *columns, char *line,
                          dt_error *error)
{
    char *cells[DT_MAX_FIELDS] = {NULL};
    for (size_t i = 0; i < columns->count; i++) {
        const dt_field *field = &table->fields[columns->field_of[i]];
        bool last = i + 1 == columns->count;
        char *cell = last && *line != '"' ? line : dt_next_word(&line);
        if (!cell || (!*cell && (field->required || !field->text)))
            return dt_fail(error, DT_INVALID, "%s has no value; each row needs %zu cells",
                           field->name, columns->count);
        cells[columns->field_of[i]] = cell;
    }
    for (size_t i = 0; table->fields[i].name; i++) {
        if (cells[i] && dt_field_store(&table->fields[i], cells[i], error) != DT_OK) {
            dt_error_prefix(error, "%s: ", table->fields[i].name);
            return DT_INVALID;
        }
    }
    return table->row(table->context, error);
}

dt_status dt_columns_read(const dt_columns *table, dt_error *error)
{
    dt_lines lines;
    if (table->path && *table->path)
        DT_TRY(dt_lines_open(&lines, table->path, error));
    else
        DT_TRY(dt_lines_open_table(&lines, table->built_in, error));

    dt_config faults = {.path = lines.path, .fields = table->fields, .observer = table->observer};
    heading columns = {0};
    char *line = dt_lines_next(&lines);
    read_heading(&faults, line ? lines.number : 0, line, &columns);
    bool usable = faults.faults == 0;
    while (usable && (line = dt_lines_next(&lines))) {
        dt_error fault;
        if (read_row(table, &columns, line, &fault) != DT_OK)
            dt_config_fault(&faults, lines.number, "%s", fault.message);
    }
    dt_lines_close(&lines);
    return dt_config_verdict(&faults, error);
}
