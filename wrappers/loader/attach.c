#include "loader/attach.h"

#include "loader/advice.h"
#include "loader/family.h"
#include "loader/installation.h"
#include "loader/needs.h"
#include "loader/patch.h"
#include "loader/relay.h"
#include "support/notice.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* Each takes some of the little thread-local storage that is kept for libraries which come late. */
enum { MOST_TRACERS = 4 };

typedef struct attachment {
    char *path;
    const tracer *tracer;
    uint32_t *hashes; /* of the entries' names */
    symbols mpi;      /* which may have been unloaded */
    bool has_tools, has_failed, is_to_be_global;
    atomic_bool has_started;
} attachment;

typedef struct takeover {
    attachment *to;
    bool with_tools, is_behind_loader;
} takeover;

static attachment attachments[MOST_TRACERS];
static _Atomic size_t attachment_count;

static bool leads_elsewhere(const symbols *in, const symbol *each) {
    return symbol_is_defined(each) && symbol_is_function(each) &&
           !module_spans(&in->of, symbol_address(in, each));
}

static bool is_redirected(const symbols *in) {
    for (const symbol *each = in->table, *end = each + symbols_count(in); each < end; each++)
        if (leads_elsewhere(in, each))
            return true;
    return false;
}

/* A library that is loaded anew may get the same address, but it has its own symbols again. */
static bool is_loaded(const attachment *asked) {
    module holder;
    if (!module_holding(asked->mpi.of.start, &holder) || holder.start != asked->mpi.of.start)
        return false;
    symbols present = symbols_of(&holder);
    return asked->has_tools || is_redirected(&present);
}

/* ---- Redirecting ---- */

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

static void take_over(attachment *to, symbols in, bool may_be_stale) {
    bool is_unlocked = false;
    const tracer_entry *entries = to->tracer->entries;
    for (const tracer_entry *entry = entries; entry < to->tracer->entries_end; entry++) {
        symbol *found = symbols_find_hashed(&in, entry->name, to->hashes[entry - entries]);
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

/* A tool that is preloaded without an MPI of its own would not find one that a plugin has loaded for itself.
 */
static bool is_tool_without_mpi(const module *each, void *context) {
    const attachment *to = context;
    symbols in = symbols_of(each);
    if (each->start == to->mpi.of.start || family_is_loader(&in) || !may_be_tool(&in) ||
        symbols_need(&in, symbols_soname(&to->mpi)))
        return false;
    const tracer_entry *entries = to->tracer->entries;
    for (const tracer_entry *entry = entries; entry < to->tracer->entries_end; entry++)
        if (symbols_find_hashed(&in, entry->name, to->hashes[entry - entries]) &&
            starts_with(entry->name, "MPI_"))
            return true;
    return false;
}

/* Opening the library any earlier would run its constructors before those of its dependencies. */
void attach_notice_start_of(uintptr_t address) {
    for (attachment *each = attachments; each < attachments + attachment_count; each++) {
        if (!each->is_to_be_global || !module_spans(&each->mpi.of, address))
            continue;
        each->is_to_be_global = false;
        void *handle = dlopen(each->mpi.of.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
        if (handle)
            dlclose(handle);
    }
}

/* ---- Choosing ---- */

static void on_start(const tracer *started) {
    for (size_t i = 0; i < attachment_count; i++)
        if (attachments[i].tracer == started)
            atomic_store(&attachments[i].has_started, true);
    relay_switch_to(started);
}

static size_t entry_count(const tracer *of) {
    return (size_t)(of->entries_end - of->entries);
}

/* A tracer whose library has gone can serve another, unless it has learnt that one's handles. */
static attachment *obtain(const char *path, buffer *obstacle) {
    bool is_in_use = false;
    for (attachment *each = attachments; each < attachments + attachment_count; each++) {
        if (strcmp(each->path, path) != 0)
            continue;
        if (!atomic_load(&each->has_started) && !is_loaded(each))
            return each;
        is_in_use = true;
    }
    if (attachment_count == MOST_TRACERS) {
        buffer_printf(obstacle, "the process has loaded %d others before", MOST_TRACERS);
        return NULL;
    }
    const tracer *loaded = installation_load(path, is_in_use, obstacle);
    if (!loaded)
        return NULL;
    attachment *added = &attachments[attachment_count];
    *added = (attachment){
        .path = strdup(path), .tracer = loaded, .hashes = calloc(entry_count(loaded), sizeof(uint32_t))};
    if (!added->path || !added->hashes) {
        buffer_printf(obstacle, "%s", strerror(ENOMEM));
        free(added->path);
        free(added->hashes);
        return NULL;
    }
    for (size_t i = 0; i < entry_count(loaded); i++)
        added->hashes[i] = symbols_hash(loaded->entries[i].name);
    attachment_count++;
    return added;
}

static bool attach(attachment *to, const symbols *mpi, bool with_tools) {
    to->mpi = *mpi;
    to->has_failed = false;
    *to->tracer->host = (tracer_host){(uintptr_t)attachments, mpi->of.start, advice_for, on_start};
    for (const tracer_entry *entry = to->tracer->entries; entry < to->tracer->entries_end; entry++)
        POKE(*entry->next, NULL);
    /* Whether the kernel allows it must be known before the first change. */
    if (!needs_bind(to->tracer, mpi) || !patch_unlock_symbols(mpi))
        return false;
    patch_lock_symbols(mpi);
    module_each(take_over_if_mpi, &(takeover){.to = to, .with_tools = with_tools});
    if (to->has_tools)
        redirect_past_tools(mpi);
    to->is_to_be_global = !with_tools && module_each(is_tool_without_mpi, to);
    relay_offer(to->tracer);
    return !to->has_failed;
}

static bool has_static_tracer(const module *each, void *unused) {
    (void)unused;
    size_t length;
    return module_note(each, STATIC_TRACER_OWNER, STATIC_TRACER_NOTE, &length) != NULL;
}

static bool has_tracer(const symbols *mpi) {
    for (const attachment *each = attachments; each < attachments + attachment_count; each++)
        if (each->mpi.of.start == mpi->of.start && each->has_tools)
            return true;
    return is_redirected(mpi) || module_each(has_static_tracer, NULL);
}

static void report_untraced(const symbols *mpi, const buffer *obstacle) {
    char *advice = advice_for(mpi), *path = module_shown_path(&mpi->of);
    bool has_cause = obstacle->length > 0;
    notice_untraced("%s runs untraced, since no tracer %s for %s (%s)%s%s. %s", program_invocation_short_name,
                    has_cause ? "could be used" : "is installed", path ? path : mpi->of.path,
                    family_title(family_of(mpi)), has_cause ? ": " : "",
                    has_cause ? (char *)obstacle->bytes : "", advice ? advice : "");
    free(path);
    free(advice);
}

void attach_to_mpi(const symbols *mpi, bool with_tools) {
    static uint64_t refused[MOST_TRACERS];
    static size_t refusals;
    uint64_t identity = hash_text(0, mpi->of.path);
    if (has_tracer(mpi) || memmem(refused, sizeof refused, &identity, sizeof identity))
        return;
    buffer obstacle = {0};
    char *path = installation_choose(mpi, &obstacle);
    if (path)
        buffer_clear(&obstacle);
    attachment *to = path ? obtain(path, &obstacle) : NULL;
    if (to && !attach(to, mpi, with_tools))
        buffer_printf(&obstacle, "cannot change its symbols: %s", strerror(errno));
    if (!to || obstacle.length) {
        refused[refusals++ % MOST_TRACERS] = identity;
        report_untraced(mpi, &obstacle);
    }
    free(path);
    buffer_free(&obstacle);
}

void attach_to_binding(const symbols *binding) {
    for (attachment *each = attachments; each < attachments + attachment_count; each++)
        if (is_loaded(each) && is_binding_of(binding, &each->mpi))
            take_over(each, *binding, true);
}
