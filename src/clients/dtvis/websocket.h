/* A server's end of a WebSocket (RFC 6455), with no extensions. Nothing here touches a socket. */
#ifndef DTVIS_WEBSOCKET_H
#define DTVIS_WEBSOCKET_H

#include "http.h"

#define WEBSOCKET_MAX_MESSAGE_BYTES (256 << 10) /* from the page */

typedef enum websocket_kind {
    WEBSOCKET_CONTINUATION = 0,
    WEBSOCKET_TEXT = 1,
    WEBSOCKET_BINARY = 2,
    WEBSOCKET_CLOSE = 8,
    WEBSOCKET_PING = 9,
    WEBSOCKET_PONG = 10
} websocket_kind;

/* Writes the answer that opens one, or returns false if the request does not ask properly. */
bool websocket_accept(const http_request *request, dt_buffer *out);

/* A whole message. If the payload has failed, so does `out`. */
void websocket_put(dt_buffer *out, websocket_kind kind, const dt_buffer *payload);

/* The last message. The reason is cut to fit. */
void websocket_put_close(dt_buffer *out, dt_status why, const char *reason);

/* Start from all zero, and add to `bytes` what arrives. */
typedef struct websocket_inbox {
    dt_buffer bytes;
    size_t taken;       /* of those */
    dt_buffer text;     /* the pieces of a message so far */
    bool is_unfinished; /* more pieces are due */
} websocket_inbox;

typedef struct websocket_message {
    websocket_kind kind; /* text, close, ping or pong */
    dt_buffer payload;   /* over the inbox's memory, until the next call */
} websocket_message;

/* Takes the next whole message, or returns DT_END. DT_FULL for one that is too large and DT_DAMAGED
 * for one that breaks the rules come as soon as that shows, and end the connection. */
dt_status websocket_take(websocket_inbox *inbox, websocket_message *message, dt_error *error);

void websocket_inbox_free(websocket_inbox *inbox);

#endif
