#include "websocket.h"

#include "sha1.h"

#include "util/text.h"

#include <stdio.h>
#include <strings.h>

#define KEY_LENGTH 24
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define MAX_SHORT_BYTES 125 /* and the most that a control frame holds */

enum {
    LAST_PIECE = 0x80,
    RESERVED = 0x70,
    KIND = 0x0F,
    MASKED = 0x80,
    SIZE_16 = 126,
    SIZE_64 = 127
};

static void put_base64(dt_buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            dt_put_u8(out, at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=');
    }
}

bool websocket_accept(const http_request *request, dt_buffer *out)
{
    if (request->head_only || !request->upgrade || strcasecmp(request->upgrade, "websocket") != 0 ||
        !request->websocket_version || strcmp(request->websocket_version, "13") != 0 ||
        !request->websocket_key || strlen(request->websocket_key) != KEY_LENGTH)
        return false;
    char joined[KEY_LENGTH + sizeof KEY_SUFFIX];
    uint8_t digest[SHA1_BYTES];
    snprintf(joined, sizeof joined, "%s%s", request->websocket_key, KEY_SUFFIX);
    sha1(joined, strlen(joined), digest);
    dt_put_format(out, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                       "Connection: Upgrade\r\nSec-WebSocket-Accept: ");
    put_base64(out, digest, sizeof digest);
    dt_put_format(out, "\r\n\r\n");
    return true;
}

void websocket_put(dt_buffer *out, websocket_kind kind, const dt_buffer *payload)
{
    size_t size = payload->size;
    dt_put_u8(out, LAST_PIECE | kind);
    dt_put_u8(out, size <= MAX_SHORT_BYTES ? size : size <= UINT16_MAX ? SIZE_16 : SIZE_64);
    if (size > UINT16_MAX)
        dt_put_u64(out, size);
    else if (size > MAX_SHORT_BYTES)
        dt_put_u16(out, (uint16_t)size);
    dt_put(out, payload->data, size);
    out->failed |= payload->failed;
}

void websocket_put_close(dt_buffer *out, dt_status why, const char *reason)
{
    uint8_t bytes[MAX_SHORT_BYTES + 1];
    char *text = (char *)bytes + 2;
    dt_store_be16(bytes, why == DT_OK ? 1000 : why == DT_DAMAGED ? 1002 : 1008);
    dt_text_copy(text, sizeof bytes - 2, reason);
    websocket_put(out, WEBSOCKET_CLOSE, &(dt_buffer){bytes, .size = 2 + strlen(text)});
}

typedef struct frame {
    websocket_kind kind;
    bool last;
    dt_buffer payload;
} frame;

static dt_status check_head(const websocket_inbox *inbox, uint8_t first, uint8_t second,
                            uint64_t size, dt_error *error)
{
    unsigned kind = first & KIND;
    bool control = kind >= WEBSOCKET_CLOSE && kind <= WEBSOCKET_PONG;
    bool fits = control ? (first & LAST_PIECE) && size <= MAX_SHORT_BYTES
                        : kind == (inbox->is_unfinished ? WEBSOCKET_CONTINUATION : WEBSOCKET_TEXT);
    if (!fits || (first & RESERVED) || !(second & MASKED))
        return dt_fail(error, DT_DAMAGED, "a frame is not masked text, or is out of turn");
    if (!control && size > WEBSOCKET_MAX_MESSAGE_BYTES - inbox->text.size)
        return dt_fail(error, DT_FULL, "a message may have at most %d bytes",
                       WEBSOCKET_MAX_MESSAGE_BYTES);
    return DT_OK;
}

static dt_status take_frame(websocket_inbox *inbox, frame *taken, dt_error *error)
{
    if (inbox->taken == inbox->bytes.size)
        return DT_END;
    dt_reader in =
        dt_reader_over(inbox->bytes.data + inbox->taken, inbox->bytes.size - inbox->taken);
    uint8_t first = dt_get_u8(&in), second = dt_get_u8(&in);
    uint64_t size = second & ~MASKED;
    size = size == SIZE_64 ? dt_get_u64(&in) : size == SIZE_16 ? dt_get_u16(&in) : size;
    if (in.failed)
        return DT_END;
    DT_TRY(check_head(inbox, first, second, size, error));
    const uint8_t *mask = dt_get(&in, 4);
    if (!mask || in.left < size)
        return DT_END;

    uint8_t *payload = inbox->bytes.data + inbox->bytes.size - in.left;
    for (size_t i = 0; i < size; i++)
        payload[i] ^= mask[i % 4];
    inbox->taken = inbox->bytes.size - in.left + size;
    *taken = (frame){first & KIND, first & LAST_PIECE, {payload, .size = size}};
    return DT_OK;
}

dt_status websocket_take(websocket_inbox *inbox, websocket_message *message, dt_error *error)
{
    if (!inbox->is_unfinished)
        dt_buffer_clear(&inbox->text);
    frame next;
    dt_status status;
    while ((status = take_frame(inbox, &next, error)) == DT_OK) {
        if (next.kind >= WEBSOCKET_CLOSE) {
            *message = (websocket_message){next.kind, next.payload};
            return DT_OK;
        }
        dt_put(&inbox->text, next.payload.data, next.payload.size);
        inbox->is_unfinished = !next.last;
        if (next.last) {
            *message = (websocket_message){WEBSOCKET_TEXT, inbox->text};
            return inbox->text.failed ? dt_fail_memory(error) : DT_OK;
        }
    }
    if (inbox->taken > 0) {
        inbox->bytes.size -= inbox->taken;
        memmove(inbox->bytes.data, inbox->bytes.data + inbox->taken, inbox->bytes.size);
        inbox->taken = 0;
    }
    return status;
}

void websocket_inbox_free(websocket_inbox *inbox)
{
    dt_buffer_free(&inbox->bytes);
    dt_buffer_free(&inbox->text);
}
