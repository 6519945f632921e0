#include "sites.h"

#include "bench.h"

#include "util/file.h"
#include "util/json_reader.h"
#include "util/os_udp.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

int bench_free_port(void)
{
    for (;;) {
        dt_udp first, second;
        dt_udp_options options = {.local = {DT_HOST_LOOPBACK, 0}};
        bench_must(dt_udp_open(&first, &options, &bench_error));
        int port = first.local.port;
        options.local.port = (uint16_t)(port + 1);
        bool both = dt_udp_open(&second, &options, NULL) == DT_OK;
        dt_udp_close(&first);
        if (both) {
            dt_udp_close(&second);
            return port;
        }
    }
}

int bench_site_init(const char *folder, const char *options, ...)
{
    char text[1024];
    va_list values;
    va_start(values, options);
    vsnprintf(text, sizeof text, options, values);
    va_end(values);
    int port = bench_free_port();
    bench_run("dtctl init %s %s --dis 127.255.255.255:%d >/dev/null", folder, text, port);
    return port;
}

int bench_pair_init(const char *first, const char *second, const char *options)
{
    int here = bench_free_port(), there = bench_free_port();
    int port = bench_site_init(first, "%s --listen %d --link 127.0.0.1:%d", options, here, there);
    bench_site_init(second, "--like %s --listen %d --link 127.0.0.1:%d", first, there, here);
    return port;
}

/* ---- Status ---- */

static const dt_json *part_named(const dt_json *parent, const char *name)
{
    DT_JSON_EACH (element, parent)
        if (strcmp(dt_json_text(dt_json_member(element, "name"), ""), name) == 0)
            return element;
    return dt_json_member(parent, name);
}

static double number_at(const dt_json *value, const char *path)
{
    char names[128], *rest;
    snprintf(names, sizeof names, "%s", path);
    for (char *name = strtok_r(names, "/", &rest); name && value; name = strtok_r(NULL, "/", &rest))
        value = part_named(value, name);
    return dt_json_number(value, 0);
}

typedef struct report {
    dt_buffer text;
    dt_json_document json;
} report;

static void report_read(report *r, const char *folder)
{
    *r = (report){0};
    bench_run("dtctl status %s --json >status.json", folder);
    bench_must(dt_file_read("status.json", SIZE_MAX, &r->text, &bench_error));
    bench_must(dt_json_parse(&r->json, (char *)r->text.data, r->text.size, "status", &bench_error));
}

static void report_free(report *r)
{
    dt_json_free(&r->json);
    dt_buffer_free(&r->text);
}

double bench_site_status(const char *folder, const char *path)
{
    report status;
    report_read(&status, folder);
    double number = number_at(status.json.root, path);
    report_free(&status);
    return number;
}

double bench_status(dt_client *client, const char *path)
{
    char *text;
    dt_json_document status;
    bench_must(dt_client_status(client, &text, &bench_error));
    bench_must(dt_json_parse(&status, text, strlen(text), "status", &bench_error));
    double number = number_at(status.root, path);
    dt_json_free(&status);
    free(text);
    return number;
}

/* ---- Processes ---- */

bench_site bench_site_up(const char *folder, const char *dtrs)
{
    bench_afterwards("[ ! -d %s ] || dtctl down %s", folder, folder);
    bench_run("dtctl up %s %s%s", folder, dtrs ? "--dtr " : "", dtrs ? dtrs : "");
    report status;
    report_read(&status, folder);
    bench_site site = {folder, {(pid_t)number_at(status.json.root, "supervisor/pid")}, 1};
    DT_JSON_EACH (process, dt_json_member(status.json.root, "processes")) {
        bench_require(site.pid_count < BENCH_MAX_PIDS, "the site has too many processes");
        site.pids[site.pid_count++] = (pid_t)number_at(process, "pid");
    }
    report_free(&status);
    return site;
}

void bench_site_down(const bench_site *site)
{
    bench_run("dtctl down %s", site->folder);
}

double bench_site_cpu_seconds(const bench_site *site)
{
    double total = 0;
    for (size_t i = 0; i < site->pid_count; i++)
        total += bench_cpu_seconds(site->pids[i]);
    return total;
}

double bench_site_megabytes(const bench_site *site, const char *file, const char *label)
{
    double total = 0;
    for (size_t i = 0; i < site->pid_count; i++)
        total += bench_megabytes(site->pids[i], file, label);
    return total;
}

/* ---- Clients ---- */

dt_logon bench_logon(const char *folder)
{
    dt_logon logon = dt_logon_default("bench");
    logon.site = folder;
    return logon;
}

dt_terrain *bench_log_on(const char *folder)
{
    dt_logon logon = bench_logon(folder);
    dt_terrain *terrain;
    bench_must(dt_terrain_log_on(&logon, &terrain, &bench_error));
    return terrain;
}

dt_terrain *bench_terrain_up(const char *folder)
{
    bench_site_up(folder, "none");
    return bench_log_on(folder);
}

pid_t bench_service_pid(dt_terrain *terrain)
{
    return (pid_t)bench_status(dt_terrain_client(terrain), "pid");
}

void bench_await_news(dt_terrain *terrain)
{
    dt_client *client = dt_terrain_client(terrain);
    bench_must(dt_client_wait(&client, 1, 10000, &bench_error));
    for (dt_hey_you news; dt_terrain_hey_you(terrain, &news, NULL) == DT_OK;)
        continue;
}

uint64_t bench_digest(const dtdb *ground)
{
    uint64_t digest;
    bench_must(dtdb_digest(ground, DTDB_WHOLE_GROUND, &digest, &bench_error));
    return digest;
}
