/* compare_paths FILE...: compares each call's path with what unwinding_clock.c has logged in the current
 * directory, and some again after seeking. It prints the first differences, and then how many calls are of
 * each kind: whole      the path has all frames from the program's first function deep       it has the
 * innermost 256, and is cut lost       it is cut where the unwinder stops too site       it is cut after its
 * first frame wrong      anything else */
#include <dumpi/reader.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WHOLE, DEEP, LOST, SITE, WRONG, KINDS, MOST_FRAMES = 513, MOST_SHOWN = 5, SEEKS = 23 };

/* A stack by its hash, or a stack's hash by a time. */
typedef struct item {
    uint64_t key, hash;
    char *frames;
    uint32_t path; /* that it was last compared with */
    int kind;
} item;

typedef struct items {
    item *all;
    size_t count, room;
} items;

static void fail(const char *what, const char *cause) {
    fprintf(stderr, "%s: %s\n", what, cause);
    exit(2);
}

static void add(items *to, item one) {
    if (to->count == to->room && !(to->all = realloc(to->all, (to->room = 2 * to->room + 64) * sizeof one)))
        fail("compare_paths", "out of memory");
    to->all[to->count++] = one;
}

static int by_key(const void *one, const void *other) {
    uint64_t left = ((const item *)one)->key, right = ((const item *)other)->key;
    return (left > right) - (left < right);
}

static item *find(const items *in, uint64_t key) {
    return bsearch(&(item){.key = key}, in->all, in->count, sizeof(item), by_key);
}

static void read_log(const char *pid, items *stacks, items *times) {
    char name[64], *text = NULL, *rest;
    snprintf(name, sizeof name, "unwound.%s", pid);
    FILE *log = fopen(name, "r");
    for (size_t room = 0; log && getline(&text, &room, log) > 0;) {
        uint64_t key = strtoull(text + (*text == '='), &rest, *text == '=' ? 16 : 10);
        if (*text == '=')
            add(stacks, (item){.key = key, .frames = strdup(rest)});
        else
            add(times, (item){.key = key, .hash = strtoull(rest, NULL, 16)});
    }
    if (!log || !stacks->count || !times->count)
        fail(name, "there is no such log");
    fclose(log);
    free(text);
    qsort(stacks->all, stacks->count, sizeof(item), by_key);
    qsort(times->all, times->count, sizeof(item), by_key);
}

static bool starts(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_left_out(const char *frame) {
    return starts(frame, "libdumpi") || starts(frame, "libmpi_mpifh+") || starts(frame, "libmpi_usempi") ||
           starts(frame, "libmpichfort+") || starts(frame, "libmpifort+");
}

static bool is_start_up(const char *frame) {
    return starts(frame, "libc+") || starts(frame, "ld-");
}

/* A library's file may have a longer name than the link by which it was loaded. */
static bool is_same(const dumpi_trace *trace, const dumpi_frame *frame, const char *logged) {
    const dumpi_code_address *code = dumpi_trace_code_address(trace, frame->site);
    const char *plus = strrchr(logged, '+'), *command = dumpi_trace_property(trace, "command");
    char *end;
    if (!code || !plus || strtoull(plus + 1, &end, 16) != code->offset ||
        (*end == '!') != !!(frame->flags & DUMPI_FRAME_INTERRUPTED))
        return false;
    return starts(logged, "program+") ? command && !strstr(basename(code->file), ".so")
                                      : strncmp(basename(code->file), logged, (size_t)(plus - logged)) == 0;
}

/* The program's frames. With a static tracer, those start at the site. */
static size_t split(const dumpi_trace *trace, const dumpi_frame *first, char *text, const char **frames) {
    bool is_static = !strstr(text, " libdumpi"), has_begun = false;
    size_t count = 0;
    for (char *word = strtok(text, " \n"); word; word = strtok(NULL, " \n")) {
        has_begun |= is_static ? is_same(trace, first, word) : is_left_out(word);
        if (has_begun && !is_left_out(word))
            frames[count++] = word;
    }
    return count;
}

static int judge(const dumpi_trace *trace, const dumpi_frame *frame, char *text) {
    const char *frames[MOST_FRAMES];
    size_t count = split(trace, frame, text, frames), at = 0;
    bool is_complete = count && strcmp(frames[count - 1], ".") == 0, is_cut = false;
    for (count -= is_complete; frame; frame = frame->caller) {
        if (at == count || !is_same(trace, frame, frames[at++]))
            return WRONG;
        is_cut = frame->flags & DUMPI_FRAME_CUT;
    }
    /* The entry point of the main thread is the program's. A fiber's first frame is the C library's, and is
     * the site after a tail call. */
    size_t own = count - is_complete;
    while (own > 1 && is_start_up(frames[own - 1]))
        own--;
    if (!is_cut)
        return at == own && (own < count || is_start_up(frames[0])) ? WHOLE : WRONG;
    return at == count && !is_complete ? LOST : at >= own ? WRONG : at == 256 ? DEEP : at == 1 ? SITE : WRONG;
}

static void show(const dumpi_trace *trace, const dumpi_call *call, const item *stack) {
    printf("%s at %" PRId64 " has", call->signature->name, call->start_ns);
    for (const dumpi_frame *frame = dumpi_trace_path(trace, call->path); frame; frame = frame->caller) {
        const dumpi_code_address *code = dumpi_trace_code_address(trace, frame->site);
        printf(" %s+%" PRIx64 "/%u", code ? basename(code->file) : "", code ? code->offset : 0, frame->flags);
    }
    printf("\n  but the stack was%s", stack ? stack->frames : " not logged\n");
}

static int kind_of(const dumpi_trace *trace, const dumpi_call *call, item *stack) {
    const dumpi_frame *frame = dumpi_trace_path(trace, call->path);
    if (!stack || !frame || frame->site != call->site)
        return WRONG;
    if (stack->path != call->path) {
        char *copy = strdup(stack->frames);
        stack->kind = copy ? judge(trace, frame, copy) : WRONG;
        stack->path = call->path;
        free(copy);
    }
    return stack->kind;
}

static int check(const dumpi_trace *trace, const dumpi_call *call, const items *stacks, const items *times) {
    static int shown;
    const item *reading = find(times, (uint64_t)call->start_ns);
    item *stack = reading ? find(stacks, reading->hash) : NULL;
    int kind = kind_of(trace, call, stack);
    if (kind == WRONG && shown++ < MOST_SHOWN)
        show(trace, call, stack);
    return kind;
}

static void compare(const char *path, uint64_t *counts) {
    dumpi_trace *trace;
    dumpi_error err;
    if (dumpi_trace_open(path, DUMPI_VIEW_LOCAL, &trace, &err))
        fail(path, err.message);
    items stacks = {0}, times = {0};
    read_log(dumpi_trace_property(trace, "pid"), &stacks, &times);
    const dumpi_call *call;
    dumpi_result result;
    while (!(result = dumpi_trace_next(trace, &call, &err))) {
        counts[check(trace, call, &stacks, &times)]++;
    }
    if (result != DUMPI_END)
        fail(path, err.message);
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    for (uint64_t part = SEEKS; part-- > 0;) {
        if (dumpi_trace_seek_call(trace, info->first_call + (uint64_t)info->calls * part / SEEKS, &err) ||
            dumpi_trace_next(trace, &call, &err))
            fail(path, err.message);
        counts[WRONG] += check(trace, call, &stacks, &times) == WRONG;
    }
    for (size_t i = 0; i < stacks.count; i++)
        free(stacks.all[i].frames);
    free(stacks.all);
    free(times.all);
    dumpi_trace_close(trace);
}

int main(int argc, char **argv) {
    uint64_t counts[KINDS] = {0};
    for (int i = 1; i < argc; i++)
        compare(argv[i], counts);
    printf("whole %" PRIu64 " deep %" PRIu64 " lost %" PRIu64 " site %" PRIu64 " wrong %" PRIu64 "\n",
           counts[WHOLE], counts[DEEP], counts[LOST], counts[SITE], counts[WRONG]);
    return 0;
}
