#include "loader/needs.h"

#include "loader/patch.h"
#include <fnmatch.h>

typedef struct sources {
    symbols program;
    const symbols *mpi;
    const char *unmet;
} sources;

static bool is_to_mpi(const reference *each) {
    return !symbol_is_defined(each->to) && symbol_is_weak(each->to) &&
           strcasestr(symbol_name(each->from, each->to), "mpi");
}

/* A program may have its own copy of a variable, which the library then uses too. What the library lacks, the
 * dynamic linker may have found in another part of the MPI. */
static uintptr_t resolve(const reference *each, void *context) {
    const sources *from = context;
    const char *name = symbol_name(each->from, each->to);
    if (!is_to_mpi(each))
        return each->address;
    const symbol *found = symbols_find(from->mpi, name);
    module holder;
    if (!found)
        return each->address && module_holding(each->address, &holder) ? each->address : 0;
    const symbol *copy = symbol_is_function(found) ? NULL : symbols_find(&from->program, name);
    return copy ? symbol_address(&from->program, copy) : symbol_address(from->mpi, found);
}

/* Of Open MPI's handles only the addresses count. The functions are tested before use, or serve only calls
 * that the library then lacks too. */
static bool is_optional(const char *name) {
    static const char *const patterns[] = {"ompi_*", "*[Ss]ession*", "PMPI_Info_get_string",
                                           "PMPI_Type_get_envelope_c", "PMPI_T_category_get_num_events"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    return false;
}

static uintptr_t check(const reference *each, void *context) {
    sources *from = context;
    const char *name = symbol_name(each->from, each->to);
    if (is_to_mpi(each) && !resolve(each, context) && !is_optional(name))
        from->unmet = name;
    return each->address;
}

static bool visit_references(const tracer *of, rebinder *visit, sources *from) {
    module own;
    if (!module_holding((uintptr_t)of, &own))
        return false;
    module program = module_program();
    from->program = symbols_of(&program);
    symbols used = symbols_of(&own);
    return patch_references_from(&used, visit, from);
}

const char *needs_unmet(const tracer *of, const symbols *mpi) {
    sources from = {.mpi = mpi};
    visit_references(of, check, &from);
    return from.unmet;
}

bool needs_bind(const tracer *of, const symbols *mpi) {
    return visit_references(of, resolve, &(sources){.mpi = mpi});
}
