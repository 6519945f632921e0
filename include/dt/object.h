/* libdtclient: the PDUs of DIS's environment objects and minefields. docs/reference/objects.md says
 * what objectDTR does with them.
 *
 * They come as DT_EVENT_OTHER_PDU, and go through dt_entities_write_pdu. Each reader returns
 * DT_UNSUPPORTED for another type of PDU, DT_DAMAGED for one that is cut short or has a number that
 * is not finite or is absurdly large, and DT_FULL for a list longer than DT_PDU_MAX_LIST. Each
 * writer returns the PDU's size, or 0 if it would not fit. */
#ifndef DT_OBJECT_H
#define DT_OBJECT_H

#include <dt/dis.h>
#include <dt/frame.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DT_PDU_BYTES 8192 /* the room that a writer needs */
#define DT_PDU_MAX_LIST 255

/* ---- Point, Linear and Areal Object State ---- */

typedef enum dt_object_form {
    DT_OBJECT_POINT = 0,
    DT_OBJECT_LINEAR = 1,
    DT_OBJECT_AREAL = 2
} dt_object_form;

/* The same numbers mean different things in each form. */
typedef struct dt_object_type {
    uint8_t domain, kind, category, subcategory;
} dt_object_type;

/* Bits of an object's general appearance. */
#define DT_OBJECT_PERCENT_COMPLETE 0xFFU
#define DT_OBJECT_DEACTIVATED (1U << 11)

/* A point's place, a line's segment, or an area's corner. */
typedef struct dt_object_part {
    dt_vector position; /* where a segment starts */
    dt_angles angles;   /* a segment runs along its heading. Not of an area */
    uint16_t general;   /* appearances. An area's are in its first part, even with no corners */
    uint32_t specific;
    double length_m, width_m, height_m, depth_m; /* of a segment. Before DIS 7, whole metres */
} dt_object_part;

typedef struct dt_object {
    dt_object_form form;
    dt_dis_id id;
    uint16_t update; /* rises from 1 with each change */
    uint8_t force;
    dt_object_type type;
    bool astray; /* when read: a part is over 100 km from the Earth's surface */
    size_t part_count;
    dt_object_part parts[DT_PDU_MAX_LIST];
} dt_object;

/* The object is in `frame`. A line's segments are read in either layout, whatever its version. */
dt_status dt_object_read(const uint8_t *pdu, size_t size, const dt_frame *frame, dt_object *object);
size_t dt_object_write(const dt_object *object, const dt_frame *frame, unsigned dis_version,
                       uint8_t pdu[DT_PDU_BYTES]);

/* ---- Minefields ---- */

/* A minefield's own axes, along which all its places are offsets. Both members are geocentric. */
typedef struct dt_minefield_axes {
    dt_vector origin;
    dt_angles angles;
} dt_minefield_axes;

/* Level at that place of the frame: x along the frame's heading 0, and z down. */
dt_minefield_axes dt_minefield_axes_at(const dt_frame *frame, dt_vector position);

dt_vector dt_minefield_to_frame(const dt_minefield_axes *axes, const dt_frame *frame,
                                dt_vector offset);
dt_vector dt_minefield_from_frame(const dt_minefield_axes *axes, const dt_frame *frame,
                                  dt_vector position);

/* Bits of a minefield's appearance. With neither of the first two, its mines are mixed. */
#define DT_MINEFIELD_ANTI_PERSONNEL 1U
#define DT_MINEFIELD_ANTI_TANK 2U
#define DT_MINEFIELD_DEACTIVATED (1U << 13)

typedef struct dt_minefield_state {
    dt_dis_id id;
    uint16_t sequence; /* rises with each change */
    uint8_t force;
    dt_dis_type type;
    dt_minefield_axes axes;
    uint16_t appearance;
    bool on_request; /* its mines come only in answer to a query */
    bool astray;     /* when read, as in dt_object */
    size_t corner_count, mine_type_count;
    dt_point corners[DT_PDU_MAX_LIST];
    dt_dis_type mine_types[DT_PDU_MAX_LIST];
} dt_minefield_state;

dt_status dt_minefield_state_read(const uint8_t *pdu, size_t size, dt_minefield_state *state);
size_t dt_minefield_state_write(const dt_minefield_state *state, uint8_t pdu[DT_PDU_BYTES]);

/* What the other three begin with. Mines that nobody asked for have no requester, and number 0. */
typedef struct dt_minefield_request {
    dt_dis_id minefield, requester;
    uint8_t number;
} dt_minefield_request;

/* Bits of a filter: the optional facts about each mine. The others are skipped, and never sent. */
#define DT_FILTER_BURIAL (1U << 0)
#define DT_FILTER_FUSING (1U << 8)

/* A mine's primary fuse. There are more. */
#define DT_FUSING_PRIMARY 0x7FU
enum dt_fusing {
    DT_FUSING_PRESSURE = 2,
    DT_FUSING_MAGNETIC = 3
};

typedef struct dt_minefield_mine {
    dt_vector offset;
    uint16_t number;
    double burial_m; /* below the ground; with DT_FILTER_BURIAL */
    uint16_t fusing; /* with DT_FILTER_FUSING */
} dt_minefield_mine;

typedef struct dt_minefield_data {
    dt_minefield_request request;
    uint16_t sequence;
    uint8_t pdu_number, pdu_count; /* we count from 1 */
    uint32_t filter;
    dt_dis_type mine_type;
    size_t mine_count;
    dt_minefield_mine mines[DT_PDU_MAX_LIST];
} dt_minefield_data;

dt_status dt_minefield_data_read(const uint8_t *pdu, size_t size, dt_minefield_data *data);
size_t dt_minefield_data_write(const dt_minefield_data *data, uint8_t pdu[DT_PDU_BYTES]);

typedef struct dt_minefield_query {
    dt_minefield_request request;
    uint32_t filter;
    dt_dis_type mine_type; /* a field of 0 matches any */
    size_t corner_count;   /* of the area that is asked about; 0 for all */
    dt_point corners[DT_PDU_MAX_LIST];
} dt_minefield_query;

dt_status dt_minefield_query_read(const uint8_t *pdu, size_t size, dt_minefield_query *query);
size_t dt_minefield_query_write(const dt_minefield_query *query, uint8_t pdu[DT_PDU_BYTES]);

/* A Response NACK: the PDUs of an answer that did not arrive. */
typedef struct dt_minefield_nack {
    dt_minefield_request request;
    size_t count;
    uint8_t missing[DT_PDU_MAX_LIST];
} dt_minefield_nack;

dt_status dt_minefield_nack_read(const uint8_t *pdu, size_t size, dt_minefield_nack *nack);

#ifdef __cplusplus
}
#endif
#endif
