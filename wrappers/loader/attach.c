#include "loader/attach.h"

#include "loader/advice.h"
#include "loader/family.h"
#include "loader/installation.h"
#include "loader/needs.h"
#include "loader/redirect.h"
#include "loader/relay.h"
#include "support/notice.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* Each takes some of the little thread-local storage that is kept for libraries which come late. */
enum { MOST_TRACERS = 4 };

typedef struct attachment {
    char *path;
    redirection link;
    bool is_to_be_global;
    atomic_bool has_started;
} attachment;

static attachment attachments[MOST_TRACERS];
static _Atomic size_t attachment_count;

/* A library that is loaded anew may get the same address, but it has its own symbols again. */
static bool is_loaded(const attachment *asked) {
    module holder;
    if (!module_holding(asked->link.mpi.of.start, &holder) || holder.start != asked->link.mpi.of.start)
        return false;
    symbols present = symbols_of(&holder);
    return asked->link.has_tools || redirect_has_changed(&present);
}

/* Opening the library any earlier would run its constructors before those of its dependencies. */
void attach_notice_start_of(uintptr_t address) {
    for (attachment *each = attachments; each < attachments + attachment_count; each++) {
        if (!each->is_to_be_global || !module_spans(&each->link.mpi.of, address))
            continue;
        each->is_to_be_global = false;
        void *handle = dlopen(each->link.mpi.of.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
        if (handle)
            dlclose(handle);
    }
}

static void on_start(const tracer *started) {
    for (size_t i = 0; i < attachment_count; i++)
        if (attachments[i].link.tracer == started)
            atomic_store(&attachments[i].has_started, true);
    relay_switch_to(started);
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
    *added = (attachment){.path = strdup(path), .link.tracer = loaded};
    if (!added->path) {
        buffer_printf(obstacle, "%s", strerror(ENOMEM));
        return NULL;
    }
    attachment_count++;
    return added;
}

static bool attach(attachment *to, const symbols *mpi, bool with_tools) {
    const tracer *own = to->link.tracer;
    /* Whichever had a library at this address before has lost it. */
    for (attachment *each = attachments; each < attachments + attachment_count; each++)
        if (each->link.mpi.of.start == mpi->of.start)
            each->link.mpi = (symbols){0};
    to->link.mpi = *mpi;
    *own->host = (tracer_host){(uintptr_t)attachments, mpi->of.start, advice_for, on_start};
    if (!needs_bind(own, mpi) || !redirect_mpi(&to->link, with_tools))
        return false;
    to->is_to_be_global = !with_tools && redirect_finds_tool_without_mpi(&to->link);
    relay_offer(own);
    return true;
}

static bool has_static_tracer(const module *each, void *unused) {
    (void)unused;
    size_t length;
    return module_note(each, STATIC_TRACER_OWNER, STATIC_TRACER_NOTE, &length) != NULL;
}

static bool has_tracer(const symbols *mpi) {
    for (const attachment *each = attachments; each < attachments + attachment_count; each++)
        if (each->link.mpi.of.start == mpi->of.start && each->link.has_tools)
            return true;
    return redirect_has_changed(mpi) || module_each(has_static_tracer, NULL);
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
        if (is_loaded(each))
            redirect_binding(&each->link, binding);
}
