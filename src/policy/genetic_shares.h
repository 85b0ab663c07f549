/* From the genetic policy's fittest chromosome to shares. */
#ifndef YK_POLICY_GENETIC_SHARES_H
#define YK_POLICY_GENETIC_SHARES_H

#include "policy/genetic_fitness.h"
#include "policy/policy.h"

/* There is at least one parcel. Gives what `assign` does. */
int yk_habitat_deal(const yk_habitat *habitat, const yk_gene *genes, yk_share *shares, int most);

#endif
