/* `carrier MODULE` holds an MPI module to what MPI asks of a library. Rank 0 prints why an
 * inter-communicator is refused, and how many unread packets outlive their carrier. After a second
 * word it alone closes, and prints whether MPI was finalized. */
#include "cluster/carrier.h"

#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *refusal_of_two_groups(const yk_carrier_module *module, int rank)
{
    MPI_Comm part, both;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &part);
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, rank == 0, 0, &both);
    const char *reason;
    return module->open(&both, &reason) ? "taken" : reason;
}

/* Every rank sends every other a packet, and none polls. Gives the ranks that then find a message
 * in a new communicator. */
static int strays_after(const yk_carrier_module *module, size_t bytes)
{
    const char *reason;
    yk_carrier *carrier = module->open(NULL, &reason);
    for (int rank = 0; rank < carrier->size; rank++) {
        if (rank == carrier->rank)
            continue;
        yk_packet *packet = yk_packet_create(rank, bytes);
        memset(packet->data, rank, bytes);
        carrier->post(carrier, packet);
    }
    carrier->close(carrier, true);

    MPI_Comm next;
    int found, strays;
    MPI_Comm_dup(MPI_COMM_WORLD, &next);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, next, &found, MPI_STATUS_IGNORE);
    MPI_Allreduce(&found, &strays, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return strays;
}

/* The module starts MPI. The other ranks are silent, as beyond a cut link, until they are ended. */
static int close_alone(const yk_carrier_module *module)
{
    const char *reason;
    yk_carrier *carrier = module->open(NULL, &reason);
    if (carrier->rank > 0)
        return (int)sleep(300);
    carrier->patience = 0.01;
    carrier->close(carrier, true);
    int finalized;
    MPI_Finalized(&finalized);
    printf("finalized: %d\n", finalized);
    return 1;
}

int main(int argc, char **argv)
{
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    const yk_carrier_module *module = library ? dlsym(library, "yk_mpi_module") : NULL;
    if (!module)
        return 2;
    if (argc > 2)
        return close_alone(module);
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const char *refusal = refusal_of_two_groups(module, rank);
    const int small = strays_after(module, 32), large = strays_after(module, 256 << 10);
    if (rank == 0)
        printf("%s\n%d strays\n", refusal, small + large);
    return MPI_Finalize();
}
