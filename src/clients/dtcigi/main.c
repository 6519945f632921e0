/* dtcigi: answers a CIGI host's questions about the terrain, as an image generator would. */
#include "generator.h"

#include "util/clock.h"
#include "util/key_options.h"
#include "util/log.h"
#include "util/options.h"
#include "util/os_udp.h"
#include "util/wake.h"

#include <dt/terrain.h>

#include <poll.h>

#define BATCH 16
#define CHORES_NS (250 * DT_MS)

static const struct {
    const char *name;   /* in `dtctl status` */
    const char *advice; /* logged the first time */
} tally_texts[TALLY_COUNT] = {
    [TALLY_ANSWERS] = {"valid answers"},
    [TALLY_INVALID_ANSWERS] = {"invalid answers"},
    [TALLY_IN_STANDBY] = {"requests in standby",
                          "requests are ignored in standby; set IG Control's mode to operate"},
    [TALLY_NOT_KEPT] = {"periodic requests not kept",
                        "too many periodic requests; further ones are answered once"},
    [TALLY_OTHER_PACKETS] = {"other packets"},
    [TALLY_BAD_DATAGRAMS] = {"bad datagrams"},
    [TALLY_STRANGERS] = {"datagrams from others",
                         "datagrams from another machine than --host are ignored"},
};

typedef struct server {
    dt_logon logon;
    dt_address listen, host;
    double rate_hz;
    bool synchronous;

    dt_terrain *terrain; /* NULL while the service is away */
    dt_udp udp;
    dt_udp_inbox *inbox;
    scene scene;
    generator generator;
    bool advised[TALLY_COUNT], send_failed;
    dt_error error;
} server;

static void read_options(server *s, int argc, char **argv)
{
    s->logon = dt_logon_default("dtcigi");
    s->listen = (dt_address){DT_HOST_LOOPBACK, 8004};
    s->host = (dt_address){DT_HOST_LOOPBACK, 8005};
    s->rate_hz = 60;
    const dt_field fields[] = {
        {"site", .argument = "DIR", .help = "use this site's ground", .text = &s->logon.site},
        DT_TERRAIN_KEY_OPTION(&s->logon.key),
        {"listen", .argument = "[ADDRESS:]PORT", .help = "where the host sends (127.0.0.1:8004)",
         .parse = dt_field_parse_address, .context = &s->listen},
        {"host", .argument = "ADDRESS:PORT", .help = "where the host listens (127.0.0.1:8005)",
         .parse = dt_field_parse_address, .context = &s->host},
        {"rate", .argument = "HZ", .help = "frames a second (60)", .real = &s->rate_hz, .min = 0.01,
         .max = 1000},
        {"synchronous", .flag = &s->synchronous,
         .help = "hold answers until the next frame, for a host that runs one frame for each"},
        {0},
    };
    const dt_usage usage = {
        "dtcigi", NULL,
        "Answers a CIGI 3.3 host's height and line of sight requests from the live ground.",
        .options = fields};
    dt_options_parse(&usage, argc, argv);
    if (dt_host_is_loopback(s->listen.host) && !dt_host_is_loopback(s->host.host))
        dt_options_refuse(&usage, "the host cannot reach loopback; give --listen an ADDRESS too");
    if (dt_address_equal(s->listen, s->host))
        dt_options_refuse(&usage, "--listen and --host are the same; the host needs its own port");
}

/* ---- The Terrain Service ---- */

static void log_off(server *s)
{
    scene_set_ground(&s->scene, NULL, NULL);
    dt_terrain_log_off(s->terrain);
    s->terrain = NULL;
}

static dt_status log_on(server *s)
{
    DT_TRY(dt_terrain_log_on(&s->logon, &s->terrain, &s->error));
    dt_status status = scene_set_ground(&s->scene, dt_terrain_ground(s->terrain), &s->error);
    if (status != DT_OK)
        log_off(s);
    return status;
}

static void report_tallies(server *s)
{
    uint64_t *tallies = s->generator.tallies;
    for (int i = 0; i < TALLY_COUNT; i++) {
        if (tallies[i] == 0)
            continue;
        if (tally_texts[i].advice && !s->advised[i])
            dt_log("%s", tally_texts[i].advice);
        s->advised[i] = true;
        if (s->terrain)
            dt_client_count(dt_terrain_client(s->terrain), tally_texts[i].name, tallies[i], NULL);
        tallies[i] = 0;
    }
}

static void do_chores(server *s)
{
    if (s->terrain &&
        dt_client_wait((dt_client *[]){dt_terrain_client(s->terrain)}, 1, 0, NULL) == DT_GONE) {
        dt_log("the terrain service has stopped; answers are invalid until it returns");
        log_off(s);
    }
    if (!s->terrain && log_on(s) == DT_OK)
        dt_log("the terrain service is back");
    report_tallies(s);
}

/* ---- The host ---- */

static void send_to_host(void *context, const uint8_t *bytes, size_t size)
{
    server *s = context;
    bool failed = dt_udp_send(&s->udp, s->host, bytes, size, &s->error) != DT_OK;
    if (failed && !s->send_failed)
        dt_log("%s", s->error.message);
    s->send_failed = failed;
}

static void hear(server *s, const dt_datagram *datagram, int64_t now_ns)
{
    generator *g = &s->generator;
    bool both_here = dt_host_is_loopback(datagram->from.host) && dt_host_is_loopback(s->host.host);
    if (datagram->from.host != s->host.host && !both_here) {
        g->tallies[TALLY_STRANGERS]++;
    } else if (generator_hear(g, datagram->bytes, datagram->size, now_ns, &s->error) != DT_OK) {
        if (g->tallies[TALLY_BAD_DATAGRAMS]++ == 0 && !s->advised[TALLY_BAD_DATAGRAMS])
            dt_log("cannot use a datagram of the host's: %s", s->error.message);
    }
}

static void serve(server *s)
{
    int64_t period_ns = (int64_t)(DT_SECOND / s->rate_hz), frame_ns = dt_clock_ns(), chores_ns = 0;
    while (!dt_stop_requested()) {
        poll(&(struct pollfd){s->udp.fd, POLLIN}, 1,
             dt_clock_ms_until(dt_earlier(frame_ns, chores_ns)));
        int64_t now_ns = dt_clock_ns();
        const dt_datagram *datagrams;
        size_t count = dt_udp_receive(&s->udp, s->inbox, &datagrams);
        for (size_t i = 0; i < count; i++) {
            hear(s, &datagrams[i], now_ns);
            if (s->generator.has_news && !s->synchronous) {
                generator_send_frame(&s->generator, now_ns);
                frame_ns = now_ns + period_ns;
            }
        }
        if (now_ns >= frame_ns) {
            generator_send_frame(&s->generator, now_ns);
            frame_ns += ((now_ns - frame_ns) / period_ns + 1) * period_ns;
        }
        if (now_ns >= chores_ns) {
            do_chores(s);
            chores_ns = now_ns + CHORES_NS;
        }
    }
}

static dt_status run(server *s)
{
    s->generator.scene = &s->scene;
    s->generator.send = send_to_host;
    s->generator.context = s;
    s->inbox = dt_udp_inbox_create(BATCH, DT_UDP_MAX_BYTES);
    if (!s->inbox)
        return dt_fail_memory(&s->error);
    DT_TRY(dt_stop_signals_catch(NULL, &s->error));
    DT_TRY(log_on(s));
    DT_TRY(dt_udp_open(&s->udp, &(dt_udp_options){s->listen, .receive_bytes = 1 << 20}, &s->error));
    char here[DT_ADDRESS_BYTES], there[DT_ADDRESS_BYTES];
    dt_log("listening on %s for the host at %s", dt_address_format(here, s->udp.local),
           dt_address_format(there, s->host));
    serve(s);
    dt_udp_close(&s->udp);
    return DT_OK;
}

int main(int argc, char **argv)
{
    static server s; /* megabytes, of which little is touched */
    read_options(&s, argc, argv);
    dt_log_stamp_lines();
    dt_status status = run(&s);
    log_off(&s);
    dt_udp_inbox_free(s.inbox);
    return status == DT_OK ? 0 : dt_log_failure(&s.error);
}
