/* dtsources circle. */
#include "source.h"

#include "util/clock.h"
#include "util/dis_fields.h"
#include "util/placement.h"
#include "util/text.h"
#include "util/words.h"

#include <stdlib.h>

#define LAST_NUMBER 65532

typedef struct circle {
    place centre;
    double radius_m, speed_mps, height_m, rate_hz, seconds;
    dt_dis_type type;
    dt_dis_id first_id;
    int algorithm, force, count;
    const char *marking;
    bool has_height;
} circle;

static bool is_on_land(dt_dis_type type)
{
    return type.domain == DT_DOMAIN_LAND && type.kind != DT_KIND_MUNITION;
}

/* The slope along a direction, over a hull's length. */
static double slope_at(const source *s, dt_vector at, dt_point along)
{
    const double reach_m = 2;
    return (source_ground(s, at.x + reach_m * along.x, at.y + reach_m * along.y) -
            source_ground(s, at.x - reach_m * along.x, at.y - reach_m * along.y)) /
           (2 * reach_m);
}

static void rest_on_ground(const source *s, dt_motion *motion, dt_point ahead, double speed_mps)
{
    double rise = slope_at(s, motion->position, ahead);
    double drop = slope_at(s, motion->position, (dt_point){-ahead.y, ahead.x});
    dt_turn pitch = dt_turn_towards(1, rise), roll = dt_turn_towards(1, drop * pitch.cos);
    motion->position.z += source_ground(s, motion->position.x, motion->position.y);
    motion->velocity.z = rise * speed_mps;
    motion->angles.pitch = atan2(pitch.sin, pitch.cos) / DT_DEGREE;
    motion->angles.roll = atan2(roll.sin, roll.cos) / DT_DEGREE;
    double yaw =
        motion->angular_velocity.z; /* still about the vertical, in the tilted body's axes */
    motion->angular_velocity =
        (dt_vector){-yaw * pitch.sin, yaw * pitch.cos * roll.sin, yaw * pitch.cos * roll.cos};
}

/* Where one is at `angle`, anticlockwise from the east. */
static dt_motion motion_at(const source *s, const circle *c, double angle)
{
    dt_turn out = dt_turn_of(angle);
    double way = c->speed_mps < 0 ? -1 : 1, speed_mps = fabs(c->speed_mps);
    double turn_rate = c->speed_mps / c->radius_m, inward = c->speed_mps * turn_rate;
    dt_point ahead = {-way * out.sin, way * out.cos};
    dt_motion motion = {.position = {c->centre.at.x + c->radius_m * out.cos,
                                     c->centre.at.y + c->radius_m * out.sin, c->height_m},
                        .velocity = {speed_mps * ahead.x, speed_mps * ahead.y, 0},
                        .acceleration = {-inward * out.cos, -inward * out.sin, 0},
                        .angles = {.heading = atan2(ahead.x, ahead.y) / DT_DEGREE},
                        .angular_velocity = {.z = -turn_rate}};
    if (is_on_land(c->type) && !c->centre.has_z)
        rest_on_ground(s, &motion, ahead, speed_mps);
    else
        motion.position.z += c->centre.at.z;
    return motion;
}

static dt_entity entity_number(const circle *c, int index)
{
    dt_entity entity = {.id = c->first_id,
                        .force = (uint8_t)c->force,
                        .algorithm = (uint8_t)c->algorithm,
                        .type = c->type,
                        .alternative_type = c->type,
                        .appearance = DT_APPEARANCE_ENGINE_ON};
    if (entity.id.number) {
        int from_one = entity.id.number - 1 + index;
        entity.id.application += from_one / LAST_NUMBER;
        entity.id.number = (uint16_t)(from_one % LAST_NUMBER + 1);
    }
    char number[12] = "", marking[sizeof entity.marking + sizeof number];
    if (c->count > 1)
        snprintf(number, sizeof number, "%d", index + 1);
    snprintf(marking, sizeof marking, "%.*s%s", (int)(sizeof entity.marking - 1 - strlen(number)),
             c->marking, number);
    dt_text_copy(entity.marking, sizeof entity.marking, marking);
    return entity;
}

/* A few hundred at a time, each placed just before it is written: a state that is late by a tenth
 * of a second is a metre out, and costs a PDU. */
static dt_status write_all(source *s, const circle *c, dt_entity *entities, double start_s)
{
    const int batch = 256;
    for (int first = 0; first < c->count; first += batch) {
        int end = first + batch < c->count ? first + batch : c->count;
        double travelled_m = (dt_entities_time(s->entities).seconds - start_s) * c->speed_mps;
        for (int i = first; i < end; i++)
            entities[i].motion =
                motion_at(s, c, travelled_m / c->radius_m + 2 * DT_PI * i / c->count);
        DT_TRY(dt_entities_write_states(s->entities, entities + first, (size_t)(end - first),
                                        &s->error));
    }
    return DT_OK;
}

static dt_status go_round(source *s, circle *c, dt_entity *entities)
{
    DT_TRY(source_open(s, &c->centre));
    if (!c->centre.has_z && !is_on_land(c->type)) {
        c->centre.at.z = source_ground(s, c->centre.at.x, c->centre.at.y);
        if (!c->has_height && c->type.domain == DT_DOMAIN_AIR)
            c->height_m = 100;
    }
    for (int i = 0; i < c->count; i++)
        entities[i] = entity_number(c, i);

    double start_s = dt_entities_time(s->entities).seconds;
    int64_t next_ns = dt_clock_ns(), end_ns = next_ns + (int64_t)(c->seconds * 1e9);
    do {
        DT_TRY(write_all(s, c, entities, start_s));
        next_ns += (int64_t)(1e9 / c->rate_hz);
        if (next_ns < dt_clock_ns())
            next_ns = dt_clock_ns();
    } while (source_sleep_until(dt_earlier(next_ns, end_ns)) && next_ns < end_ns);
    return DT_OK;
}

int circle_main(int argc, char **argv)
{
    source s = {0};
    circle c = {.radius_m = 50,
                .speed_mps = 10,
                .rate_hz = 20,
                .seconds = 1e9,
                .type = {DT_KIND_PLATFORM, DT_DOMAIN_LAND, 225, 1, 1, 2, 0},
                .algorithm = DT_RECKON_RVW,
                .force = DT_FORCE_FRIENDLY,
                .count = 1,
                .marking = "CIRCLE"};
    const dt_field options[] = {
        SOURCE_OPTIONS(&s),
        {"at", .also = "center centre", .argument = "X,Y[,Z]", .parse = parse_place,
         .context = &c.centre, .help = "the centre (the terrain's); with Z, the circle is level"},
        {"radius", .argument = "M", .real = &c.radius_m, .min = 0.01, .max = 1e6, .help = "(50)"},
        {"speed", .argument = "M/S", .real = &c.speed_mps, .min = -1e4, .max = 1e4,
         .help = "anticlockwise; negative is clockwise (10)"},
        {"height", .argument = "M", .real = &c.height_m, .min = -1e5, .max = 1e8,
         .given = &c.has_height, .help = "above the ground (0; aircraft 100)"},
        {"type", .argument = "TYPE", .parse = dt_field_parse_type, .context = &c.type,
         .help = "by number or name (m1a1)"},
        {"algorithm", .argument = "N", .integer = &c.algorithm, .max = 9,
         .help = "of dead reckoning, 1 to 9 (4)"},
        {"count", .argument = "N", .integer = &c.count, .min = 1, .max = 1e7,
         .help = "of entities, spaced evenly (1)"},
        {"force", .integer = &c.force, .choices = dt_force_names, .help = "(friendly)"},
        {"marking", .argument = "TEXT", .text = &c.marking, .help = "up to 11 letters (CIRCLE)"},
        {"id", .argument = "S:A:N", .parse = dt_field_parse_id, .context = &c.first_id,
         .help = "of the first entity (the service chooses)"},
        {"rate", .argument = "HZ", .real = &c.rate_hz, .min = 0.01, .max = 1e4,
         .help = "how often the states are written (20)"},
        {"seconds", .argument = "T", .real = &c.seconds, .min = 1e-3, .max = 1e9,
         .help = "stop after so long, and not at Ctrl-C"},
        {0},
    };
    const dt_usage usage = {.name = "dtsources circle",
                            .summary =
                                "Moves entities round a circle. Land ones follow the ground.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    if (strlen(c.marking) >= sizeof((dt_entity){0}).marking)
        dt_options_refuse(&usage, "--marking: DIS has room for 11 bytes");
    if (dt_dis_id_key(c.first_id) && (c.first_id.number < 1 || c.first_id.number > LAST_NUMBER))
        dt_options_refuse(&usage, "--id: an entity's number runs from 1 to %d", LAST_NUMBER);

    dt_entity *entities = calloc((size_t)c.count, sizeof *entities);
    dt_status status = entities ? go_round(&s, &c, entities) : dt_fail_memory(&s.error);
    free(entities);
    return source_close(&s, status);
}
