/* The baseline for latencies: a loopback UDP round trip to another process, on blocking sockets. */
#ifndef BENCH_ECHO_H
#define BENCH_ECHO_H

#include <sys/types.h>

typedef struct bench_echo {
    pid_t pid;
    int near_end;
} bench_echo;

bench_echo bench_echo_start(void);
double bench_echo_us(const bench_echo *echo);
void bench_echo_stop(const bench_echo *echo);

#endif
