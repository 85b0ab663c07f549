/* Wraps libzstd, for files of one frame or several. */
#include "io/codec.h"

#include "io/value.h"

static bool zstd_matches(const unsigned char magic[4])
{
    const uint32_t number = yk_load_u32(magic, false);
    return number == 0xfd2fb528 || (number & ~0xfU) == 0x184d2a50; /* or a skippable frame */
}

#ifdef YK_HAVE_ZSTD
#include <zstd.h>

static yk_status zstd_open(void **state)
{
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context)
        return YK_FAIL(YK_ENOMEM, "out of memory: could not start zstd");
    /* The memory budget is what limits the window, so `zstd --long` needs no option. */
    ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    *state = context;
    return YK_OK;
}

static yk_status zstd_step(void *state, yk_codec_step *step)
{
    ZSTD_inBuffer input = {.src = step->input, .size = step->input_left};
    ZSTD_outBuffer output = {.dst = step->output, .size = step->output_left};
    const size_t result = ZSTD_decompressStream(state, &output, &input);
    if (ZSTD_isError(result))
        return YK_FAIL(YK_EINPUT, "%s", ZSTD_getErrorName(result));
    step->input += input.pos;
    step->input_left -= input.pos;
    step->output += output.pos;
    step->output_left -= output.pos;
    step->complete = result == 0;
    step->footprint = ZSTD_sizeof_DCtx(state);
    return YK_OK;
}

static void zstd_close(void *state)
{
    ZSTD_freeDCtx(state);
}
#endif

const yk_codec yk_codec_zstd = {
    .name = "zstd",
    .package = "libzstd-dev",
    .matches = zstd_matches,
#ifdef YK_HAVE_ZSTD
    .open = zstd_open,
    .step = zstd_step,
    .close = zstd_close,
#endif
};
