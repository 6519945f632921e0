/* The names that DIS (IEEE 1278.1) gives to things: ids, types, and the enumerations in common use.
 * The numbers are those of SISO-REF-010. */
#ifndef DT_DIS_H
#define DT_DIS_H

#include <dt/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Holds any id or type as text, with its terminator. */
#define DT_DIS_TEXT_BYTES 32

/* Of an entity or an event. In each field 0 is "none" and 65535 "all". */
typedef struct dt_dis_id {
    uint16_t site, application, number;
} dt_dis_id;

/* "1:3001:4". dt_dis_id_format returns `text`. */
dt_status dt_dis_id_parse(const char *text, dt_dis_id *id, dt_error *error);
char *dt_dis_id_format(char text[DT_DIS_TEXT_BYTES], dt_dis_id id);

/* The id as one number, for comparing, sorting and hashing. "None" is 0. */
static inline uint64_t dt_dis_id_key(dt_dis_id id)
{
    return (uint64_t)id.site << 32 | (uint64_t)id.application << 16 | id.number;
}

/* Of an entity or a munition. */
typedef struct dt_dis_type {
    uint8_t kind, domain;
    uint16_t country;
    uint8_t category, subcategory, specific, extra;
} dt_dis_type;

/* All the types that start with the first `length` fields of `type`. Its other fields are 0. */
typedef struct dt_dis_prefix {
    dt_dis_type type;
    int length; /* 0, which matches everything, to 7 */
} dt_dis_prefix;

/* Each takes one to seven numbers parted by '.' or ':', as in "2.9.225.2.14", or a name from
 * data/types, such as "m107". A type's missing fields are 0. */
dt_status dt_dis_type_parse(const char *text, dt_dis_type *type, dt_error *error);
dt_status dt_dis_prefix_parse(const char *text, dt_dis_prefix *prefix, dt_error *error);

/* To look a type up in a table, take the matching prefix of the greatest length. */
bool dt_dis_prefix_matches(dt_dis_prefix prefix, dt_dis_type type);

/* All seven numbers. Returns `text`. */
char *dt_dis_type_format(char text[DT_DIS_TEXT_BYTES], dt_dis_type type);

/* The name of the longest prefix in data/types that matches, or "". Returns `text`. */
char *dt_dis_type_name(char text[DT_DIS_TEXT_BYTES], dt_dis_type type);

/* One value in a Set Data, Data or Comment PDU. */
typedef struct dt_dis_datum {
    uint32_t id;
    uint32_t bits;
    const uint8_t *value; /* within the PDU */
} dt_dis_datum;

/* Calls `visit` with each fixed datum of a raw PDU and then each variable one, until it returns
 * false. Returns DT_UNSUPPORTED for another type of PDU, and DT_DAMAGED at a datum that runs past
 * the end. */
dt_status dt_dis_datums(const uint8_t *pdu, size_t size,
                        bool (*visit)(void *context, const dt_dis_datum *datum), void *context);

enum dt_dis_kind {
    DT_KIND_PLATFORM = 1,
    DT_KIND_MUNITION = 2,
    DT_KIND_LIFE_FORM = 3,
    DT_KIND_ENVIRONMENTAL = 4,
    DT_KIND_CULTURAL_FEATURE = 5
};

/* Of anything but a munition, whose domain says what it is used against. */
enum dt_dis_domain {
    DT_DOMAIN_LAND = 1,
    DT_DOMAIN_AIR = 2,
    DT_DOMAIN_SURFACE = 3,
    DT_DOMAIN_SUBSURFACE = 4,
    DT_DOMAIN_SPACE = 5
};

enum dt_dis_force {
    DT_FORCE_OTHER = 0,
    DT_FORCE_FRIENDLY = 1,
    DT_FORCE_OPPOSING = 2,
    DT_FORCE_NEUTRAL = 3
};

/* Dead reckoning: Fixed or Rotating; constant rate of Position or of Velocity; World or Body axes.
 */
enum dt_dis_algorithm {
    DT_RECKON_OTHER = 0,
    DT_RECKON_STATIC = 1,
    DT_RECKON_FPW = 2,
    DT_RECKON_RPW = 3,
    DT_RECKON_RVW = 4,
    DT_RECKON_FVW = 5,
    DT_RECKON_FPB = 6,
    DT_RECKON_RPB = 7,
    DT_RECKON_RVB = 8,
    DT_RECKON_FVB = 9
};

/* Bits of an entity's appearance. */
#define DT_APPEARANCE_IMMOBILE (1U << 1)
#define DT_APPEARANCE_DAMAGE (3U << 3) /* both bits: destroyed */
#define DT_APPEARANCE_FLAMING (1U << 15)
#define DT_APPEARANCE_FROZEN (1U << 21) /* it is not dead-reckoned */
#define DT_APPEARANCE_ENGINE_ON (1U << 22)
#define DT_APPEARANCE_DEACTIVATED (1U << 23)

/* How a detonation ended. There are more. */
enum dt_dis_result {
    DT_RESULT_OTHER = 0,
    DT_RESULT_ENTITY_IMPACT = 1,
    DT_RESULT_NEAR_ENTITY = 2,
    DT_RESULT_GROUND_IMPACT = 3,
    DT_RESULT_NEAR_GROUND = 4,
    DT_RESULT_DETONATION = 5,
    DT_RESULT_DUD = 6,
    DT_RESULT_WATER_IMPACT = 24,
    DT_RESULT_AIR_BURST = 25
};

/* An articulated part's parameter is its class plus a metric. Metrics are odd and below 32; the
 * next number is that metric's rate. Angles are in radians. */
enum dt_dis_parameter {
    DT_METRIC_POSITION = 1,
    DT_METRIC_EXTENSION = 3,
    DT_METRIC_X = 5,
    DT_METRIC_Y = 7,
    DT_METRIC_Z = 9,
    DT_METRIC_AZIMUTH = 11,
    DT_METRIC_ELEVATION = 13,
    DT_METRIC_ROTATION = 15,
    DT_CLASS_TURRET = 4096,
    DT_CLASS_GUN = 4416
};

#ifdef __cplusplus
}
#endif
#endif
