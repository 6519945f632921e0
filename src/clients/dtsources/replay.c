/* dtsources replay. It reads the file twice: to check it and find its DIS, and then to send. */
#include "source.h"

#include "util/clock.h"
#include "util/log.h"
#include "util/pcap.h"
#include "util/wake.h"

#include <inttypes.h>
#include <sys/stat.h>

/* However high the speed, so that a receiver with the usual buffer keeps up. */
#define LEAST_GAP_NS (20 * DT_US)

typedef struct replay {
    source source;
    const char *path;
    double speed;
    int only_port, new_exercise;

    dt_address to;
    uint32_t interface;
    int exercise; /* the site's */
    dt_udp udp;

    bool dis_ports[UINT16_MAX + 1];
    uint64_t by_exercise[256], sent;
    int64_t last_ns; /* in the file */
    double due_ns;
    uint8_t copy[DT_UDP_MAX_BYTES];
} replay;

static bool looks_like_dis(const dt_packet *packet)
{
    if (packet->size < 12)
        return false;
    const uint8_t *b = packet->bytes;
    size_t length = dt_load_be16(b + 8);
    bool known = b[0] >= 4 && b[0] <= 7 && b[2] >= 1 && b[2] <= 72 && b[3] <= 13;
    bool unset = length == 0 && b[2] <= 3 && packet->size >= 96 && packet->size % 8 == 0;
    return known && (unset || (length >= 12 && length <= packet->size));
}

/* A port that carries any DIS is replayed whole, with whatever faults its senders had. */
static dt_status find_dis(void *context, const dt_packet *packet)
{
    replay *r = context;
    if (r->only_port ? packet->to.port == r->only_port : looks_like_dis(packet)) {
        r->dis_ports[packet->to.port] = true;
        r->by_exercise[packet->size > 1 ? packet->bytes[1] : 0]++;
    }
    return DT_OK;
}

static const uint8_t *in_new_exercise(replay *r, const dt_packet *packet)
{
    memcpy(r->copy, packet->bytes, packet->size);
    for (size_t at = 0, length = 12; length >= 12 && at + 12 <= packet->size && r->copy[at];
         at += length) {
        r->copy[at + 1] = (uint8_t)r->new_exercise;
        length = dt_load_be16(r->copy + at + 8);
    }
    return r->copy;
}

static dt_status send_in_time(void *context, const dt_packet *packet)
{
    replay *r = context;
    if (!r->dis_ports[packet->to.port])
        return DT_OK;
    if (r->sent == 0)
        r->due_ns = (double)dt_clock_ns();
    else if (packet->time_ns > r->last_ns)
        r->due_ns += (double)(packet->time_ns - r->last_ns) / r->speed;
    if (r->sent == 0 || packet->time_ns > r->last_ns)
        r->last_ns = packet->time_ns;

    int64_t due_ns = r->due_ns < 9e18 ? (int64_t)r->due_ns : DT_NEVER;
    const unsigned burst = 32;
    if (r->sent % burst == burst - 1 && due_ns < dt_clock_ns() + burst * LEAST_GAP_NS)
        dt_clock_sleep(burst * LEAST_GAP_NS);
    if (!source_sleep_until(due_ns))
        return DT_END;
    r->sent++;
    return dt_udp_send_by(&r->udp, r->to,
                          r->new_exercise ? in_new_exercise(r, packet) : packet->bytes,
                          packet->size, dt_clock_ns() + 5 * DT_SECOND, &r->source.error);
}

/* A site need not be up to be sent to. */
static dt_status read_site_address(replay *r)
{
    char path[DT_PATH_BYTES];
    int port = 3000;
    DT_TRY(dt_path_join(path, r->source.site, "eserv.cfg", &r->source.error));
    const dt_field fields[] = {
        {"address", .parse = dt_field_parse_host, .context = &r->to.host},
        {"interface", .parse = dt_field_parse_host, .context = &r->interface},
        {"port", .integer = &port, .min = 1, .max = UINT16_MAX},
        {"exercise", .integer = &r->exercise, .max = UINT8_MAX},
        {0}};
    dt_config config = {
        .path = path, .heading = "ESERV_CONFIG_FILE", .fields = fields, .skip_unknown = true};
    DT_TRY(dt_config_read(&config, &r->source.error));
    r->to.port = (uint16_t)port;
    return DT_OK;
}

static dt_status find_address(replay *r)
{
    dt_status status = source_log_on(&r->source);
    if (status == DT_GONE && r->source.site) {
        dt_log("%s", r->source.error.message);
        return read_site_address(r);
    }
    DT_TRY(status);
    const dt_exercise *exercise = dt_entities_exercise(r->source.entities);
    dt_host_parse(exercise->address, &r->to.host);
    dt_host_parse(exercise->interface, &r->interface);
    r->to.port = exercise->port;
    r->exercise = exercise->number;
    return DT_OK;
}

static dt_status check_file(replay *r)
{
    dt_error *error = &r->source.error;
    struct stat file;
    if (stat(r->path, &file) == 0 && !S_ISREG(file.st_mode))
        return dt_fail(error, DT_INVALID, "%s is not a plain file; save the capture first",
                       r->path);
    dt_pcap_counts counts;
    DT_TRY(dt_pcap_read(r->path, find_dis, r, &counts, error));
    if (counts.cut > 0)
        dt_log("%s: %" PRIu64 " datagrams were not captured whole and are left out; capture with "
               "`tcpdump -s 0`",
               r->path, counts.cut);
    if (counts.unknown_link > 0)
        dt_log("%s: %" PRIu64 " packets are not Ethernet, loopback or raw IP and are left out",
               r->path, counts.unknown_link);
    if (!memchr(r->dis_ports, true, sizeof r->dis_ports))
        return dt_fail(error, DT_NOT_FOUND, "%s: none of its %" PRIu64 " packets is DIS over UDP%s",
                       r->path, counts.frames, r->only_port ? " to that port" : "");
    return DT_OK;
}

static dt_status run(replay *r)
{
    dt_error *error = &r->source.error;
    DT_TRY(check_file(r));
    DT_TRY(find_address(r));
    for (int exercise = 0; exercise < 256 && !r->new_exercise; exercise++)
        if (r->by_exercise[exercise] > 0 && r->by_exercise[r->exercise] == 0)
            dt_log("the capture is of exercise %d, which this site ignores; add --exercise %d",
                   exercise, r->exercise);

    dt_udp_options options = {.local = {r->interface, 0}, .broadcast = true};
    if (!r->interface)
        DT_TRY(dt_host_route(r->to.host, &options.local.host, error));
    options.interface = options.local.host;
    options.multicast_hops = dt_host_is_multicast(r->to.host) ? 1 : 0;
    DT_TRY(dt_stop_signals_catch(NULL, error));
    DT_TRY(dt_udp_open(&r->udp, &options, error));
    dt_pcap_counts counts;
    dt_status status = dt_pcap_read(r->path, send_in_time, r, &counts, error);
    dt_udp_close(&r->udp);
    if (status != DT_OK && status != DT_END)
        return status;
    char to[DT_ADDRESS_BYTES];
    printf("sent %" PRIu64 " datagrams to %s\n", r->sent, dt_address_format(to, r->to));
    return DT_OK;
}

int replay_main(int argc, char **argv)
{
    static replay r;
    r.speed = 1;
    r.to.host = DT_HOST_LOOPBACK_BROADCAST;
    r.exercise = 1;
    const dt_field options[] = {
        SOURCE_OPTIONS(&r.source),
        {"speed", .argument = "N", .real = &r.speed, .min = 1e-3, .max = 1e9,
         .help = "times as fast as it was captured (1)"},
        {"port", .argument = "N", .integer = &r.only_port, .min = 1, .max = UINT16_MAX,
         .help = "take what went to this port (every port that carries DIS)"},
        {"exercise", .argument = "N", .integer = &r.new_exercise, .min = 1, .max = UINT8_MAX,
         .help = "put every PDU in this exercise"},
        {0},
    };
    const dt_usage usage = {
        .name = "dtsources replay",
        .operands = "FILE.pcap",
        .summary = "Sends the DIS datagrams of a pcap or pcapng file to the site's DIS address.",
        .details = "It never sends to the addresses in the file.",
        .options = options,
        .min_operands = 1,
        .max_operands = 1,
    };
    dt_options_parse(&usage, argc, argv);
    r.path = argv[0];
    return source_close(&r.source, run(&r));
}
