#include "loader/placeholders.h"

#include "loader/family.h"
#include "loader/installation.h"
#include "loader/patch.h"

typedef struct lookup {
    const char *name;
    uintptr_t found;
} lookup;

static bool is_placeholder(const char *name) {
    return starts_with(name, "MPI_") || starts_with(name, "PMPI_") || starts_with(name, "mpi_");
}

static bool look_in(const module *each, void *context) {
    lookup *asked = context;
    symbols exported = symbols_of(each);
    const symbol *found = symbols_find(&exported, asked->name);
    asked->found = found && !family_is_loader(&exported) ? symbol_address(&exported, found) : 0;
    return asked->found != 0;
}

uintptr_t placeholders_resolve(const char *name) {
    lookup asked = {name, 0};
    module_each(look_in, &asked);
    return asked.found;
}

static bool hide_if_loader(const module *each, void *unused) {
    (void)unused;
    symbols exported = symbols_of(each);
    if (!family_is_loader(&exported) || !patch_unlock_symbols(&exported))
        return false;
    for (symbol *own = exported.table, *end = own + symbols_count(&exported); own < end; own++)
        if (is_placeholder(symbol_name(&exported, own)))
            patch_symbol(&exported, own, 0);
    patch_lock_symbols(&exported);
    return false;
}

/* One that nothing else defines keeps its placeholder, which gives a clear message if it is ever called. */
static uintptr_t rebind(const reference *each, void *unused) {
    (void)unused;
    const char *name = symbol_name(each->from, each->to);
    if (!is_placeholder(name))
        return each->address;
    uintptr_t found = placeholders_resolve(name);
    return found || symbol_is_weak(each->to) ? found : each->address;
}

static bool rebind_if_loader(const module *each, void *unused) {
    symbols exported = symbols_of(each);
    if (family_is_loader(&exported))
        patch_references_into(each, rebind, unused);
    return false;
}

static bool relies_on_loader_for_mpi(const module *each, void *unused) {
    (void)unused;
    symbols used = symbols_of(each);
    if (!symbols_need(&used, DUMPI_LOADER_SONAME))
        return false;
    for (const symbol *own = used.table, *end = own + symbols_count(&used); own < end; own++)
        if (!symbol_is_defined(own) && !symbol_is_weak(own) && is_placeholder(symbol_name(&used, own)))
            return !placeholders_resolve("MPI_Init");
    return false;
}

void placeholders_withdraw(void) {
    module_each(hide_if_loader, NULL);
    if (module_each(relies_on_loader_for_mpi, NULL))
        installation_supply_mpi();
    module_each(rebind_if_loader, NULL);
}
