#include "loader/redirect.h"

#include "loader/family.h"
#include "loader/patch.h"

typedef struct takeover {
    redirection *to;
    bool with_tools, is_behind_loader;
} takeover;

static bool leads_elsewhere(const symbols *in, const symbol *each) {
    return symbol_is_defined(each) && symbol_is_function(each) &&
           !module_spans(&in->of, symbol_address(in, each));
}

bool redirect_has_changed(const symbols *in) {
    for (const symbol *each = in->table, *end = each + symbols_count(in); each < end; each++)
        if (leads_elsewhere(in, each))
            return true;
    return false;
}

static uintptr_t follow_symbol(const reference *each, void *context) {
    const symbols *target = context;
    const symbol *found = symbols_find(target, symbol_name(each->from, each->to));
    return found && leads_elsewhere(target, found) ? symbol_address(target, found) : each->address;
}

/* The first library to define a name gets its entry, and keeps it while it is loaded. */
static bool is_vacant(const tracer_entry *entry, const symbols *in, bool may_be_stale) {
    uintptr_t next = (uintptr_t)PEEK(*entry->next);
    module holder;
    return !next || (may_be_stale && (module_spans(&in->of, next) || !module_holding(next, &holder)));
}

/* A tool has taken MPI_X. Whoever asks the library itself for that gets the tracer's PMPI_X, which does not
 * lead back to the tool. */
static void redirect_past_tools(const symbols *mpi) {
    if (!patch_unlock_symbols(mpi))
        return;
    for (const symbol *each = mpi->table, *end = each + symbols_count(mpi); each < end; each++) {
        bool is_traced = leads_elsewhere(mpi, each) && starts_with(symbol_name(mpi, each), "PMPI_");
        symbol *plain = is_traced ? symbols_find(mpi, symbol_name(mpi, each) + 1) : NULL;
        if (plain && !leads_elsewhere(mpi, plain))
            patch_symbol(mpi, plain, symbol_address(mpi, each));
    }
    patch_lock_symbols(mpi);
}

static void take_over(redirection *to, symbols in, bool may_be_stale) {
    bool is_unlocked = false;
    for (const tracer_entry *entry = to->tracer->entries; entry < to->tracer->entries_end; entry++) {
        symbol *found = symbols_find(&in, entry->name);
        if (!found || !symbol_is_function(found) || leads_elsewhere(&in, found) ||
            !is_vacant(entry, &in, may_be_stale))
            continue;
        if (!is_unlocked && !(is_unlocked = patch_unlock_symbols(&in))) {
            to->has_failed = true;
            return;
        }
        atomic_store(entry->next, as_function((void *)symbol_address(&in, found)));
        patch_symbol(&in, found, (uintptr_t)entry->function);
    }
    if (!is_unlocked)
        return;
    patch_lock_symbols(&in);
    to->has_tools |= in.of.start != to->mpi.of.start && !module_is_binding(in.of.path);
    to->has_failed |= !patch_references_into(&in.of, follow_symbol, &in);
}

static bool is_another_mpi(const module *each, void *own) {
    symbols exported = symbols_of(each);
    return each->start != ((const symbols *)own)->of.start && family_of(&exported) > FAMILY_OTHER;
}

static bool is_binding_of(const symbols *asked, symbols *mpi) {
    return module_is_binding(asked->of.path) &&
           (symbols_need(asked, symbols_soname(mpi)) || !module_each(is_another_mpi, mpi));
}

/* Intel's library for 64-bit Fortran integers has the usual names, but not the usual arguments. */
static bool may_be_tool(const symbols *asked) {
    return family_of(asked) <= FAMILY_OTHER && !module_is_binding(asked->of.path) &&
           !strstr(module_file_name(asked->of.path), "ilp64");
}

/* Modules are searched for a symbol in the order in which they were loaded. */
static bool take_over_if_mpi(const module *each, void *context) {
    takeover *on = context;
    symbols in = symbols_of(each);
    if (family_is_loader(&in))
        on->is_behind_loader = true;
    else if (each->start == on->to->mpi.of.start || is_binding_of(&in, &on->to->mpi) ||
             (on->with_tools && on->is_behind_loader && may_be_tool(&in)))
        take_over(on->to, in, false);
    return on->to->has_failed;
}

static bool is_tool_without_mpi(const module *each, void *context) {
    const redirection *to = context;
    symbols in = symbols_of(each);
    if (each->start == to->mpi.of.start || family_is_loader(&in) || !may_be_tool(&in) ||
        symbols_need(&in, symbols_soname(&to->mpi)))
        return false;
    for (const tracer_entry *entry = to->tracer->entries; entry < to->tracer->entries_end; entry++)
        if (symbols_find(&in, entry->name) && starts_with(entry->name, "MPI_"))
            return true;
    return false;
}

bool redirect_finds_tool_without_mpi(redirection *to) {
    return module_each(is_tool_without_mpi, to);
}

bool redirect_mpi(redirection *to, bool with_tools) {
    to->has_failed = false;
    for (const tracer_entry *entry = to->tracer->entries; entry < to->tracer->entries_end; entry++)
        POKE(*entry->next, NULL);
    /* Whether the kernel allows it must be known before the first change. */
    if (!patch_unlock_symbols(&to->mpi))
        return false;
    patch_lock_symbols(&to->mpi);
    module_each(take_over_if_mpi, &(takeover){.to = to, .with_tools = with_tools});
    if (to->has_tools)
        redirect_past_tools(&to->mpi);
    return !to->has_failed;
}

void redirect_binding(redirection *to, const symbols *binding) {
    if (is_binding_of(binding, &to->mpi))
        take_over(to, *binding, true);
}
