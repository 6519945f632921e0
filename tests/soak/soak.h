/* A long exercise on three real sites, under loss, kills and pauses; then calm, and the checks. */
#ifndef SOAK_SOAK_H
#define SOAK_SOAK_H

#include <stdbool.h>

/* Runs in the current folder, and returns whether every promise was kept. */
bool soak(double run_s);

#endif
