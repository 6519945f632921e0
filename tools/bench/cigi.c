/* CIGI height requests, one in each datagram, beside a bare UDP echo. */
#include "support/bench.h"
#include "support/craters.h"
#include "support/echo.h"
#include "support/sites.h"

#include "util/bytes.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#define TRIPS 5000
#define ROUNDS 21
#define SIDE_M 1000
#define BATCH 100

typedef struct peers {
    bench_echo echo;
    int socket;      /* blocking and connected, like the echo's */
    size_t requests; /* in a datagram */
    dt_lat_lon places[TRIPS];
} peers;

static void ask_heights(void *context)
{
    const peers *p = context;
    uint8_t out[24 + 32 * BATCH] = {1, 24, 3, 0, 0x31, 0, 0x80}, in[24 + 16 * BATCH];
    for (size_t trip = 0; trip < TRIPS; trip += p->requests) {
        for (size_t i = 0; i < p->requests; i++) {
            uint8_t *request = memcpy(out + 24 + 32 * i, (uint8_t[8]){24, 32, 0, 0, 1}, 8);
            dt_store_be64(request + 8, dt_double_bits(p->places[trip + i].lat));
            dt_store_be64(request + 16, dt_double_bits(p->places[trip + i].lon));
        }
        ssize_t size = send(p->socket, out, 24 + 32 * p->requests, 0);
        do /* a frame with no answers may come first */
            size = size < 0 ? size : recv(p->socket, in, sizeof in, 0);
        while (size == 24);
        if (size != (ssize_t)(24 + 16 * p->requests) || !(in[28] & 1))
            bench_must(dt_fail(&bench_error, DT_INVALID, "dtcigi gave no valid answer"));
    }
}

static void echo(void *context)
{
    for (size_t trip = 0; trip < TRIPS; trip++)
        bench_echo_us(&((const peers *)context)->echo);
}

static void start_dtcigi(peers *p)
{
    int port = bench_free_port();
    struct sockaddr_in here = {AF_INET, htons((uint16_t)(port + 1)), {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in there = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    p->socket = socket(AF_INET, SOCK_DGRAM, 0);
    struct timeval patience = {.tv_sec = 10};
    if (bind(p->socket, (struct sockaddr *)&here, sizeof here) != 0 ||
        connect(p->socket, (struct sockaddr *)&there, sizeof there) != 0 ||
        setsockopt(p->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0)
        bench_must(dt_fail_errno(&bench_error, "cannot make the host's socket"));
    bench_afterwards("kill $(cat dtcigi.pid)");
    bench_run("dtcigi --site site --listen %d --host 127.0.0.1:%d 2>log & echo $! >dtcigi.pid",
              port, port + 1);
    if (recv(p->socket, (uint8_t[24]){0}, 24, 0) < 0)
        bench_must(dt_fail_errno(&bench_error, "dtcigi sent no frame"));
}

int main(void)
{
    static peers p;
    bench_begin("CIGI");
    bench_site_init("site", "--flat %dx%d --origin 36,-123", SIDE_M, SIDE_M);
    dt_terrain *terrain = bench_terrain_up("site");
    const dtdb *ground = dt_terrain_ground(terrain);
    /* A host asks under a moving vehicle. This one crosses a crater every 20 m. */
    for (int x = 20; x < SIDE_M; x += 20)
        bench_must(
            dt_terrain_write(terrain, bench_crater(ground, (dt_point){x, x}), NULL, &bench_error));
    for (size_t i = 0; i < TRIPS; i++) {
        double along_m = ((double)i + 0.5) * SIDE_M / TRIPS;
        p.places[i] =
            dt_placement_unproject(&dtdb_describe(ground)->placement, (dt_point){along_m, along_m});
    }
    p.echo = bench_echo_start();
    start_dtcigi(&p);

    double ours_s, echo_s;
    p.requests = 1;
    bench_pair(ask_heights, echo, &p, ROUNDS, &ours_s, &echo_s);
    bench_ratio("a height's round trip, beside an echo's", ours_s / TRIPS * 1e6,
                echo_s / TRIPS * 1e6, "us", 1 / 0.7);
    p.requests = BATCH;
    bench_pair(ask_heights, echo, &p, 5, &ours_s, &echo_s);
    bench_figure("a height, at 100 to a datagram", ours_s / TRIPS * 1e6, "us", 0);

    bench_echo_stop(&p.echo);
    close(p.socket);
    dt_terrain_log_off(terrain);
    return 0;
}
