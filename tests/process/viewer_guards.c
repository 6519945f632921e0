/* Who gets an answer from dtvis, and what a bad or stalled one costs the rest. */
#include "support/viewing.h"

#include "util/hash.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define UPGRADE                                                                                    \
    "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"                                          \
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"

static const char *get(const viewing *v, const char *token, const char *file, const char *headers)
{
    char head[1024];
    snprintf(head, sizeof head, "GET /%s%s HTTP/1.1\r\n%s\r\n", token, file, headers);
    int socket = browser_dial(v->address.port);
    CHECK(browser_write(socket, head, strlen(head)));
    return browser_read_all(socket);
}

static const char *get_own(const viewing *v, const char *file)
{
    return get(v, v->address.token, file, "Host: localhost\r\n");
}

TEST(dtvis_answers_only_its_own_page_at_its_own_address)
{
    site_init("s", "--flat 64x64");
    viewing v = viewing_start("--site s"), other = viewing_start("--site s");
    const char *token = v.address.token, *page = get_own(&v, "/");
    CHECK_CONTAINS(page,
                   "200 OK\r\nContent-Security-Policy: default-src 'none'; script-src 'self';");
    CHECK_CONTAINS(page, "<!doctype html>");
    CHECK_CONTAINS(get_own(&v, "/net/link.js"), "Content-Type: text/javascript");
    CHECK_CONTAINS(get_own(&v, ""), token);
    CHECK_CONTAINS(get_own(&v, "/absent.js"), "HTTP/1.1 404");
    CHECK_CONTAINS(get_own(&v, "/live"), "HTTP/1.1 400");

    const char *const files[] = {"/", "/main.js", "/live"};
    for (size_t i = 0; i < DT_COUNT(files); i++) {
        CHECK_CONTAINS(get(&v, "", files[i] + 1, "Host: localhost\r\n" UPGRADE), "HTTP/1.1 403");
        CHECK_CONTAINS(get(&v, other.address.token, files[i], "Host: localhost\r\n" UPGRADE),
                       "HTTP/1.1 403");
        CHECK_CONTAINS(get(&v, token, files[i], "Host: other.example\r\n" UPGRADE), "HTTP/1.1 403");
        CHECK_CONTAINS(
            get(&v, token, files[i], "Host: localhost\r\nOrigin: http://other.example\r\n" UPGRADE),
            "HTTP/1.1 403");
    }
    /* State 0A is listening; the address is 127.0.0.1, and not all of the machine's. */
    RUN("grep -q ' 0100007F:%04X 00000000:0000 0A' /proc/net/tcp", v.address.port);
    RUN_FAILS(1, "cannot listen on 127.0.0.1:", "dtvis --site s --port %d", v.address.port);
    RUN_FAILS(1, "nowhere is not a site", "dtvis --site nowhere");
    viewing_stop(&v);
    viewing_stop(&other);

    RUN("mkdir page && echo inside >page/a.js && echo outside >b.js");
    v = viewing_start("--site s --page page");
    CHECK_CONTAINS(get_own(&v, "/a.js"), "inside");
    CHECK_CONTAINS(get_own(&v, "/../b.js"), "HTTP/1.1 404");
    viewing_stop(&v);
}

TEST(slow_and_oversized_requests_meet_limits_and_hold_up_no_one)
{
    site_init("s", "--flat 64x64");
    viewing v = viewing_start("--site s");
    int slow[200];
    for (size_t i = 0; i < DT_COUNT(slow); i++) {
        slow[i] = browser_dial(v.address.port);
        CHECK(browser_write(slow[i], "GET /", 5));
    }
    CHECK_CONTAINS(get_own(&v, "/"), "200 OK");
    int last = slow[DT_COUNT(slow) - 1];
    CHECK_EQ(poll(&(struct pollfd){last, POLLIN}, 1, 0), 0); /* so that did not wait for these */

    static char endless[100000];
    memset(endless, 'a', sizeof endless);
    int socket = browser_dial(v.address.port);
    CHECK(browser_write(socket, endless, sizeof endless));
    CHECK_CONTAINS(browser_read_all(socket), "HTTP/1.1 431");

    browser seated[24], one_more;
    for (size_t i = 0; i < DT_COUNT(seated); i++)
        CHECK(browser_open(&seated[i], &v.address));
    CHECK(browser_open(&one_more, &v.address));
    EVENTUALLY(30, !browser_listen(&one_more, 10) && one_more.closed);
    CHECK_CONTAINS(one_more.farewell, "24 viewers already");
    browser_close(&one_more);
    for (size_t i = 0; i < DT_COUNT(seated); i++)
        browser_close(&seated[i]);

    CHECK_CONTAINS(browser_read_all(last), "HTTP/1.1 408");
    CHECK(browser_open(&one_more, &v.address));
    CHECK_TOLD(&one_more, "'say':'hello'");
    browser_close(&one_more);
    viewing_stop(&v);
}

static void check_cut_off(browser *b, const char *reason)
{
    EVENTUALLY(30, !browser_listen(b, 10) && b->closed);
    CHECK_CONTAINS(b->farewell, reason);
    browser_close(b);
}

static void send_text(const browser *b, dt_buffer *text)
{
    dt_buffer frame = {0};
    browser_put_frame(&frame, 0x81, text->data, text->size);
    browser_write(b->socket, frame.data, frame.size);
    dt_buffer_free(&frame);
    dt_buffer_free(text);
}

TEST(a_page_that_breaks_the_protocol_is_cut_off_alone_and_an_observer_changes_nothing)
{
    site_up("s", "--flat 64x64");
    char before[32];
    snprintf(before, sizeof before, "%s", RUN("dtctl digest s"));
    viewing v = viewing_start("--site s --read-only");
    browser good, bad;
    viewing_open(&v, &good);
    CHECK_TOLD(&good, "'readOnly':true");

    const char *const faults[][2] = {{"{'say':", "a message:1"},
                                     {"{'say':'want','patches':[1,0,0]}", "cut short"},
                                     {"{'say':'want','patches':[1,0,0,-1,0.5]}", "whole numbers"},
                                     {"{'say':'look','x':1e300,'y':0}", "x must be"},
                                     {"{'say':'time','seconds':-1e300}", "seconds must be"}};
    for (size_t i = 0; i < DT_COUNT(faults); i++) {
        viewing_open(&v, &bad);
        browser_say(&bad, "%s", faults[i][0]);
        check_cut_off(&bad, faults[i][1]);
    }
    dt_buffer text = {0};
    viewing_open(&v, &bad);
    dt_put_format(&text, "%300000s", "");
    send_text(&bad, &text);
    check_cut_off(&bad, "at most 262144 bytes");
    viewing_open(&v, &bad);
    for (int i = 0; i <= 8192; i++)
        dt_put_format(&text, "%s%d,0,0,%d,0", i ? "," : "{\"say\":\"want\",\"patches\":[", i + 1,
                      i);
    dt_put_format(&text, "]}");
    send_text(&bad, &text);
    check_cut_off(&bad, "at most 8192 patches");

    const char *const tools[] = {
        "'say':'detonate','at':[9,9],'munition':'mk84'",
        "'say':'shape','at':[9,9],'radius':3,'height':1",
        "'say':'pour','at':[9,9],'rate':1,'seconds':5",
        "'say':'mines','from':[9,9],'to':[9,9],'spacing':1,'munition':'m21'",
        "'say':'drive','id':'1:1:1','throttle':1,'brake':0,'steer':0"};
    for (size_t i = 0; i < DT_COUNT(tools); i++)
        CHECK_CONTAINS(viewing_ask(&good, tools[i]), "this viewer is read-only");
    CHECK_CONTAINS(viewing_ask(&good, "'say':'probe','at':[9,9]"), "\"values\":[0,");
    CHECK_EQ(viewing_post(&good, browser_want(&good, 0, 0, 0, 2147483647), 0, 0), 0);
    CHECK_TEXT(RUN("dtctl digest s"), before);
    CHECK_EQ(dt_json_number(site_status("s", "entities/sent/pdus"), -1), 0);
    viewing_stop(&v);
    check_cut_off(&good, "dtvis has stopped");
}

static void raise_roughly(dt_terrain *terrain, int round)
{
    static float offsets_m[256 * 256];
    uint64_t random = (uint64_t)round;
    for (size_t i = 0; i < DT_COUNT(offsets_m); i++)
        offsets_m[i] = (float)dt_random_below(&random, 8192) / VIEW_STEPS;
    const dtdb_patch patch = {DTDB_ELEVATION, DTDB_SET, {0, 0, 256, 256}, .values = offsets_m};
    CHECK_OK(dt_terrain_write(terrain, &(dtdb_update){&patch, 1}, NULL, &test_error));
}

/* As elevation and as change, which are equal here. A patch not waited for may skip a round. */
static bool has_the_ground(browser *b, const dt_terrain *terrain)
{
    browser_listen(b, 1);
    for (int y = 0; y < 256; y += 3) {
        for (int x = 0; x < 256; x += 5) {
            float z;
            CHECK_OK(dtdb_point(dt_terrain_ground(terrain), DTDB_ELEVATION, x, y, &z));
            const browser_patch *patch = &b->patches[1 + y / 64 * 4 + x / 64];
            for (int i = 0; i <= 16; i += 16)
                if (patch[i].steps[y % 64 + 1][x % 64 + 1] != lroundf(z * VIEW_STEPS))
                    return false;
        }
    }
    return true;
}

/* dtvis holds what it has not sent, so what a stalled page is sent in the end is what it cost. */
TEST(a_stalled_browser_costs_little_holds_up_no_one_and_catches_up)
{
    site_up("s", "--flat 256x256 --detail 1");
    dt_terrain *terrain = site_terrain("s");
    viewing v = viewing_start("--site s");
    browser lively, stalled;
    viewing_open(&v, &lively);
    viewing_open(&v, &stalled);
    setsockopt(stalled.socket, SOL_SOCKET, SO_RCVBUF, &(int){65536}, sizeof(int));
    for (int i = 0; i < 32; i++) {
        browser_want(&lively, i < 16 ? VIEW_ELEVATION : VIEW_CHANGE, 0, i % 4, i / 4 % 4);
        browser_want(&stalled, i < 16 ? VIEW_ELEVATION : VIEW_CHANGE, 0, i % 4, i / 4 % 4);
    }
    for (int round = 0; round < 16; round++) {
        raise_roughly(terrain, round);
        EVENTUALLY(30, has_the_ground(&lively, terrain));
    }
    EVENTUALLY(30, has_the_ground(&stalled, terrain));
    CHECK(lively.bytes > 3000000);
    CHECK(stalled.bytes < 1500000);

    /* Nor do the answers pile up for a page that asks and never reads: its asking is held back. */
    dt_buffer frame = {0};
    const char *ask = "{\"say\":\"profile\",\"ask\":1,\"from\":[1,1],\"to\":[200,200]}";
    for (int i = 0; i < 1000; i++)
        browser_put_frame(&frame, 0x81, ask, strlen(ask));
    setsockopt(stalled.socket, SOL_SOCKET, SO_SNDBUF, &(int){16384}, sizeof(int));
    int sent = 0;
    for (size_t at = 0; poll(&(struct pollfd){stalled.socket, POLLOUT}, 1, 300) == 1;) {
        ssize_t taken = send(stalled.socket, frame.data + at, 1000, MSG_NOSIGNAL);
        CHECK(taken == 1000 && ++sent < 20000);
        at = (at + 1000) % frame.size;
    }
    raise_roughly(terrain, 99);
    EVENTUALLY(30, has_the_ground(&lively, terrain));
    dt_buffer_free(&frame);
    browser_close(&lively);
    browser_close(&stalled);
    dt_terrain_log_off(terrain);
    viewing_stop(&v);
}
