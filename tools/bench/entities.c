/* The Entity Service under load: the cost of a PDU, of a query, and of an entity. All are in CPU
 * time, since a rate on loopback measures only the sender. */
#include "support/bench.h"

#include "util/bytes.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/json_reader.h"
#include "util/os_udp.h"
#include "util/placement.h"

#include <dt/entity.h>

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST = 50000,
    PDU_BYTES = 144 + 2 * 16, /* a tank, with a turret and a gun */
    ROUNDS = 5
};

static uint8_t pdus[MOST][PDU_BYTES];
static dt_udp mouth;
static dt_address address;

typedef struct service {
    pid_t pid;
    dt_entities *entities;
    int count; /* of entities */
} service;

static void store_floats(uint8_t *at, dt_vector v, double scale)
{
    const double parts[] = {v.x, v.y, v.z};
    for (size_t i = 0; i < 3; i++)
        dt_store_be32(at + 4 * i, dt_float_bits((float)(parts[i] * scale)));
}

/* Each drives round a bend on the sample terrain, under algorithm 4. */
static void make_pdus(const dt_frame *terrain)
{
    uint64_t random = 1;
    for (int i = 0; i < MOST; i++) {
        double heading = dt_random_between(&random, -180, 180);
        dt_turn way = dt_turn_of(heading * DT_DEGREE);
        dt_motion local = {{0, 0, 20},
                           {9 * way.sin, 9 * way.cos, 0},
                           {way.cos, -way.sin, 0},
                           {heading, 2, -3},
                           {0, 0, 1 / 9.}};
        local.position.x = dt_random_between(&random, 0, 400);
        local.position.y = dt_random_between(&random, 0, 400);
        dt_motion m = dt_frame_motion_to_dis(terrain, &local);
        uint8_t *at = pdus[i];
        memcpy(at, (uint8_t[]){6, 1, 1, 1, [9] = PDU_BYTES, [13] = 7, [15] = 8, [18] = 1, 2, 1, 1},
               22);
        dt_store_be16(at + 16, (uint16_t)(i + 1));
        store_floats(at + 36, m.velocity, 1);
        dt_store_be64(at + 48, dt_double_bits(m.position.x));
        dt_store_be64(at + 56, dt_double_bits(m.position.y));
        dt_store_be64(at + 64, dt_double_bits(m.position.z));
        store_floats(at + 72, (dt_vector){m.angles.heading, m.angles.pitch, m.angles.roll},
                     DT_DEGREE);
        at[88] = DT_RECKON_RVW;
        store_floats(at + 104, m.acceleration, 1);
        store_floats(at + 116, m.angular_velocity, 1);
        dt_store_be32(at + 148, DT_CLASS_TURRET + DT_METRIC_AZIMUTH);
        dt_store_be32(at + 164, DT_CLASS_GUN + DT_METRIC_ELEVATION);
    }
}

static void send_pdu(dt_address to, int index)
{
    dt_store_be32(pdus[index] + 4, (uint32_t)(dt_clock_ns() / 1676) << 1);
    bench_must(dt_udp_send_by(&mouth, to, pdus[index], PDU_BYTES, DT_NEVER, &bench_error));
}

/* Evenly at a rate, from entities picked at random, so that no cache flatters the receiver. */
static void send_traffic(dt_address to, int entities, int pdu_count, double per_second)
{
    static uint64_t random;
    int64_t start_ns = dt_clock_ns();
    for (int i = 0; i < pdu_count; i++) {
        while ((double)(dt_clock_ns() - start_ns) < i * 1e9 / per_second)
            continue;
        send_pdu(to, (int)dt_random_below(&random, (uint32_t)entities));
    }
    dt_clock_sleep(20 * DT_MS);
}

static double datagrams_heard(const service *s)
{
    char *text;
    dt_json_document status;
    bench_must(dt_client_status(dt_entities_client(s->entities), &text, &bench_error));
    bench_must(dt_json_parse(&status, text, strlen(text), "status", &bench_error));
    double heard =
        dt_json_number(dt_json_member(dt_json_member(status.root, "heard"), "datagrams"), 0);
    dt_json_free(&status);
    free(text);
    return heard;
}

static service start_service(void)
{
    service s = {.pid = fork()};
    if (s.pid == 0) {
        execlp("sh", "sh", "-c", "exec entityServ eserv.cfg 2>log", (char *)NULL);
        _exit(1);
    }
    dt_logon logon = dt_logon_default("bench");
    logon.site = ".";
    logon.start_wait_ms = 10000;
    bench_must(dt_entities_log_on(&logon, &s.entities, &bench_error));
    return s;
}

static void end_process(pid_t pid)
{
    kill(pid, SIGTERM);
    waitpid(pid, NULL, 0);
}

static void stop_service(const service *s)
{
    dt_entities_log_off(s->entities);
    end_process(s->pid);
}

static void populate(service *s, int count)
{
    double heard = datagrams_heard(s);
    for (int i = 0; i < count; i++) {
        send_pdu(address, i);
        while (i % 100 == 99 && datagrams_heard(s) <= heard + i)
            dt_clock_sleep(100 * DT_US);
    }
    s->count = count;
}

static void read_all(const service *s)
{
    dt_entity entity;
    int count = 0;
    bench_must(dt_entities_query(s->entities, NULL, &bench_error));
    while (dt_entities_query_read(s->entities, &entity, &bench_error) == DT_OK)
        count++;
    if (count != s->count)
        bench_must(dt_fail(&bench_error, DT_INVALID, "read %d entities of %d", count, s->count));
}

/* The bare loop blocks in recv. The thrifty one, like the service, rests and then takes a batch. */
static _Noreturn void receive_for_ever(const dt_udp *ear, bool thrifty)
{
    static uint8_t bytes[DT_UDP_MAX_BYTES];
    dt_udp_inbox *inbox = dt_udp_inbox_create(64, sizeof bytes);
    const dt_datagram *datagrams;
    if (!thrifty)
        fcntl(ear->fd, F_SETFL, 0);
    for (;;) {
        if (!thrifty) {
            recv(ear->fd, bytes, sizeof bytes, 0);
        } else if (dt_udp_receive(ear, inbox, &datagrams) < 64) {
            dt_clock_sleep(500 * DT_US);
            poll(&(struct pollfd){.fd = ear->fd, .events = POLLIN}, 1, -1);
        }
    }
}

static double baseline_ns(bool thrifty, int pdu_count, double per_second)
{
    dt_udp ear;
    dt_udp_options options = {.local = {address.host, 0}, .receive_bytes = 16 << 20};
    bench_must(dt_udp_open(&ear, &options, &bench_error));
    pid_t pid = fork();
    if (pid == 0)
        receive_for_ever(&ear, thrifty);
    dt_clock_sleep(10 * DT_MS);
    double before_s = bench_cpu_seconds(pid);
    send_traffic(ear.local, MOST, pdu_count, per_second);
    double used_s = bench_cpu_seconds(pid) - before_s;
    double heard = pdu_count - (double)dt_udp_overflows(&ear);
    end_process(pid);
    dt_udp_close(&ear);
    return used_s * 1e9 / heard;
}

static void time_hearing(service *s, const char *pace, int pdu_count, double per_second)
{
    double ours[ROUNDS], bare[ROUNDS], thrifty[ROUNDS];
    populate(s, MOST);
    for (int i = 0; i < ROUNDS; i++) {
        bare[i] = baseline_ns(false, pdu_count, per_second);
        thrifty[i] = baseline_ns(true, pdu_count, per_second);
        double heard = datagrams_heard(s), before_s = bench_cpu_seconds(s->pid);
        send_traffic(address, MOST, pdu_count, per_second);
        double used_s = bench_cpu_seconds(s->pid) - before_s;
        ours[i] = used_s * 1e9 / (datagrams_heard(s) - heard);
    }
    char what[80];
    snprintf(what, sizeof what, "a PDU of 50,000 entities, %s; a bare recv", pace);
    bench_ratio(what, bench_median(ours, ROUNDS), bench_median(bare, ROUNDS), "ns", 1.5);
    bench_ratio("  the same; a loop that batches as the service does", bench_median(ours, ROUNDS),
                bench_median(thrifty, ROUNDS), "ns", 1.5);
}

/* The share of a core, client and service together, that reading everything at `hz` takes while
 * each entity sends a PDU a second. */
static double share_of_core(service *s, int count, int hz, int seconds)
{
    populate(s, count);
    read_all(s);
    pid_t sender = fork();
    if (sender == 0) {
        for (int i = 0, each_ms = count / 1000;; dt_clock_sleep(DT_MS - 60 * DT_US))
            for (int k = 0; k < each_ms; k++, i = (i + 7919) % count)
                send_pdu(address, i);
    }
    double before_s = bench_cpu_seconds(s->pid) + bench_cpu_seconds(getpid());
    int64_t start_ns = dt_clock_ns();
    for (int i = 1; i <= hz * seconds; i++) {
        read_all(s);
        int64_t left_ns = start_ns + i * DT_SECOND / hz - dt_clock_ns();
        if (left_ns > 0)
            dt_clock_sleep(left_ns);
    }
    double used_s = bench_cpu_seconds(s->pid) + bench_cpu_seconds(getpid()) - before_s;
    end_process(sender);
    return used_s / seconds;
}

static double resident_bytes(pid_t pid)
{
    char path[64];
    dt_buffer text = {0};
    snprintf(path, sizeof path, "/proc/%ld/statm", (long)pid);
    bench_must(dt_file_read(path, 4096, &text, &bench_error));
    double pages = strtod(strchr((char *)text.data, ' '), NULL);
    dt_buffer_free(&text);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

static void prepare(void)
{
    dt_udp_options options = {.local = {DT_HOST_LOOPBACK, 0}, .broadcast = true};
    bench_must(dt_udp_open(&mouth, &options, &bench_error));
    address = (dt_address){DT_HOST_LOOPBACK_BROADCAST, mouth.local.port};
    int key = 0x6A000000 | address.port << 8;
    bench_run("cp \"$DT_SOURCE\"/config/dtdb.cfg \"$DT_SOURCE\"/config/*.data . && "
              "printf '%%s\\n' ESERV_CONFIG_FILE 'port %u' 'controlShmkey %d' 'nextShmkey %d' "
              "'deltaShmkey 1' 'dtdbConfigFilename dtdb.cfg' 'timeout 600' >eserv.cfg",
              address.port, key, key + 1);
}

int main(void)
{
    bench_begin("The Entity Service, in CPU time");
    prepare();
    service s = start_service();
    make_pdus(dt_entities_frame(s.entities));
    double empty_bytes = resident_bytes(s.pid);

    double few = share_of_core(&s, MOST / 10, 20, 3);
    bench_figure("10,000 entities at 60 Hz in the terrain's frame",
                 100 * share_of_core(&s, 10000, 60, 3), "% of a core", 25);
    double many = share_of_core(&s, MOST, 20, 3);
    bench_ratio("50,000 entities at 20 Hz; 5,000", 100 * many, 100 * few, "% of a core", 12);
    bench_figure("an entity's memory, with its place in an answer",
                 (resident_bytes(s.pid) - empty_bytes) / MOST, "bytes", 1000);

    time_hearing(&s, "50,000/s", 20000, 50000);
    time_hearing(&s, "flat out", 150000, 1e9);
    stop_service(&s);
    return 0;
}
