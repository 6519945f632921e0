/* Owning a System V key: taking it, clearing what a dead daemon left, and making segments. */
#ifndef DT_SKELETON_KEYS_H
#define DT_SKELETON_KEYS_H

#include "services/channel/layout.h"

/* How many keys from nextShmkey a daemon may use. Those that are taken are passed over. */
#define DT_KEY_RANGE 1024

typedef struct dt_keys {
    int32_t control_key, next_key, delta_key;
    gid_t group;
    bool group_may_use;

    /* Once the key is taken: */
    int semaphores_id;
    dt_segment control;
} dt_keys;

/* Makes a new semaphore set and control segment, which is not ready yet.
 * Returns DT_CONFLICT, naming the holder, if the key is a live daemon's or another program's. */
dt_status dt_keys_take(dt_keys *keys, const char *program, dt_error *error);

/* Removes the control segment, and then the semaphores. */
void dt_keys_give_up(dt_keys *keys);

/* Makes a segment under a free key of the range from nextShmkey, trying the `likely` one first. */
dt_status dt_keys_make_segment(const dt_keys *keys, uint32_t likely, size_t bytes,
                               bool clients_write, dt_segment *segment, dt_error *error);

#endif
