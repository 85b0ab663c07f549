/* A quick hash of bytes, against accidents only. Model files hold it, so it cannot change. */
#ifndef YK_IO_CHECKSUM_H
#define YK_IO_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* 64-bit FNV-1a. */
static inline uint64_t yk_checksum(const void *data, size_t bytes)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
