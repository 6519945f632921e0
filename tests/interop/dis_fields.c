/* Prints what our codec reads from the first PDU of each datagram in a capture: one line each, in
 * the order and to the digits of tshark. See test_dis_tshark.sh. */
#include "services/dis/pdu.h"
#include "util/log.h"
#include "util/pcap.h"
#include "util/placement.h"

#include <stdio.h>

static void print_id(dt_dis_id id)
{
    printf(" %u %u %u", id.site, id.application, id.number);
}

static void print_type(dt_dis_type t)
{
    printf(" %u %u %u %u %u %u %u", t.kind, t.domain, t.country, t.category, t.subcategory,
           t.specific, t.extra);
}

static void print_vector(dt_vector v, int digits)
{
    printf(" %.*g %.*g %.*g", digits, v.x, digits, v.y, digits, v.z);
}

static void print_parts(const dt_part *parts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf(" %d %u %u %u", parts[i].attached, parts[i].changes, parts[i].parent,
               (unsigned)parts[i].parameter);
        if (parts[i].attached)
            print_type(parts[i].type);
        else
            printf(" %g", parts[i].value);
    }
}

/* tshark takes every descriptor for a munition's. */
static void print_descriptor(const dt_descriptor *d)
{
    uint32_t force = dt_float_bits(d->force_kg);
    print_type(d->type);
    if (d->kind == DT_DESCRIBES_EXPLOSION)
        printf(" %u 0 %u %u", d->material, (unsigned)force >> 16, (unsigned)force & 0xFFFF);
    else
        printf(" %u %u %u %u", d->warhead, d->fuse, d->quantity, d->rate);
}

static void print_state(dt_pdu pdu)
{
    uint8_t state[DT_STATE_BYTES] = {0};
    bool whole = pdu.bytes[DT_AT_TYPE] == DT_PDU_STATE;
    memcpy(state, pdu.bytes, whole ? sizeof state : DT_AT_FORCE);
    if (!whole)
        dt_pdu_apply_update(state, pdu.bytes);
    dt_entity e;
    dt_pdu_get_state(state, &e);
    dt_angles a = e.motion.angles;
    print_id(e.id);
    if (whole) {
        printf(" %u", e.force);
        print_type(e.type);
        print_type(e.alternative_type);
    }
    print_vector(e.motion.velocity, 6);
    print_vector(e.motion.position, 15);
    print_vector((dt_vector){a.heading * DT_DEGREE, a.pitch * DT_DEGREE, a.roll * DT_DEGREE}, 6);
    printf(" 0x%08x", (unsigned)e.appearance);
    if (whole) {
        printf(" %u", e.algorithm);
        print_vector(e.motion.acceleration, 6);
        print_vector(e.motion.angular_velocity, 6);
        if (state[DT_AT_MARKING] == 1) /* tshark shows only ASCII */
            printf(" %s", e.marking);
        printf(" %u", (unsigned)e.capabilities);
    }
    dt_part parts[DT_ENTITY_MAX_PARTS];
    const uint8_t *records = pdu.bytes + (whole ? DT_STATE_BYTES : DT_UPDATE_BYTES);
    print_parts(parts, dt_pdu_get_parts(records, pdu.bytes[DT_AT_PART_COUNT], parts));
}

static void print_fire(dt_pdu pdu)
{
    dt_fire f;
    dt_pdu_get_fire(pdu, &f);
    const dt_dis_id ids[] = {f.shooter, f.target, f.munition, f.event};
    for (size_t i = 0; i < DT_COUNT(ids); i++)
        print_id(ids[i]);
    printf(" %u", (unsigned)f.mission);
    print_vector(f.position, 15);
    print_descriptor(&f.descriptor);
    print_vector(f.velocity, 6);
    printf(" %g", f.range_m);
}

static void print_detonation(dt_pdu pdu)
{
    dt_detonation d;
    dt_part parts[DT_ENTITY_MAX_PARTS];
    dt_pdu_get_detonation(pdu, &d, parts);
    const dt_dis_id ids[] = {d.shooter, d.target, d.munition, d.event};
    for (size_t i = 0; i < DT_COUNT(ids); i++)
        print_id(ids[i]);
    print_vector(d.velocity, 6);
    print_vector(d.position, 15);
    print_descriptor(&d.descriptor);
    print_vector(d.on_target, 6);
    printf(" %u", d.result);
    print_parts(d.parts, d.part_count);
}

static void print_collision(dt_pdu pdu)
{
    dt_collision c;
    dt_pdu_get_collision(pdu, &c);
    print_id(c.issuer);
    print_id(c.other);
    print_id(c.event);
    printf(" %d", c.elastic);
    print_vector(c.velocity, 6);
    printf(" %g", c.mass_kg);
    print_vector(c.contact, 6);
}

static dt_status print_pdu(void *context, const dt_packet *packet)
{
    static void (*const printers[256])(dt_pdu) = {[DT_PDU_STATE] = print_state,
                                                  [DT_PDU_UPDATE] = print_state,
                                                  [DT_PDU_FIRE] = print_fire,
                                                  [DT_PDU_DETONATION] = print_detonation,
                                                  [DT_PDU_COLLISION] = print_collision};
    dt_pdu rest = {packet->bytes, packet->size}, pdu;
    if (dt_pdu_next(&rest, &pdu) != DT_PDU_GOOD)
        return dt_fail((dt_error *)context, DT_DAMAGED, "a PDU is malformed");
    const uint8_t *at = pdu.bytes;
    printf("%u %u %u", at[DT_AT_VERSION], at[DT_AT_EXERCISE], at[DT_AT_TYPE]);
    if (printers[at[DT_AT_TYPE]])
        printers[at[DT_AT_TYPE]](pdu);
    putchar('\n');
    return DT_OK;
}

int main(int argc, char **argv)
{
    dt_error error;
    dt_pcap_counts counts;
    if (argc != 2)
        return 2;
    return dt_pcap_read(argv[1], print_pdu, &error, &counts, &error) ? dt_log_failure(&error) : 0;
}
