/* What each key does to a vehicle's controls. */
#ifndef SIMHOST_KEYS_H
#define SIMHOST_KEYS_H

#include "unit.h"

/* Start from all zero. An arrow key is several bytes. */
typedef struct keyboard {
    enum {
        KEY_PLAIN,
        KEY_ESCAPED,
        KEY_IN_SEQUENCE
    } state;
} keyboard;

/* Takes one byte of input. Returns false if it asks to quit. */
bool keyboard_take(keyboard *k, unit *u, char byte);

#define KEYS_FOR_DRIVING                                                                           \
    "w s or up, down: throttle and brake    a d or left, right: steer    c: centre\n"              \
    "1 reverse  2 neutral  3 drive  4 low  5 pivot\n"                                              \
    "space: stop    p: parking brake    q: quit\n"
#define KEYS_FOR_BLADE "b: blade down or up    + -: deeper, shallower    t: automatic depth\n"
#define KEYS_FOR_BRIDGE "l: launch the bridge    r: recover it\n"

#endif
