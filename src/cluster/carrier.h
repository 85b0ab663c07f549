/* What carries packets between ranks: MPI, or the tests' queues. It shares no code with the rest of
 * the library, so a module can provide it. One thread at a time calls a carrier, and never waits.
 */
#ifndef YK_CLUSTER_CARRIER_H
#define YK_CLUSTER_CARRIER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* One allocation, which free() releases. */
typedef struct yk_packet {
    struct yk_packet *next; /* for whoever holds it */
    int peer;
    size_t bytes;
    _Alignas(8) char data[];
} yk_packet;

static inline yk_packet *yk_packet_create(int peer, size_t bytes)
{
    yk_packet *packet = malloc(sizeof *packet + bytes);
    if (packet)
        *packet = (yk_packet){.peer = peer, .bytes = bytes};
    return packet;
}

typedef enum yk_carrier_news {
    YK_CARRIER_QUIET,
    YK_CARRIER_BUSY, /* no news, but packets are under way, and polling moves them */
    YK_CARRIER_PACKET,
    YK_CARRIER_DEATH, /* of a rank's process */
    YK_CARRIER_BROKEN /* see `trouble` */
} yk_carrier_news;

typedef struct yk_carrier {
    int rank, size;
    bool survives;    /* the launcher lets the others go on after a death */
    const char *host; /* NULL for this machine's name */
    char trouble[512];
    double patience; /* seconds for which `close` waits for the others; its user may raise this */

    /* Takes the packet over. Those for one peer arrive in order. */
    void (*post)(struct yk_carrier *carrier, yk_packet *packet);
    /* The bytes posted for a peer that have not left. */
    size_t (*backlog)(struct yk_carrier *carrier, int peer);
    /* Hands over a packet, or names the dead rank. */
    yk_carrier_news (*poll)(struct yk_carrier *carrier, yk_packet **packet, int *dead);
    /* Frees the carrier. It may wait for the other ranks only if `together`. */
    void (*close)(struct yk_carrier *carrier, bool together);
} yk_carrier;

/* What an MPI module exports as `yk_mpi_module`. */
typedef struct yk_carrier_module {
    const char *version; /* YK_VERSION */
    /* `communicator` may be NULL. On failure it gives NULL, and a reason that is never freed. */
    yk_carrier *(*open)(const void *communicator, const char **reason);
} yk_carrier_module;

#endif
