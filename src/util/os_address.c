#define _GNU_SOURCE /* getifaddrs */
#include "util/os_address.h"

#include "util/text.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

static uint32_t host_of(const struct sockaddr *system)
{
    struct sockaddr_in address;
    memcpy(&address, system, sizeof address);
    return ntohl(address.sin_addr.s_addr);
}

bool dt_host_parse(const char *text, uint32_t *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, text, &address) != 1)
        return false;
    *host = ntohl(address.s_addr);
    return true;
}

dt_status dt_host_resolve(const char *text, uint32_t *host, dt_error *error)
{
    if (dt_host_parse(text, host))
        return DT_OK;
    /* The resolver would read "10.1" or "010.0.0.1" as some other address. */
    if (text[strspn(text, "0123456789.")] == '\0' || strpbrk(text, " \t/:"))
        return dt_fail(error, DT_INVALID,
                       "\"%s\" is not an IPv4 address, such as 127.0.0.1, or a host's name", text);

    struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM}, *found;
    int failure = getaddrinfo(text, NULL, &wanted, &found);
    if (failure)
        return dt_fail(error, DT_NOT_FOUND, "cannot find an IPv4 address for \"%s\": %s", text,
                       gai_strerror(failure));
    *host = host_of(found->ai_addr);
    freeaddrinfo(found);
    return DT_OK;
}

dt_status dt_field_parse_host(void *host, char *text, dt_error *error)
{
    return dt_host_resolve(text, host, error);
}

dt_status dt_address_resolve(const char *text, dt_address *address, dt_error *error)
{
    const char *colon = strrchr(text, ':');
    if (!colon && text[strspn(text, "0123456789")] != '\0')
        return dt_host_resolve(text, &address->host, error);

    const char *digits = colon ? colon + 1 : text;
    int64_t port;
    if (!dt_parse_integer(digits, &port) || port < 1 || port > UINT16_MAX)
        return dt_fail(error, DT_INVALID, "\"%s\" is not a port; ports run from 1 to 65535",
                       digits);
    if (colon && colon > text) {
        char host[256];
        snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
        DT_TRY(dt_host_resolve(host, &address->host, error));
    }
    address->port = (uint16_t)port;
    return DT_OK;
}

dt_status dt_field_parse_address(void *address, char *text, dt_error *error)
{
    return dt_address_resolve(text, address, error);
}

char *dt_host_format(char text[DT_HOST_BYTES], uint32_t host)
{
    snprintf(text, DT_HOST_BYTES, "%u.%u.%u.%u", host >> 24, host >> 16 & 255, host >> 8 & 255,
             host & 255);
    return text;
}

char *dt_address_format(char text[DT_ADDRESS_BYTES], dt_address address)
{
    char host[DT_HOST_BYTES];
    snprintf(text, DT_ADDRESS_BYTES, "%s:%u", dt_host_format(host, address.host), address.port);
    return text;
}

/* The network that has a broadcast address, where `host` is that or else our own address. */
static bool find_network(uint32_t host, bool as_broadcast, dt_network *network)
{
    struct ifaddrs *cards;
    if (getifaddrs(&cards) != 0)
        return false;
    bool found = false;
    for (const struct ifaddrs *card = cards; card && !found; card = card->ifa_next) {
        if (!card->ifa_addr || !card->ifa_netmask || card->ifa_addr->sa_family != AF_INET)
            continue;
        *network = (dt_network){host_of(card->ifa_addr), host_of(card->ifa_netmask)};
        /* Networks of one or two addresses have no broadcast. */
        found = ~network->netmask > 1 &&
                host == (network->host | (as_broadcast ? ~network->netmask : 0));
    }
    freeifaddrs(cards);
    return found;
}

bool dt_host_is_broadcast(uint32_t host, dt_network *network)
{
    dt_network found = {0};
    if (host == DT_HOST_LOOPBACK_BROADCAST)
        found = (dt_network){DT_HOST_LOOPBACK, UINT32_C(0xFF000000)};
    else if (host != DT_HOST_BROADCAST && !find_network(host, true, &found))
        return false;
    if (network)
        *network = found;
    return true;
}

uint32_t dt_host_broadcast_of(uint32_t own)
{
    dt_network network;
    return find_network(own, false, &network) ? network.host | ~network.netmask : DT_HOST_BROADCAST;
}
