/* Turns the entries of an export that keeps everything (convert/entries.h) back into a run. Start from
 * restorer_for(). */
#ifndef DUMPI_CONVERT_RESTORE_H
#define DUMPI_CONVERT_RESTORE_H

#include "base/arena.h"
#include "convert/entries.h"
#include "convert/target.h"

typedef struct restorer {
    target *to;
    int64_t epoch_ns;
    table signatures; /* by name */
    arena values;     /* of the entry being read */
    dumpi_value args[DUMPI_MAX_ARGS];
    export_entry item;
    uint64_t unknown_entries;

    bool is_in_rank;
    uint64_t first_call, lost; /* the format's reader adds the rank's gaps to `lost` */
    char *ending;
    ARRAY_OF(uint16_t) depths; /* of the rank's frames */
    uint32_t path_count;
    bool lacks_paths; /* and has said so */
    dumpi_fold fold;  /* that the next call ends, if it has parts */
    dumpi_fold_part fold_parts[DUMPI_MAX_FOLD_PARTS];
} restorer;

restorer restorer_for(target *to);

/* NULL if no entry has this name. */
const dumpi_signature *restorer_signature(restorer *from, const char *name);

/* Begins an entry with no fields. The caller fills `args` and the item, and then calls restorer_put(). */
export_entry *restorer_begin(restorer *from, const dumpi_signature *signature);
/* Zeroed memory that lasts until the next entry begins. */
void *restorer_take(restorer *from, size_t count, size_t size) __attribute__((returns_nonnull));
/* Whether a field of the name of `params[index]` is not that parameter's: a list and the constant that may
 * stand for it, such as MPI_UNWEIGHTED, are two parameters of one name. */
bool restorer_means_namesake(const dumpi_param *params, size_t count, size_t index, bool field_is_list);
/* Makes lists of these lengths out of the texts. False if they do not add up. */
bool restorer_divide(restorer *from, dumpi_value lengths, dumpi_value texts, dumpi_value *out);
/* Says what is wrong with the entry, or returns NULL. */
const char *restorer_put(restorer *from);

/* The next rank, and restorer_finish(), do this too. */
void restorer_end_rank(restorer *from);
void restorer_finish(restorer *from);

#endif
