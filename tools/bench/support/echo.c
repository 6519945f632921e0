#include "echo.h"

#include "bench.h"

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define DATAGRAM_BYTES 104

/* The far end echoes until it gets an empty datagram. */
bench_echo bench_echo_start(void)
{
    int ends[2];
    struct sockaddr_in names[2];
    bool made = true;
    for (int i = 0; i < 2; i++) {
        names[i] =
            (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        ends[i] = socket(AF_INET, SOCK_DGRAM, 0);
        made &=
            bind(ends[i], (struct sockaddr *)&names[i], sizeof names[i]) == 0 &&
            getsockname(ends[i], (struct sockaddr *)&names[i], &(socklen_t){sizeof names[i]}) == 0;
    }
    for (int i = 0; i < 2; i++)
        made &= connect(ends[i], (struct sockaddr *)&names[1 - i], sizeof names[i]) == 0;
    bench_echo echo = {.pid = made ? fork() : -1, .near_end = ends[0]};
    if (echo.pid < 0)
        bench_must(dt_fail_errno(&bench_error, "cannot start the echo"));
    if (echo.pid == 0) {
        alarm(120);
        uint8_t bytes[DATAGRAM_BYTES];
        for (ssize_t size; (size = recv(ends[1], bytes, sizeof bytes, 0)) > 0;)
            send(ends[1], bytes, (size_t)size, 0);
        _exit(0);
    }
    close(ends[1]);
    return echo;
}

double bench_echo_us(const bench_echo *echo)
{
    uint8_t bytes[DATAGRAM_BYTES] = {0};
    int64_t start_ns = dt_clock_ns();
    if (send(echo->near_end, bytes, sizeof bytes, 0) < 0 ||
        recv(echo->near_end, bytes, sizeof bytes, 0) < 0)
        bench_must(dt_fail_errno(&bench_error, "the echo failed"));
    return (double)(dt_clock_ns() - start_ns) / DT_US;
}

void bench_echo_stop(const bench_echo *echo)
{
    send(echo->near_end, "", 0, 0);
    waitpid(echo->pid, NULL, 0);
    close(echo->near_end);
}
