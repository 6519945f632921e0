/* dtvis's HTTP, guards, WebSocket and coding of posts, with no socket. */
#include "support/browser.h"
#include "support/check.h"
#include "support/fuzz.h"

#include "clients/dtvis/guard.h"
#include "clients/dtvis/posts.h"
#include "clients/dtvis/sha1.h"
#include "clients/dtvis/websocket.h"
#include "util/hash.h"

#include <stdio.h>
#include <stdlib.h>

#define TOKEN "0123456789abcdef0123456789abcdef"

/* RFC 6455, section 1.2. */
static const char handshake[] = "GET /chat?x=1 HTTP/1.1\r\nHost: server.example.com\r\n"
                                "Upgrade: websocket\r\nConnection: Upgrade\r\n"
                                "sec-websocket-key:  dGhlIHNhbXBsZSBub25jZQ== \r\n"
                                "Origin: http://example.com\r\nSec-WebSocket-Version: 13\r\n\r\n";

/* In memory of just that size, so that a sanitizer sees any read past it. */
static http_status parse_copy(const void *bytes, size_t size)
{
    char *copy = malloc(size);
    CHECK(copy);
    memcpy(copy, bytes, size);
    http_request request;
    http_status status = http_parse(copy, size, &request);
    if (status == HTTP_OK)
        CHECK(request.path[0] == '/' && strlen(request.path) + strlen(request.host) < size);
    free(copy);
    return status;
}

TEST(the_handshake_of_the_rfc_gets_the_answer_of_the_rfc)
{
    for (size_t size = 1; size < strlen(handshake); size++)
        CHECK_EQ(parse_copy(handshake, size), HTTP_UNFINISHED);
    char head[sizeof handshake];
    http_request request;
    CHECK_EQ(http_parse(memcpy(head, handshake, sizeof head), strlen(handshake), &request), 200);
    CHECK_TEXT(request.path, "/chat");
    CHECK_TEXT(request.origin, "http://example.com");
    dt_buffer answer = {0};
    CHECK(websocket_accept(&request, &answer));
    CHECK_CONTAINS((char *)answer.data,
                   "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n");
    request.websocket_version = "8";
    CHECK(!websocket_accept(&request, &answer));
    dt_buffer_free(&answer);
}

TEST(sha1_gives_the_digests_of_fips_180)
{
    uint8_t digest[SHA1_BYTES];
    sha1("abc", 3, digest);
    CHECK(dt_load_be64(digest) == 0xA9993E364706816A && dt_load_be32(digest + 16) == 0x9CD0D89D);
    sha1("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 56, digest);
    CHECK(dt_load_be64(digest) == 0x84983E441C3BD26E && dt_load_be32(digest + 16) == 0xE54670F1);
}

TEST(a_wrong_http_request_gets_the_status_for_its_fault)
{
    static const struct {
        const char *head;
        int status;
    } cases[] = {
        {"HEAD / HTTP/1.0\r\nHost: a\r\n\r\n", 200},
        {"POST / HTTP/1.1\r\nHost: a\r\n\r\n", 405},
        {"GET / HTTP/1.1\r\n\r\n", 400},
        {"GET / HTTP/1.1\r\nHost: a\r\nhost: b\r\n\r\n", 400},
        {"GET / HTTP/1.1\r\nHost : a\r\n\r\n", 400},
        {"GET / HTTP/1.1\r\nHost: a\r\n folded\r\n\r\n", 400},
        {"GET / HTTP/1.1\nHost: a\n\n", 400},
        {"GET / HTTP/1.1\r\nHost: a\rb\r\n\r\n", 400},
        {"GET http://a/ HTTP/1.1\r\nHost: a\r\n\r\n", 400},
        {"GET / HTTP/2\r\nHost: a\r\n\r\n", 400},
        {"GET\r\nHost: a\r\n\r\n", 400},
        {"\r\n\r\n", 400},
        {"\x16\x03\x01", 400},
    };
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("%s", cases[i].head);
        CHECK_EQ(parse_copy(cases[i].head, strlen(cases[i].head)), cases[i].status);
    }
    static char endless[16384];
    memset(endless, 'a', sizeof endless);
    CHECK_EQ(parse_copy(endless, sizeof endless - 1), HTTP_UNFINISHED);
    CHECK_EQ(parse_copy(endless, sizeof endless), 431);
}

static void mutate(uint8_t *bytes, size_t size, uint64_t *random)
{
    static const uint8_t telling[] = {0, '\r', '\n', ' ', ':', '/', 0x7E, 0x7F, 0x80, 0xFE, 0xFF};
    for (uint32_t changes = 1 + dt_random_below(random, 4); changes > 0; changes--)
        bytes[dt_random_below(random, (uint32_t)size)] =
            dt_random(random) % 2 ? telling[dt_random_below(random, sizeof telling)]
                                  : (uint8_t)dt_random(random);
}

TEST(no_damaged_http_request_harms_the_parser)
{
    uint64_t random = test_seed();
    int accepted = 0, rounds = 30000;
    for (int round = 0; round < rounds; round++) {
        uint8_t head[sizeof handshake - 1];
        mutate(memcpy(head, handshake, sizeof head), sizeof head, &random);
        accepted += parse_copy(head, sizeof head) == HTTP_OK;
    }
    CHECK(accepted > 0 && accepted < rounds);
}

TEST(the_guard_wants_the_token_our_own_name_and_our_own_page)
{
    static const struct {
        const char *path, *host, *origin, *refusal;
    } cases[] = {
        {"/" TOKEN "/a.js", "127.0.0.1:80", NULL},
        {"/" TOKEN "/a.js", "LOCALHOST:9", "http://localhost:9"},
        {"/" TOKEN "/a.js", "127.1.2.3", NULL},
        {"/" TOKEN "/a.js", "192.0.2.7:80", "http://192.0.2.7:80"},
        {"/" TOKEN "/a.js", "lab.example", "https://lab.example"},
        {"/a.js", "localhost", NULL, "whole address"},
        {"/" TOKEN "0/a.js", "localhost", NULL, "whole address"},
        {"/0123456789abcdef0123456789abcdee/a.js", "localhost", NULL, "whole address"},
        {"/" TOKEN "/a.js", "other.example:80", "http://other.example:80", "that name"},
        {"/" TOKEN "/a.js", "localhost.other.example", NULL, "that name"},
        {"/" TOKEN "/a.js", "127.0.0.1.other.example", NULL, "that name"},
        {"/" TOKEN "/a.js", "localhost:80@other.example", NULL, "that name"},
        {"/" TOKEN "/a.js", "192.0.2.8:80", NULL, "that name"},
        {"/" TOKEN "/a.js", "", NULL, "that name"},
        {"/" TOKEN "/a.js", "localhost:80", "http://localhost:81", "own page"},
        {"/" TOKEN "/a.js", "localhost:80", "null", "own page"},
        {"/" TOKEN "/a.js", "localhost:80", "", "own page"},
    };
    const guard g = {TOKEN, "lab.example"};
    for (size_t i = 0; i < DT_COUNT(cases); i++) {
        test_context("case %zu", i);
        const http_request request = {cases[i].path, cases[i].host, cases[i].origin};
        const char *rest = "", *refusal = guard_check(&g, &request, 0xC0000207, &rest);
        CHECK_EQ(refusal != NULL, cases[i].refusal != NULL);
        CHECK_CONTAINS(refusal ? refusal : rest, cases[i].refusal ? cases[i].refusal : "/a.js");
    }
}

/* Feeds the bytes in pieces of that size, and adds each message to `heard` as "kind:payload ". */
static dt_status take_all(const dt_buffer *bytes, size_t piece, dt_buffer *heard)
{
    websocket_inbox inbox = {0};
    dt_status status = DT_END;
    for (size_t at = 0; at < bytes->size && status == DT_END; at += piece) {
        dt_put(&inbox.bytes, bytes->data + at, piece < bytes->size - at ? piece : bytes->size - at);
        for (websocket_message m; (status = websocket_take(&inbox, &m, &test_error)) == DT_OK;)
            dt_put_format(heard, "%d:%.*s ", m.kind, (int)m.payload.size,
                          m.payload.size ? (char *)m.payload.data : "");
    }
    websocket_inbox_free(&inbox);
    return status;
}

static dt_buffer conversation(void)
{
    dt_buffer bytes = {0};
    dt_put(&bytes, "\x81\x85\x37\xfa\x21\x3d\x7f\x9f\x4d\x51\x58", 11); /* RFC 6455, section 5.7 */
    browser_put_frame(&bytes, 0x01, "in ", 3);
    browser_put_frame(&bytes, 0x89, "ping", 4);
    browser_put_frame(&bytes, 0x80, "two", 3);
    browser_put_frame(&bytes, 0x81, "", 0);
    browser_put_frame(&bytes, 0x88, "", 0);
    return bytes;
}

TEST(websocket_messages_arrive_whole_however_they_are_cut)
{
    dt_buffer bytes = conversation(), heard = {0};
    for (size_t piece = 1; piece <= bytes.size; piece++) {
        dt_buffer_clear(&heard);
        CHECK_STATUS(take_all(&bytes, piece, &heard), DT_END);
        CHECK_TEXT((char *)heard.data, "1:Hello 9:ping 1:in two 1: 8: ");
    }
    dt_buffer_free(&bytes);
    dt_buffer_free(&heard);
}

TEST(a_websocket_message_is_refused_as_soon_as_it_is_too_large_or_wrong)
{
    static char half[128 << 10];
    dt_buffer bytes = {0}, heard = {0};
    browser_put_frame(&bytes, 0x01, half, sizeof half);
    browser_put_frame(&bytes, 0x00, half, sizeof half);
    CHECK_STATUS(take_all(&bytes, 65536, &heard), DT_END);
    dt_put(&bytes, "\x80\x81", 2);
    CHECK_REFUSED(take_all(&bytes, 65536, &heard), DT_FULL, "262144 bytes");
    dt_buffer_free(&bytes);

    uint8_t huge[] = {0x81, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF};
    CHECK_STATUS(take_all(&(dt_buffer){huge, sizeof huge}, 1, &heard), DT_FULL);
    /* Not masked, binary, a reserved bit, a stray continuation, a ping in pieces, no such kind. */
    uint8_t wrong[][2] = {{0x81, 0},    {0x82, 0x80}, {0xC1, 0x80},
                          {0x80, 0x80}, {9, 0x80},    {0x8B, 0x80}};
    for (size_t i = 0; i < DT_COUNT(wrong); i++)
        CHECK_STATUS(take_all(&(dt_buffer){wrong[i], 2}, 1, &heard), DT_DAMAGED);
    CHECK_EQ(heard.size, 0);
}

TEST(no_damaged_websocket_frame_harms_the_reader)
{
    uint64_t random = test_seed();
    int refused = 0, rounds = 20000;
    for (int round = 0; round < rounds; round++) {
        dt_buffer bytes = conversation(), heard = {0};
        mutate(bytes.data, bytes.size, &random);
        refused += take_all(&bytes, 1 + dt_random_below(&random, 20), &heard) != DT_END;
        dt_buffer_free(&bytes);
        dt_buffer_free(&heard);
    }
    CHECK(refused > 0 && refused < rounds);
}

static void seed_pages(void)
{
    fuzz_seed_of_kind(0, handshake, strlen(handshake));
    dt_buffer bytes = conversation();
    fuzz_seed_of_kind(7, bytes.data, bytes.size);
    dt_buffer_free(&bytes);
}

/* The first byte is 0 for a request, and otherwise the size of the pieces in which frames come. */
static bool try_page(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return false;
    if (bytes[0] == 0)
        return parse_copy(bytes + 1, size - 1) == HTTP_OK;
    dt_buffer frames = {0}, heard = {0};
    dt_put(&frames, bytes + 1, size - 1);
    dt_status status = take_all(&frames, bytes[0], &heard);
    dt_buffer_free(&frames);
    dt_buffer_free(&heard);
    return status == DT_END;
}

FUZZ(http, seed_pages, try_page)

TEST(any_rectangle_of_posts_is_read_back_as_the_protocol_says)
{
    uint64_t random = test_seed();
    static patch_posts posts;
    for (unsigned round = 0; round < 200; round++) {
        post_rect r = {dt_random_below(&random, 67), dt_random_below(&random, 67)};
        r.end_column = r.column + 1 + dt_random_below(&random, 67U - r.column);
        r.end_row = r.row + 1 + dt_random_below(&random, 67U - r.row);
        r = round == 32 ? WHOLE_PATCH : r;
        for (int i = 0; i < 67 * 67; i++)
            posts.at[i / 67][i % 67] =
                (uint32_t)(dt_random(&random) >> 32 >> (32 - round % 33)) - 5;
        posts_message message = {0};
        posts_put(&message, 7, r, &posts);
        const dt_buffer coded = message.bytes;
        dt_reader in = dt_reader_over(coded.data, coded.size);
        browser_patch read = {0};
        CHECK(dt_get_u32(&in) == 7 && browser_read_posts(&in, &read) && dt_reader_done(&in));
        for (int row = 0; row < 67; row++)
            for (int c = 0; c < 67; c++)
                CHECK_EQ((uint32_t)read.steps[row][c],
                         row >= r.row && row < r.end_row && c >= r.column && c < r.end_column
                             ? posts.at[row][c]
                             : 0);
        if (round % 33 == 0)
            CHECK_EQ(coded.size, 14); /* all alike: the head alone */
        posts_put(&message, 8, r, &posts);
        CHECK_EQ(message.bytes.size, coded.size + 9);
        CHECK(memcmp(message.bytes.data + coded.size, "\0\0\0\x08\xFF\0\0\0\4", 9) == 0);
        posts_free(&message);
    }
}
