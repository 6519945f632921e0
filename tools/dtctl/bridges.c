/* dtctl bridges. */
#include "actions.h"
#include "commands.h"
#include "site.h"

#include "util/json_writer.h"
#include "util/raster_options.h"
#include "util/words.h"

#include <dt/bridge.h>
#include <dt/solid.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define KEY_BYTES 17

enum {
    FROM,
    TO,
    RECT,
    KEY,
    JSON,
    ALL,
    OPTIONS
};

typedef struct order {
    bool given[OPTIONS];
    double from[2], to[2];
    dt_rect rect;
    uint64_t key;

    const char *site;
    dt_terrain *terrain, *fluid;
    dt_buffer bridges;
} order;

static char *format_key(char text[KEY_BYTES], uint64_t key)
{
    snprintf(text, KEY_BYTES, "%016" PRIx64, key);
    return text;
}

static double length_of(const dt_bridge *bridge)
{
    return hypot(bridge->ends[1].x - bridge->ends[0].x, bridge->ends[1].y - bridge->ends[0].y);
}

/* ---- Laying ---- */

static dt_status lay(order *o, dt_bridge_type type, dt_error *error)
{
    if (type == DT_BRIDGE_RIBBON || site_has_water(o->site))
        DT_TRY(site_fluid(o->site, &o->fluid, error));
    dt_bridge bridge = {.type = type, .ends = {{o->from[0], o->from[1]}, {o->to[0], o->to[1]}}};
    DT_TRY(dt_bridge_lay(o->terrain, o->fluid ? dt_terrain_ground(o->fluid) : NULL, &bridge,
                         &(dt_write){.cause = "dtctl bridges"}, error));
    char key[KEY_BYTES];
    printf("Laid %s %s, %.1f m long, in %u sections.\n", dt_bridge_type_names[type],
           format_key(key, bridge.key), length_of(&bridge), (unsigned)bridge.sections);
    return DT_OK;
}

static dt_status lay_span(void *o, dt_error *error)
{
    return lay(o, DT_BRIDGE_SPAN, error);
}

static dt_status lay_ribbon(void *o, dt_error *error)
{
    return lay(o, DT_BRIDGE_RIBBON, error);
}

/* ---- Listing and removing ---- */

static bool keep_if_chosen(void *context, const dt_bridge *bridge)
{
    order *o = context;
    if (!o->given[KEY] || bridge->key == o->key)
        dt_put(&o->bridges, bridge, sizeof *bridge);
    return true;
}

static int compare_bridges(const void *left, const void *right)
{
    const dt_bridge *a = left, *b = right;
    if (a->ends[0].y != b->ends[0].y)
        return a->ends[0].y < b->ends[0].y ? -1 : 1;
    if (a->ends[0].x != b->ends[0].x)
        return a->ends[0].x < b->ends[0].x ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

static dt_status choose(order *o, dt_bridge **bridges, size_t *count, dt_error *error)
{
    const dtdb *ground = dt_terrain_ground(o->terrain);
    dt_rect rect = o->given[RECT] ? o->rect : dtdb_describe(ground)->extent;
    dt_status status = dt_bridges_near(ground, rect, keep_if_chosen, o);
    if (status != DT_OK)
        return dt_fail_to_read(error, status, "the bridges");
    if (o->bridges.failed)
        return dt_fail_memory(error);
    *bridges = (void *)o->bridges.data;
    *count = o->bridges.size / sizeof **bridges;
    if (*count > 0)
        qsort(*bridges, *count, sizeof **bridges, compare_bridges);
    return DT_OK;
}

static void put_joint(dt_json_writer *json, const dt_solid_end *end)
{
    dt_json_begin_array(json, NULL);
    dt_json_put_real(json, NULL, end->at.x);
    dt_json_put_real(json, NULL, end->at.y);
    dt_json_put_real(json, NULL, end->top_z);
    dt_json_end_array(json);
}

static dt_status print_json(const dtdb *ground, const dt_bridge *bridge, dt_error *error)
{
    char id[DT_DIS_TEXT_BYTES];
    dt_json_writer json = {0};
    dt_json_begin_object(&json, NULL);
    dt_json_put_key(&json, "key", bridge->key);
    dt_json_put_text(&json, "type", dt_bridge_type_names[bridge->type]);
    dt_json_put_real(&json, "length_m", length_of(bridge));
    dt_json_put_real(&json, "width_m", bridge->width_m);
    dt_json_put_text(&json, "launcher",
                     dt_dis_id_key(bridge->launcher) ? dt_dis_id_format(id, bridge->launcher)
                                                     : NULL);
    dt_json_begin_array(&json, "joints");
    for (uint32_t i = 0; i < bridge->sections; i++) {
        dt_holed_solid section;
        if (dt_solid_get(ground, dt_bridge_section_key(bridge->key, i), &section) != DT_OK)
            continue;
        if (i == 0)
            put_joint(&json, &section.solid.ends[0]);
        put_joint(&json, &section.solid.ends[1]);
    }
    dt_json_end_array(&json);
    dt_json_end_object(&json);
    return dt_json_write_line(&json, stdout, error);
}

static dt_status list(void *context, dt_error *error)
{
    order *o = context;
    dt_bridge *bridges;
    size_t count;
    DT_TRY(choose(o, &bridges, &count, error));
    for (size_t i = 0; i < count; i++) {
        const dt_bridge *b = &bridges[i];
        char key[KEY_BYTES];
        if (o->given[JSON])
            DT_TRY(print_json(dt_terrain_ground(o->terrain), b, error));
        else
            printf("%.2f %.2f  %.2f %.2f  %s  %.1f m  %s\n", b->ends[0].x, b->ends[0].y,
                   b->ends[1].x, b->ends[1].y, dt_bridge_type_names[b->type], length_of(b),
                   format_key(key, b->key));
    }
    return DT_OK;
}

static dt_status remove_chosen(void *context, dt_error *error)
{
    order *o = context;
    dt_bridge *bridges;
    size_t count;
    char key[KEY_BYTES];
    DT_TRY(choose(o, &bridges, &count, error));
    if (count == 0 && o->given[KEY])
        return dt_fail(error, DT_NOT_FOUND, "there is no bridge %s; `list` shows the keys",
                       format_key(key, o->key));
    for (size_t i = 0; i < count; i++)
        DT_TRY(dt_bridge_remove(o->terrain, &bridges[i], &(dt_write){.cause = "dtctl bridges"},
                                error));
    printf("Removed %zu bridge%s.\n", count, count == 1 ? "" : "s");
    return DT_OK;
}

/* ---- The command line ---- */

static const action actions[] = {
    {"lay", lay_span, 1 << FROM | 1 << TO, 0},
    {"ribbon", lay_ribbon, 1 << FROM | 1 << TO, 0},
    {"list", list, 0, 1 << RECT | 1 << KEY | 1 << JSON},
    {"remove", remove_chosen, 0, 1 << RECT | 1 << KEY | 1 << ALL},
    {0},
};

static dt_status parse_key(void *key, char *value, dt_error *error)
{
    size_t digits = strspn(value, "0123456789abcdefABCDEF");
    if (digits == 0 || digits >= KEY_BYTES || value[digits] != '\0')
        return dt_fail(error, DT_INVALID, "\"%s\" is not a key as `list` shows them", value);
    *(uint64_t *)key = strtoull(value, NULL, 16);
    return DT_OK;
}

static const char details[] =
    "Actions:\n"
    "  lay --from X,Y --to X,Y       a rigid span from bank to bank, of at most 19.2 m\n"
    "  ribbon --from X,Y --to X,Y    a floating bridge from shore to shore\n"
    "  list [--rect ...]             the bridges, one a line\n"
    "  remove (--key KEY | --rect ... | --all)";

int command_bridges(int argc, char **argv)
{
    order o = {0};
    dt_field options[OPTIONS + 1] = {
        [FROM] = {"from", .argument = "X,Y", .help = "one end", .real = o.from, .count = 2},
        [TO] = {"to", .argument = "X,Y", .help = "and the other", .real = o.to, .count = 2},
        [RECT] = {"rect", .argument = "X0,Y0,X1,Y1", .help = "those whose boxes meet this",
                  .parse = dt_parse_rect, .context = &o.rect},
        [KEY] = {"key", .argument = "KEY", .help = "the one that `list` shows so",
                 .parse = parse_key, .context = &o.key},
        [JSON] = {"json", .help = "list one JSON object a line", .flag = &o.given[JSON]},
        [ALL] = {"all", .help = "remove every bridge", .flag = &o.given[ALL]},
    };
    for (size_t i = 0; i < OPTIONS; i++)
        options[i].given = &o.given[i];
    const dt_usage usage = {"dtctl bridges",
                            "DIR ACTION",
                            "Lays, lists or removes bridges, at every linked site.",
                            details,
                            options,
                            2,
                            2};
    dt_options_parse(&usage, argc, argv);
    const action *chosen = action_named(&usage, actions, argv[1]);
    if (chosen->run == remove_chosen && o.given[ALL] == (o.given[RECT] || o.given[KEY]))
        dt_options_refuse(&usage, "remove needs --key or --rect, or else --all");

    dt_error error;
    o.site = argv[0];
    dt_status status = site_terrain(o.site, &o.terrain, &error);
    if (status == DT_OK)
        status = chosen->run(&o, &error);
    dt_terrain_log_off(o.fluid);
    dt_terrain_log_off(o.terrain);
    dt_buffer_free(&o.bridges);
    return exit_status(status, &error);
}
