#include "support/browser.h"

#include "util/clock.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_MS 30000

bool browser_address_parse(const char *line, browser_address *address)
{
    static const char start[] = "http://127.0.0.1:";
    const char *found = strstr(line, start);
    char *rest;
    if (!found)
        return false;
    address->port = (int)strtol(found + strlen(start), &rest, 10);
    return sscanf(rest, "/%32[0-9a-f]/", address->token) == 1 && strlen(address->token) == 32;
}

int browser_dial(int port)
{
    const struct sockaddr_in to = {.sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)port),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int made = socket(AF_INET, SOCK_STREAM, 0);
    fcntl(made, F_SETFD, FD_CLOEXEC);
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (connect(made, (const struct sockaddr *)&to, sizeof to) == 0)
        return made;
    close(made);
    return -1;
}

bool browser_write(int socket, const void *bytes, size_t size)
{
    return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

/* Returns how many bytes came: 0 at the end, and -1 if the time ran out. */
static ssize_t read_some(int socket, dt_buffer *into, size_t most, int timeout_ms)
{
    if (poll(&(struct pollfd){socket, POLLIN}, 1, timeout_ms) != 1 ||
        !dt_buffer_reserve(into, most + 1))
        return -1;
    ssize_t got = read(socket, into->data + into->size, most);
    into->size += got > 0 ? (size_t)got : 0;
    into->data[into->size] = '\0';
    return got > 0 ? got : 0;
}

const char *browser_read_all(int socket)
{
    static dt_buffer text;
    dt_buffer_clear(&text);
    while (read_some(socket, &text, 65536, PATIENCE_MS) > 0)
        continue;
    close(socket);
    return text.size > 0 ? (const char *)text.data : "";
}

bool browser_open(browser *b, const browser_address *address)
{
    *b = (browser){.socket = browser_dial(address->port)};
    dt_put_format(&b->in,
                  "GET /%s/live HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nOrigin: http://127.0.0.1:%d\r\n"
                  "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                  "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
                  address->token, address->port, address->port);
    bool sound = browser_write(b->socket, b->in.data, b->in.size);
    dt_buffer_clear(&b->in);
    do
        sound = sound && read_some(b->socket, &b->in, 1, PATIENCE_MS) == 1;
    while (sound && !strstr((const char *)b->in.data, "\r\n\r\n"));
    dt_buffer_clear(&b->in);
    return sound && strncmp((const char *)b->in.data, "HTTP/1.1 101 ", 13) == 0;
}

void browser_close(browser *b)
{
    close(b->socket);
    dt_buffer_free(&b->in);
    dt_buffer_free(&b->said);
    dt_buffer_free(&b->roster);
    dt_buffer_free(&b->poses);
    free(b->patches);
}

void browser_put_frame(dt_buffer *out, uint8_t first, const void *payload, size_t size)
{
    static const uint8_t mask[] = {0x37, 0xFA, 0x21, 0x3D};
    dt_put_u8(out, first);
    dt_put_u8(out, 0x80 | (size < 126 ? size : size < 65536 ? 126 : 127));
    if (size >= 65536)
        dt_put_u64(out, size);
    else if (size >= 126)
        dt_put_u16(out, (uint16_t)size);
    dt_put(out, mask, sizeof mask);
    for (size_t i = 0; i < size; i++)
        dt_put_u8(out, ((const uint8_t *)payload)[i] ^ mask[i % 4]);
}

static char *with_double_quotes(char *text)
{
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

bool browser_say(browser *b, const char *format, ...)
{
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    dt_buffer frame = {0};
    browser_put_frame(&frame, 0x81, with_double_quotes(text), strlen(text));
    bool sent = browser_write(b->socket, frame.data, frame.size);
    dt_buffer_free(&frame);
    return sent;
}

size_t browser_want(browser *b, int field, int level, int column, int row)
{
    size_t id = ++b->patch_count;
    b->patches = dt_array_grow(b->patches, &b->patch_capacity, id + 1, sizeof *b->patches);
    if (!b->patches)
        abort();
    b->patches[id] = (browser_patch){0};
    browser_say(b, "{'say':'want','patches':[%zu,%d,%d,%d,%d]}", id, field, level, column, row);
    return id;
}

static bool read_errors(dt_reader *in, uint32_t *errors, size_t room)
{
    size_t count = 16 * (size_t)dt_get_u16(in);
    for (size_t first = 0; first < count && count <= room; first += 16) {
        size_t width = dt_get_u8(in);
        const uint8_t *bits = dt_get(in, 2 * width);
        if (width > 32 || in->failed)
            return false;
        for (size_t i = 0; i < 16; i++) {
            uint32_t zigzag = 0;
            for (size_t bit = 0, at = i * width; bit < width; bit++, at++)
                zigzag |= (uint32_t)(bits[at / 8] >> at % 8 & 1) << bit;
            errors[first + i] = zigzag % 2 ? ~(zigzag / 2) : zigzag / 2;
        }
    }
    return count <= room;
}

bool browser_read_posts(dt_reader *in, browser_patch *patch)
{
    uint32_t d[BROWSER_POSTS * BROWSER_POSTS + 15] = {0};
    size_t column = dt_get_u8(in), row = dt_get_u8(in);
    size_t columns = dt_get_u8(in), rows = dt_get_u8(in);
    uint32_t first = dt_get_u32(in);
    if (column + columns > BROWSER_POSTS || row + rows > BROWSER_POSTS ||
        !read_errors(in, d, DT_COUNT(d)))
        return false;
    for (size_t i = 0; i < columns * rows; i++) {
        size_t r = i / columns, c = i % columns;
        d[i] += r && c ? d[i - 1] + d[i - columns] - d[i - columns - 1]
                : c    ? d[i - 1]
                : r    ? d[i - columns]
                       : first;
        int32_t *post = &patch->steps[row + r][column + c];
        *post = (int32_t)((uint32_t)*post + d[i]);
    }
    patch->ready = true;
    return !in->failed;
}

static void take_binary(browser *b, dt_reader in)
{
    const dt_reader whole = in;
    uint8_t kind = dt_get_u8(&in);
    while (kind == 1 && in.left > 0 && !b->closed) {
        uint32_t id = dt_get_u32(&in);
        browser_patch unasked = {.ready = true};
        browser_patch *patch = id >= 1 && id <= b->patch_count ? &b->patches[id] : &unasked;
        b->ready_count += !patch->ready;
        dt_reader earlier = whole;
        bool repeats = in.left > 0 && *in.at == 255 && dt_get(&in, 1);
        dt_get(&earlier, repeats ? dt_get_u32(&in) : 0);
        b->closed = !browser_read_posts(repeats ? &earlier : &in, patch);
    }
    if (kind == 2 || kind == 3) {
        dt_buffer *kept = kind == 2 ? &b->roster : &b->poses;
        dt_buffer_clear(kept);
        dt_put(kept, in.at, in.left);
        b->frames += kind == 3;
    }
}

/* Leaves `in` where it was unless a whole frame is there. */
static bool take_frame(browser *b, dt_reader *in)
{
    dt_reader frame = *in;
    uint8_t first = dt_get_u8(&frame);
    uint64_t size = dt_get_u8(&frame);
    size = size == 127 ? dt_get_u64(&frame) : size == 126 ? dt_get_u16(&frame) : size;
    const uint8_t *payload = dt_get(&frame, size);
    if (frame.failed)
        return false;
    *in = frame;
    if (first == 0x81 || first == 0x8A)
        dt_put_format(&b->said, "%.*s\n", (int)size, (const char *)payload);
    if (first == 0x82)
        take_binary(b, dt_reader_over(payload, size));
    if (first == 0x88 && size > 2)
        snprintf(b->farewell, sizeof b->farewell, "%.*s", (int)size - 2, (const char *)payload + 2);
    b->closed |= first == 0x88;
    return true;
}

bool browser_listen(browser *b, int timeout_ms)
{
    ssize_t got = b->closed ? 0 : read_some(b->socket, &b->in, 1 << 20, timeout_ms);
    b->closed |= got == 0;
    if (got <= 0)
        return false;
    b->bytes += (size_t)got;
    dt_reader in = dt_reader_over(b->in.data, b->in.size);
    while (take_frame(b, &in))
        continue;
    memmove(b->in.data, in.at, in.left);
    b->in.size = in.left;
    return true;
}

const char *browser_await(browser *b, const char *words)
{
    static dt_buffer line;
    char wanted[256];
    snprintf(wanted, sizeof wanted, "%s", words);
    with_double_quotes(wanted);
    for (int64_t end_ns = dt_clock_ns() + PATIENCE_MS * DT_MS; dt_clock_ns() < end_ns;) {
        char *said = (char *)b->said.data, *start = b->said.size ? strstr(said, wanted) : NULL;
        if (!start && !browser_listen(b, 100) && b->closed)
            break;
        if (!start)
            continue;
        while (start > said && start[-1] != '\n')
            start--;
        size_t length = strcspn(start, "\n") + 1;
        dt_buffer_clear(&line);
        dt_put_format(&line, "%.*s", (int)length, start);
        memmove(start, start + length, strlen(start + length) + 1);
        b->said.size -= length;
        return (const char *)line.data;
    }
    return "";
}
