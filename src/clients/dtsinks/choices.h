/* What dtsinks was asked for. */
#ifndef DTSINKS_CHOICES_H
#define DTSINKS_CHOICES_H

#include <dt/entity.h>

/* Beside the kinds of event, what else can be shown. */
enum {
    SHOW_ENTITIES = 1 << 16,
    SHOW_TERRAIN = 1 << 17,
    SHOW_OBJECTS = 1 << 18,
    SHOW_MINEFIELDS = 1 << 19,
    SHOW_ATTACHES = 1 << 20
};

typedef struct choices {
    const char *site, *record;
    int32_t entity_key, terrain_key;
    bool json, once;
    bool shows_given;
    uint32_t shows;
    int frame, utm_zone;
    double rate_hz, seconds;
    dt_entity_filter filter;
    dt_dis_prefix type;
} choices;

choices read_choices(int argc, char **argv);

#endif
