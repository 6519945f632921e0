/* A ground service's place in the network: its settings, and the sockets that they call for. */
#ifndef DT_GROUND_LINKS_H
#define DT_GROUND_LINKS_H

#include "services/replica/replica.h"
#include "services/skeleton/service.h"

#define DT_MAX_BROADCAST_LINKS 16

/* A link as the file has it. */
typedef struct dt_link_line {
    int key, port;
    char host[256];
    unsigned line;
} dt_link_line;

/* Start from all zero. */
typedef struct dt_links {
    const dt_config *config; /* while it is being read */
    int mode;
    int up_key;
    bool up_key_given, listen_given;
    dt_address listen;
    dt_link_line lines[DT_MAX_LINKS];
    size_t line_count;
    int declared_count; /* by number_of_udp_links */
    bool count_declared;

    dt_link links[DT_MAX_LINKS];
    size_t count, up_link;

    /* The first is ours alone, and everything is sent from it. The rest hear broadcasts. */
    dt_udp sockets[1 + DT_MAX_BROADCAST_LINKS];
    size_t socket_count;
    dt_udp_inbox *inbox;
    uint64_t unsent;
} dt_links;

/* Adds netConfig, listen, link and their other spellings to a table. */
void dt_links_add_settings(dt_links *links, dt_field *fields);

/* Looks up the hosts, and notes what is wrong with the settings as a whole. */
void dt_links_check(dt_links *links, dt_config *config);

/* Opens nothing for a site with no link. */
dt_status dt_links_open(dt_links *links, dt_service *service, dt_error *error);
void dt_links_close(dt_links *links);

void dt_links_send(dt_links *links, dt_address to, const uint8_t *datagram, size_t size);
size_t dt_links_receive(dt_links *links, int fd, const dt_datagram **datagrams);

/* Adds "network". */
void dt_links_status(const dt_links *links, dt_json_writer *json);

#endif
