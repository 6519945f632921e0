/* The checksums of PNG and zlib. Each carries on from the sum of the bytes before. */
#ifndef DT_UTIL_CHECKSUM_H
#define DT_UTIL_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* Start from 0. */
uint32_t dt_crc32(uint32_t crc, const void *bytes, size_t size);

/* Start from 1. */
uint32_t dt_adler32(uint32_t adler, const void *bytes, size_t size);

#endif
