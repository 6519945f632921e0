/* A client that writes one of everything, with a different number in each field.
 * test_dis_tshark.sh and open_dis.js hold what must come of it. */
#include "util/log.h"
#include "util/placement.h"

#include <dt/entity.h>

static dt_status write_all(dt_entities *entities, dt_error *error)
{
    dt_frame_spec frame = dt_entities_frame_spec(entities, DT_FRAME_GEOCENTRIC);
    DT_TRY(dt_entities_set_frame(entities, &frame, error));
    const dt_vector place = {4000000.125, 1000000.25, 4850000.5};
    const dt_part parts[] = {
        {.changes = 3, .parameter = 4107, .value = 0.75F},
        {true, .parent = 1, .parameter = 896, .type = {2, 2, 225, 1, 3, 4, 5}}};
    dt_entity tank = {.id = {11, 12, 13},
                      .force = 2,
                      .algorithm = 4,
                      .type = {1, 1, 222, 3, 4, 5, 6},
                      .alternative_type = {1, 1, 225, 7, 8, 9, 10},
                      .appearance = 0x400018,
                      .capabilities = 5,
                      .marking = "ELEVEN-CHAR",
                      .motion = {place,
                                 {1, 2, 3},
                                 {4, 5, 6},
                                 {0.5 / DT_DEGREE, -0.25 / DT_DEGREE, 3 / DT_DEGREE},
                                 {7, 8, 9}},
                      .parts = parts,
                      .part_count = 2};
    DT_TRY(dt_entities_write_states(entities, &tank, 1, error));

    dt_descriptor shell = {DT_DESCRIBES_MUNITION, {2, 9, 225, 2, 14, 2, 1}, 1000, 200, 3, 60, 0, 0};
    dt_fire fire = {tank.id, {21, 22, 23}, {31, 32, 33}, {41, 42, 43},   77,
                    shell,   place,        {10, 20, 30}, .range_m = 1500};
    DT_TRY(dt_entities_write_fire(entities, &fire, error));

    dt_detonation hit = {tank.id, fire.target,  fire.munition,   fire.event, shell,          1,
                         place,   {-1, -2, -3}, {0.5, 1.5, 2.5}, parts,      .part_count = 1};
    DT_TRY(dt_entities_write_detonation(entities, &hit, error));
    hit.descriptor =
        (dt_descriptor){DT_DESCRIBES_EXPLOSION, tank.type, .material = 452, .force_kg = 2};
    hit.part_count = 0;
    return dt_entities_write_detonation(entities, &hit, error);
}

int main(int argc, char **argv)
{
    dt_error error;
    dt_logon logon = dt_logon_default("dis_writer");
    dt_entities *entities;
    if (argc != 2)
        return 2;
    logon.site = argv[1];
    dt_status status = dt_entities_log_on(&logon, &entities, &error);
    if (status == DT_OK)
        status = write_all(entities, &error);
    dt_entities_log_off(entities);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
