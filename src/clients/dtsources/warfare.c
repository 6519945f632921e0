/* dtsources detonate, and dtsources fire. */
#include "source.h"

#include "util/clock.h"
#include "util/dis_fields.h"
#include "util/hash.h"
#include "util/placement.h"
#include "util/rotation.h"
#include "util/text.h"

#include <limits.h>

/* The M107, a 155 mm high-explosive shell, with a contact fuse. */
static const dt_dis_type usual_munition = {DT_KIND_MUNITION, 9, 225, 2, 14, 2, 0};
enum {
    HIGH_EXPLOSIVE = 1000,
    CONTACT = 1000,
    BUILDING_HIT = 19
};

#define MUZZLE_HEIGHT_M 1.5
#define IMPACT_SPEED_MPS 300

typedef struct shot {
    place where;
    dt_dis_type munition;
    int warhead, fuse, quantity;
    dt_dis_id shooter, target;
} shot;

#define SHOT_OPTIONS(t)                                                                            \
    {"at", .argument = "X,Y[,Z]", .parse = parse_place, .context = &(t)->where,                    \
     .help = "where (the terrain's centre); on the ground without Z"},                             \
        {"munition",                                                                               \
         .also = "type",                                                                           \
         .argument = "TYPE",                                                                       \
         .parse = dt_field_parse_type,                                                             \
         .context = &(t)->munition,                                                                \
         .help = "by number or name (m107, a 155 mm shell)"},                                      \
        {"warhead", .argument = "N", .integer = &(t)->warhead, .max = UINT16_MAX,                  \
         .help = "(1000, high explosive)"},                                                        \
        {"fuse", .argument = "N", .integer = &(t)->fuse, .max = UINT16_MAX,                        \
         .help = "(1000, contact)"},                                                               \
        {"quantity", .argument = "N", .integer = &(t)->quantity, .max = UINT16_MAX,                \
         .help = "rounds in the burst (1)"},                                                       \
        {"shooter", .argument = "S:A:N", .parse = dt_field_parse_id, .context = &(t)->shooter,     \
         .help = "the entity that fired"},                                                         \
    {                                                                                              \
        "target", .argument = "S:A:N", .parse = dt_field_parse_id, .context = &(t)->target,        \
                  .help = "the entity that it was aimed at"                                        \
    }

static shot usual_shot(void)
{
    return (shot){
        .munition = usual_munition, .warhead = HIGH_EXPLOSIVE, .fuse = CONTACT, .quantity = 1};
}

static dt_descriptor descriptor_of(const shot *t)
{
    return (dt_descriptor){.type = t->munition,
                           .warhead = (uint16_t)t->warhead,
                           .fuse = (uint16_t)t->fuse,
                           .quantity = (uint16_t)t->quantity};
}

static dt_vector position_of(const source *s, place where)
{
    if (!where.has_z)
        where.at.z = source_ground(s, where.at.x, where.at.y);
    return where.at;
}

static void report(const char *what, dt_dis_id event, dt_vector at)
{
    char id[DT_DIS_TEXT_BYTES];
    printf("%s %s at %.2f,%.2f,%.2f\n", what, dt_dis_id_format(id, event), at.x, at.y, at.z);
    fflush(stdout);
}

enum mode {
    SINGLE,
    RANDOM,
    CONTINUOUS
};

typedef struct barrage {
    shot shot;
    place from; /* of a round that is fired along a straight line */
    int mode, result, count, seed;
    double radius_m, rate_hz, seconds;
} barrage;

static dt_status parse_result(void *result, char *text, dt_error *error)
{
    static const struct {
        const char *name;
        int result;
    } names[] = {{"ground", DT_RESULT_GROUND_IMPACT}, {"entity", DT_RESULT_ENTITY_IMPACT},
                 {"building", BUILDING_HIT},          {"air", DT_RESULT_AIR_BURST},
                 {"water", DT_RESULT_WATER_IMPACT},   {"dud", DT_RESULT_DUD}};
    int64_t number = -1;
    for (size_t i = 0; i < DT_COUNT(names); i++)
        if (dt_name_equal(text, names[i].name))
            number = names[i].result;
    if (number < 0 && (!dt_parse_integer(text, &number) || number < 0 || number > UINT8_MAX))
        return dt_fail(
            error, DT_INVALID,
            "\"%s\" is not ground, entity, building, air, water, dud or a number up to 255", text);
    *(int *)result = (int)number;
    return DT_OK;
}

/* Moves the detonation back along the line of fire, to the first wall or hill in the way. */
static dt_status fly(source *s, place from, dt_detonation *detonation)
{
    if (!s->terrain)
        return dt_fail(&s->error, DT_GONE, "--from needs the terrain service; start terrainServ");
    dt_vector start = position_of(s, from), end = detonation->position;
    start.z += from.has_z ? 0 : MUZZLE_HEIGHT_M;
    const dtdb_sight_line line = {{start.x, start.y},
                                  {end.x, end.y},
                                  start.z - source_ground(s, start.x, start.y),
                                  end.z - source_ground(s, end.x, end.y)};
    dtdb_sight_result met;
    dt_status status = dtdb_sight(dt_terrain_ground(s->terrain), &line, &met, &s->error);
    if (status != DT_OK && status != DT_OUTSIDE)
        return status;
    dt_vector way = dt_difference(end, start);
    if (dt_length(way) > 0)
        detonation->velocity = dt_scaled(way, IMPACT_SPEED_MPS / dt_length(way));
    detonation->position = (dt_vector){met.at.x, met.at.y, met.z};
    if (met.solid && detonation->result == DT_RESULT_GROUND_IMPACT)
        detonation->result = BUILDING_HIT;
    else if (!met.blocked && detonation->result == DT_RESULT_GROUND_IMPACT && line.to_height_m > 0)
        detonation->result = DT_RESULT_DETONATION;
    return DT_OK;
}

static dt_status detonate_one(source *s, const barrage *b, uint64_t *random)
{
    place where = b->shot.where;
    if (b->mode == RANDOM) {
        double distance_m = b->radius_m * sqrt(dt_random_between(random, 0, 1));
        dt_turn bearing = dt_turn_of(dt_random_between(random, 0, 2 * DT_PI));
        where.at.x += distance_m * bearing.sin;
        where.at.y += distance_m * bearing.cos;
    }
    dt_detonation detonation = {.shooter = b->shot.shooter,
                                .target = b->shot.target,
                                .descriptor = descriptor_of(&b->shot),
                                .result = (uint8_t)b->result,
                                .position = position_of(s, where)};
    if (b->from.given)
        DT_TRY(fly(s, b->from, &detonation));
    DT_TRY(dt_entities_write_detonation(s->entities, &detonation, &s->error));
    report("detonation", detonation.event, detonation.position);
    return DT_OK;
}

static dt_status detonate(source *s, barrage *b)
{
    DT_TRY(source_open(s, &b->shot.where));
    uint64_t random = b->seed ? (uint64_t)b->seed : dt_random_id();
    int64_t start_ns = dt_clock_ns();
    for (int i = 0; i < b->count && i / b->rate_hz < b->seconds; i++) {
        if (!source_sleep_until(start_ns + (int64_t)(i / b->rate_hz * 1e9)))
            break;
        DT_TRY(detonate_one(s, b, &random));
    }
    return DT_OK;
}

int detonate_main(int argc, char **argv)
{
    static const char *const modes[] = {"single", "random", "continuous", NULL};
    source s = {0};
    barrage b = {usual_shot(), .result = DT_RESULT_GROUND_IMPACT, .radius_m = 50, .rate_hz = 1,
                 .seconds = 1e9};
    bool has_mode = false, has_radius = false, repeats = false;
    const dt_field options[] = {
        SOURCE_OPTIONS(&s),
        SHOT_OPTIONS(&b.shot),
        {"from", .argument = "X,Y[,Z]", .parse = parse_place, .context = &b.from,
         .help = "fire from here (1.5 m up without Z): it bursts on the first wall or hill"},
        {"result", .argument = "RESULT", .parse = parse_result, .context = &b.result,
         .help = "ground (the default), entity, building, air, water, dud, or DIS's number"},
        {"mode", .integer = &b.mode, .choices = modes, .given = &has_mode,
         .help = "one; many within the radius; or many at one place"},
        {"radius", .argument = "M", .real = &b.radius_m, .max = 1e6, .given = &has_radius,
         .help = "of the random mode (50), which it implies"},
        {"rate", .argument = "HZ", .real = &b.rate_hz, .min = 1e-3, .max = 1e6, .given = &repeats,
         .help = "detonations a second (1)"},
        {"count", .argument = "N", .integer = &b.count, .min = 1, .max = INT_MAX, .given = &repeats,
         .help = "stop after so many"},
        {"seconds", .argument = "T", .real = &b.seconds, .min = 1e-3, .max = 1e9, .given = &repeats,
         .help = "stop after so long"},
        {"seed", .argument = "N", .integer = &b.seed, .min = 1, .max = INT_MAX,
         .help = "for the same random places again"},
        {0},
    };
    const dt_usage usage = {.name = "dtsources detonate",
                            .summary = "Sends Detonation PDUs, and prints where each was.",
                            .details = "Many go on until --count, --seconds or Ctrl-C.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    if (!has_mode)
        b.mode = has_radius ? RANDOM : repeats ? CONTINUOUS : SINGLE;
    if (b.count == 0)
        b.count = b.mode == SINGLE ? 1 : INT_MAX;
    return source_close(&s, detonate(&s, &b));
}

static dt_status fire(source *s, shot *t, dt_vector velocity, double range_m)
{
    DT_TRY(source_open(s, &t->where));
    dt_fire fired = {.shooter = t->shooter,
                     .target = t->target,
                     .descriptor = descriptor_of(t),
                     .position = position_of(s, t->where),
                     .velocity = velocity,
                     .range_m = (float)range_m};
    DT_TRY(dt_entities_write_fire(s->entities, &fired, &s->error));
    report("fire", fired.event, fired.position);
    return DT_OK;
}

int fire_main(int argc, char **argv)
{
    source s = {0};
    shot t = usual_shot();
    double velocity[3] = {0}, range_m = 0;
    const dt_field options[] = {
        SOURCE_OPTIONS(&s),
        SHOT_OPTIONS(&t),
        {"velocity", .argument = "X,Y,Z", .real = velocity, .count = 3, .min = -1e6, .max = 1e6,
         .help = "at the muzzle, in metres a second"},
        {"range", .argument = "M", .real = &range_m, .max = 1e8, .help = "to the target"},
        {0},
    };
    const dt_usage usage = {
        .name = "dtsources fire", .summary = "Sends a Fire PDU.", .options = options};
    dt_options_parse(&usage, argc, argv);
    return source_close(&s,
                        fire(&s, &t, (dt_vector){velocity[0], velocity[1], velocity[2]}, range_m));
}
