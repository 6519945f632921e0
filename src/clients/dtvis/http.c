#include "http.h"

#include <strings.h>

/* The page runs its own files and talks to its own server. No other page may frame or embed it. */
static const char policy[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cache-Control: no-store\r\n";

/* Finds the empty line, and ends the text before it. */
static http_status cut_head(char *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < HTTP_MAX_HEAD_BYTES; i++) {
        unsigned char c = (unsigned char)bytes[i];
        bool after_return = i > 0 && bytes[i - 1] == '\r';
        if ((c == '\n') != after_return || (c < ' ' && c != '\r' && c != '\n' && c != '\t'))
            return HTTP_MALFORMED;
        if (c == '\n' && i >= 2 && bytes[i - 2] == '\n') {
            bytes[i - 1] = '\0';
            return HTTP_OK;
        }
    }
    return size < HTTP_MAX_HEAD_BYTES ? HTTP_UNFINISHED : HTTP_TOO_LARGE;
}

/* Takes what stands before the next `end`, or returns NULL. */
static char *cut(char **rest, const char *end)
{
    char *start = *rest, *found = strstr(start, end);
    if (!found)
        return NULL;
    *found = '\0';
    *rest = found + strlen(end);
    return start;
}

static http_status parse_request_line(char *line, http_request *request)
{
    const char *method = line ? cut(&line, " ") : NULL;
    char *target = method ? cut(&line, " ") : NULL;
    if (!target || *target != '/' ||
        (strcmp(line, "HTTP/1.1") != 0 && strcmp(line, "HTTP/1.0") != 0))
        return HTTP_MALFORMED;
    target[strcspn(target, "?")] = '\0';
    request->path = target;
    request->head_only = strcmp(method, "HEAD") == 0;
    return request->head_only || strcmp(method, "GET") == 0 ? HTTP_OK : HTTP_WRONG_METHOD;
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length > 0 && strchr(" \t", text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static http_status parse_header(char *line, http_request *request)
{
    const char *name = cut(&line, ":");
    if (!name || !*name || strpbrk(name, " \t"))
        return HTTP_MALFORMED;
    const struct {
        const char *name, **value;
    } kept[] = {{"Host", &request->host},
                {"Origin", &request->origin},
                {"Upgrade", &request->upgrade},
                {"Sec-WebSocket-Key", &request->websocket_key},
                {"Sec-WebSocket-Version", &request->websocket_version}};
    for (size_t i = 0; i < DT_COUNT(kept); i++) {
        if (strcasecmp(name, kept[i].name) != 0)
            continue;
        if (*kept[i].value)
            return HTTP_MALFORMED;
        *kept[i].value = trimmed(line);
    }
    return HTTP_OK;
}

http_status http_parse(char *bytes, size_t size, http_request *request)
{
    *request = (http_request){0};
    http_status status = cut_head(bytes, size);
    if (status == HTTP_OK)
        status = parse_request_line(cut(&bytes, "\r\n"), request);
    for (char *line; status == HTTP_OK && (line = cut(&bytes, "\r\n"));)
        status = parse_header(line, request);
    return status == HTTP_OK && !request->host ? HTTP_MALFORMED : status;
}

static const char *reason_of(http_status status)
{
    switch (status) {
    case HTTP_OK:
        return "OK";
    case HTTP_MOVED:
        return "Permanent Redirect";
    case HTTP_FORBIDDEN:
        return "Forbidden";
    case HTTP_NOT_FOUND:
        return "Not Found";
    case HTTP_WRONG_METHOD:
        return "Method Not Allowed";
    case HTTP_TOO_SLOW:
        return "Request Timeout";
    case HTTP_TOO_LARGE:
        return "Request Header Fields Too Large";
    default:
        return "Bad Request";
    }
}

void http_put_answer(dt_buffer *out, const http_answer *answer)
{
    const char *body = answer->body ? answer->body : reason_of(answer->status);
    dt_put_format(out,
                  "HTTP/1.1 %d %s\r\n%sConnection: close\r\n"
                  "Content-Type: %s; charset=utf-8\r\nContent-Length: %zu\r\n",
                  answer->status, reason_of(answer->status), policy,
                  answer->type ? answer->type : "text/plain", strlen(body));
    if (answer->status == HTTP_MOVED)
        dt_put_format(out, "Location: %s\r\n", answer->location);
    if (answer->status == HTTP_WRONG_METHOD)
        dt_put_format(out, "Allow: GET, HEAD\r\n");
    dt_put_format(out, "\r\n%s", answer->head_only ? "" : body);
}
