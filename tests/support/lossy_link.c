#include "support/lossy_link.h"

#include "support/check.h"
#include "util/hash.h"
#include "util/os_udp.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

/* One direction. */
typedef struct lane {
    const dt_udp *in, *out;
    dt_address to;
    uint8_t held[2048];
    size_t held_size;
} lane;

static void carry(lane *way, const dt_datagram *datagram, double loss, uint64_t *random)
{
    if (dt_random_between(random, 0, 1) < loss)
        return;
    uint32_t mischief = loss > 0 ? dt_random_below(random, 10) : 9;
    if (mischief == 0 && way->held_size == 0) {
        memcpy(way->held, datagram->bytes, way->held_size = datagram->size);
        return;
    }
    for (int copies = mischief == 1 ? 2 : 1; copies > 0; copies--)
        dt_udp_send(way->out, way->to, datagram->bytes, datagram->size, NULL);
    if (way->held_size > 0)
        dt_udp_send(way->out, way->to, way->held, way->held_size, NULL);
    way->held_size = 0;
}

static _Noreturn void carry_for_ever(lane lanes[2], double loss, uint64_t random)
{
    dt_udp_inbox *inbox = dt_udp_inbox_create(32, sizeof lanes->held);
    CHECK(inbox);
    for (;;) {
        struct pollfd polled[] = {{lanes[0].in->fd, POLLIN, 0}, {lanes[1].in->fd, POLLIN, 0}};
        poll(polled, 2, 1000);
        for (lane *way = lanes; way < lanes + 2; way++) {
            const dt_datagram *datagrams;
            for (size_t i = 0, count = dt_udp_receive(way->in, inbox, &datagrams); i < count; i++)
                carry(way, &datagrams[i], loss, &random);
        }
    }
}

static dt_address at_port(int port)
{
    return (dt_address){DT_HOST_LOOPBACK, (uint16_t)port};
}

pid_t lossy_link(int a, int b_for_a, int b, int a_for_b, double loss)
{
    dt_udp as_b, as_a;
    dt_udp_options options = {.local = at_port(b_for_a), .receive_bytes = 1 << 20};
    CHECK_OK(dt_udp_open(&as_b, &options, &test_error));
    options.local = at_port(a_for_b);
    CHECK_OK(dt_udp_open(&as_a, &options, &test_error));
    lane lanes[] = {{&as_b, &as_a, .to = at_port(b)}, {&as_a, &as_b, .to = at_port(a)}};
    uint64_t seed = test_seed() + (uint64_t)a;

    fflush(NULL);
    pid_t pid = fork();
    CHECK(pid >= 0);
    if (pid == 0)
        carry_for_ever(lanes, loss, seed);
    dt_udp_close(&as_a);
    dt_udp_close(&as_b);
    return pid;
}
