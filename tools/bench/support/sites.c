#include "sites.h"

#include "bench.h"

#include "util/file.h"
#include "util/json_reader.h"
#include "util/os_udp.h"

#include <math.h>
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

dt_terrain *bench_site_up(const char *folder)
{
    bench_afterwards("dtctl down %s", folder);
    bench_run("dtctl up %s --dtr none", folder);
    dt_logon logon = dt_logon_default("bench");
    logon.site = folder;
    dt_terrain *terrain;
    bench_must(dt_terrain_log_on(&logon, &terrain, &bench_error));
    return terrain;
}

double bench_status_number(dt_terrain *terrain, const char *part, const char *name)
{
    char *text;
    dt_json_document status;
    bench_must(dt_client_status(dt_terrain_client(terrain), &text, &bench_error));
    bench_must(dt_json_parse(&status, text, strlen(text), "status", &bench_error));
    const dt_json *object = part ? dt_json_member(status.root, part) : status.root;
    double number = dt_json_number(dt_json_member(object, name), NAN);
    dt_json_free(&status);
    free(text);
    return number;
}

size_t bench_site_pids(const char *folder, pid_t pids[BENCH_MAX_PIDS])
{
    size_t count = 0;
    bench_run("dtctl status %s --json >status.json", folder);
    dt_buffer text = {0};
    dt_json_document status;
    bench_must(dt_file_read("status.json", SIZE_MAX, &text, &bench_error));
    bench_must(dt_json_parse(&status, (char *)text.data, text.size, "status", &bench_error));
    const dt_json *supervisor = dt_json_member(status.root, "supervisor");
    pids[count++] = (pid_t)dt_json_number(dt_json_member(supervisor, "pid"), 0);
    DT_JSON_EACH (process, dt_json_member(status.root, "processes"))
        if (count < BENCH_MAX_PIDS)
            pids[count++] = (pid_t)dt_json_number(dt_json_member(process, "pid"), 0);
    dt_json_free(&status);
    dt_buffer_free(&text);
    return count;
}
