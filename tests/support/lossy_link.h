/* A bad network between two real daemons, on loopback. */
#ifndef TESTS_LOSSY_LINK_H
#define TESTS_LOSSY_LINK_H

#include <sys/types.h>

/* Site A listens on port `a` and links to `b_for_a`; B listens on `b` and links to `a_for_b`.
 * A process carries datagrams between them until the test ends: it loses that share of them, and
 * unless that is 0, also repeats some and swaps some with the next.
 * SIGSTOP on it is a partition, and SIGCONT ends that. */
pid_t lossy_link(int a, int b_for_a, int b, int a_for_b, double loss);

#endif
