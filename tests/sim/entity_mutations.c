/* Damaged PDUs, all the way from a datagram to a client's frame. `make sanitize` gives it teeth.
 * Where the real captures are at hand, their PDUs are damaged too. */
#include "services/dis/frame.h"
#include "services/entity/ghosts.h"
#include "support/fuzz.h"
#include "support/pdus.h"
#include "support/shell.h"
#include "util/hash.h"
#include "util/pcap.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct trial {
    dt_ghosts ghosts;
    dt_frame *frame;
    dt_buffer answer;
    uint64_t random;
    double now_s;
    int rounds, good, bad;
} trial;

static bool is_finite(dt_vector v)
{
    return isfinite(v.x + v.y + v.z);
}

static void look_at(trial *t, dt_dis_id id)
{
    dt_buffer_clear(&t->answer);
    dt_ghosts_answer(&t->ghosts, &(dt_entity_question){.id = id}, t->now_s + 0.1, &t->answer);
    if (t->answer.size == 0)
        return;
    const dt_sighting *seen = (const void *)t->answer.data;
    dt_motion m;
    dt_frame_motions_of_bodies(t->frame, &(const dt_body *){&seen->body}, 1, &m);
    CHECK(is_finite(m.position) && is_finite(m.velocity) && is_finite(m.acceleration));
    CHECK(isfinite(m.angles.heading + m.angles.pitch + m.angles.roll));
    CHECK(strlen(seen->marking) < sizeof seen->marking);
    for (size_t i = 0; i < seen->part_count; i++)
        CHECK(isfinite(((const dt_part *)(seen + 1))[i].value));
}

static bool touch_datum(void *context, const dt_dis_datum *datum)
{
    trial *t = context;
    t->random += datum->bits ? datum->value[(datum->bits - 1) / 8] : 0;
    return true;
}

static void use(trial *t, dt_pdu pdu)
{
    dt_event event;
    dt_part parts[DT_ENTITY_MAX_PARTS];
    switch (pdu.bytes[DT_AT_TYPE]) {
    case DT_PDU_STATE:
    case DT_PDU_UPDATE:
        dt_ghosts_hear(&t->ghosts, pdu, (dt_exercise_time){t->now_s, false});
        look_at(t, dt_load_id(pdu.bytes + DT_AT_ID));
        break;
    case DT_PDU_FIRE:
        dt_pdu_get_fire(pdu, &event.fire);
        CHECK(is_finite(dt_frame_position_from_dis(t->frame, event.fire.position)));
        break;
    case DT_PDU_DETONATION:
        dt_pdu_get_detonation(pdu, &event.detonation, parts);
        CHECK(is_finite(dt_frame_position_from_dis(t->frame, event.detonation.position)));
        CHECK(isfinite(event.detonation.descriptor.force_kg));
        break;
    case DT_PDU_COLLISION:
        dt_pdu_get_collision(pdu, &event.collision);
        CHECK(is_finite(event.collision.velocity) && isfinite(event.collision.mass_kg));
        break;
    default:
        dt_dis_datums(pdu.bytes, pdu.size, touch_datum, t);
    }
}

static void damage(uint64_t *random, uint8_t *bytes, size_t size)
{
    static const uint8_t telling[] = {0, 1, 2, 3, 4, 7, 20, 67, 0x20, 0x4F, 0x7F, 0x80, 0xFF};
    for (uint32_t hits = 1 + dt_random_below(random, 4); hits > 0; hits--) {
        size_t reach = size > 20 && dt_random_below(random, 3) == 0 ? 20 : size;
        size_t at = dt_random_below(random, (uint32_t)reach);
        uint64_t value = dt_random(random);
        bytes[at] = value % 2 ? (uint8_t)(value >> 8) : telling[(value >> 8) % sizeof telling];
    }
}

static void hear(trial *t, dt_pdu datagram)
{
    for (dt_pdu pdu; datagram.size > 0;) {
        bool good = dt_pdu_next(&datagram, &pdu) == DT_PDU_GOOD;
        if (good)
            use(t, pdu);
        t->good += good;
        t->bad += !good;
    }
    t->now_s += 0.05;
    dt_ghosts_expire(&t->ghosts, t->now_s);
}

static dt_status try_mutations(void *context, const dt_packet *packet)
{
    trial *t = context;
    for (int round = 0; round < t->rounds && packet->size > 0; round++) {
        size_t size =
            round % 8 == 7 ? 1 + dt_random_below(&t->random, (uint32_t)packet->size) : packet->size;
        uint8_t *bytes = malloc(size); /* of the very size, so that an overrun is seen */
        CHECK(bytes);
        memcpy(bytes, packet->bytes, size);
        damage(&t->random, bytes, size);
        hear(t, (dt_pdu){bytes, size});
        free(bytes);
    }
    return DT_OK;
}

static trial begin_trial(void)
{
    trial t = {
        .ghosts = {.rules = {DT_HERMITE, 50, 12, 14}}, .random = test_seed(), .rounds = 4000};
    CHECK_OK(dt_frame_open(&(dt_frame_spec){0}, &t.frame, &test_error));
    return t;
}

static void end_trial(trial *t)
{
    dt_ghosts_free(&t->ghosts);
    dt_frame_close(t->frame);
    dt_buffer_free(&t->answer);
}

enum {
    KINDS = 6
};

static void make_seeds(test_pdu made[KINDS])
{
    test_state moving = {1,
                         7,
                         .algorithm = 8,
                         .position = {EQUATOR_M, 5, 5},
                         {9, 1, 1},
                         {1, 1, 1},
                         {1, 1, 1},
                         {0.1, 0.1, 0.1},
                         "ELEVEN CHAR"};
    test_pdu seeds[KINDS] = {
        state_pdu(moving),   update_pdu(moving),  detonation_pdu(1, moving.position),
        blank_pdu(7, 2, 96), blank_pdu(5, 4, 60), blank_pdu(6, 20, 96)};
    add_part(&seeds[0], 4107, 1);
    add_part(&seeds[0], 4108, 1);
    add_part(&seeds[1], 4429, 1);
    bundle(&seeds[0], &seeds[2]);
    memcpy(made, seeds, sizeof seeds);
}

TEST(damaged_pdus_are_dropped_or_give_finite_numbers)
{
    trial t = begin_trial();
    test_pdu seeds[KINDS];
    make_seeds(seeds);
    for (size_t i = 0; i < DT_COUNT(seeds); i++)
        try_mutations(&t, &(dt_packet){.bytes = seeds[i].bytes, .size = seeds[i].size});

    const char *captures[] = {"assorted-v6-v7", "convoy-attack-v5", "truck-bundled-v7"};
    for (size_t i = 0; i < DT_COUNT(captures) && getenv("DT_CORPUS"); i++) {
        char path[4096];
        dt_pcap_counts counts;
        snprintf(path, sizeof path, "%s/dis/%s.pcap", getenv("DT_CORPUS"), captures[i]);
        t.rounds = i == 0 ? 2000 : 40;
        if (file_exists(path))
            CHECK_OK(dt_pcap_read(path, try_mutations, &t, &counts, &test_error));
    }
    CHECK(t.good > 10000 && t.bad > 3000);
    end_trial(&t);
}

static void seed_datagrams(void)
{
    test_pdu seeds[KINDS];
    make_seeds(seeds);
    for (size_t i = 0; i < KINDS; i++)
        fuzz_seed(seeds[i].bytes, seeds[i].size);
}

/* Twice, so that the second is smoothed against the first. */
static bool try_datagram(const uint8_t *bytes, size_t size)
{
    trial t = begin_trial();
    hear(&t, (dt_pdu){bytes, size});
    hear(&t, (dt_pdu){bytes, size});
    end_trial(&t);
    return t.bad == 0;
}

FUZZ(dis_entities, seed_datagrams, try_datagram)
