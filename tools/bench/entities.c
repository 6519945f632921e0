/* The Entity Service under load: the cost of a PDU, of a query, and of an entity. All are in CPU
 * time, since a rate on loopback measures only the sender. */
#include "support/bench.h"
#include "support/sites.h"
#include "support/tanks.h"

#include "util/hash.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUNDS 5

static dt_address address;

typedef struct service {
    pid_t pid;
    dt_entities *entities;
} service;

/* Evenly at a rate, from entities picked at random, so that no cache flatters the receiver. */
static void send_traffic(dt_address to, int entities, int pdu_count, double per_second)
{
    static uint64_t random;
    int64_t start_ns = dt_clock_ns();
    for (int i = 0; i < pdu_count; i++) {
        while ((double)(dt_clock_ns() - start_ns) < i * 1e9 / per_second)
            continue;
        bench_tank_send(to, (int)dt_random_below(&random, (uint32_t)entities));
    }
    dt_clock_sleep(20 * DT_MS);
}

static double datagrams_heard(const service *s)
{
    return bench_status(dt_entities_client(s->entities), "heard/datagrams");
}

static service start_service(void)
{
    service s = {.pid = fork()};
    if (s.pid == 0) {
        execlp("sh", "sh", "-c", "exec entityServ eserv.cfg 2>log", (char *)NULL);
        _exit(1);
    }
    dt_logon logon = bench_logon(".");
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
    send_traffic(ear.local, BENCH_TANKS, pdu_count, per_second);
    double used_s = bench_cpu_seconds(pid) - before_s;
    double heard = pdu_count - (double)dt_udp_overflows(&ear);
    end_process(pid);
    dt_udp_close(&ear);
    return used_s * 1e9 / heard;
}

static void time_hearing(service *s, const char *pace, int pdu_count, double per_second)
{
    double ours[ROUNDS], bare[ROUNDS], thrifty[ROUNDS];
    bench_tanks_send(s->entities, BENCH_TANKS);
    for (int i = 0; i < ROUNDS; i++) {
        bare[i] = baseline_ns(false, pdu_count, per_second);
        thrifty[i] = baseline_ns(true, pdu_count, per_second);
        double heard = datagrams_heard(s), before_s = bench_cpu_seconds(s->pid);
        send_traffic(address, BENCH_TANKS, pdu_count, per_second);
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
    bench_tanks_send(s->entities, count);
    bench_tanks_read(s->entities, count);
    pid_t sender = fork();
    if (sender == 0) {
        for (int i = 0, each_ms = count / 1000;; dt_clock_sleep(DT_MS - 60 * DT_US))
            for (int k = 0; k < each_ms; k++, i = (i + 7919) % count)
                bench_tank_send(address, i);
    }
    double before_s = bench_cpu_seconds(s->pid) + bench_cpu_seconds(0);
    int64_t start_ns = dt_clock_ns();
    for (int i = 1; i <= hz * seconds; i++) {
        bench_tanks_read(s->entities, count);
        int64_t left_ns = start_ns + i * DT_SECOND / hz - dt_clock_ns();
        if (left_ns > 0)
            dt_clock_sleep(left_ns);
    }
    double used_s = bench_cpu_seconds(s->pid) + bench_cpu_seconds(0) - before_s;
    end_process(sender);
    return used_s / seconds;
}

static void prepare(void)
{
    address = (dt_address){DT_HOST_LOOPBACK_BROADCAST, (uint16_t)bench_free_port()};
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
    bench_tanks_make(dt_entities_frame(s.entities));
    double empty_mb = bench_megabytes(s.pid, "status", "VmRSS");

    double few = share_of_core(&s, BENCH_TANKS / 10, 20, 3);
    bench_figure("10,000 entities at 60 Hz in the terrain's frame",
                 100 * share_of_core(&s, 10000, 60, 3), "% of a core", 25);
    double many = share_of_core(&s, BENCH_TANKS, 20, 3);
    bench_ratio("50,000 entities at 20 Hz; 5,000", 100 * many, 100 * few, "% of a core", 12);
    bench_figure("an entity's memory, with its place in an answer",
                 1e6 * (bench_megabytes(s.pid, "status", "VmRSS") - empty_mb) / BENCH_TANKS,
                 "bytes", 1000);

    time_hearing(&s, "50,000/s", 20000, 50000);
    time_hearing(&s, "flat out", 150000, 1e9);
    stop_service(&s);
    return 0;
}
