#include "util/lines.h"

#include "util/tables.h"
#include "util/text.h"

#define MAX_FILE_BYTES ((size_t)64 << 20)
#define SPACES " \t\f\v"

static uint32_t get_unit(dt_reader *reader, bool big_endian)
{
    uint16_t unit = dt_get_u16(reader);
    return big_endian ? unit : (uint16_t)(unit << 8 | unit >> 8);
}

static void convert_utf16(dt_buffer *text)
{
    dt_reader reader = dt_reader_over(text->data, text->size);
    bool big_endian = text->data[0] == 0xFE;
    dt_buffer utf8 = {0};
    while (reader.left >= 2) {
        uint32_t code = get_unit(&reader, big_endian);
        if (code >= 0xD800 && code < 0xDC00)
            code = 0x10000 + ((code & 0x3FF) << 10 | (get_unit(&reader, big_endian) & 0x3FF));
        char bytes[4];
        dt_put(&utf8, bytes, dt_utf8_encode(bytes, code));
    }
    dt_put_format(&utf8, "%s", "");
    dt_buffer_free(text);
    *text = utf8;
}

/* Byte-order marks, no-break spaces and DOS's end-of-file mark become plain spaces. */
static void blank_invisibles(char *text)
{
    static const char *const invisibles[] = {"\xEF\xBB\xBF", "\xC2\xA0", "\x1A"};
    for (size_t i = 0; i < DT_COUNT(invisibles); i++)
        for (char *at = text; (at = strstr(at, invisibles[i]));)
            memset(at, ' ', strlen(invisibles[i]));
}

static dt_status prepare(dt_lines *lines, dt_error *error)
{
    dt_buffer *text = &lines->text;
    if (text->size >= 2 &&
        (dt_load_be16(text->data) == 0xFEFF || dt_load_be16(text->data) == 0xFFFE))
        convert_utf16(text);
    if (text->failed || !text->data)
        return dt_fail_memory(error);
    if (strlen((char *)text->data) != text->size)
        return dt_fail(error, DT_DAMAGED, "%s: not a text file, since it holds a zero byte",
                       lines->path);
    blank_invisibles((char *)text->data);
    return DT_OK;
}

dt_status dt_lines_open(dt_lines *lines, const char *path, dt_error *error)
{
    *lines = (dt_lines){.path = path};
    dt_status status = dt_file_read(path, MAX_FILE_BYTES, &lines->text, error);
    if (status == DT_OK)
        status = prepare(lines, error);
    if (status != DT_OK)
        dt_lines_close(lines);
    return status;
}

dt_status dt_lines_open_table(dt_lines *lines, const char *name, dt_error *error)
{
    *lines = (dt_lines){.path = name};
    for (const dt_table *table = dt_tables; table->name; table++) {
        if (strcmp(table->name, name) == 0) {
            dt_put_format(&lines->text, "%s", table->text);
            return prepare(lines, error);
        }
    }
    return dt_fail(error, DT_NOT_FOUND, "no table named %s is built in", name);
}

void dt_lines_close(dt_lines *lines)
{
    dt_buffer_free(&lines->text);
}

static char *strip(char *line)
{
    line += strspn(line, SPACES);
    char *end = line;
    bool quoted = false;
    for (char *at = line; *at; at++) {
        if (*at == '#' && !quoted && (at == line || at > end))
            break;
        quoted ^= *at == '"';
        if (!strchr(SPACES, *at))
            end = at + 1;
    }
    *end = '\0';
    return line;
}

char *dt_lines_next(dt_lines *lines)
{
    while (lines->next < lines->text.size) {
        char *line = (char *)lines->text.data + lines->next;
        size_t length = strcspn(line, "\r\n");
        lines->next += length + 1 + (line[length] == '\r' && line[length + 1] == '\n');
        lines->number++;
        line[length] = '\0';
        line = strip(line);
        if (*line)
            return line;
    }
    return NULL;
}

dt_status dt_lines_blame(const dt_lines *lines, dt_status status, dt_error *error)
{
    dt_error_prefix(error, "%s:%u: ", lines->path, lines->number);
    return status;
}

char *dt_next_word(char **rest)
{
    char *word = *rest + strspn(*rest, SPACES);
    if (*word == '\0')
        return NULL;
    bool quoted = *word == '"';
    word += quoted;
    char *end = word + strcspn(word, quoted ? "\"" : SPACES);
    *rest = end + (*end != '\0');
    *rest += strspn(*rest, SPACES);
    *end = '\0';
    return word;
}

char *dt_next_route_word(char **rest)
{
    static const char gaps[] = " \t\r\n;";
    char *word = *rest + strspn(*rest, gaps), *end = word + strcspn(word, gaps);
    if (*word == '\0')
        return NULL;
    if (end[-1] == ',') {
        end += strspn(end, " \t");
        end += strcspn(end, gaps);
    }
    *rest = end + (*end != '\0');
    *end = '\0';
    return word;
}
