/* Sends questions to a helper, serves what it asks for in turn, and reads its answers. */
#include "io/bridge/bridge.h"

#include "base/url.h"
#include "base/util.h"
#include "data/replicas.h"
#include "data/spill.h"
#include "io/bridge/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PROTOCOL = 3,
    PYTHON_BYTES = 24 << 20, /* the bare interpreter; the helper claims more before it grows */
    POLL_MILLISECONDS = 50,
    MOST_LENT_BYTES = 1 << 20,
    MESSAGE_BYTES = 1024
};

/* The kinds of frame that a helper sends. */
enum {
    ANSWER,
    REFUSAL, /* a yk_status, and its message */
    READ,    /* an offset and a count in what was lent */
    CLAIM    /* all the memory that it is about to hold */
};

#define DWARFING_BUDGET ((size_t)4 << 30)

struct yk_bridge {
    const yk_io *io;
    const char *name;
    yk_helper *helper; /* NULL once it is lost */
    size_t charged;
    bool asking;
    int64_t untaken; /* bytes of the last answer */
};

static const char *scratch_folder(void)
{
    const char *const folders[] = {getenv("TMPDIR"), "/var/tmp", "/tmp", getenv("HOME")};
    for (size_t i = 0; i < YK_COUNT(folders); i++) {
        if (folders[i] && yk_spill_folder_suits(folders[i], 0) && !access(folders[i], W_OK))
            return folders[i];
    }
    return folders[0] ? folders[0] : "/tmp";
}

yk_status yk_bridge_scratch_file(const char *name, int *fd)
{
    const char *folder = scratch_folder();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.yoke-draft-XXXXXX", folder);
    *fd = mkostemp(path, O_CLOEXEC);
    if (*fd < 0)
        return YK_FAIL(YK_EIO, "%s: cannot keep a copy in %s: %s; set TMPDIR to another folder",
                       name, folder, strerror(errno));
    unlink(path);
    return YK_OK;
}

static yk_status blame(const yk_bridge *bridge, yk_status status)
{
    return YK_FAIL(status, "%s: %s", bridge->name, yk_error_message());
}

static yk_status lose_helper(yk_bridge *bridge)
{
    const yk_status status = yk_helper_bury(bridge->helper);
    bridge->helper = NULL;
    return blame(bridge, status == YK_OK ? YK_EFAILED : status);
}

/* Deals with a transfer that moved nothing. */
static yk_status await(yk_bridge *bridge, ssize_t moved, short events)
{
    if (moved == 0 || (errno != EAGAIN && errno != EINTR))
        return lose_helper(bridge);
    struct pollfd wanted = {.fd = bridge->helper->socket, .events = events};
    if (poll(&wanted, 1, POLL_MILLISECONDS) > 0 || !bridge->io || !bridge->io->tick)
        return YK_OK;
    return bridge->io->tick(bridge->io->context, 0);
}

static yk_status receive(yk_bridge *bridge, void *data, int64_t bytes)
{
    for (char *at = data, *end = at + bytes; at < end;) {
        const ssize_t got = recv(bridge->helper->socket, at, (size_t)(end - at), MSG_DONTWAIT);
        if (got > 0)
            at += got;
        else
            YK_TRY(await(bridge, got, POLLIN));
    }
    return YK_OK;
}

/* The files go with the first byte. */
static yk_status transmit(yk_bridge *bridge, const void *data, size_t bytes, const int *files,
                          size_t file_count)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(YK_QUESTION_FILES * sizeof(int))];
    } control = {.room = {0}};
    struct iovec rest = {(void *)data, bytes};
    struct msghdr message = {.msg_iov = &rest, .msg_iovlen = 1};
    if (file_count) {
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(file_count * sizeof(int));
        memcpy(CMSG_DATA(&control.header), files, file_count * sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(file_count * sizeof(int));
    }
    while (rest.iov_len) {
        const ssize_t put = sendmsg(bridge->helper->socket, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (put <= 0) {
            YK_TRY(await(bridge, put, POLLOUT));
            continue;
        }
        rest = (struct iovec){(char *)rest.iov_base + put, rest.iov_len - (size_t)put};
        message.msg_controllen = 0;
    }
    return YK_OK;
}

static yk_status reply(yk_bridge *bridge, const void *data, int64_t bytes)
{
    YK_TRY(transmit(bridge, &(yk_answer){.bytes = bytes}, sizeof(yk_answer), NULL, 0));
    return transmit(bridge, data, (size_t)bytes, NULL, 0);
}

static yk_status put_question(yk_bridge *bridge, const yk_question *question)
{
    yk_answer head = {.first = question->first, .second = question->second};
    if (question->words[0] && question->words[1] && yk_is_url(question->words[1]))
        head.second = (int64_t)yk_url_user_bytes(question->words[1]);
    int count = 0;
    for (; count < YK_QUESTION_WORDS && question->words[count]; count++)
        head.bytes += (int64_t)strlen(question->words[count]) + 1;
    YK_TRY(transmit(bridge, &head, sizeof head, question->files, (size_t)question->file_count));
    for (int i = 0; i < count; i++)
        YK_TRY(transmit(bridge, question->words[i], strlen(question->words[i]) + 1, NULL, 0));
    return YK_OK;
}

static yk_status charge(yk_bridge *bridge, size_t bytes)
{
    yk_memory *memory = bridge->io ? bridge->io->memory : NULL;
    if (!memory || bytes <= bridge->charged)
        return YK_OK;
    const yk_status status =
        yk_memory_charge(memory, bytes - bridge->charged, "Python and PyArrow");
    if (status == YK_OK)
        bridge->charged = bytes;
    return status;
}

/* An offset of -1 asks for what comes next. */
static yk_status lend(yk_bridge *bridge, yk_feed *feed, int64_t offset, int64_t bytes)
{
    bytes = yk_clamp(bytes, 1, MOST_LENT_BYTES);
    char *data = yk_calloc((size_t)bytes, 1); /* within the slack of the helper's claim */
    if (!data)
        return YK_ENOMEM;
    yk_status status = offset < 0 ? yk_feed_read(feed, data, bytes, &bytes)
                                  : yk_feed_read_at(feed, data, (size_t)bytes, offset);
    if (status == YK_OK)
        status = reply(bridge, data, bytes);
    free(data);
    return status;
}

static yk_status pass_on_refusal(yk_bridge *bridge, const yk_answer *refusal)
{
    char text[MESSAGE_BYTES] = "";
    YK_TRY(receive(bridge, text, yk_clamp(refusal->bytes, 0, sizeof text - 1)));
    yk_url_scrub(text); /* a server may have redirected to a signed one */
    return YK_FAIL(refusal->first ? (yk_status)refusal->first : YK_EFAILED, "%s: %s", bridge->name,
                   text);
}

yk_status yk_bridge_ask(yk_bridge *bridge, const yk_question *question, yk_answer *answer)
{
    if (bridge->asking || bridge->untaken)
        return YK_FAIL(YK_EIO, "%s: cannot go on after an earlier failure", bridge->name);
    bridge->asking = true;
    YK_TRY(put_question(bridge, question));
    for (;;) {
        YK_TRY(receive(bridge, answer, sizeof *answer));
        if (answer->kind == ANSWER)
            break;
        if (answer->kind == CLAIM) {
            YK_TRY(charge(bridge, (size_t)answer->first));
            YK_TRY(reply(bridge, "", 0));
        } else if (answer->kind == READ && question->lent) {
            YK_TRY(lend(bridge, question->lent, answer->first, answer->second));
        } else {
            return pass_on_refusal(bridge, answer);
        }
    }
    bridge->asking = false;
    bridge->untaken = answer->bytes;
    return YK_OK;
}

yk_status yk_bridge_take(yk_bridge *bridge, void *data, int64_t bytes)
{
    YK_TRY(receive(bridge, data, bytes));
    bridge->untaken -= bytes;
    return YK_OK;
}

yk_status yk_bridge_ask_words(yk_bridge *bridge, const yk_question *question, yk_answer *answer,
                              char ***words)
{
    YK_TRY(yk_bridge_ask(bridge, question, answer));
    const size_t count = (size_t)yk_clamp(answer->first, 0, answer->bytes);
    char **list = (char **)yk_calloc(count * sizeof *list + (size_t)answer->bytes + 1, 1);
    if (!list)
        return YK_ENOMEM;
    char *text = (char *)(list + count), *end = text + answer->bytes;
    const yk_status status = yk_bridge_take(bridge, text, answer->bytes);
    for (size_t i = 0; i < count; i++, text += text < end ? strlen(text) + 1 : 0)
        list[i] = text;
    answer->first = (int64_t)count;
    if (status == YK_OK)
        *words = list;
    else
        free((void *)list);
    return status;
}

static yk_status greet(yk_bridge *bridge)
{
    const yk_question hello = {{"hello", scratch_folder()}, .first = PROTOCOL};
    bridge->asking = false;
    return yk_bridge_ask(bridge, &hello, &(yk_answer){0});
}

static yk_status engage(yk_bridge *bridge, const char *need)
{
    YK_TRY(charge(bridge, PYTHON_BYTES));
    while ((bridge->helper = yk_helper_unpark())) {
        const yk_status status = greet(bridge);
        if (bridge->helper) /* or it had waited long enough */
            return status;
    }
    const yk_status status = yk_helper_start(need, &bridge->helper);
    return status == YK_OK ? greet(bridge) : blame(bridge, status);
}

yk_status yk_bridge_open(const yk_io *io, const char *name, const char *need, yk_bridge **bridge)
{
    yk_bridge *made = yk_calloc(1, sizeof *made);
    if (!made)
        return YK_ENOMEM;
    *made = (yk_bridge){.io = io, .name = name};
    const yk_status status = engage(made, need);
    if (status == YK_OK)
        *bridge = made;
    else
        yk_bridge_close(made);
    return status;
}

void yk_bridge_rename(yk_bridge *bridge, const char *name)
{
    bridge->name = name;
}

void yk_bridge_close(yk_bridge *bridge)
{
    if (!bridge)
        return;
    const yk_answer farewell = {0}; /* a question without words */
    if (bridge->helper && !bridge->asking && !bridge->untaken &&
        send(bridge->helper->socket, &farewell, sizeof farewell, MSG_DONTWAIT | MSG_NOSIGNAL) ==
            sizeof farewell)
        yk_helper_park(bridge->helper);
    else if (bridge->helper)
        yk_helper_end(bridge->helper);
    if (bridge->charged)
        yk_memory_discharge(bridge->io->memory, bridge->charged);
    free(bridge);
}

void yk_bridge_dismiss(const yk_memory *memory)
{
    yk_helper *kept = yk_memory_limit(memory) >= DWARFING_BUDGET ? yk_helper_unpark() : NULL;
    for (yk_helper *helper; (helper = yk_helper_unpark());)
        yk_helper_end(helper);
    if (kept)
        yk_helper_park(kept);
}
