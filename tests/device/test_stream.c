/* Streams on each back end: transfers, the quota, replicas and guard values. */
#include "testing.h"

#include "base/random.h"
#include "data/budget.h"
#include "device/depot.h"
#include "device/program.h"
#include "support/affine.h"
#include "support/cuda_double.h"
#include "support/devices.h"

#include <stdlib.h>

#define KIB ((size_t)1 << 10)

enum {
    BLOCKS = 40
};

static void fill_bytes(unsigned char *data, size_t bytes, uint64_t seed)
{
    for (size_t i = 0; i < bytes; i++)
        data[i] = (unsigned char)yk_random(seed, i);
}

static yk_block *make_block(yk_memory *memory, size_t bytes, uint64_t seed)
{
    yk_block *block;
    void *data;
    assert_ok(
        yk_block_create(memory, &(yk_block_info){.bytes = bytes, .key = seed}, &block, &data));
    fill_bytes(data, bytes, seed);
    yk_block_unpin(block);
    return block;
}

static void release_all(yk_block **blocks, int count)
{
    for (int i = 0; i < count; i++)
        yk_block_release(blocks[i]);
}

/* Gathers extents of make_block()'s blocks, and checks what arrives. It may run on any thread. */
static yk_status gather_and_compare(yk_stream *stream, const yk_extent *extents, int count)
{
    yk_span span;
    YK_TRY(yk_stream_gather(stream, extents, count, &span));
    unsigned char *back = malloc(span.bytes + 1);
    yk_status status = yk_stream_finish(stream, yk_stream_read(stream, span, back));
    const unsigned char *next = back;
    for (const yk_extent *e = extents; status == YK_OK && e < extents + count; e++) {
        for (size_t i = 0; i < e->bytes; i++) {
            if (*next++ !=
                (unsigned char)yk_random(yk_block_describe(e->block)->key, e->offset + i))
                status = YK_FAIL(YK_EFAILED, "a gathered byte is wrong");
        }
    }
    free(back);
    return status;
}

static void send_whole(const test_device *d, yk_block *block)
{
    const yk_extent whole = yk_extent_of(block);
    assert_ok(gather_and_compare(d->stream, &whole, 1));
}

static void round_trip(test_device *d)
{
    const size_t bytes = (size_t)9 << 20 | 3; /* more than the staging ring */
    unsigned char *sent = test_malloc(bytes);
    unsigned char *back = test_calloc(bytes, 1);
    yk_span span;
    fill_bytes(sent, bytes, 1);
    assert_ok(yk_stream_alloc(d->stream, bytes, &span));
    assert_ok(yk_stream_write(d->stream, span, sent));
    size_t at = 0;
    for (; at < 500; at++) /* more reads than the ring lists */
        assert_ok(yk_stream_read(d->stream, yk_span_part(span, at, 1), back + at));
    assert_ok(yk_stream_read(d->stream, yk_span_part(span, at, bytes - at), back + at));
    assert_ok(yk_stream_finish(d->stream, YK_OK));
    assert_memory_equal(sent, back, bytes);
    assert_int_equal(d->device->bytes_sent, bytes);
    assert_int_equal(d->device->bytes_received, bytes);
    test_free(sent);
    test_free(back);
}

static void transfers_of_any_size_come_back_whole_and_are_counted(void **state)
{
    for_each_test_device(round_trip);
}

static void send_parts(test_device *d)
{
    yk_block *blocks[] = {make_block(d->memory, 5000, 1), make_block(d->memory, 777, 2)};
    const yk_extent parts[] = {
        {blocks[0], 3, 100}, {blocks[0], 103, 9}, {blocks[1], 0, 777}, {blocks[0], 4000, 0}};
    assert_ok(gather_and_compare(d->stream, parts, 4));
    assert_ok(gather_and_compare(d->stream, &(yk_extent){blocks[0], 2001, 2999}, 1));
    send_whole(d, blocks[0]);
    assert_int_equal(d->device->bytes_sent, 5777);
    release_all(blocks, 2);
}

static void a_block_is_sent_once_however_it_is_cut(void **state)
{
    for_each_test_device(send_parts);
}

static void a_scan_larger_than_the_quota_keeps_a_part_on_the_device(void **state)
{
    test_device d = test_device_open("opencl:0", 200 * KIB);
    yk_block *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = make_block(d.memory, 8 * KIB, (uint64_t)i);
    for (int round = 0; round < 3; round++) {
        d.device->bytes_sent = 0;
        for (int i = 0; i < BLOCKS; i++)
            send_whole(&d, blocks[i]);
    }
    assert_in_range(d.device->bytes_sent, 120 * KIB, 160 * KIB); /* of 320 */
    assert_int_equal(yk_depot_use(d.device).peak, 200 * KIB);
    release_all(blocks, BLOCKS);
    test_device_close(&d);
}

static void a_stream_holds_no_more_than_its_share(void **state)
{
    test_device d = test_device_open("cuda:0", 128 * KIB);
    yk_span span;
    assert_ok(yk_stream_alloc(d.stream, 30000, &span));
    const size_t room = yk_stream_room(d.stream);
    assert_int_equal(room, 64 * KIB - yk_span_footprint(30000));
    const int64_t handles = cuda_double_count().live;
    for (int window = 0; window < 20; window++) {
        const int mark = yk_stream_mark(d.stream);
        assert_ok(yk_stream_alloc(d.stream, 32 * KIB, &span));
        assert_ok(yk_stream_fill(d.stream, span, 7));
        yk_stream_release(d.stream, mark);
    }
    assert_int_equal(cuda_double_count().live, handles + 1);
    assert_false(yk_stream_lacked_room(d.stream));
    assert_fails(yk_stream_alloc(d.stream, room + 1, &span), YK_EDEVICE, "at least 132K");
    assert_true(yk_stream_lacked_room(d.stream));
    test_device_close(&d);
}

static void a_device_that_others_have_filled_gives_up_its_cache(void **state)
{
    test_device d = test_device_open("cuda:0", 0);
    yk_block *blocks[8];
    for (int i = 0; i < 8; i++) {
        if (i == 4)
            cuda_double_set("CUDA_DOUBLE_FAIL", "call=cuMemAlloc,at=1+,kind=memory");
        blocks[i] = make_block(d.memory, 8 * KIB, (uint64_t)i);
        send_whole(&d, blocks[i]);
    }
    yk_span span;
    assert_fails(yk_stream_alloc(d.stream, 100 * KIB, &span), YK_EDEVICE, "cuMemAlloc");
    cuda_double_set("CUDA_DOUBLE_FAIL", NULL);
    release_all(blocks, 8);
    test_device_close(&d);
}

typedef struct gatherer {
    yk_stream *stream;
    yk_block **blocks;
    uint64_t seed;
    yk_status status;
} gatherer;

static void *gather_at_random(void *argument)
{
    gatherer *g = argument;
    for (uint64_t step = 0; step < 300 && g->status == YK_OK; step++) {
        const uint64_t dice = yk_random(g->seed, step);
        yk_extent extents[3];
        for (uint64_t i = 0; i < 3; i++) {
            yk_extent *e = &extents[i];
            *e = yk_extent_of(g->blocks[(step / 2 + i) % BLOCKS]);
            e->offset = dice % 2 ? (size_t)yk_random_below(dice, i, (int64_t)e->bytes) : 0;
            e->bytes -= e->offset;
        }
        g->status = gather_and_compare(g->stream, extents, 1 + (int)yk_random_below(dice, 9, 3));
    }
    return NULL;
}

static void two_streams_share_replicas_within_the_quota(void **state)
{
    static const char *const names[] = {"cuda:0", "opencl:0"};
    for (uint64_t seed = 0; seed < 6; seed++) {
        const size_t quota = 64 * KIB << seed / 2 * 2;
        test_device d = test_device_open(names[seed % 2], quota);
        yk_block *blocks[BLOCKS];
        for (uint64_t i = 0; i < BLOCKS; i++)
            blocks[i] = make_block(d.memory, 1 + (size_t)yk_random_below(seed, i, 10000), i);
        gatherer both[] = {{d.stream, blocks, seed, YK_OK}, {NULL, blocks, ~seed, YK_OK}};
        pthread_t other;
        assert_ok(yk_stream_open(d.device, &both[1].stream));
        assert_int_equal(pthread_create(&other, NULL, gather_at_random, &both[1]), 0);
        gather_at_random(&both[0]);
        pthread_join(other, NULL);
        assert_ok(both[0].status);
        assert_int_equal(both[1].status, YK_OK);
        assert_true(yk_depot_use(d.device).peak <= quota);
        yk_stream_close(both[1].stream);
        release_all(blocks, BLOCKS);
        test_device_close(&d);
    }
}

static void overrun(test_device *d)
{
    assert_ok(yk_program_prepare(d->stream, &affine_program));
    for (size_t words = 25; words <= 26; words++) {
        yk_span span;
        assert_ok(yk_stream_alloc(d->stream, 100, &span));
        const yk_status status =
            yk_stream_finish(d->stream, affine_launch(d->stream, span, span, words));
        if (words == 25)
            assert_ok(status);
        else
            assert_fails(status, YK_EFAILED, "past the end of a buffer of 100 bytes");
    }
}

static void guards_catch_a_kernel_that_writes_a_word_too_many(void **state)
{
    setenv("YOKE_DEVICE_GUARDS", "1", 1);
    for_each_test_device(overrun);
    unsetenv("YOKE_DEVICE_GUARDS");
}

static void misuse_is_refused_before_the_driver_sees_it(void **state)
{
    test_device d = test_device_open("cuda:0", 0);
    yk_stream *s = d.stream;
    yk_block *block = make_block(d.memory, 100, 0);
    yk_span span;
    char data[8];
    assert_ok(yk_program_prepare(s, &affine_program));
    assert_fails(yk_stream_send(s, (yk_extent){block, 99, 2}, &span), YK_EINVAL,
                 "outside its block");
    assert_fails(yk_stream_send(s, (yk_extent){0}, &span), YK_EINVAL, "needs a block");
    assert_ok(yk_stream_alloc(s, 1000, &span));
    const yk_span odd = yk_span_part(span, 4, 400);
    assert_fails(yk_stream_read(s, yk_span_part(span, 999, 2), data), YK_EINVAL,
                 "outside its buffer");
    assert_fails(yk_stream_copy(s, span, odd), YK_EINVAL, "overlap");
    assert_fails(yk_stream_copy(s, odd, span), YK_EINVAL, "cannot copy 1000 bytes");
    assert_fails(yk_stream_fill(s, yk_span_part(span, 0, 6), 0), YK_EINVAL, "whole 32-bit words");
    assert_fails(affine_launch(s, span, odd, 1), YK_EINVAL,
                 "affine: argument 1: a span starts at 4");
    assert_fails(affine_launch(s, span, span, (size_t)1 << 40), YK_EINVAL, "cannot launch");
    assert_ok(yk_stream_finish(s, affine_launch(s, span, span, 0)));
    yk_block_release(block);
    test_device_close(&d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfers_of_any_size_come_back_whole_and_are_counted),
        cmocka_unit_test(a_block_is_sent_once_however_it_is_cut),
        cmocka_unit_test(a_scan_larger_than_the_quota_keeps_a_part_on_the_device),
        cmocka_unit_test(a_stream_holds_no_more_than_its_share),
        cmocka_unit_test(a_device_that_others_have_filled_gives_up_its_cache),
        cmocka_unit_test(two_streams_share_replicas_within_the_quota),
        cmocka_unit_test(guards_catch_a_kernel_that_writes_a_word_too_many),
        cmocka_unit_test(misuse_is_refused_before_the_driver_sees_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
