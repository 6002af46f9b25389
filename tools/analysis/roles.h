/* Sorts ranks by their role: what they run, as opposed to how much of it. Ranks differ if they run different
 * programs, if each spends most of its time in code that the other never runs, or if one only serves the
 * others. A rank that does more besides the common work, or less at the edge of a grid, has the same role as
 * they.
 *
 *     role_sketch sketch = role_sketch_of(trace, &own_stretches, compute_ns);    on any thread
 *     roles_add(&found, rank, &sketch);                                          by rising rank
 *     roles_conclude(&found);
 *     roles_of(&found, rank)
 *
 * A rank is compared with a bounded number of groups, and nothing of it is kept but its number. */
#ifndef DUMPI_ANALYSIS_ROLES_H
#define DUMPI_ANALYSIS_ROLES_H

#include "analysis/code/run_code.h"
#include "analysis/efficiency.h"
#include "lib/ranges.h"

/* Code is known by the functions on the way to a call, and more exactly by the sites in them. */
typedef enum role_level { ROLE_BY_FUNCTIONS, ROLE_BY_SITES, ROLE_LEVELS } role_level;

enum { ROLE_PLACES = 32, ROLE_FILTER_WORDS = 64, ROLE_NAME_SIZE = 48, ROLES_MOST = 32 };

typedef struct role_place {
    uint32_t keys[ROLE_LEVELS];
    call_point point;
    float ns, work_ns, calls;
} role_place;

/* What one rank does. It holds no pointers. */
typedef struct role_sketch {
    char program[ROLE_NAME_SIZE]; /* "" if it is unknown */
    int64_t compute_ns;
    uint64_t messages; /* calls that send or receive */
    bool has_made_comm;
    size_t place_count;
    role_place places[ROLE_PLACES];                /* those with the most time, in that order */
    float ns, work_ns, calls;                      /* of those */
    uint64_t runs[ROLE_LEVELS][ROLE_FILTER_WORDS]; /* Bloom filters of all its places */
} role_sketch;

/* `compute_ns` is the rank's time outside MPI and polling. */
role_sketch role_sketch_of(const dumpi_trace *trace, const stretches *own, int64_t compute_ns);
/* For a place of another rank. It may err towards yes. */
bool role_sketch_runs(const role_sketch *sketch, const role_place *place, role_level level);

typedef struct rank_role {
    ranges ranks;
    uint64_t size;
    uint32_t first_rank;
    role_sketch first;           /* of that rank, with the filters of all */
    double compute_ns, messages; /* summed */
    char *name; /* after roles_name(): its program, a function like "master()", or NULL; not escaped */
} rank_role;

/* Start from {0}. */
typedef struct roles {
    ARRAY_OF(rank_role) all;       /* after the conclusion, by their lowest ranks */
    uint32_t of_group[ROLES_MOST]; /* after the conclusion, the role of each */
} roles;

/* Returns the rank's group, which is below ROLES_MOST. A role is made of whole groups. */
size_t roles_add(roles *found, uint32_t rank, const role_sketch *sketch);
void roles_conclude(roles *found);
/* `code` needs only its run. */
void roles_name(roles *found, run_code *code);
void roles_free(roles *found);

static inline bool roles_differ(const roles *found) {
    return found->all.count > 1;
}

/* An index of `all`; 0 for a rank that was not added. */
uint32_t roles_of(const roles *found, uint32_t rank);
/* Those of a small role that computes next to nothing, such as a master that hands out tasks; or NULL. */
const ranges *roles_idle_ranks(const roles *found);
/* Sets the role of each of its ranks. */
void roles_assign(const roles *found, run_code *code);

/* "ranks 1-7 in worker()", "rank 0 in ocean" or "ranks 0-2" */
void role_print(output *out, const rank_role *one);
/* A paragraph on a role: its number and ranks, `more` if that is not NULL, and its efficiencies. */
void role_print_heading(output *out, const roles *found, size_t number, const char *more,
                        const efficiency *rated);

#endif
