/* SHA-1 (FIPS 180-4), which a WebSocket's handshake needs. It protects nothing. */
#ifndef DTVIS_SHA1_H
#define DTVIS_SHA1_H

#include <stddef.h>
#include <stdint.h>

#define SHA1_BYTES 20

void sha1(const void *bytes, size_t size, uint8_t digest[SHA1_BYTES]);

#endif
