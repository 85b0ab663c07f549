/* Buffers from the system, and what they really cost. */
#ifndef YK_DATA_BUFFER_H
#define YK_DATA_BUFFER_H

#include "yoke/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__SANITIZE_ADDRESS__)
#define YK_ASAN 1
#elif defined(__has_feature)
#define YK_ASAN __has_feature(address_sanitizer)
#else
#define YK_ASAN 0
#endif

#define YK_ALIGNMENT 64

/* More than any budget. Sizes saturate here, so that a sum of a few cannot overflow. */
#define YK_SIZE_CAP (SIZE_MAX / 16)

static inline size_t yk_size_add(size_t a, size_t b)
{
    return a >= YK_SIZE_CAP || b >= YK_SIZE_CAP - a ? YK_SIZE_CAP : a + b;
}

typedef struct yk_buffer {
    void *data;
    size_t size; /* its footprint */
} yk_buffer;

/* What a buffer of `bytes` costs the process, and so the budget. */
size_t yk_buffer_footprint(size_t bytes);

/* The same for a mapped window of a file, which may start anywhere in a page. */
size_t yk_window_footprint(size_t bytes);

/* Whether a buffer of this footprint is a mapping of its own rather than part of the heap. */
bool yk_buffer_is_mapped(size_t size);

/* Huge pages are several times cheaper to fault in than small ones, unless the kernel must compact
 * memory for them or a hypervisor has taken them back: then they are several times dearer. So
 * their first touch is timed, and after a slow one small pages are used for a while. */
typedef struct yk_paging {
    _Atomic int64_t small_bytes_left; /* before huge pages are tried again */
} yk_paging;

/* `will_fill` says that every byte is about to be written, so pages are faulted in in one go. */
yk_status yk_buffer_create(yk_paging *paging, size_t size, bool will_fill, yk_buffer *buffer);
void yk_buffer_destroy(yk_buffer buffer);

/* Whether `buffer` can serve as one of footprint `size`, if need be by losing a short tail. */
bool yk_buffer_fits(yk_buffer buffer, size_t size);

/* Gives the tail of a buffer that fits `size` back to the system. */
void yk_buffer_cut(yk_buffer *buffer, size_t size);

/* Under AddressSanitizer, makes only the first `bytes` of the buffer accessible. */
void yk_buffer_expose(yk_buffer buffer, size_t bytes);

/* Asks the C library to hand free heap pages back to the system. */
void yk_heap_trim(void);

#endif
