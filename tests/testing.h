/* cmocka, and the assertions on statuses that every test uses. */
#ifndef YK_TESTS_TESTING_H
#define YK_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "yoke/status.h"

#define assert_ok(call)                                    \
    do {                                                   \
        if ((call) != YK_OK)                               \
            fail_msg("%s: %s", #call, yk_error_message()); \
    } while (0)

/* The call fails with `status` and a message that contains `words`. */
#define assert_fails(call, status, words)                               \
    do {                                                                \
        assert_int_equal((call), (status));                             \
        if (!strstr(yk_error_message(), (words)))                       \
            fail_msg("no \"%s\" in \"%s\"", words, yk_error_message()); \
    } while (0)

#endif
