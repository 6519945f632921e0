#include "settings.h"

#include "util/config.h"
#include "util/text.h"

#include <stdlib.h>

/* The line reader blanks byte-order marks and the like in place, so its offsets suit the file's own
 * bytes, unless it had to convert them. */
static void keep_text(settings *file, const char *path)
{
    const dt_buffer *read = &file->lines.text;
    if (dt_file_read(path, read->size, &file->text, NULL) == DT_OK &&
        strlen((char *)file->text.data) == read->size)
        return;
    dt_buffer_clear(&file->text);
    dt_put_format(&file->text, "%s", (char *)read->data);
}

static dt_status note_line(settings *file, char *line, dt_error *error)
{
    const char *start = (char *)file->lines.text.data;
    size_t end_at = (size_t)(line - start) + strlen(line);
    double number;
    if (file->count > 0 && dt_scan_real(line, start + end_at, &number)) {
        file->each[file->count - 1].end_at = end_at; /* a list of numbers runs on */
        return DT_OK;
    }
    setting *grown = dt_array_grow(file->each, &file->capacity, file->count + 1, sizeof *grown);
    if (!grown)
        return dt_fail_memory(error);
    file->each = grown;
    const char *value = dt_config_cut_name(line);
    grown[file->count++] = (setting){
        line, value, file->lines.number, (size_t)(line - start), (size_t)(value - start), end_at};
    return DT_OK;
}

dt_status settings_open(settings *file, const char *path, dt_error *error)
{
    *file = (settings){0};
    DT_TRY(dt_lines_open(&file->lines, path, error));
    keep_text(file, path);
    const char *heading = dt_lines_next(&file->lines);
    file->heading = heading ? heading : "";
    dt_status status = file->text.failed ? dt_fail_memory(error) : DT_OK;
    for (char *line; status == DT_OK && (line = dt_lines_next(&file->lines));)
        status = note_line(file, line, error);
    if (status != DT_OK)
        settings_close(file);
    return status;
}

void settings_close(settings *file)
{
    free(file->each);
    dt_buffer_free(&file->text);
    dt_lines_close(&file->lines);
    *file = (settings){0};
}

const setting *settings_find(const settings *file, const char *name, const setting *previous)
{
    for (size_t i = previous ? (size_t)(previous - file->each) + 1 : 0; i < file->count; i++)
        if (dt_name_equal(file->each[i].name, name))
            return &file->each[i];
    return NULL;
}

/* In a database's file, what follows an attribute_key belongs to that attribute. */
static size_t place_for_new_line(const settings *file)
{
    const char *text = (char *)file->text.data;
    const setting *attribute = settings_find(file, "attribute_key", NULL);
    if (!attribute || attribute == file->each)
        return file->text.size;
    size_t at = attribute[-1].end_at;
    at += strcspn(text + at, "\r\n");
    return at + 1 + (text[at] == '\r' && text[at + 1] == '\n');
}

void settings_change(const settings *file, const setting *old, const char *name, const char *value,
                     dt_buffer *changed)
{
    const char *text = (char *)file->text.data;
    if (!old) {
        const char *newline = strstr(text, "\r\n") ? "\r\n" : "\n";
        size_t at = place_for_new_line(file);
        bool line_is_open = at > 0 && !strchr("\r\n", text[at - 1]);
        dt_put_format(changed, "%.*s%s%s %s%s%s", (int)at, text, line_is_open ? newline : "", name,
                      value, newline, text + at);
    } else if (!value) {
        dt_put_format(changed, "%.*s# %s", (int)old->name_at, text, text + old->name_at);
    } else {
        dt_put_format(changed, "%.*s%s%s%s", (int)old->value_at, text,
                      old->value_at == old->end_at ? " " : "", value, text + old->end_at);
    }
}

dt_status settings_set(const char *path, const char *name, const char *value, dt_error *error)
{
    settings file;
    DT_TRY(settings_open(&file, path, error));
    dt_buffer changed = {0};
    settings_change(&file, settings_find(&file, name, NULL), name, value, &changed);
    dt_status status = changed.failed ? dt_fail_memory(error)
                                      : dt_file_write(path, changed.data, changed.size, error);
    dt_buffer_free(&changed);
    settings_close(&file);
    return status;
}
