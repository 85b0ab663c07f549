/* Asynchronous copies and fills. */
#include "memory.h"

typedef struct transfer {
    work base;
    char *to;
    const char *from;
    size_t bytes;
    unsigned word;
} transfer;

static void copy(work *piece)
{
    const transfer *job = (transfer *)piece;
    memcpy(job->to, job->from, job->bytes);
}

static void fill(work *piece)
{
    const transfer *job = (transfer *)piece;
    for (size_t at = 0; at < job->bytes; at += sizeof job->word)
        memcpy(job->to + at, &job->word, sizeof job->word);
}

static void deliver_garbage(work *piece)
{
    const transfer *job = (transfer *)piece;
    poison(job->to, job->bytes);
}

static transfer *begin(CUstream stream, void (*run)(work *), size_t bytes)
{
    check_stream(stream);
    transfer *job = allocate(sizeof *job);
    job->base.run = run;
    job->bytes = bytes;
    return job;
}

static CUresult cross_link(CUstream stream, transfer *job, engine direction, int64_t *total)
{
    const size_t bytes = job->bytes;
    const CUresult result = work_submit(stream, &job->base, direction, (double)bytes);
    *total += result ? 0 : (int64_t)bytes;
    return result;
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    ENTER();
    transfer *job = begin(stream, copy, bytes);
    job->to = use_device_memory(&job->base, to, bytes, 1).data;
    job->from = use_pinned_memory(&job->base, from, bytes).data;
    return cross_link(stream, job, ENGINE_SEND, &counts.bytes_sent);
}

CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    ENTER();
    transfer *job = begin(stream, copy, bytes);
    job->base.spoil = deliver_garbage;
    job->to = use_pinned_memory(&job->base, to, bytes).data;
    job->from = use_device_memory(&job->base, from, bytes, 1).data;
    return cross_link(stream, job, ENGINE_RECEIVE, &counts.bytes_received);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    ENTER();
    transfer *job = begin(stream, copy, bytes);
    job->to = use_device_memory(&job->base, to, bytes, 1).data;
    job->from = use_device_memory(&job->base, from, bytes, 1).data;
    REQUIRE(to + bytes <= from || from + bytes <= to, "the source and the target overlap");
    return work_submit(stream, &job->base, ENGINE_COMPUTE, 0);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned word, size_t words, CUstream stream)
{
    ENTER();
    transfer *job = begin(stream, fill, words * sizeof word);
    job->to = use_device_memory(&job->base, to, job->bytes, sizeof word).data;
    job->word = word;
    return work_submit(stream, &job->base, ENGINE_COMPUTE, 0);
}
