/* The console: keys from standard input, and instruments on standard output at a terminal. */
#ifndef SIMHOST_TERMINAL_H
#define SIMHOST_TERMINAL_H

#include "host.h"
#include "keys.h"

#include <termios.h>

typedef struct terminal {
    host_console console;
    dt_observer observer;
    keyboard keyboard;
    bool begun, reading, raw, drawing;
    struct termios saved;
    int64_t draw_ns;
    char message[320]; /* the last warning, while it is drawing */
} terminal;

/* The terminal is left alone until the vehicle is placed. `t` must not move. */
void terminal_open(terminal *t);
void terminal_close(terminal *t);

#endif
