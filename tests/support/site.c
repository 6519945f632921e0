#include "support/site.h"

#include "util/config.h"
#include "util/os_udp.h"
#include "util/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/sem.h>
#include <sys/shm.h>

#define FORMAT_INTO(text, format)                                                                  \
    do {                                                                                           \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        vsnprintf(text, sizeof(text), format, values);                                             \
        va_end(values);                                                                            \
    } while (0)

int site_init(const char *dir, const char *options, ...)
{
    char text[4096];
    FORMAT_INTO(text, options);
    int port = free_port();
    RUN("dtctl init '%s' --dis 127.255.255.255:%d %s", dir, port, text);
    afterwards("dtctl down '%s'", dir);
    return port;
}

int site_up(const char *dir, const char *options, ...)
{
    char text[4096];
    FORMAT_INTO(text, options);
    int port = site_init(dir, "%s", text);
    RUN("dtctl up '%s' --dtr crater", dir);
    return port;
}

static dt_logon logon_to(const char *dir)
{
    dt_logon logon = dt_logon_default("test");
    logon.site = dir;
    logon.start_wait_ms = 20000;
    return logon;
}

dt_terrain *site_terrain(const char *dir)
{
    dt_logon logon = logon_to(dir);
    dt_terrain *terrain;
    CHECK_OK(dt_terrain_log_on(&logon, &terrain, &test_error));
    return terrain;
}

dt_terrain *site_fluid(const char *dir)
{
    dt_logon logon = logon_to(dir);
    dt_terrain *fluid;
    CHECK_OK(dt_fluid_log_on(&logon, &fluid, &test_error));
    return fluid;
}

dt_entities *site_entities(const char *dir)
{
    dt_logon logon = logon_to(dir);
    dt_entities *entities;
    CHECK_OK(dt_entities_log_on(&logon, &entities, &test_error));
    return entities;
}

double site_query(const char *dir, const char *layer, double x, double y)
{
    const char *printed = RUN("dtctl query '%s' --layer %s %.17g %.17g", dir, layer, x, y);
    char *end;
    double value = strtod(printed, &end);
    CHECK_TEXT(end, "\n");
    return value;
}

static const dt_json *step_into(const dt_json *parent, const char *step)
{
    if (!parent || parent->kind != DT_JSON_ARRAY)
        return dt_json_member(parent, step);
    int64_t index = -1;
    dt_parse_integer(step, &index);
    DT_JSON_EACH (element, parent)
        if (index-- == 0 || strcmp(dt_json_text(dt_json_member(element, "name"), ""), step) == 0)
            return element;
    return NULL;
}

const dt_json *site_status(const char *dir, const char *path, ...)
{
    static dt_json_document document;
    char steps[512];
    FORMAT_INTO(steps, path);
    const char *printed = shell("dtctl status '%s' --json", dir)->out;
    dt_json_free(&document);
    CHECK_OK(dt_json_parse(&document, printed, strlen(printed), "status", &test_error));
    const dt_json *value = document.root;
    for (char *rest, *step = strtok_r(steps, "/", &rest); step; step = strtok_r(NULL, "/", &rest))
        value = step_into(value, step);
    return value;
}

pid_t site_pid(const char *dir, const char *program)
{
    const char *within = strcmp(program, "supervisor") == 0 ? "" : "processes/";
    return (pid_t)dt_json_number(site_status(dir, "%s%s/pid", within, program), 0);
}

double site_counter(const char *dir, const char *client, const char *counter)
{
    return dt_json_number(site_status(dir, "terrain/clients/%s/counters/%s", client, counter), 0);
}

static int objects_under(int32_t key)
{
    return (shmget(key, 0, 0) >= 0) + (semget(key, 0, 0) >= 0);
}

static int objects_of(const char *dir, const char *file, const char *heading)
{
    char path[DT_PATH_BYTES];
    int32_t control = 0, next = 0, delta = 0;
    const dt_field fields[] = {
        {"controlShmkey", .parse = dt_config_parse_key, .context = &control, .required = true},
        {"nextShmkey", .parse = dt_config_parse_key, .context = &next, .required = true},
        {"deltaShmkey", .parse = dt_config_parse_key, .context = &delta, .required = true},
        {0},
    };
    CHECK_OK(dt_path_join(path, dir, file, &test_error));
    CHECK_OK(
        dt_config_read(&(dt_config){path, heading, fields, .skip_unknown = true}, &test_error));
    int count = objects_under(control);
    for (int32_t i = 0; i < 1024; i++)
        count += objects_under(next + i * delta);
    return count;
}

int site_ipc_objects(const char *dir)
{
    char path[DT_PATH_BYTES];
    bool has_water = dt_path_join(path, dir, "fserv.cfg", NULL) == DT_OK && file_exists(path);
    return objects_of(dir, "tserv.cfg", "TSERV_CONFIG_FILE") +
           (has_water ? objects_of(dir, "fserv.cfg", "FSERV_CONFIG_FILE") : 0) +
           objects_of(dir, "eserv.cfg", "ESERV_CONFIG_FILE");
}

void site_send(int port, const void *bytes, size_t size)
{
    dt_udp udp;
    const dt_udp_options options = {.local = {DT_HOST_LOOPBACK, 0}, .broadcast = true};
    CHECK_OK(dt_udp_open(&udp, &options, &test_error));
    dt_address to = {DT_HOST_LOOPBACK_BROADCAST, (uint16_t)port};
    CHECK_OK(dt_udp_send(&udp, to, bytes, size, &test_error));
    dt_udp_close(&udp);
}

void site_shoot(int port, shot fired)
{
    bool explosion = fired.explosion_kg > 0;
    uint8_t pdu[104] = {explosion ? 7 : 6, fired.exercise ? fired.exercise : 1, 3, 2};
    dt_store_be16(pdu + 8, sizeof pdu);
    pdu[10] = explosion ? 0x20 : 0;
    const uint8_t shooter[] = {0, 9, 0, 9, 0, 1};
    memcpy(pdu + 12, shooter, 6);
    memcpy(pdu + 30, shooter, 4);
    dt_store_be16(pdu + 34, fired.event);

    /* Near latitude 0, longitude 0 the geocentric axes are up, east and north. */
    const double place[2][3] = {{6378137 + fired.z, fired.x, fired.y}, {fired.x, fired.y, fired.z}};
    for (size_t i = 0; i < 3; i++)
        dt_store_be64(pdu + 48 + 8 * i, dt_double_bits(place[fired.in_degrees][i]));
    dt_dis_type type = fired.munition.kind ? fired.munition : (dt_dis_type){2, 9, 225, 2, 14, 2, 0};
    const uint8_t fields[] = {type.kind,          type.domain,   type.country >> 8,
                              type.country & 255, type.category, type.subcategory,
                              type.specific,      type.extra};
    memcpy(pdu + 72, fields, sizeof fields);
    dt_store_be32(pdu + 84, dt_float_bits(fired.explosion_kg));
    pdu[100] = fired.result ? fired.result : 3;
    site_send(port, pdu, sizeof pdu);
}
