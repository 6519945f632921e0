/* No socket here binds 0.0.0.0. That would hear every network of the machine, and would take
 * unicast away from the other programs on the port. */
#include "services/entity/network.h"

static dt_status listen_on(dt_dis_network *network, const dt_dis_addresses *addresses,
                           uint32_t host, dt_error *error)
{
    for (size_t i = 0; i < network->ear_count; i++)
        if (network->ears[i].local.host == host)
            return DT_OK;
    dt_udp_options options = {.local = {host, network->to.port},
                              .shared = true,
                              .interface = network->out.local.host,
                              .receive_bytes = (size_t)addresses->receive_bytes};
    DT_TRY(dt_udp_open(&network->ears[network->ear_count], &options, error));
    network->ear_count++;
    return DT_OK;
}

static dt_status listen_for_address(dt_dis_network *network, const dt_dis_addresses *addresses,
                                    dt_error *error)
{
    uint32_t address = addresses->address;
    if (dt_host_is_multicast(address)) {
        network->delivery = "multicast";
        return listen_on(network, addresses, address, error);
    }
    if (dt_host_is_broadcast(address, NULL)) {
        network->delivery = "broadcast";
        DT_TRY(listen_on(network, addresses, address, error));
        if (dt_host_is_loopback(address))
            return DT_OK;
        /* Some simulators use the network's own broadcast address, and some 255.255.255.255. */
        uint32_t other = address == DT_HOST_BROADCAST
                             ? dt_host_broadcast_of(network->out.local.host)
                             : DT_HOST_BROADCAST;
        return listen_on(network, addresses, other, error);
    }
    network->delivery = "unicast";
    bool own = dt_host_is_loopback(address) && !addresses->interface;
    return listen_on(network, addresses, own ? address : network->out.local.host, error);
}

dt_status dt_dis_network_open(dt_dis_network *network, const dt_dis_addresses *addresses,
                              dt_error *error)
{
    uint32_t from = addresses->interface;
    if (!from)
        DT_TRY(dt_host_route(addresses->address, &from, error));
    if (!from)
        return dt_fail(error, DT_INVALID, "no network card leads there; set `interface`");
    network->to = (dt_address){addresses->address, (uint16_t)addresses->port};
    dt_udp_options options = {.local = {from, 0}, .broadcast = true, .interface = from};
    if (dt_host_is_multicast(addresses->address))
        options.multicast_hops = addresses->multicast_hops;
    DT_TRY(dt_udp_open(&network->out, &options, error));
    network->open = true;

    DT_TRY(listen_for_address(network, addresses, error));
    for (size_t i = 0; i < addresses->listen_count; i++)
        DT_TRY(listen_on(network, addresses, addresses->listens[i], error));
    return DT_OK;
}

void dt_dis_network_close(dt_dis_network *network)
{
    if (network->open)
        dt_udp_close(&network->out);
    for (size_t i = 0; i < network->ear_count; i++)
        dt_udp_close(&network->ears[i]);
    *network = (dt_dis_network){0};
}
