#include "keys.h"

#include <ctype.h>
#include <math.h>

#define PEDAL_NOTCH 0.125
#define STEER_NOTCH 0.125
#define DEPTH_NOTCH_M 0.05
#define DEEPEST_NOTCHES 30
#define END_OF_INPUT 4 /* Ctrl-D */

static double notched(double value, int notches, double notch, double most)
{
    return fmax(-most, fmin(most, (round(value / notch) + notches) * notch));
}

/* The throttle and the brake are one lever, since a terminal tells of no key's release. */
static void move_pedals(dt_vehicle_controls *c, int notches)
{
    double lever = notched(c->throttle - (notches > 0 ? 0 : c->brake), notches, PEDAL_NOTCH, 1);
    c->throttle = fmax(0, lever);
    c->brake = fmax(0, -lever);
}

static void press(unit *u, int key)
{
    static const dt_range ranges[] = {DT_RANGE_REVERSE, DT_RANGE_NEUTRAL, DT_RANGE_DRIVE,
                                      DT_RANGE_LOW, DT_RANGE_PIVOT};
    dt_vehicle_controls *c = &u->controls;
    if (key == 'w' || key == 's')
        move_pedals(c, key == 'w' ? 1 : -1);
    else if (key == 'a' || key == 'd')
        c->steer = notched(c->steer, key == 'd' ? 1 : -1, STEER_NOTCH, 1);
    else if (key == 'c')
        c->steer = 0;
    else if (key == ' ')
        unit_brake(u);
    else if (key >= '1' && key <= '5')
        c->range = ranges[key - '1'];
    else if (key == 'p')
        c->parking_brake = !c->parking_brake;
    else if (key == 'b')
        c->blade_down = !c->blade_down;
    else if (key == 't')
        c->auto_depth = !c->auto_depth;
    else if (key == '+' || key == '=' || key == '-')
        c->blade_depth_m = notched(c->blade_depth_m, key == '-' ? -1 : 1, DEPTH_NOTCH_M,
                                   DEEPEST_NOTCHES * DEPTH_NOTCH_M);
    else if (key == 'l' || key == 'r')
        u->order = key == 'l' ? DT_ORDER_LAUNCH : DT_ORDER_RECOVER;
}

/* A special key is ESC, '[' or 'O', perhaps some numbers, and a letter or '~'. */
bool keyboard_take(keyboard *k, unit *u, char byte)
{
    if (k->state == KEY_IN_SEQUENCE) {
        if (byte >= 'A' && byte <= 'D')
            press(u, "wsda"[byte - 'A']);
        if (byte < ' ' || byte >= '@')
            k->state = KEY_PLAIN;
        return true;
    }
    k->state = byte == '\033'                                            ? KEY_ESCAPED
               : k->state == KEY_ESCAPED && (byte == '[' || byte == 'O') ? KEY_IN_SEQUENCE
                                                                         : KEY_PLAIN;
    int key = tolower((unsigned char)byte);
    if (k->state == KEY_PLAIN)
        press(u, key);
    return key != 'q' && key != END_OF_INPUT;
}
