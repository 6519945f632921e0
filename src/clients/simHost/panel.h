/* A vehicle's instruments, as text. */
#ifndef SIMHOST_PANEL_H
#define SIMHOST_PANEL_H

#include "unit.h"

/* Adds some twenty lines of under 80 columns. */
void panel_draw(dt_buffer *out, const unit *u);

#endif
