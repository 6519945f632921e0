#include "services/ground/links.h"

#include "services/replica/wire.h"
#include "util/lines.h"
#include "util/log.h"
#include "util/text.h"

#define RECEIVE_BYTES ((size_t)4 << 20)
#define BATCH 32

static dt_status parse_number(char *word, int min, int max, int *number, dt_error *error)
{
    return dt_field_store(&(dt_field){.integer = number, .min = min, .max = max}, word, error);
}

/* "MODE [UP_LINK_KEY]" */
static dt_status parse_mode(void *context, char *value, dt_error *error)
{
    dt_links *links = context;
    char *word = dt_next_word(&value);
    const dt_field mode = {.integer = &links->mode, .choices = dt_mode_names};
    DT_TRY(dt_field_store(&mode, word ? word : value, error));
    links->up_key_given = *value != '\0';
    return links->up_key_given ? parse_number(value, 0, INT32_MAX, &links->up_key, error) : DT_OK;
}

/* Makes "HOST PORT" of "HOST:PORT". */
static void part_at_colon(char *value)
{
    char *colon = strrchr(value, ':');
    if (colon)
        *colon = ' ';
}

/* "[ADDRESS] PORT" */
static dt_status parse_listen(void *context, char *value, dt_error *error)
{
    dt_links *links = context;
    part_at_colon(value);
    char *first = dt_next_word(&value);
    links->listen_given = true;
    links->listen.host = DT_HOST_LOOPBACK;
    if (!first)
        return dt_fail(error, DT_INVALID, "write an address and a port, such as 127.0.0.1 4000");
    if (*value)
        DT_TRY(dt_host_resolve(first, &links->listen.host, error));
    int port = 0;
    DT_TRY(parse_number(*value ? value : first, 1, 65535, &port, error));
    links->listen.port = (uint16_t)port;
    return DT_OK;
}

static dt_status parse_host(void *context, char *value, dt_error *error)
{
    dt_links *links = context;
    if (links->line_count == 0)
        return dt_fail(error, DT_INVALID, "it belongs after a link line");
    dt_link_line *line = &links->lines[links->line_count - 1];
    if (!dt_text_copy(line->host, sizeof line->host, value))
        return dt_fail(error, DT_INVALID, "the host's name is longer than 255 bytes");
    return DT_OK;
}

static dt_status parse_port(void *context, char *value, dt_error *error)
{
    dt_links *links = context;
    if (links->line_count == 0)
        return dt_fail(error, DT_INVALID,
                       "it belongs after a link line; `listen` sets this site's own port");
    return parse_number(value, 1, 65535, &links->lines[links->line_count - 1].port, error);
}

/* "KEY HOST PORT"; or "KEY" alone, with `address` and `port` lines to follow. */
static dt_status parse_link(void *context, char *value, dt_error *error)
{
    dt_links *links = context;
    if (links->line_count == DT_MAX_LINKS)
        return dt_fail(error, DT_INVALID,
                       "a site has at most %d links; use a broadcast link, or relays",
                       DT_MAX_LINKS);
    part_at_colon(value);
    char *key = dt_next_word(&value), *host = dt_next_word(&value);
    dt_link_line *line = &links->lines[links->line_count];
    *line = (dt_link_line){.line = links->config->line};
    if (!key || (host && !*value) || parse_number(key, 0, INT32_MAX, &line->key, NULL) != DT_OK)
        return dt_fail(error, DT_INVALID,
                       "write a key, a host and a port, such as 0 127.0.0.1 4000");
    links->line_count++;
    dt_status status = host ? parse_host(links, host, error) : DT_OK;
    if (host && status == DT_OK)
        status = parse_port(links, value, error);
    links->line_count -= status != DT_OK;
    return status;
}

void dt_links_add_settings(dt_links *links, dt_field *fields)
{
    const dt_field settings[] = {
        {"netConfig", .parse = parse_mode, .context = links},
        {"listen", .parse = parse_listen, .context = links},
        {"link", .parse = parse_link, .context = links, .repeats = true},
        {"address", .parse = parse_host, .context = links, .repeats = true},
        {"port", .parse = parse_port, .context = links, .repeats = true},
        {"number_of_udp_links", .integer = &links->declared_count, .max = DT_MAX_LINKS,
         .given = &links->count_declared},
        {0},
    };
    dt_fields_append(fields, settings);
}

static dt_status resolve(dt_links *links, size_t index, dt_error *error)
{
    const dt_link_line *line = &links->lines[index];
    if (!line->host[0] || !line->port)
        return dt_fail(error, DT_INVALID, "it lacks a host or a port");
    dt_link link = {.address.port = (uint16_t)line->port};
    DT_TRY(dt_host_resolve(line->host, &link.address.host, error));
    if (link.address.host == DT_HOST_ANY || dt_host_is_multicast(link.address.host))
        return dt_fail(error, DT_INVALID, "%s is neither a host nor a broadcast address",
                       line->host);
    dt_network network = {0};
    link.broadcast = dt_host_is_broadcast(link.address.host, &network);
    link.netmask = network.netmask;

    size_t broadcasts = link.broadcast;
    for (size_t i = 0; i < links->count; i++) {
        if (dt_address_equal(links->links[i].address, link.address))
            return dt_fail(error, DT_INVALID, "an earlier link goes to the same place; remove one");
        broadcasts += links->links[i].broadcast;
    }
    if (broadcasts > DT_MAX_BROADCAST_LINKS)
        return dt_fail(error, DT_INVALID, "a site has at most %d broadcast links",
                       DT_MAX_BROADCAST_LINKS);
    for (size_t i = 0; i < index; i++)
        if (links->lines[i].key == line->key)
            return dt_fail(error, DT_INVALID, "line %u has the same key; give each link its own",
                           links->lines[i].line);
    if (links->listen_given && dt_host_is_loopback(links->listen.host) &&
        !dt_host_is_loopback(link.address.host))
        return dt_fail(
            error, DT_INVALID,
            "%s cannot be reached from loopback; give `listen` this machine's address on "
            "that network, or 0.0.0.0",
            line->host);
    links->links[links->count++] = link;
    return DT_OK;
}

static void check_way_up(dt_links *links, dt_config *config)
{
    while (links->up_key_given && links->up_link < links->count &&
           links->lines[links->up_link].key != links->up_key)
        links->up_link++;
    if (links->up_link == links->count)
        dt_config_fault(config, 0, "a %s needs a link that leads to the server%s",
                        dt_mode_names[links->mode],
                        links->up_key_given ? ", and none has the key that netConfig names" : "");
    else if (links->links[links->up_link].broadcast)
        dt_config_fault(config, links->lines[links->up_link].line,
                        "link: the way to the server must name its host, not a broadcast address");
}

void dt_links_check(dt_links *links, dt_config *config)
{
    unsigned faults_before = config->faults;
    for (size_t i = 0; i < links->line_count; i++) {
        dt_error error;
        if (resolve(links, i, &error) != DT_OK)
            dt_config_fault(config, links->lines[i].line, "link: %s", error.message);
    }
    if (links->count_declared && (size_t)links->declared_count != links->line_count)
        dt_config_fault(config, 0, "number_of_udp_links is %d, and there are %zu links",
                        links->declared_count, links->line_count);
    if (config->faults == faults_before && (links->mode == DT_CLIENT || links->mode == DT_RELAY))
        check_way_up(links, config);

    /* As in the report, both ends use the link's port. */
    if (links->listen_given || links->count == 0)
        return;
    links->listen = (dt_address){DT_HOST_LOOPBACK, links->links[0].address.port};
    for (size_t i = 0; i < links->count; i++)
        if (!dt_host_is_loopback(links->links[i].address.host))
            links->listen.host = DT_HOST_ANY;
}

static dt_status open_socket(dt_links *links, dt_service *service, dt_address local, bool shared,
                             dt_error *error)
{
    dt_udp_options options = {
        .local = local, .shared = shared, .broadcast = true, .receive_bytes = RECEIVE_BYTES};
    dt_udp *udp = &links->sockets[links->socket_count];
    DT_TRY(dt_udp_open(udp, &options, error));
    links->socket_count++;
    return dt_service_watch(service, udp->fd, error);
}

dt_status dt_links_open(dt_links *links, dt_service *service, dt_error *error)
{
    if (!links->listen_given && links->count == 0)
        return DT_OK;
    links->inbox = dt_udp_inbox_create(BATCH, DT_WIRE_MAX_BYTES + 1);
    if (!links->inbox)
        return dt_fail_memory(error);
    dt_status status = open_socket(links, service, links->listen, false, error);
    for (size_t i = 0; i < links->count && status == DT_OK; i++) {
        dt_address address = links->links[i].address;
        bool heard_already =
            links->listen.host == DT_HOST_ANY && links->listen.port == address.port;
        if (links->links[i].broadcast && !heard_already)
            status = open_socket(links, service, address, true, error);
    }
    if (status != DT_OK)
        dt_error_prefix(error, "%s: listen or link: ", dt_service_config_path(service));
    return status;
}

void dt_links_close(dt_links *links)
{
    while (links->socket_count > 0)
        dt_udp_close(&links->sockets[--links->socket_count]);
    dt_udp_inbox_free(links->inbox);
    links->inbox = NULL;
}

/* What cannot be sent is as good as lost, and repair mends it. */
void dt_links_send(dt_links *links, dt_address to, const uint8_t *datagram, size_t size)
{
    dt_error error;
    if (dt_udp_send(&links->sockets[0], to, datagram, size, &error) != DT_OK &&
        links->unsent++ == 0)
        dt_log("warning: %s; from now on this is only counted", error.message);
}

size_t dt_links_receive(dt_links *links, int fd, const dt_datagram **datagrams)
{
    for (size_t i = 0; i < links->socket_count; i++)
        if (links->sockets[i].fd == fd)
            return dt_udp_receive(&links->sockets[i], links->inbox, datagrams);
    return 0;
}

void dt_links_status(const dt_links *links, dt_json_writer *json)
{
    char address[DT_ADDRESS_BYTES];
    dt_json_begin_object(json, "network");
    dt_json_put_text(json, "listen",
                     links->socket_count ? dt_address_format(address, links->listen) : NULL);
    dt_json_put_count(json, "links", links->count);
    dt_json_put_count(json, "unsent", links->unsent);
    dt_json_end_object(json);
}
