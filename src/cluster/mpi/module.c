/* A carrier over MPI. It is built once for each ABI, and is the only code that calls MPI. Nothing
 * here blocks between opening and closing, so a dead or silent rank cannot hold up the others. */
#include "cluster/carrier.h"
#include "yoke/status.h"

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#ifdef OPEN_MPI
/* ULFM came with version 5, whose library also runs a module built for version 4. */
int MPIX_Comm_failure_ack(MPI_Comm comm) __attribute__((weak));
int MPIX_Comm_failure_get_acked(MPI_Comm comm, MPI_Group *failed) __attribute__((weak));
#endif

enum {
    TAG = 1,
    POLLS_PER_ROLL_CALL = 32,
    DRAIN_SECONDS = 10, /* at least; ranks that are well close within milliseconds */
    DRAIN_NAP_NANOSECONDS = 20000
};

typedef struct transfer {
    struct transfer *next;
    yk_packet *packet;
    MPI_Request request;
    bool inbound;
} transfer;

typedef struct peer {
    size_t backlog;
    unsigned long stalled_in; /* the last pass that found one of its packets still arriving */
    bool dead, told;
} peer;

typedef struct mpi_carrier {
    yk_carrier carrier; /* first, so that one is the other */
    MPI_Comm comm;
    bool owns_mpi;
    transfer *transfers, **end; /* oldest first */
    unsigned long passes;
    int untold;             /* deaths */
    uint64_t *sent;         /* packets to each rank; it lies after `peers` */
    uint64_t received, due; /* packets from all ranks */
    peer peers[];
} mpi_carrier;

static void note_death(mpi_carrier *self, int rank)
{
    self->untold += !self->peers[rank].dead;
    self->peers[rank].dead = true;
}

#ifdef OPEN_MPI
static bool has_ulfm(void)
{
    const char *enabled = getenv("OMPI_MCA_mpi_ft_enable");
    return MPIX_Comm_failure_ack && enabled && (*enabled == '1' || *enabled == 't');
}

/* Acknowledging the deaths also lets probes for any source go on. It gives their number. */
static int call_roll(mpi_carrier *self)
{
    MPI_Group failed, all;
    int count = 0;
    if (!self->carrier.survives || MPIX_Comm_failure_ack(self->comm) != MPI_SUCCESS ||
        MPIX_Comm_failure_get_acked(self->comm, &failed) != MPI_SUCCESS ||
        failed == MPI_GROUP_EMPTY)
        return 0;
    MPI_Group_size(failed, &count);
    MPI_Comm_group(self->comm, &all);
    for (int i = 0; i < count; i++) {
        int rank = MPI_UNDEFINED;
        MPI_Group_translate_ranks(failed, 1, &i, all, &rank);
        if (rank != MPI_UNDEFINED)
            note_death(self, rank);
    }
    MPI_Group_free(&all);
    MPI_Group_free(&failed);
    return count;
}
#else
static bool has_ulfm(void)
{
    return false;
}

static int call_roll(mpi_carrier *self)
{
    (void)self;
    return 0;
}
#endif

/* Under ULFM an error with one rank means that it has died, as does one with any (-1) if some rank
 * has. Other errors break the carrier. */
static bool succeeded(mpi_carrier *self, int code, int rank)
{
    if (code == MPI_SUCCESS)
        return true;
    if (self->carrier.survives && rank >= 0) {
        note_death(self, rank);
    } else if (call_roll(self) == 0 && !self->carrier.trouble[0]) {
        char text[MPI_MAX_ERROR_STRING] = "";
        int length = 0;
        MPI_Error_string(code, text, &length);
        (void)snprintf(self->carrier.trouble, sizeof self->carrier.trouble, "error %d, %.400s",
                       code, text);
    }
    return false;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): is_over() tests for the request's end
/* Takes the packet over. `arrival` is NULL for one to send. */
static void begin(mpi_carrier *self, yk_packet *packet, MPI_Message *arrival)
{
    transfer *t = packet ? calloc(1, sizeof *t) : NULL;
    if (!t) {
        (void)snprintf(self->carrier.trouble, sizeof self->carrier.trouble, "out of memory");
        free(packet);
        return;
    }
    *t = (transfer){.packet = packet, .inbound = arrival != NULL};
    const int bytes = (int)packet->bytes;
    const int code = arrival ? MPI_Imrecv(packet->data, bytes, MPI_BYTE, arrival, &t->request)
                             : MPI_Isend(packet->data, bytes, MPI_BYTE, packet->peer, TAG,
                                         self->comm, &t->request);
    if (!succeeded(self, code, packet->peer)) {
        free(packet);
        free(t);
        return;
    }
    self->peers[packet->peer].backlog += arrival ? 0 : packet->bytes;
    *(arrival ? &self->received : &self->sent[packet->peer]) += 1;
    *self->end = t;
    self->end = &t->next;
}

static void post(yk_carrier *carrier, yk_packet *packet)
{
    mpi_carrier *self = (mpi_carrier *)carrier;
    if (self->peers[packet->peer].dead)
        free(packet);
    else
        begin(self, packet, NULL);
}

// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static size_t backlog(yk_carrier *carrier, int rank)
{
    return ((mpi_carrier *)carrier)->peers[rank].backlog;
}

static bool probe(mpi_carrier *self)
{
    int found = 0, bytes = 0;
    MPI_Message arrival;
    MPI_Status status;
    if (!succeeded(self, MPI_Improbe(MPI_ANY_SOURCE, TAG, self->comm, &found, &arrival, &status),
                   -1) ||
        !found)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    begin(self, yk_packet_create(status.MPI_SOURCE, (size_t)bytes), &arrival);
    return true;
}

/* The packet of a transfer with a dead rank is not freed, since MPI may still refer to it. */
static bool is_over(mpi_carrier *self, transfer *t)
{
    const int rank = t->packet->peer;
    int done = 0;
    if (self->peers[rank].dead ||
        !succeeded(self, MPI_Test(&t->request, &done, MPI_STATUS_IGNORE), rank)) {
        t->packet = NULL;
        return true;
    }
    if (done && !t->inbound) {
        self->peers[rank].backlog -= t->packet->bytes;
        free(t->packet);
        t->packet = NULL;
    }
    if (!done && t->inbound)
        self->peers[rank].stalled_in = self->passes;
    return done;
}

/* Retires transfers up to the first packet that has arrived, after its sender's earlier ones. */
static yk_packet *collect(mpi_carrier *self)
{
    self->passes++;
    yk_packet *arrived = NULL;
    for (transfer **place = &self->transfers; *place && !arrived;) {
        transfer *t = *place;
        if ((t->inbound && self->peers[t->packet->peer].stalled_in == self->passes) ||
            !is_over(self, t)) {
            place = &t->next;
            continue;
        }
        arrived = t->packet;
        *place = t->next;
        if (!t->next)
            self->end = place;
        free(t);
    }
    return arrived;
}

static int tell_of_death(mpi_carrier *self)
{
    int rank = 0;
    while (!self->peers[rank].dead || self->peers[rank].told)
        rank++;
    self->peers[rank].told = true;
    self->untold--;
    return rank;
}

/* A probe that finds nothing also moves MPI on, so a second one may find what that brought in. */
static yk_carrier_news poll_carrier(yk_carrier *carrier, yk_packet **packet, int *dead)
{
    mpi_carrier *self = (mpi_carrier *)carrier;
    if (!probe(self))
        probe(self);
    *packet = collect(self);
    if (self->passes % POLLS_PER_ROLL_CALL == 0)
        call_roll(self);
    if (*packet)
        return YK_CARRIER_PACKET;
    if (self->untold > 0) {
        *dead = tell_of_death(self);
        return YK_CARRIER_DEATH;
    }
    if (carrier->trouble[0])
        return YK_CARRIER_BROKEN;
    return self->transfers ? YK_CARRIER_BUSY : YK_CARRIER_QUIET;
}

typedef enum drain_end {
    DRAINED,
    SPOILT,  /* all ranks came, but this one may have left messages behind */
    DESERTED /* some rank has died or fallen silent, and MPI_Finalize() would wait for it */
} drain_end;

/* MPI must not be finalized with a message unreceived, such as a last heartbeat, and MPICH would
 * hand it to the program's next communicator. So each rank learns how many it was sent, and takes
 * them in. A step of more than a second means that the job was suspended. */
static drain_end drain(mpi_carrier *self)
{
    MPI_Request sum;
    int summed = 0, dead;
    if (MPI_Ireduce_scatter_block(self->sent, &self->due, 1, MPI_UINT64_T, MPI_SUM, self->comm,
                                  &sum) != MPI_SUCCESS)
        return DESERTED;
    for (double left = self->carrier.patience, then = MPI_Wtime(); left > 0;) {
        yk_packet *packet;
        const yk_carrier_news news = poll_carrier(&self->carrier, &packet, &dead);
        free(packet);
        if (news == YK_CARRIER_DEATH || MPI_Test(&sum, &summed, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            return DESERTED;
        if (summed && news == YK_CARRIER_BROKEN)
            return SPOILT;
        if (summed && self->received == self->due && !self->transfers)
            return DRAINED;
        if (news != YK_CARRIER_PACKET)
            nanosleep(&(struct timespec){.tv_nsec = DRAIN_NAP_NANOSECONDS}, NULL);
        const double step = MPI_Wtime() - then;
        then += step;
        left -= step < 1 ? step : 1;
    }
    return DESERTED;
}

/* What MPI may yet touch is not freed: the packets of transfers that are still under way, and after
 * a drain that failed, its counts. A communicator that may hold messages is never reused. */
static void close_carrier(yk_carrier *carrier, bool together)
{
    mpi_carrier *self = (mpi_carrier *)carrier;
    const bool tried = together && call_roll(self) == 0;
    const drain_end end = tried ? drain(self) : DESERTED;
    for (transfer *next; self->transfers; self->transfers = next) {
        next = self->transfers->next;
        MPI_Request_free(&self->transfers->request);
        free(self->transfers);
    }
    const bool finalizes = end != DESERTED && self->owns_mpi && call_roll(self) == 0;
    if (end == DRAINED)
        MPI_Comm_free(&self->comm);
    if (finalizes)
        MPI_Finalize();
    if (end == DRAINED || !tried)
        free(self);
}

/* NULL, or what is wrong. The cluster's thread calls MPI while a program that started it may too.
 */
static const char *start_mpi(bool *owned)
{
    int started = 0, ended = 0, level = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    *owned = !started;
    if (ended)
        return "it has been finalized, and a process can start it only once";
    if (started) {
        MPI_Query_thread(&level);
        return level < MPI_THREAD_MULTIPLE
                   ? "start it with MPI_Init_thread() and MPI_THREAD_MULTIPLE"
                   : NULL;
    }
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS)
        return "MPI_Init_thread() failed";
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    return level < MPI_THREAD_SERIALIZED ? "this build of it does not allow threads" : NULL;
}

static yk_carrier *open_carrier(const void *communicator, const char **reason)
{
    bool owned = false;
    *reason = start_mpi(&owned);
    if (*reason)
        return NULL;
    MPI_Comm comm = communicator ? *(const MPI_Comm *)communicator : MPI_COMM_WORLD;
    int size = 0, is_inter = 0;
    *reason = "the communicator is null or an inter-communicator; give one of a single group";
    if (comm == MPI_COMM_NULL || MPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS || is_inter)
        return NULL;
    /* Before MPI 4, a plain copy keeps the program's hints, which may let messages overtake. */
    *reason = "the communicator cannot be duplicated";
    if (MPI_Comm_dup_with_info(comm, MPI_INFO_NULL, &comm) != MPI_SUCCESS)
        return NULL;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Comm_size(comm, &size);
    *reason = "out of memory";
    mpi_carrier *self =
        calloc(1, sizeof *self + (size_t)size * (sizeof(peer) + sizeof *self->sent));
    if (!self)
        return NULL;
    self->carrier = (yk_carrier){.size = size,
                                 .survives = has_ulfm(),
                                 .patience = DRAIN_SECONDS,
                                 .post = post,
                                 .backlog = backlog,
                                 .poll = poll_carrier,
                                 .close = close_carrier};
    MPI_Comm_rank(comm, &self->carrier.rank);
    self->comm = comm;
    self->owns_mpi = owned;
    self->sent = (uint64_t *)(self->peers + size);
    self->end = &self->transfers;
    return &self->carrier;
}

YK_API const yk_carrier_module yk_mpi_module = {.version = YK_VERSION, .open = open_carrier};
