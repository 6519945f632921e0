/* dtctl digest. */
#include "commands.h"
#include "site_layer.h"

#include <inttypes.h>
#include <stdio.h>

int command_digest(int argc, char **argv)
{
    const char *name = NULL;
    dt_when time = {0};
    const dt_field options[] = {
        LAYER_OPTION(&name, "the records, and all that do not fade"), DT_TIME_OPTION(&time), {0}};
    const dt_usage usage = {"dtctl digest",
                            "DIR",
                            "Prints a hash of the ground, which is equal on sites that agree.",
                            NULL,
                            options,
                            1,
                            1};
    dt_options_parse(&usage, argc, argv);

    site_layer layer;
    dt_error error;
    uint64_t digest;
    dt_status status = site_layer_open_at(argv[0], name, time, &layer, &error);
    if (status == DT_OK)
        status = dtdb_digest(layer.ground, name ? layer.id : DTDB_WHOLE_GROUND, &digest, &error);
    if (status == DT_OK)
        printf("%016" PRIx64 "\n", digest);
    site_layer_close(&layer);
    return exit_status(status, &error);
}
