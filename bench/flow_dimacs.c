/* A strict DIMACS reader: "p min NODES ARCS", then "n NODE SUPPLY" and "a FROM TO LOW HIGH COST"
 * lines, with comments ("c") and empty lines anywhere. */
#include "flow_dimacs.h"

#include "base/util.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef struct reader {
    yk_network *network;
    char *rest;     /* of the line */
    bool *supplied; /* by node; NULL before the problem line */
    int64_t promised;
    int64_t room; /* for arcs */
} reader;

static const char *next_word(reader *r)
{
    return strtok_r(NULL, BLANKS, &r->rest);
}

/* A point and zeros may follow the digits. */
static yk_status read_number(reader *r, const char *what, int64_t low, int64_t high, int64_t *value)
{
    const char *word = next_word(r);
    if (!word)
        return YK_FAIL(YK_EINPUT, "the %s is missing", what);
    char *end;
    errno = 0;
    *value = strtoll(word, &end, 10);
    const bool overflow = errno == ERANGE;
    if (end > word && *end == '.')
        end += 1 + strspn(end + 1, "0");
    if (*end) {
        const double real = strtod(word, &end);
        const bool fractional =
            !*end && real > -0x1p62 && real < 0x1p62 && real != (double)(int64_t)real;
        return YK_FAIL(YK_EINPUT, "the %s \"%.40s\" is %s", what, word,
                       fractional ? "fractional; scale the values to whole numbers"
                                  : "not a whole number in plain digits");
    }
    if (overflow || *value < low || *value > high)
        return YK_FAIL(YK_EINPUT, "the %s %.40s is not from %" PRId64 " to %" PRId64, what, word,
                       low, high);
    return YK_OK;
}

static yk_status read_amount(reader *r, const char *what, int64_t *value)
{
    return read_number(r, what, INT64_MIN, INT64_MAX, value);
}

static yk_status read_node(reader *r, const char *what, int *node)
{
    int64_t number;
    YK_TRY(read_number(r, what, 1, r->network->node_count, &number));
    *node = (int)number - 1;
    return YK_OK;
}

static yk_status read_problem(reader *r)
{
    if (r->supplied)
        return YK_FAIL(YK_EINPUT, "a second problem line; a file holds one graph");
    const char *kind = next_word(r);
    if (!kind || strcmp(kind, "min") != 0)
        return YK_FAIL(YK_EINPUT, "not a minimum-cost problem; expected \"p min NODES ARCS\"");
    int64_t nodes;
    YK_TRY(read_number(r, "number of nodes", 0, YK_NETWORK_MOST, &nodes));
    YK_TRY(read_number(r, "number of arcs", 0, YK_NETWORK_MOST, &r->promised));
    r->network->node_count = (int)nodes;
    r->network->supplies = yk_calloc(nodes + 1, sizeof *r->network->supplies);
    r->supplied = yk_calloc(nodes + 1, sizeof *r->supplied);
    return r->network->supplies && r->supplied ? YK_OK : YK_ENOMEM;
}

static yk_status read_supply(reader *r)
{
    int node;
    YK_TRY(read_node(r, "node", &node));
    if (r->supplied[node])
        return YK_FAIL(YK_EINPUT, "node %d already has a supply; give it one line", node + 1);
    r->supplied[node] = true;
    return read_amount(r, "supply", &r->network->supplies[node]);
}

static yk_status read_arc(reader *r)
{
    yk_network *network = r->network;
    if (network->arc_count == r->promised)
        return YK_FAIL(YK_EINPUT, "more arcs than the %" PRId64 " of the problem line",
                       r->promised);
    yk_arc arc;
    YK_TRY(read_node(r, "first node", &arc.from));
    YK_TRY(read_node(r, "second node", &arc.to));
    YK_TRY(read_amount(r, "lower bound", &arc.least));
    YK_TRY(read_amount(r, "capacity", &arc.most));
    YK_TRY(read_amount(r, "cost", &arc.cost));
    if (arc.least > arc.most)
        return YK_FAIL(YK_EINPUT, "the lower bound %" PRId64 " is above the capacity %" PRId64,
                       arc.least, arc.most);
    if (network->arc_count == r->room) {
        r->room = 2 * r->room + 1024;
        yk_arc *arcs = realloc(network->arcs, yk_size_mul(r->room, sizeof *arcs));
        if (!arcs)
            return YK_FAIL(YK_ENOMEM, "out of memory for the arcs");
        network->arcs = arcs;
    }
    network->arcs[network->arc_count++] = arc;
    return YK_OK;
}

static yk_status read_line(reader *r, char *line)
{
    const char *kind = strtok_r(line, BLANKS, &r->rest);
    if (!kind || *kind == 'c')
        return YK_OK;
    if (kind[1] || !strchr("pna", *kind))
        return YK_FAIL(YK_EINPUT, "a line starts with c, p, n or a, and not with \"%.40s\"", kind);
    if (*kind != 'p' && !r->supplied)
        return YK_FAIL(YK_EINPUT, "\"p min NODES ARCS\" must come before nodes and arcs");
    YK_TRY(*kind == 'p' ? read_problem(r) : *kind == 'n' ? read_supply(r) : read_arc(r));
    const char *extra = next_word(r);
    return extra ? YK_FAIL(YK_EINPUT, "\"%.40s\" follows the line's last field", extra) : YK_OK;
}

static yk_status read_lines(reader *r, FILE *file)
{
    char *line = NULL;
    size_t size = 0;
    yk_status status = YK_OK;
    int64_t number = 0;
    for (ssize_t length; status == YK_OK && (length = getline(&line, &size, file)) >= 0;) {
        const bool marked = ++number == 1 && strncmp(line, BYTE_ORDER_MARK, 3) == 0;
        const size_t text = strcspn(line, "\r");
        if (strlen(line) != (size_t)length)
            status = YK_FAIL(YK_EINPUT, "a zero byte; save the graph as uncompressed UTF-8 text");
        else if (line[text + strspn(line + text, BLANKS)])
            status = YK_FAIL(YK_EINPUT, "a carriage return inside it; end lines with LF or CRLF");
        else
            status = read_line(r, marked ? line + 3 : line);
    }
    free(line);
    if (status != YK_OK)
        return YK_FAIL(status, "line %" PRId64 ": %s", number, yk_error_message());
    if (!feof(file))
        return YK_FAIL(YK_EINPUT, "cannot read it: %s", strerror(errno));
    if (!r->supplied)
        return YK_FAIL(YK_EINPUT, "there is no line \"p min NODES ARCS\"");
    if (r->network->arc_count < r->promised)
        return YK_FAIL(YK_EINPUT, "it ends after %d of its %" PRId64 " arcs; is it cut short?",
                       r->network->arc_count, r->promised);
    return YK_OK;
}

yk_status dimacs_read(const char *path, yk_network *network)
{
    memset(network, 0, sizeof *network);
    FILE *file = fopen(path, "r");
    if (!file)
        return YK_FAIL(YK_EINPUT, "cannot open it: %s", strerror(errno));
    reader r = {.network = network};
    const yk_status status = read_lines(&r, file);
    free(r.supplied);
    fclose(file);
    return status;
}

void dimacs_free(yk_network *network)
{
    free(network->supplies);
    free(network->arcs);
}
