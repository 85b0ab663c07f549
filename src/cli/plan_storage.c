/* Times one reader of a job's input alone, and then beside others that read at full speed or with
 * pauses, as in section 4.4 of Hadoop+. It leaves the page cache of a file on disk as it was. */
#include "cli/plan.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/thread.h"
#include "base/util.h"
#include "cli/mapped.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#define MIB 1048576.0

enum {
    CHUNK_BYTES = 1 << 20,
    CACHED_CHUNKS = 64, /* the most that a probe of the cache brings into it */
    PLACES = 64,        /* where the cache is asked about */
    MOST_READERS = 64,
    PAUSES = 3 /* for each read, of a reader that also computes */
};

static const double cache_seconds = 0.015, disk_seconds = 0.1; /* of each timing */

typedef struct probe {
    char path[PATH_MAX];
    int64_t bytes, all_bytes;
    int fd;
    bool direct;
    size_t chunk;
    int64_t chunks;
    double pause;
    atomic_bool over;
    atomic_uint readers; /* so far, each of which starts at a place of its own */
    atomic_int error;
} probe;

static yk_status find_largest(void *context, const char *path)
{
    probe *self = context;
    struct stat file;
    if (!strcmp(path, "-") || stat(path, &file) || !S_ISREG(file.st_mode))
        return YK_OK;
    self->all_bytes += file.st_size;
    if (file.st_size > self->bytes) {
        self->bytes = file.st_size;
        snprintf(self->path, sizeof self->path, "%s", path);
    }
    return YK_OK;
}

/* mincore() is the second choice, since it says yes for any file that the user cannot write. */
static bool is_cached(int fd, int64_t offset)
{
    unsigned char byte = 0;
    if (preadv2(fd, &(struct iovec){&byte, 1}, 1, offset, RWF_NOWAIT) >= 0)
        return true;
    if (errno == EAGAIN)
        return false;
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, offset);
    if (page == MAP_FAILED)
        return false;
    const bool cached = !mincore(page, 1, &byte) && (byte & 1);
    munmap(page, 1);
    return cached;
}

static bool is_mostly_cached(const probe *self)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    int cached = 0;
    posix_fadvise(self->fd, 0, 0, POSIX_FADV_RANDOM);
    for (int64_t i = 0; i < PLACES; i++) {
        const int64_t offset = self->bytes / PLACES * i / page * page;
        if (is_cached(self->fd, offset))
            cached++;
        else /* asking may have fetched it, which would mislead the next probe */
            posix_fadvise(self->fd, offset, page, POSIX_FADV_DONTNEED);
    }
    posix_fadvise(self->fd, 0, 0, POSIX_FADV_NORMAL);
    return cached > PLACES / 2;
}

/* From the cache, a chunk is mapped and its pages touched, as a job does it. */
static void read_chunk(probe *self, int64_t index, void *buffer)
{
    const int64_t offset = index % self->chunks * CHUNK_BYTES;
    const volatile char *pages =
        self->direct ? MAP_FAILED
                     : mmap(NULL, self->chunk, PROT_READ, MAP_SHARED, self->fd, offset);
    if (pages == MAP_FAILED) {
        if (pread(self->fd, buffer, CHUNK_BYTES, offset) < 0)
            self->error = errno;
        return;
    }
    for (size_t at = 0; at < self->chunk; at += CLI_PAGE_BYTES)
        (void)pages[at];
    munmap((void *)pages, self->chunk);
}

/* Reads for so long, or with 0 until it is over, and gives the seconds per chunk. */
static double read_on(probe *self, double seconds, double pause)
{
    void *buffer = aligned_alloc(CHUNK_BYTES, CHUNK_BYTES);
    const int64_t first = (int64_t)(yk_random(0, self->readers++) % (uint64_t)self->chunks);
    const double start = yk_clock_seconds();
    int64_t count = 0;
    if (!buffer)
        self->error = ENOMEM;
    while (!self->error &&
           (seconds > 0 ? !count || yk_clock_seconds() < start + seconds : !self->over)) {
        read_chunk(self, first + count++, buffer);
        if (pause > 0)
            usleep((useconds_t)(pause * 1e6));
    }
    free(buffer);
    return (yk_clock_seconds() - start) / (double)count;
}

static void *compete(void *argument)
{
    probe *self = argument;
    read_on(self, 0, self->pause);
    return NULL;
}

static double time_among(probe *self, int readers, double pause)
{
    pthread_t others[MOST_READERS];
    int started = 0;
    self->over = false;
    self->pause = pause;
    while (started < readers - 1 && yk_thread_start(&others[started], compete, self))
        started++;
    if (started < readers - 1)
        self->error = EAGAIN;
    const double seconds = read_on(self, self->direct ? disk_seconds : cache_seconds, 0);
    self->over = true;
    while (started)
        pthread_join(others[--started], NULL);
    return seconds;
}

static void take_readings(probe *self, int most_readers, cli_survey *survey)
{
    const double mib = (double)self->chunk / MIB;
    const double first = time_among(self, 1, 0), second = time_among(self, 1, 0);
    const double alone = first < second ? first : second;
    for (int readers = 1; readers < most_readers;) {
        readers = (int)yk_min(2 * (int64_t)readers, most_readers);
        for (int pauses = 0; pauses <= PAUSES; pauses += PAUSES)
            survey->readings[survey->reading_count++] =
                (yk_reading){.readers = readers,
                             .traffic = (readers - 1) * mib / (alone * (1 + pauses)),
                             .slowdown = time_among(self, readers, alone * pauses) / alone};
    }
    survey->profile.storage = (yk_storage){
        mib / alone, yk_contention_fit(mib / alone, survey->readings, survey->reading_count)};
}

static void choose_medium(probe *self, const char *wanted, cli_survey *survey)
{
    const bool disk = wanted ? !strcmp(wanted, "disk") : !is_mostly_cached(self);
    self->direct = disk && !fcntl(self->fd, F_SETFL, O_DIRECT);
    self->chunk = (size_t)yk_min(CHUNK_BYTES, self->bytes);
    self->chunks = yk_clamp(self->bytes / CHUNK_BYTES, 1, self->direct ? INT64_MAX : CACHED_CHUNKS);
    snprintf(survey->medium, sizeof survey->medium, "%s",
             self->direct ? "disk"
             : disk       ? "page cache, which this file system cannot bypass"
                          : "page cache");
    char byte;
    for (int64_t at = 0; !self->direct && at < self->chunks * CHUNK_BYTES; at += CLI_PAGE_BYTES) {
        if (pread(self->fd, &byte, 1, at) <= 0)
            break;
    }
}

yk_status cli_survey_storage(const cli_settings *settings, int readers, cli_survey *survey,
                             cli_stock *stock)
{
    probe self = {0};
    YK_TRY(yk_dataset_list_files(settings->operands.items, settings->operands.count, find_largest,
                                 &self));
    self.fd = self.bytes ? open(self.path, O_RDONLY | O_CLOEXEC) : -1;
    if (self.fd < 0) { /* a pipe, or a fault that opening the data set will explain */
        *stock = (cli_stock){0};
        return YK_OK;
    }
    struct stat file;
    if (!fstat(self.fd, &file)) /* only so that a bus error can name it */
        (void)cli_mapped.watch(self.path, self.path, &file);
    choose_medium(&self, settings->storage, survey);
    take_readings(&self, (int)yk_min(readers, MOST_READERS), survey);
    close(self.fd);
    if (self.error)
        return YK_FAIL(YK_EIO, "%s: cannot time its reading: %s%s", self.path, strerror(self.error),
                       self.direct ? "; try --storage cache" : "");
    *stock = (cli_stock){.bytes = (double)self.all_bytes, .from_disk = self.direct};
    return YK_OK;
}
