/* Measuring what has been dug on a site. */
#ifndef TESTS_DIGGING_H
#define TESTS_DIGGING_H

#include "support/daemon.h"
#include "support/site.h"

typedef struct tally {
    int64_t net_units; /* the sum of the elevation's change over all posts */
    double cut_m3;     /* below the base */
} tally;

/* Of the whole ground, at one moment. */
tally ground_tally(const char *site);

#endif
