/* Finds whether pauses in the measurement have cut any communication in two. Each rank sums a hash of what
 * it did, and of the stretch between pauses in which it did so. Over all ranks those sums are 0 if every
 * message and collective is either recorded whole or not at all. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_BALANCE_H
#define DUMPI_CONVERT_OTF2_IMPORT_BALANCE_H

#include "convert/otf2/import/action.h"
#include "convert/otf2/import/catalog.h"

typedef struct otf2_balance {
    uint64_t messages, collectives;
} otf2_balance;

/* `world` did this after so many pauses. */
void otf2_balance_add(otf2_balance *sums, const otf2_catalog *all, uint32_t world, uint32_t pauses,
                      const otf2_action *action);

#endif
