#define _GNU_SOURCE /* recvmmsg, SO_REUSEPORT, ip_mreq */
#include "util/os_udp.h"

#include "util/clock.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#if defined(__linux__) && !defined(DT_PORTABLE)
#define LINUX_CALLS 1
#else
#define LINUX_CALLS 0
#endif

static struct sockaddr_in to_system(dt_address address)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr = {htonl(address.host)}};
}

static dt_address from_system(const void *system)
{
    struct sockaddr_in address;
    memcpy(&address, system, sizeof address);
    return (dt_address){ntohl(address.sin_addr.s_addr), ntohs(address.sin_port)};
}

static bool set_option(int fd, int level, int name, int value)
{
    return setsockopt(fd, level, name, &value, sizeof value) == 0;
}

static bool read_local_address(int fd, dt_address *local)
{
    struct sockaddr_in address = {0};
    socklen_t size = sizeof address;
    bool known = getsockname(fd, (struct sockaddr *)&address, &size) == 0;
    *local = from_system(&address);
    return known;
}

dt_status dt_host_route(uint32_t host, uint32_t *from, dt_error *error)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    if (fd < 0)
        return dt_fail_errno(error, "cannot make a UDP socket");
    struct sockaddr_in to = to_system((dt_address){host, 9});
    dt_address local = {0};
    dt_status status = DT_OK;
    char text[DT_HOST_BYTES];
    if (!set_option(fd, SOL_SOCKET, SO_BROADCAST, 1) ||
        connect(fd, (struct sockaddr *)&to, sizeof to) != 0 || !read_local_address(fd, &local))
        status = dt_fail_errno(error, "no route to %s", dt_host_format(text, host));
    close(fd);
    *from = local.host;
    return status;
}

/* A port is shared only among sockets that all set one same option, and programs differ in which
 * they choose. Setting both suits either. */
static bool share_port(int fd)
{
#ifdef SO_REUSEPORT
    set_option(fd, SOL_SOCKET, SO_REUSEPORT, 1);
#endif
    return set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
}

static dt_status set_options(dt_udp *udp, const dt_udp_options *options, dt_error *error)
{
    int fd = udp->fd, granted = 0;
    int wanted =
        options->receive_bytes < INT32_MAX / 2 ? (int)options->receive_bytes : INT32_MAX / 2;
    socklen_t size = sizeof granted;
    if (fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 || fcntl(fd, F_SETFL, O_NONBLOCK) != 0 ||
        (options->shared && !share_port(fd)) ||
        (options->broadcast && !set_option(fd, SOL_SOCKET, SO_BROADCAST, 1)) ||
        (wanted && !set_option(fd, SOL_SOCKET, SO_RCVBUF, wanted)) ||
        getsockopt(fd, SOL_SOCKET, SO_RCVBUF, &granted, &size) != 0)
        return dt_fail_errno(error, "cannot set up a UDP socket");
    udp->receive_bytes = (size_t)granted;
    return DT_OK;
}

static dt_status bind_to(dt_udp *udp, dt_address local, dt_error *error)
{
    struct sockaddr_in address = to_system(local);
    if (bind(udp->fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        read_local_address(udp->fd, &udp->local))
        return DT_OK;
    char text[DT_ADDRESS_BYTES];
    if (errno == EADDRINUSE)
        return dt_fail(error, DT_CONFLICT,
                       "UDP port %s is held by a program that does not share it; stop that "
                       "program, or choose another port",
                       dt_address_format(text, local));
    if (errno == EADDRNOTAVAIL)
        return dt_fail(error, DT_INVALID,
                       "%s is not an address of this machine; `ip address` lists them",
                       dt_host_format(text, local.host));
    return dt_fail_errno(error, "cannot bind UDP port %s", dt_address_format(text, local));
}

static dt_status set_multicast(int fd, const dt_udp_options *options, dt_error *error)
{
    struct ip_mreq group = {.imr_multiaddr = {htonl(options->local.host)},
                            .imr_interface = {htonl(options->interface)}};
    unsigned char hops = (unsigned char)options->multicast_hops;
    char text[DT_HOST_BYTES];
    if (hops > 0 && (setsockopt(fd, IPPROTO_IP, IP_MULTICAST_TTL, &hops, sizeof hops) != 0 ||
                     setsockopt(fd, IPPROTO_IP, IP_MULTICAST_IF, &group.imr_interface,
                                sizeof group.imr_interface) != 0))
        return dt_fail_errno(error, "cannot use the interface %s",
                             dt_host_format(text, options->interface));
    if (!dt_host_is_multicast(options->local.host))
        return DT_OK;
#if LINUX_CALLS
    /* Otherwise it would hear the group on every card where any program has joined it. */
    set_option(fd, IPPROTO_IP, IP_MULTICAST_ALL, 0);
#endif
    if (setsockopt(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &group, sizeof group) != 0)
        return dt_fail_errno(error, "cannot join the multicast group %s%s",
                             dt_host_format(text, options->local.host),
                             options->interface ? "" : " without an interface named");
    return DT_OK;
}

dt_status dt_udp_open(dt_udp *udp, const dt_udp_options *options, dt_error *error)
{
    *udp = (dt_udp){.fd = socket(AF_INET, SOCK_DGRAM, 0)};
    if (udp->fd < 0)
        return dt_fail_errno(error, "cannot make a UDP socket");
    dt_status status = set_options(udp, options, error);
    if (status == DT_OK)
        status = bind_to(udp, options->local, error);
    if (status == DT_OK)
        status = set_multicast(udp->fd, options, error);
    if (status != DT_OK)
        dt_udp_close(udp);
    return status;
}

void dt_udp_close(dt_udp *udp)
{
    if (udp->fd >= 0)
        close(udp->fd);
    udp->fd = -1;
}

dt_status dt_udp_send(const dt_udp *udp, dt_address to, const void *bytes, size_t size,
                      dt_error *error)
{
    struct sockaddr_in address = to_system(to);
    if (sendto(udp->fd, bytes, size, 0, (struct sockaddr *)&address, sizeof address) >= 0)
        return DT_OK;
    char text[DT_ADDRESS_BYTES];
    if (errno == EAGAIN || errno == ENOBUFS)
        return dt_fail(error, DT_FULL, "the network to %s is busy", dt_address_format(text, to));
    return dt_fail_errno(error, "cannot send to %s", dt_address_format(text, to));
}

dt_status dt_udp_send_by(const dt_udp *udp, dt_address to, const void *bytes, size_t size,
                         int64_t deadline_ns, dt_error *error)
{
    for (;;) {
        dt_status status = dt_udp_send(udp, to, bytes, size, error);
        if (status != DT_FULL || dt_clock_ns() >= deadline_ns)
            return status;
        poll(&(struct pollfd){.fd = udp->fd, .events = POLLOUT}, 1, dt_clock_ms_until(deadline_ns));
    }
}

#if LINUX_CALLS
typedef struct mmsghdr message;

static size_t receive_messages(int fd, message *messages, size_t count)
{
    int received = recvmmsg(fd, messages, (unsigned)count, 0, NULL);
    return received < 0 ? 0 : (size_t)received;
}

uint64_t dt_udp_overflows(const dt_udp *udp)
{
    enum {
        MEMINFO = 55, /* SO_MEMINFO and SK_MEMINFO_DROPS, which only the kernel's headers name */
        DROPS = 8
    };
    uint32_t figures[DROPS + 1] = {0};
    socklen_t size = sizeof figures;
    return getsockopt(udp->fd, SOL_SOCKET, MEMINFO, figures, &size) == 0 ? figures[DROPS] : 0;
}
#else
typedef struct message {
    struct msghdr msg_hdr;
    size_t msg_len;
} message;

static size_t receive_messages(int fd, message *messages, size_t count)
{
    size_t received = 0;
    for (ssize_t size; received < count; messages[received++].msg_len = (size_t)size) {
        size = recvmsg(fd, &messages[received].msg_hdr, 0);
        if (size < 0)
            break;
    }
    return received;
}

uint64_t dt_udp_overflows(const dt_udp *udp)
{
    (void)udp;
    return 0;
}
#endif

struct dt_udp_inbox {
    size_t count;
    message *messages;
    dt_datagram *datagrams;
    uint8_t *bytes;
    struct slot {
        struct iovec room;
        struct sockaddr_in from;
    } slots[];
};

dt_udp_inbox *dt_udp_inbox_create(size_t datagrams, size_t bytes_each)
{
    /* An odd number of cache lines apart, so that short datagrams do not share cache sets. */
    size_t stride = ((bytes_each + 255) / 256 * 4 + 3) * 64;
    dt_udp_inbox *inbox = malloc(sizeof *inbox + datagrams * sizeof *inbox->slots);
    if (!inbox)
        return NULL;
    inbox->count = datagrams;
    inbox->messages = calloc(datagrams, sizeof *inbox->messages);
    inbox->datagrams = calloc(datagrams, sizeof *inbox->datagrams);
    inbox->bytes = malloc(datagrams * stride);
    if (!inbox->messages || !inbox->datagrams || !inbox->bytes) {
        dt_udp_inbox_free(inbox);
        return NULL;
    }
    for (size_t i = 0; i < datagrams; i++) {
        struct slot *slot = &inbox->slots[i];
        *slot = (struct slot){.room = {inbox->bytes + i * stride, bytes_each}};
        inbox->messages[i].msg_hdr = (struct msghdr){.msg_name = &slot->from,
                                                     .msg_namelen = sizeof slot->from,
                                                     .msg_iov = &slot->room,
                                                     .msg_iovlen = 1};
    }
    return inbox;
}

void dt_udp_inbox_free(dt_udp_inbox *inbox)
{
    if (!inbox)
        return;
    free(inbox->messages);
    free(inbox->datagrams);
    free(inbox->bytes);
    free(inbox);
}

size_t dt_udp_receive(const dt_udp *udp, dt_udp_inbox *inbox, const dt_datagram **datagrams)
{
    size_t count = receive_messages(udp->fd, inbox->messages, inbox->count);
    for (size_t i = 0; i < count; i++)
        inbox->datagrams[i] =
            (dt_datagram){.bytes = inbox->slots[i].room.iov_base,
                          .size = inbox->messages[i].msg_len,
                          .from = from_system(&inbox->slots[i].from),
                          .cut = (inbox->messages[i].msg_hdr.msg_flags & MSG_TRUNC) != 0};
    *datagrams = inbox->datagrams;
    return count;
}
