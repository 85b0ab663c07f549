/* Writes images, and loads those that suit the driver and the device. */
#include "image.h"

/* The heading is one of these and three numbers: architecture, NVRTC's version and checksum. */
static const char cubin_mark[] = "\177ELF double", ptx_mark[] = "// PTX double";

static long checksum(const char *text)
{
    uint32_t sum = 0;
    while (*text)
        sum = sum * 31 + (unsigned char)*text++;
    return sum;
}

char *image_write(const program *code, bool ptx, int architecture)
{
    char *body = text_of("\n%s\n%s", code->options, code->text);
    char *image = text_of("%s %d %d %ld%s", ptx ? ptx_mark : cubin_mark, architecture,
                          settings.nvrtc, checksum(body), body);
    free(body);
    return image;
}

static CUresult check_fit(bool ptx, long architecture, long version)
{
    if (ptx && version > settings.driver)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (version / 1000 > settings.driver / 1000)
        return CUDA_ERROR_INVALID_IMAGE;
    if (architecture > settings.capability ||
        (!ptx && architecture / 10 != settings.capability / 10))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    return CUDA_SUCCESS;
}

CUresult image_load(const char *image, const program **code)
{
    const bool ptx = !strncmp(image, ptx_mark, strlen(ptx_mark));
    if (!ptx && strncmp(image, cubin_mark, strlen(cubin_mark)) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    char *rest;
    const long architecture = strtol(image + strlen(ptx ? ptx_mark : cubin_mark), &rest, 10);
    const long version = strtol(rest, &rest, 10), sum = strtol(rest, &rest, 10);
    REQUIRE(sum == checksum(rest), "the image is damaged, which a driver need not notice");
    const CUresult result = check_fit(ptx, architecture, version);
    if (result)
        return result;
    const char *text = strchr(++rest, '\n');
    char *options = text_of("%.*s", (int)(text - rest), rest);
    unlock();
    *code = pocl_build(text + 1, options);
    lock();
    free(options);
    return CUDA_SUCCESS;
}
