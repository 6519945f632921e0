/* dtvis: the report's Visualizer, as a page in a browser. docs/reference/viewer.md is its manual.
 *
 * The main thread (server.c) serves the page. Each open page is a viewer (viewer.c), with a thread
 * and log-ons of its own, so whatever it asks for holds up no other. */
#include "logons.h"
#include "server.h"
#include "tcp.h"

#include "util/key_options.h"
#include "util/log.h"
#include "util/options.h"
#include "util/wake.h"
#include "util/when.h"

#include <math.h>
#include <unistd.h>

static dt_status choose_first_moment(settings *chosen, dt_when time, dt_error *error)
{
    dt_history *history;
    int64_t time_us = 0;
    DT_TRY(dt_history_open(chosen->site, &history, error));
    dt_status status = dt_when_within(time, dt_history_span_now(history), &time_us, error);
    dt_history_close(history);
    chosen->first_seconds = (double)time_us / 1e6;
    return status;
}

static void print_address(const guard *g, dt_address address)
{
    char host[DT_HOST_BYTES];
    dt_host_format(host, address.host == DT_HOST_ANY ? DT_HOST_LOOPBACK : address.host);
    if (!dt_host_is_loopback(address.host))
        dt_log("warning: the page and its token cross the network unencrypted");
    printf("http://%s:%u/%s/\n", g->host_name ? g->host_name : host, address.port, g->token);
    fflush(stdout);
}

static dt_status serve(const settings *chosen, guard *g, dt_address address, dt_error *error)
{
    dt_status status = logons_try(chosen, error);
    if (status == DT_GONE)
        dt_log("%s; the page will wait for it", error->message);
    else
        DT_TRY(status);
    int listener, stop_fd;
    DT_TRY(dt_stop_signals_catch(&stop_fd, error));
    DT_TRY(guard_choose_token(g, error));
    DT_TRY(tcp_listen(&address, &listener, error));
    print_address(g, address);
    status = server_run(chosen, g, listener, stop_fd, error);
    close(listener);
    return status;
}

int main(int argc, char **argv)
{
    settings chosen = {.first_seconds = NAN};
    dt_when time = {0};
    guard g = {0};
    dt_address address = {DT_HOST_LOOPBACK, 0};
    int port = 0;
    bool check = false;
    const dt_field options[] = {
        {"site", .argument = "DIR", .text = &chosen.site, .help = "the site to show"},
        {"port", .argument = "N", .integer = &port, .max = UINT16_MAX, .help = "(a free one)"},
        {"listen", .argument = "ADDRESS[:PORT]", .parse = dt_field_parse_address,
         .context = &address, .help = "to be reached from other machines (127.0.0.1)"},
        {"host-name", .argument = "NAME", .text = &g.host_name,
         .help = "a name or address by which they reach this one"},
        {"read-only", .flag = &chosen.read_only, .help = "for observers: no tool changes anything"},
        DT_TIME_OPTION(&time),
        {"vehicle", .argument = "NAME|FILE", .parse = settings_add_vehicle, .context = &chosen,
         .help = "offer this one's mobility, not the built-in ones'; may repeat"},
        {"check", .flag = &check, .help = "only check vis.cfg"},
        {"page", .argument = "DIR", .text = &chosen.page_folder,
         .help = "serve the page from this folder, to work on it"},
        DT_TERRAIN_KEY_OPTION(&chosen.terrain_key),
        DT_FLUID_KEY_OPTION(&chosen.fluid_key),
        DT_ENTITY_KEY_OPTION(&chosen.entity_key),
        {0},
    };
    const dt_usage usage = {"dtvis",
                            "[VIS.CFG]",
                            "Serves a live 3-D view of a site, and prints the address to open.",
                            "With no file, it reads the site's vis.cfg if there is one.",
                            options,
                            0,
                            1};
    const char *path = dt_options_parse(&usage, argc, argv) == 1 ? argv[0] : NULL;
    address.port = port ? (uint16_t)port : address.port;
    if (time.form != DT_WHEN_UNSET && !chosen.site)
        dt_options_refuse(&usage, "--time needs --site, since a history is a site's");

    dt_error error;
    dt_status status =
        settings_load(&chosen, path, check ? dt_log_checker() : dt_log_observer(), &error);
    if (status == DT_OK && time.form != DT_WHEN_UNSET)
        status = choose_first_moment(&chosen, time, &error);
    if (status == DT_OK && !check)
        status = serve(&chosen, &g, address, &error);
    settings_free(&chosen);
    return status == DT_OK ? 0 : dt_log_failure(&error);
}
