/* TCP over IPv4. Nothing here blocks. */
#ifndef DTVIS_TCP_H
#define DTVIS_TCP_H

#include "util/bytes.h"
#include "util/os_udp.h"

/* Port 0 takes a free one, which is left in `address`. */
dt_status tcp_listen(dt_address *address, int *listener, dt_error *error);

/* `reached` is this machine's address on the connection. Returns DT_END if no one is waiting. */
dt_status tcp_accept(int listener, int *socket, uint32_t *reached);

/* Adds at most that many bytes. Returns false once the other end has gone. */
bool tcp_receive(int socket, dt_buffer *bytes, size_t most);

/* Start from all zero, and add to `bytes` what is to go. */
typedef struct tcp_outbox {
    dt_buffer bytes;
    size_t sent; /* of those. Once they all are, the outbox is emptied */
} tcp_outbox;

/* Sends what the socket will take. Returns false once the other end has gone, or if some bytes
 * could not be added. */
bool tcp_send(int socket, tcp_outbox *outbox);

#endif
