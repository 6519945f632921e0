/* dtsources, the report's Sources: puts entities, fires and detonations into an exercise. */
#include "source.h"

#include "util/lines.h"
#include "util/log.h"

/* Sends a Stop/Freeze or a Start/Resume to every simulator, for now. */
static int give_order(int argc, char **argv, bool freeze)
{
    source s = {0};
    const dt_field options[] = {SOURCE_OPTIONS(&s), {0}};
    const dt_usage usage = {.name = freeze ? "dtsources freeze" : "dtsources resume",
                            .summary = freeze ? "Sends a Stop/Freeze PDU to the whole exercise."
                                              : "Sends a Start/Resume PDU to the whole exercise.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    dt_status status = source_log_on(&s);
    if (status != DT_OK)
        return source_close(&s, status);

    enum {
        RESUME = 13,
        FREEZE = 14,
        MANAGEMENT = 5,
        RECESS = 1
    };
    uint8_t pdu[44] = {[2] = freeze ? FREEZE : RESUME, MANAGEMENT, [32] = freeze ? RECESS : 0};
    dt_store_be16(pdu + 12, dt_entities_exercise(s.entities)->site);
    dt_store_be16(pdu + 14, dt_entities_exercise(s.entities)->application);
    memset(pdu + 18, 0xFF, 6);
    return source_close(&s, dt_entities_write_pdu(s.entities, pdu, freeze ? 40 : 44, &s.error));
}

static int freeze_main(int argc, char **argv)
{
    return give_order(argc, argv, true);
}

static int resume_main(int argc, char **argv)
{
    return give_order(argc, argv, false);
}

static int types_main(int argc, char **argv)
{
    source s = {0};
    const dt_field options[] = {SOURCE_OPTIONS(&s), {0}};
    const dt_usage usage = {.name = "dtsources types",
                            .summary = "Lists the names that stand for DIS types.",
                            .options = options};
    dt_options_parse(&usage, argc, argv);
    dt_lines table;
    if (dt_lines_open_table(&table, "types", &s.error) != DT_OK)
        return dt_log_failure(&s.error);
    for (const char *line; (line = dt_lines_next(&table));)
        puts(line);
    dt_lines_close(&table);
    return 0;
}

int main(int argc, char **argv)
{
    static const dt_command commands[] = {
        {"circle", "drive or fly entities round a circle", circle_main},
        {"detonate", "set off one munition, or many", detonate_main},
        {"fire", "fire a weapon", fire_main},
        {"replay", "send the DIS datagrams of a capture file", replay_main},
        {"freeze", "hold the exercise", freeze_main},
        {"resume", "let it go on", resume_main},
        {"types", "list the names of entity and munition types", types_main},
        {0},
    };
    source s = {0};
    const dt_field options[] = {SOURCE_OPTIONS(&s), {0}};
    const dt_usage usage = {.name = "dtsources",
                            .operands = "COMMAND ...",
                            .summary = "Puts entities, fires and detonations into a DIS exercise.",
                            .options = options};
    return dt_options_dispatch(&usage, commands, argc, argv);
}
