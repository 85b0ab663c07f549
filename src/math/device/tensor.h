/* Screening with the maker's matrix product on tensor cores: when to, and with what bound. */
#ifndef YK_MATH_DEVICE_TENSOR_H
#define YK_MATH_DEVICE_TENSOR_H

#include "math/device/window.h"

/* Narrower rows are bound by writing and reading their products, which a fused tile spares. */
#define YK_TENSOR_COLUMNS 192

/* A job's multiply-adds: about a second of a large card's float32, to pay for loading cuBLAS. */
#define YK_TENSOR_PRODUCTS 2e13

/* Sets the pass's `tensor` if the job is worth it and the product passes a test. */
yk_status yk_tensor_choose(yk_pass *pass);

/* The frame with its guard widened for that arithmetic. */
yk_frame yk_tensor_frame(yk_frame frame);

/* Writes the products of all of `own`'s slots with those of `tiles` tiles of `other`. */
yk_status yk_tensor_multiply(const yk_pass *pass, const yk_window *own, const yk_window *other,
                             int64_t first_tile, int64_t tiles, yk_span products);

/* Clears `tensor`, for the rest of the job, if these needless exact distances cost more than
 * screening the pairs in float32 would have. */
void yk_tensor_judge(yk_pass *pass, int64_t wasted, int64_t pairs);

#endif
