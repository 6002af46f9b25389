/* The inside of a dumpi_atlas. It is built from a survey of each rank: gather.c takes in their definitions,
 * and derive.c sst-dumpi's calls. */
#ifndef DUMPI_RESOLVE_ATLAS_H
#define DUMPI_RESOLVE_ATLAS_H

#include "resolve/atlas/losses.h"
#include "resolve/atlas/scope.h"
#include "resolve/atlas/survey.h"
#include "resolve/base/pool.h"

/* A rank's place in a scope. */
typedef struct placing {
    scope_data *scope;
    int32_t rank;
    unsigned side;
    uint64_t instance; /* as in dumpi_operation */
} placing;

/* What a call in a trace of sst-dumpi made. */
typedef struct made_scope {
    uint64_t call;
    placing place;
} made_scope;

typedef struct atlas_rank {
    uint32_t world, doubts;
    cursor classic_calls; /* a copy of them, until they are derived from */
    scope_data *self;
    ARRAY_OF(made_scope) made_scopes; /* by rising call */
} atlas_rank;

enum { SCOPE_KINDS = 3 };

struct dumpi_atlas {
    memory_pool memory;
    const dumpi_run *run;
    uint32_t size, doubts;
    scope_data *world;
    atlas_rank *ranks; /* one for each file of the run */
    size_t rank_count;
    ARRAY_OF(scope_data *) found, numbered[SCOPE_KINDS];
    table by_key;
    table ranks_in_scopes;  /* by window or file and world rank, where the two ranks differ */
    table families, claims; /* see repeats.h */
    bool has_repeats;
    /* While a rank that was too long for a survey is read: */
    dumpi_trace *trace;
    buffer scratch;
    label_set held;
    call_meaning meanings[DUMPI_LABEL_LIMIT];

    size_t ranks_added;
    const char *first_host;
};

scope_data *atlas_add_scope(dumpi_atlas *atlas, dumpi_kind kind, const dumpi_signature *origin,
                            scope_data *parent);
/* NULL for a rank with no file. */
atlas_rank *atlas_rank_of(const dumpi_atlas *atlas, uint32_t world);

/* Takes in the definitions of one of dumpi's traces. Ranks come in rising order. */
void atlas_gather(dumpi_atlas *atlas, atlas_rank *rank, cursor survey);
/* The same from the file itself. */
void atlas_gather_from_file(dumpi_atlas *atlas, atlas_rank *rank);
/* Where a definition puts its rank. The scope is NULL if the atlas does not have it. `comm` is the rank's
 * place in the communicator that a window or file names. */
placing atlas_place(const dumpi_atlas *atlas, const atlas_rank *rank, const dumpi_definition *definition,
                    placing comm);

/* Works out the scopes of all ranks with `classic_calls`. */
void atlas_derive(dumpi_atlas *atlas);

#endif
