#include "page_files.h"

#include "http.h"

#include "util/file.h"
#include "util/tables.h"

#define MAX_FILE_BYTES (4 << 20)

extern const dt_table page_files[];

static const char *type_of(const char *name)
{
    static const char *const types[][2] = {{".html", "text/html"},
                                           {".css", "text/css"},
                                           {".js", "text/javascript"},
                                           {".svg", "image/svg+xml"}};
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < DT_COUNT(types); i++)
        if (strcmp(ending, types[i][0]) == 0)
            return types[i][1];
    return NULL;
}

static const char *built_in(const char *name)
{
    for (const dt_table *file = page_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file->text;
    return NULL;
}

static const char *read_within(const char *folder, const char *name, dt_buffer *text)
{
    char path[DT_PATH_BYTES];
    bool found = *name != '/' && !strstr(name, "..") &&
                 dt_path_join(path, folder, name, NULL) == DT_OK &&
                 dt_file_read(path, MAX_FILE_BYTES, text, NULL) == DT_OK;
    return found ? (const char *)text->data : NULL;
}

void page_put_file(dt_buffer *out, const char *name, const char *folder, bool head_only)
{
    dt_buffer text = {0};
    const char *type = type_of(name);
    const char *body = !type ? NULL : folder ? read_within(folder, name, &text) : built_in(name);
    http_put_answer(out, &(http_answer){body ? HTTP_OK : HTTP_NOT_FOUND, body ? type : NULL, body,
                                        .head_only = head_only});
    dt_buffer_free(&text);
}
