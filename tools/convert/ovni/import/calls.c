#include "convert/ovni/import/calls.h"

#include "convert/ovni/import/metadata.h"
#include "convert/ovni/import/stream.h"
#include "convert/ovni/model.h"
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

enum { MOST_OPEN = 33 };

typedef struct open_call {
    const dumpi_signature *signature;
    int64_t start_ns;
    const ovni_label *mark; /* that began it, or NULL */
    const ovni_code *code;  /* that began it or came within the mark, until that has been left */
} open_call;

typedef struct thread_state {
    const ovni_thread *about;
    file_view file;
    ovni_reader in;
    bool has_event, has_reported;
    open_call open[MOST_OPEN];
    size_t depth;
} thread_state;

typedef struct process_import {
    target *to;
    const ovni_process *process;
    const table *labels;
    table named; /* the keys of those that the trace has names for */
    bool has_mpi;
    thread_state *threads;
} process_import;

typedef struct model_event {
    const dumpi_signature *signature;
    bool enters;
} model_event;

/* By category and value. Of the calls that share a code, the plain one has the shortest name. */
static model_event events[128][128];

static void list_model_events(void) {
    for (unsigned label = 0; label < DUMPI_LABEL_LARGE; label++) {
        const ovni_code *code = ovni_entering(label);
        if (!code)
            continue;
        const dumpi_signature *signature = dumpi_signature_of(label);
        model_event *row = events[(int)code->letters[1]], *known = &row[(int)code->letters[2]];
        if (known->signature && strlen(known->signature->name) < strlen(signature->name))
            continue;
        *known = (model_event){signature, true};
        row[(int)ovni_leaving(code).letters[2]] = (model_event){signature, false};
    }
}

static const model_event *model_event_of(const char *letters) {
    uint8_t category = (uint8_t)letters[1], value = (uint8_t)letters[2];
    bool is_known = letters[0] == 'M' && category < 128 && value < 128 && events[category][value].signature;
    return is_known ? &events[category][value] : NULL;
}

/* Once for each stream. */
static void report(process_import *work, thread_state *thread, const char *fault) {
    if (!thread->has_reported)
        target_damage(work->to, "%s: offset %" PRIu64 ": %s",
                      thread->about->path + strlen(work->to->source) + 1, thread->in.offset, fault);
    thread->has_reported = true;
}

static void advance(process_import *work, thread_state *thread) {
    thread->has_event = ovni_reader_next(&thread->in);
    if (thread->in.is_cut)
        report(work, thread,
               thread->file.error ? strerror(thread->file.error) : "the file ends within this event");
    if (thread->has_event && thread->in.clock >= TARGET_LATEST_NS) {
        report(work, thread, "the event has an impossible time");
        thread->has_event = false;
    }
}

static int64_t now(const process_import *work, const thread_state *thread) {
    return (int64_t)thread->in.clock + work->process->offset_ns;
}

static open_call *innermost(thread_state *thread) {
    return thread->depth ? &thread->open[thread->depth - 1] : NULL;
}

static void enter(process_import *work, thread_state *thread, open_call call) {
    call.start_ns = now(work, thread);
    if (thread->depth == MOST_OPEN)
        report(work, thread, "calls are nested too deeply");
    else
        thread->open[thread->depth++] = call;
}

static void leave(process_import *work, thread_state *thread, bool returns) {
    const open_call *open = &thread->open[--thread->depth];
    dumpi_call call = target_bare_call(open->signature, thread->about->number, open->start_ns,
                                       returns ? now(work, thread) : open->start_ns);
    call.depth = (uint16_t)thread->depth;
    call.flags = returns ? 0 : DUMPI_IS_UNFINISHED;
    target_call(work->to, &call);
}

static bool is_same_code(const ovni_code *left, const ovni_code *right) {
    return left && right && strcmp(left->letters, right->letters) == 0;
}

/* A mark around the model's events gives the call's exact name. */
static void take_model_event(process_import *work, thread_state *thread, const model_event *event) {
    const ovni_code *code = ovni_entering(event->signature->label);
    open_call *open = innermost(thread);
    if (event->enters && open && !open->code && is_same_code(ovni_entering(open->signature->label), code))
        open->code = code;
    else if (event->enters)
        enter(work, thread, (open_call){.signature = event->signature, .code = code});
    else if (!open || !is_same_code(open->code, code))
        report(work, thread, "a call is left that was not the last to be entered");
    else if (open->mark)
        open->code = NULL;
    else
        leave(work, thread, true);
}

static void take_mark(process_import *work, thread_state *thread, bool pushes) {
    int64_t value = (int64_t)ovni_reader_u64(&thread->in, &thread->in.payload);
    int32_t type = (int32_t)ovni_reader_u32(&thread->in, &thread->in.payload);
    const ovni_label *label =
        thread->in.payload.overrun ? NULL : table_find(work->labels, TABLE_KEY(type, value));
    if (!label)
        return;
    if (!label->signature) {
        bool *is_named = table_at(&work->named, TABLE_KEY((int64_t)label->key));
        if (!*is_named)
            target_fact(work->to, (fact){.type = FACT_NAME, .key = label->key, .name = label->name});
        *is_named = true;
        target_region(work->to, pushes, label->key, thread->about->number, now(work, thread));
    } else if (pushes) {
        enter(work, thread, (open_call){.signature = label->signature, .mark = label});
    } else if (thread->depth && innermost(thread)->mark == label) {
        leave(work, thread, true);
    } else {
        report(work, thread, "a mark is popped that was not the last to be pushed");
    }
}

static void take_event(process_import *work, thread_state *thread) {
    const char *letters = thread->in.letters;
    const model_event *event = work->has_mpi ? model_event_of(letters) : NULL;
    if (event)
        take_model_event(work, thread, event);
    else if (strcmp(letters, "OM[") == 0 || strcmp(letters, "OM]") == 0)
        take_mark(work, thread, letters[2] == '[');
}

static bool initializes_mpi(ovni_reader in) {
    while (ovni_reader_next(&in)) {
        const model_event *event = model_event_of(in.letters);
        if (event && event->signature->role == DUMPI_ROLE_INIT)
            return true;
    }
    return false;
}

static void open_thread(process_import *work, thread_state *thread) {
    if (!file_view_open(&thread->file, thread->about->path))
        report(work, thread, strerror(thread->file.error));
    else if (!ovni_reader_begin(&thread->in, &thread->file))
        report(work, thread, "the stream has an unknown version");
    if (thread->has_reported)
        return;
    work->has_mpi = work->has_mpi || (work->process->dialect == M_IS_EITHER && initializes_mpi(thread->in));
    advance(work, thread);
}

/* Also gives the time up to which it stays the earliest. */
static thread_state *earliest(const process_import *work, uint64_t *until) {
    thread_state *first = NULL;
    *until = UINT64_MAX;
    for (thread_state *next = work->threads; next < work->threads + work->process->threads.count; next++) {
        if (!next->has_event)
            continue;
        const thread_state *later = first && next->in.clock >= first->in.clock ? next : first;
        if (later && later->in.clock < *until)
            *until = later->in.clock;
        first = later == next ? first : next;
    }
    return first;
}

static void begin_rank(process_import *work, const thread_state *first) {
    const ovni_process *process = work->process;
    uint32_t damage = work->to->lacks;
    target_begin_rank(work->to,
                      &(prologue){.rank = (uint32_t)process->rank,
                                  .size = (uint32_t)process->rank_count,
                                  .host = process->host,
                                  .user = ""},
                      first ? now(work, first) : 0);
    work->to->lacks = damage | LACKS_ARGUMENTS;
    target_property(work->to, "pid", "%" PRId64, process->pid);
    if (process->has_offset)
        target_vouch_for_clock(work->to, process->error_ns);
}

void ovni_import_process(target *to, const ovni_process *process, const table *labels) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_model_events);
    size_t count = process->threads.count;
    process_import work = {to,
                           process,
                           labels,
                           TABLE_OF(bool),
                           process->dialect == M_IS_MPI,
                           memory_zeroed(count + 1, sizeof(thread_state))};
    for (size_t i = 0; i < count; i++) {
        work.threads[i].about = &process->threads.items[i];
        open_thread(&work, &work.threads[i]);
    }
    uint64_t until;
    begin_rank(&work, earliest(&work, &until));
    for (thread_state *thread; !to->failed && (thread = earliest(&work, &until));)
        for (; thread->has_event && thread->in.clock <= until; advance(&work, thread))
            take_event(&work, thread);
    for (size_t i = 0; i < count; i++) {
        while (work.threads[i].depth)
            leave(&work, &work.threads[i], false);
        file_view_close(&work.threads[i].file);
    }
    target_end_rank(to, NULL);
    free(work.threads);
    table_free(&work.named);
}
