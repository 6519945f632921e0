/* What a detonation does to a hosted vehicle. */
#ifndef SIMHOST_BLAST_H
#define SIMHOST_BLAST_H

#include "unit.h"

#include <dt/munition.h>

/* Raises its damage, and tells the observer if it did. */
void blast_strike(unit *u, const dt_detonation *detonation, const dt_munitions *munitions,
                  const dtdb *ground, const dt_observer *observer);

#endif
