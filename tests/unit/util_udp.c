#include "support/shell.h"
#include "util/os_udp.h"

#include <poll.h>

static dt_udp opened(dt_udp_options options)
{
    dt_udp udp;
    CHECK_OK(dt_udp_open(&udp, &options, &test_error));
    return udp;
}

static dt_udp sender(void)
{
    return opened((dt_udp_options){.local = {DT_HOST_LOOPBACK, 0}, .broadcast = true});
}

static const dt_datagram *next_datagram(const dt_udp *udp, dt_udp_inbox *inbox)
{
    const dt_datagram *datagram;
    CHECK_EQ(poll(&(struct pollfd){.fd = udp->fd, .events = POLLIN}, 1, 5000), 1);
    CHECK_EQ(dt_udp_receive(udp, inbox, &datagram), 1);
    return datagram;
}

TEST(an_address_may_give_a_host_a_port_or_both)
{
    dt_address address = {1, 2};
    char text[DT_ADDRESS_BYTES];
    CHECK_OK(dt_address_resolve("127.0.0.9:3001", &address, &test_error));
    CHECK_TEXT(dt_address_format(text, address), "127.0.0.9:3001");
    CHECK_OK(dt_address_resolve("77", &address, &test_error));
    CHECK_TEXT(dt_address_format(text, address), "127.0.0.9:77");
    CHECK_OK(dt_address_resolve("localhost", &address, &test_error));
    CHECK_TEXT(dt_address_format(text, address), "127.0.0.1:77");

    CHECK_REFUSED(dt_address_resolve("127.0.0.1:65536", &address, &test_error), DT_INVALID, "port");
    CHECK_REFUSED(dt_address_resolve("127.1:80", &address, &test_error), DT_INVALID, "IPv4");
    CHECK_REFUSED(dt_address_resolve("", &address, &test_error), DT_INVALID, "port");
}

TEST(loopback_has_a_broadcast_address)
{
    dt_network network;
    CHECK(dt_host_is_broadcast(DT_HOST_LOOPBACK_BROADCAST, &network));
    CHECK_EQ(network.netmask, 0xFF000000);
    CHECK(!dt_host_is_broadcast(DT_HOST_LOOPBACK, NULL));
}

static void check_all_on_a_shared_port_hear(dt_udp out, uint32_t host)
{
    dt_udp_inbox *inbox = dt_udp_inbox_create(4, 64);
    dt_udp_options options = {
        .local = {host, (uint16_t)free_port()}, .shared = true, .interface = DT_HOST_LOOPBACK};
    dt_udp listeners[] = {opened(options), opened(options)};
    CHECK_OK(dt_udp_send(&out, options.local, "hey", 4, &test_error));
    for (size_t k = 0; k < DT_COUNT(listeners); k++) {
        const dt_datagram *datagram = next_datagram(&listeners[k], inbox);
        CHECK_TEXT((const char *)datagram->bytes, "hey");
        CHECK(dt_address_equal(datagram->from, out.local) && !datagram->cut);
    }
    dt_udp_inbox_free(inbox);
}

TEST(every_udp_socket_on_a_shared_port_hears_a_broadcast)
{
    check_all_on_a_shared_port_hear(sender(), DT_HOST_LOOPBACK_BROADCAST);
}

TEST(every_udp_socket_on_a_shared_port_hears_a_multicast)
{
    dt_udp_options options = {
        {DT_HOST_LOOPBACK}, .interface = DT_HOST_LOOPBACK, .multicast_hops = 1};
    check_all_on_a_shared_port_hear(opened(options), 0xEFFF0102);
}

TEST(a_udp_port_that_is_not_shared_is_refused_by_name)
{
    dt_udp first = sender(), second;
    dt_udp_options options = {.local = first.local, .shared = true};
    CHECK_REFUSED(dt_udp_open(&second, &options, &test_error), DT_CONFLICT, "does not share");
    CHECK_EQ(second.fd, -1);
}

TEST(an_overlong_datagram_is_marked_as_cut)
{
    dt_udp_inbox *inbox = dt_udp_inbox_create(4, 8);
    dt_udp udp = sender();
    CHECK_OK(dt_udp_send(&udp, udp.local, "123456789", 9, &test_error));
    const dt_datagram *datagram = next_datagram(&udp, inbox);
    CHECK(datagram->cut && datagram->size == 8);
    CHECK_EQ(dt_udp_receive(&udp, inbox, &datagram), 0);
    dt_udp_inbox_free(inbox);
}
