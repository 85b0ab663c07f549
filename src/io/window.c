/* Loaders that read or map a slice of an array file. */
#include "io/window.h"

#include "base/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MIN_MAPPED_BYTES = 65536 /* a process has only so many mappings, and each is whole pages */
};

static const yk_window_watcher *watcher; /* set before there are threads */

void yk_window_set_watcher(const yk_window_watcher *given)
{
    watcher = given;
}

yk_status yk_window_check_mapped(void)
{
    return watcher ? watcher->check() : YK_OK;
}

static yk_status read_file(const yk_bytes *bytes, int64_t offset, int64_t count, void *data)
{
    return yk_file_read_at(*(const int *)bytes->context, bytes->name, data, (size_t)count, offset);
}

static yk_status read_far(const yk_bytes *bytes, int64_t offset, int64_t count, void *data)
{
    const yk_far_file *far = bytes->context;
    return far->read(far, data, (size_t)count, offset);
}

yk_status yk_window_read(const yk_window *window, void *output)
{
    const yk_input *input = window->input;
    if (input->far)
        return yk_array_read(&input->array, &(yk_bytes){read_far, input->far, .name = input->name},
                             &window->slice, output);
    int fd;
    YK_TRY(yk_file_open_again(input->real_path, input->name, &fd));
    const yk_bytes bytes = {.read = read_file, .context = &fd, .name = input->name};
    return yk_file_close_checked(fd, input->name, yk_file_stamp(&input->status),
                                 yk_array_read(&input->array, &bytes, &window->slice, output));
}

static yk_status load(void *context, const yk_block_info *info, void *data)
{
    (void)info;
    return yk_window_read(context, data);
}

static int64_t offset_of(const yk_window *window)
{
    const yk_array *array = &window->input->array;
    return array->offset + window->slice.first_row * yk_array_row_bytes(array);
}

/* A mapping starts at a page, this many bytes before the window. */
static int64_t lead_of(const yk_window *window)
{
    return offset_of(window) % sysconf(_SC_PAGESIZE);
}

/* For file systems that cannot map. */
static yk_status read_into_pages(const yk_window *window, size_t length, char **pages)
{
    *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*pages == MAP_FAILED)
        return yk_file_fail(YK_ENOMEM, window->input->name, "map", errno);
    const yk_status status = yk_window_read(window, *pages + lead_of(window));
    if (status != YK_OK)
        munmap(*pages, length);
    return status;
}

static yk_status map(void *context, const yk_block_info *info, const void **data)
{
    const yk_window *window = context;
    const yk_input *input = window->input;
    const int64_t lead = lead_of(window);
    const size_t length = info->bytes + (size_t)lead;
    int fd;
    YK_TRY(yk_file_open_again(input->real_path, input->name, &fd));
    char *pages = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, offset_of(window) - lead);
    const yk_status status =
        yk_file_close_checked(fd, input->name, yk_file_stamp(&input->status), YK_OK);
    if (status != YK_OK && pages != MAP_FAILED)
        munmap(pages, length);
    YK_TRY(status);
    if (pages == MAP_FAILED)
        YK_TRY(read_into_pages(window, length, &pages));
    *data = pages + lead;
    return YK_OK;
}

static void unmap(void *context, const yk_block_info *info, const void *data)
{
    const int64_t lead = lead_of(context);
    munmap((char *)data - lead, info->bytes + (size_t)lead);
}

yk_loader yk_window_loader(yk_window *window, bool may_map)
{
    const yk_array *array = &window->input->array;
    if (may_map && !window->input->far && yk_array_is_verbatim(array, &window->slice) &&
        array->offset % yk_value_size(array->type) == 0 &&
        window->slice.rows * yk_array_row_bytes(array) >= MIN_MAPPED_BYTES &&
        (!watcher ||
         watcher->watch(window->input->real_path, window->input->name, &window->input->status)))
        return (yk_loader){.map = map, .unmap = unmap, .context = window};
    return (yk_loader){.read = load, .context = window};
}
