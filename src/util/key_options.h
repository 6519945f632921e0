/* The options by which a program reaches services that were started by hand, with no site. Each is
 * an entry for a table of options, and stores an int32_t. */
#ifndef DT_UTIL_KEY_OPTIONS_H
#define DT_UTIL_KEY_OPTIONS_H

#include "util/config.h"

#define DT_KEY_OPTION(option, key, service)                                                        \
    {                                                                                              \
        option, .argument = "KEY", .parse = dt_config_parse_key, .context = (key),                 \
                .help = "without a site: the key of " service                                      \
    }

#define DT_ENTITY_KEY_OPTION(key) DT_KEY_OPTION("entity-key", key, "entityServ (0x4000)")
#define DT_TERRAIN_KEY_OPTION(key) DT_KEY_OPTION("terrain-key", key, "terrainServ (0x5000)")
#define DT_FLUID_KEY_OPTION(key) DT_KEY_OPTION("fluid-key", key, "fluidServ (0x6000)")

#endif
