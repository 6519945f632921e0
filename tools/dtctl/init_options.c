/* dtctl init: its command line. */
#include "init.h"

#include "util/options.h"
#include "util/raster_options.h"
#include "util/text.h"

#include <dt/soil.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

static dt_status parse_terrain(void *context, char *path, dt_error *error)
{
    plan *p = context;
    if (p->terrain_file_count == MAX_TERRAIN_FILES)
        return dt_fail(error, DT_FULL, "a site takes at most %d files", MAX_TERRAIN_FILES);
    p->terrain_files[p->terrain_file_count++] = path;
    return DT_OK;
}

static dt_status parse_layer(void *context, char *value, dt_error *error)
{
    plan *p = context;
    size_t length = strspn(value, NAME_LETTERS);
    if (length == 0 || length >= DTDB_NAME_BYTES || value[length] != '=' || !value[length + 1])
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not NAME=FILE, with a name of letters, digits and _", value);
    if (p->layer_count == MAX_FILE_LAYERS)
        return dt_fail(error, DT_FULL, "it takes at most %d; add others to dtdb.cfg",
                       MAX_FILE_LAYERS);
    file_layer *layer = &p->layers[p->layer_count];
    memcpy(layer->name, value, length);
    layer->path = value + length + 1;
    if (dt_name_equal(layer->name, "elevation"))
        return dt_fail(error, DT_INVALID, "the elevation comes from --terrain");
    for (size_t i = 0; i < p->layer_count; i++)
        if (dt_name_equal(p->layers[i].name, layer->name))
            return dt_fail(error, DT_INVALID, "%s is given twice", layer->name);
    p->layer_count++;
    return DT_OK;
}

static dt_status parse_soil(void *number, char *name, dt_error *error)
{
    dt_soils *soils;
    const dt_soil *soil;
    DT_TRY(dt_soils_load(NULL, NULL, &soils, error));
    dt_status status = dt_soils_find(soils, name, &soil, error);
    if (status == DT_OK)
        *(int *)number = soil->number;
    dt_soils_free(soils);
    return status;
}

static bool is_host(const char *text, size_t length)
{
    return length > 0 && length < HOST_BYTES && strspn(text, NAME_LETTERS ".-") >= length;
}

/* HOST:PORT. Where the endpoint has a host already, PORT alone will do. */
static dt_status parse_endpoint(void *context, char *value, dt_error *error)
{
    endpoint *where = context;
    const char *colon = strrchr(value, ':');
    int64_t port;
    if (!(colon ? is_host(value, (size_t)(colon - value)) : *where->host != '\0') ||
        !dt_parse_integer(colon ? colon + 1 : value, &port) || port < 1 || port > UINT16_MAX)
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not an IPv4 address or a host, a colon, and a port up to 65535",
                       value);
    if (colon)
        snprintf(where->host, sizeof where->host, "%.*s", (int)(colon - value), value);
    where->port = (int)port;
    return DT_OK;
}

static dt_status parse_link(void *context, char *value, dt_error *error)
{
    plan *p = context;
    if (p->link_count == MAX_LINKS)
        return dt_fail(error, DT_FULL, "a site has at most %d links", MAX_LINKS);
    return parse_endpoint(&p->links[p->link_count++], value, error);
}

static dt_status parse_interface(void *interface, char *value, dt_error *error)
{
    *(const char **)interface = value;
    if (!is_host(value, strlen(value)))
        return dt_fail(error, DT_INVALID, "\"%s\" is not an IPv4 address", value);
    return DT_OK;
}

static dt_status parse_dis_id(void *context, char *value, dt_error *error)
{
    identity *chosen = context;
    char *colon = strchr(value, ':');
    if (!colon)
        return dt_fail(error, DT_INVALID, "\"%s\" is not SITE:APP, such as 12:3", value);
    *colon = '\0';
    const dt_field site = {.integer = &chosen->dis_site, .min = 1, .max = 65534};
    const dt_field application = {.integer = &chosen->dis_application, .min = 1, .max = 65534};
    DT_TRY(dt_field_store(&site, value, error));
    return dt_field_store(&application, colon + 1, error);
}

static bool reshapes_files(const dtdb_import *import)
{
    dt_rect crop = import->crop;
    return crop.x0 != crop.x1 || crop.y0 != crop.y1 || import->spacing_m != 0 ||
           dt_import_describes_files(import);
}

static void refuse_contradictions(const plan *p, const dt_usage *usage, bool shapes_ground)
{
    if ((p->terrain_file_count > 0) + (p->flat.x > 0) + (p->like != NULL) != 1)
        dt_options_refuse(usage, "it needs one of --terrain, --flat and --like");
    if (p->terrain_file_count == 0 && reshapes_files(&p->import))
        dt_options_refuse(usage, "cropping, resampling and scaling are for the files of --terrain");
    if (p->like && (shapes_ground || p->import.has_origin))
        dt_options_refuse(usage, "--like takes the ground and its grids just as they are, so it "
                                 "takes no option that shapes them");
    bool has_last_port = p->listen.port == UINT16_MAX;
    for (size_t i = 0; i < p->link_count; i++)
        has_last_port |= p->links[i].port == UINT16_MAX;
    if (has_last_port)
        dt_options_refuse(usage, "the fluid service uses each port plus 1, so the last is 65534");
    if (p->link_count == 0 && (strcmp(p->mode, "client") == 0 || strcmp(p->mode, "relay") == 0))
        dt_options_refuse(usage, "a %s needs a --link that leads to its server", p->mode);
}

void init_read_options(plan *p, int argc, char **argv)
{
    static const char *const modes[] = {"distributed", "server", "client", "relay", NULL};
    static const char *const outputs[] = {"off", "objects", "entities", NULL};
    int mode = 0, output = -1;
    bool shapes_ground = false;
    const dt_field options[] = {
        {"terrain", .argument = "FILE...", .help = "the elevation; several files are mosaicked",
         .parse = parse_terrain, .context = p},
        {"flat", .argument = "WxH", .help = "level ground of this many metres, from (0, 0)",
         .parse = dt_parse_size, .context = &p->flat},
        {"like", .argument = "SITE",
         .help = "that site's base, grids, buildings and tables, bit for bit", .text = &p->like},
        DT_IMPORT_OPTIONS(&p->import),
        {"detail", .argument = "M", .help = "the spacing of changes to the ground (0.25)",
         .real = &p->detail_m, .min = 0.001, .max = 1e5, .given = &shapes_ground},
        {"fluid-spacing", .argument = "M", .help = "the size of the water's cells (1)",
         .real = &p->fluid_spacing_m, .min = 0.01, .max = 1000, .given = &shapes_ground},
        {"soil", .argument = "USCS", .help = "the class of the soil, such as CL (SM)",
         .parse = parse_soil, .context = &p->soil_number, .given = &shapes_ground},
        {"layer", .argument = "NAME=FILE", .help = "a layer from a file, such as a soil map",
         .parse = parse_layer, .context = p, .given = &shapes_ground},
        {"structures", .argument = "FILE", .help = "walls and buildings, as GeoJSON",
         .text = &p->structures, .given = &shapes_ground},
        {"max-tiles", .argument = "N", .help = "room for changes, in tiles of 16 by 16 posts",
         .integer = &p->max_tiles, .min = 1, .max = 1 << 30, .given = &shapes_ground},
        {"geoid-offset", .argument = "M", .help = "ellipsoid height minus terrain height (0)",
         .real = &p->geoid_offset_m, .min = -1e4, .max = 1e4, .given = &shapes_ground},
        {"dis", .argument = "ADDRESS:PORT",
         .help = "where DIS is heard and sent (127.255.255.255:3000)", .parse = parse_endpoint,
         .context = &p->dis},
        {"exercise", .argument = "N", .help = "the DIS exercise (1)", .integer = &p->exercise,
         .min = 0, .max = 255},
        {"dis-id", .argument = "SITE:APP", .help = "the DIS identity that the exercise assigned",
         .parse = parse_dis_id, .context = &p->chosen},
        {"dis-out", .help = "tell other simulators of craters, ditches, mines and breaches (off)",
         .integer = &output, .choices = outputs},
        {"interface", .argument = "ADDRESS", .help = "the address of the network card for DIS",
         .parse = parse_interface, .context = &p->interface},
        {"mode", .help = "how it shares the ground with linked sites (distributed)",
         .integer = &mode, .choices = modes},
        {"listen", .argument = "[ADDRESS:]PORT",
         .help = "where linked sites reach it (on loopback)", .parse = parse_endpoint,
         .context = &p->listen},
        {"link", .argument = "HOST:PORT", .help = "another site; may be repeated",
         .parse = parse_link, .context = p},
        {0},
    };
    const dt_usage usage = {
        "dtctl init",
        "DIR",
        "Writes a site: its terrain, and plain configuration files.",
        "It needs --terrain, --flat or --like. A relay's or a client's first link leads up.",
        options,
        1,
        MAX_TERRAIN_FILES};
    int operands = dt_options_parse(&usage, argc, argv);
    p->site = argv[0];
    p->mode = modes[mode];
    p->dis_out = output < 0 ? NULL : outputs[output];
    if (!*p->site)
        dt_options_refuse(&usage, "DIR is empty");

    /* After --terrain *.tif, all but the first file are operands. */
    if (operands > 1 && p->terrain_file_count != 1)
        dt_options_refuse(&usage, "\"%s\" is one argument too many", argv[1]);
    for (int i = 1; i < operands; i++)
        parse_terrain(p, argv[i], NULL);
    refuse_contradictions(p, &usage, shapes_ground);
}
