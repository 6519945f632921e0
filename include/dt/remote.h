/* libdtclient: driving a vehicle of `simHost --remote` from another client of the same site.
 * The controls travel in a Set Data PDU, which docs/formats/pdus.md lays out. */
#ifndef DT_REMOTE_H
#define DT_REMOTE_H

#include <dt/entity.h>
#include <dt/vehicle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bit of an entity's `capabilities` by which it says that it takes remote controls. */
#define DT_CAPABILITY_REMOTE (1U << 30)

/* A vehicle that hears no controls for this long brakes to a stop. Send ten times a second. */
#define DT_REMOTE_TIMEOUT_S 1.0

/* What its equipment is to do, once. The numbers are fixed. */
typedef enum dt_order {
    DT_ORDER_NONE = 0,
    DT_ORDER_LAUNCH = 1, /* its bridge */
    DT_ORDER_RECOVER = 2
} dt_order;

typedef struct dt_remote {
    dt_dis_id vehicle;
    dt_vehicle_controls controls;
    dt_order order;
    uint64_t reserved[2];
} dt_remote;

/* Whether this site's clients can drive it. */
static inline bool dt_remote_can_drive(const dt_entity *entity)
{
    return entity->local && (entity->capabilities & DT_CAPABILITY_REMOTE);
}

/* Returns DT_INVALID for a control that is out of its range. No answer comes: watch the entity. */
dt_status dt_remote_send(dt_entities *entities, const dt_remote *remote, dt_error *error);

/* For a simulator. Returns whether the event holds sound controls that bear this site's identity.
 * Subscribe to DT_EVENT_OTHER_PDU to hear them. */
bool dt_remote_read(const dt_entities *entities, const dt_event *event, dt_remote *remote);

#ifdef __cplusplus
}
#endif
#endif
