/* As much of HTTP/1.1 (RFC 9112) as one page needs: a request's head in, an answer out.
 * Nothing here touches a socket. */
#ifndef DTVIS_HTTP_H
#define DTVIS_HTTP_H

#include "util/bytes.h"

#define HTTP_MAX_HEAD_BYTES 16384

typedef enum http_status {
    HTTP_UNFINISHED = 0,
    HTTP_OK = 200,
    HTTP_MOVED = 308,
    HTTP_MALFORMED = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_TOO_SLOW = 408,
    HTTP_TOO_LARGE = 431
} http_status;

/* Each text points into the head. A header that was not sent is NULL. */
typedef struct http_request {
    const char *path; /* without its query, and never unescaped */
    const char *host, *origin, *upgrade, *websocket_key, *websocket_version;
    bool head_only; /* HEAD, and not GET */
} http_request;

/* Reads the bytes that have come so far. Unless it returns HTTP_UNFINISHED, it has cut them up. */
http_status http_parse(char *bytes, size_t size, http_request *request);

typedef struct http_answer {
    http_status status;
    const char *type;     /* NULL for plain text */
    const char *body;     /* NULL for a few words about the status */
    const char *location; /* for HTTP_MOVED */
    bool head_only;
} http_answer;

/* Each answer carries the page's security policy, and ends the connection. */
void http_put_answer(dt_buffer *out, const http_answer *answer);

#endif
