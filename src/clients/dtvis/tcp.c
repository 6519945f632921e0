#include "tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

/* What waits in the kernel can no longer be replaced by something newer, so it is kept small. */
#define SEND_BUFFER_BYTES (256 << 10)

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

static dt_address local_address(int socket)
{
    struct sockaddr_in local = {0};
    getsockname(socket, (struct sockaddr *)&local, &(socklen_t){sizeof local});
    return (dt_address){ntohl(local.sin_addr.s_addr), ntohs(local.sin_port)};
}

static bool is_only_not_ready(void)
{
    return errno == EAGAIN || errno == EINTR;
}

dt_status tcp_listen(dt_address *address, int *listener, dt_error *error)
{
    const struct sockaddr_in local = {.sin_family = AF_INET,
                                      .sin_port = htons(address->port),
                                      .sin_addr.s_addr = htonl(address->host)};
    int made = socket(AF_INET, SOCK_STREAM, 0);
    if (made < 0)
        return dt_fail_errno(error, "cannot make a socket");
    set_option(made, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(made, (const struct sockaddr *)&local, sizeof local) != 0 ||
        listen(made, SOMAXCONN) != 0 || fcntl(made, F_SETFL, O_NONBLOCK) != 0) {
        char text[DT_ADDRESS_BYTES];
        dt_error_set_errno(error, "cannot listen on %s (see --listen and --port)",
                           dt_address_format(text, *address));
        close(made);
        return DT_SYSTEM;
    }
    *address = local_address(made);
    *listener = made;
    return DT_OK;
}

dt_status tcp_accept(int listener, int *socket, uint32_t *reached)
{
    *socket = accept(listener, NULL, NULL);
    if (*socket < 0)
        return is_only_not_ready() || errno == ECONNABORTED ? DT_END : DT_SYSTEM;
    fcntl(*socket, F_SETFL, O_NONBLOCK);
    set_option(*socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(*socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(*socket, SOL_SOCKET, SO_SNDBUF, SEND_BUFFER_BYTES);
    *reached = local_address(*socket).host;
    return DT_OK;
}

bool tcp_receive(int socket, dt_buffer *bytes, size_t most)
{
    if (!dt_buffer_reserve(bytes, most))
        return false;
    ssize_t got = recv(socket, bytes->data + bytes->size, most, 0);
    bytes->size += got > 0 ? (size_t)got : 0;
    return got > 0 || (got < 0 && is_only_not_ready());
}

bool tcp_send(int socket, tcp_outbox *outbox)
{
    if (outbox->bytes.failed)
        return false;
    while (outbox->sent < outbox->bytes.size) {
        ssize_t sent = send(socket, outbox->bytes.data + outbox->sent,
                            outbox->bytes.size - outbox->sent, MSG_NOSIGNAL);
        if (sent < 0)
            return is_only_not_ready();
        outbox->sent += (size_t)sent;
    }
    outbox->sent = outbox->bytes.size = 0;
    return true;
}
