/* Turns a chromosome into shares, in the order that each site should run them. */
#include "policy/genetic_shares.h"

#include "base/util.h"

#include <stdlib.h>

/* A share, and its place among those of its site. */
typedef struct portion {
    yk_share share;
    double loss; /* how many times slower it is there than at best */
    int rank;
    double wait;
} portion;

static int by_site(const void *left, const void *right)
{
    const portion *a = left;
    const portion *b = right;
    int order = a->share.site - b->share.site;
    order = order ? order : yk_order(a->loss, b->loss);
    return order ? order : a->share.which - b->share.which;
}

static int by_rank(const void *left, const void *right)
{
    const portion *a = left;
    const portion *b = right;
    int order = a->rank - b->rank;
    order = order ? order : yk_order(a->wait, b->wait);
    return order ? order : a->share.site - b->share.site;
}

/* One for each class at each site. A site starts with what it has the greatest advantage at. */
static int gather(const yk_habitat *habitat, const yk_gene *genes, portion *portions)
{
    const yk_board *board = habitat->outlook.board;
    for (int i = 0; i < habitat->parcel_count; i++) {
        const yk_parcel *parcel = &habitat->parcels[i];
        const yk_prospect *prospect = parcel->prospect;
        const int site = genes[i].site;
        const double loss =
            board->sites[site].type == prospect->options->type
                ? 1 / prospect->stake
                : yk_board_pace(board, prospect->which, site) / prospect->options->pace;
        portions[i] = (portion){.share = {prospect->which, site, parcel->count},
                                .loss = loss,
                                .wait = habitat->outlook.shifts[site][0].wait};
    }
    qsort(portions, habitat->parcel_count, sizeof *portions, by_site);
    int count = 1;
    for (int i = 1; i < habitat->parcel_count; i++) {
        portion *previous = &portions[count - 1];
        portion next = portions[i];
        next.rank = next.share.site == previous->share.site ? previous->rank + 2 : 0;
        if (by_site(previous, &next) == 0)
            previous->share.count += next.share.count;
        else
            portions[count++] = next;
    }
    return count;
}

/* Free lanes that take bites divide a share among themselves, so the busy lanes' part is a share
 * of its own, at the odd rank. Every site gets a first share before any gets a second. */
int yk_habitat_deal(const yk_habitat *habitat, const yk_gene *genes, yk_share *shares, int most)
{
    const yk_outlook *outlook = &habitat->outlook;
    portion *portions = yk_calloc(2 * (size_t)habitat->parcel_count, sizeof *portions);
    if (!portions)
        return -1;
    const int gathered = gather(habitat, genes, portions);
    int count = gathered;
    for (portion *p = portions; p < portions + gathered; p++) {
        const int site = p->share.site;
        const int64_t later =
            p->share.count / outlook->board->sites[site].lanes * outlook->shifts[site][1].lanes;
        if (later == 0 || yk_board_cost(outlook->board, p->share.which, site)->bite == 1)
            continue;
        portions[count++] = (portion){.share = {p->share.which, site, later}, .rank = p->rank + 1};
        p->share.count -= later;
    }
    qsort(portions, count, sizeof *portions, by_rank);
    count = (int)yk_min(count, most);
    for (int i = 0; i < count; i++)
        shares[i] = portions[i].share;
    free(portions);
    return count;
}
