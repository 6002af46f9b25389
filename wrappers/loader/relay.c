#include "loader/relay.h"

#include "loader/next.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum request_kind { SET_CALL, SET_CALL_BY_NAME, SET_OUTPUT, SET_STATUSES, SET_KEYVAL } request_kind;

/* A setting that waits for a tracer. A later one for the same thing replaces it. */
typedef struct request {
    request_kind kind;
    dumpi_function function;
    const char *key, *value;
    dumpi_setting setting;
    struct request *next;
} request;

static const tracer *_Atomic current;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static request *waiting;

const tracer *relay_tracer(void) {
    return atomic_load_explicit(&current, memory_order_acquire);
}

void relay_switch_to(const tracer *started) {
    atomic_store(&current, started);
}

static int deliver(const tracer *to, const request *asked) {
    if (asked->kind == SET_CALL_BY_NAME)
        return to->set_profiling_by_name(asked->key, asked->setting);
    if (asked->kind == SET_CALL)
        to->set_profiling(asked->function, asked->setting);
    else if (asked->kind == SET_OUTPUT)
        to->set_output(asked->value);
    else if (asked->kind == SET_STATUSES)
        to->set_status_output(asked->setting);
    else
        to->set_keyval(asked->key, asked->value);
    return 0;
}

void relay_offer(const tracer *attached) {
    pthread_mutex_lock(&lock);
    for (const request *each = waiting; each; each = each->next)
        deliver(attached, each);
    if (!relay_tracer())
        relay_switch_to(attached);
    pthread_mutex_unlock(&lock);
}

static void keep(request asked) {
    request **end = &waiting;
    while (*end) {
        request *each = *end;
        if (each->kind == asked.kind && each->function == asked.function &&
            strcmp(each->key, asked.key) == 0) {
            *end = each->next;
            free(each);
        } else {
            end = &each->next;
        }
    }
    request *copy = malloc(sizeof *copy + strlen(asked.key) + strlen(asked.value) + 2);
    if (!copy)
        return;
    char *key = (char *)(copy + 1), *value = stpcpy(key, asked.key) + 1;
    *copy = asked;
    copy->key = key;
    copy->value = memcpy(value, asked.value, strlen(asked.value) + 1);
    *end = copy;
}

static int submit(request asked) {
    asked.key = asked.key ? asked.key : "";
    asked.value = asked.value ? asked.value : "";
    if (!relay_tracer()) {
        pthread_mutex_lock(&lock);
        bool is_early = !relay_tracer();
        if (is_early)
            keep(asked);
        pthread_mutex_unlock(&lock);
        if (is_early)
            return 0;
    }
    return deliver(relay_tracer(), &asked);
}

void libdumpi_disable_profiling(void) {
    libdumpi_set_profiling(DUMPI_ALL_FUNCTIONS, DUMPI_DISABLE);
}

void libdumpi_enable_profiling(void) {
    libdumpi_set_profiling(DUMPI_ALL_FUNCTIONS, DUMPI_ENABLE);
}

void libdumpi_set_profiling(dumpi_function function, dumpi_setting setting) {
    submit((request){SET_CALL, function, .setting = setting});
}

static bool is_call(const char *name) {
#define FOR_NEW_LINKS(name) #name " "
#define FOR_OLD_LINKS FOR_NEW_LINKS
    __extension__ static const char names[] = " "
#include "placeholders.inc"
        ;
    char word[128];
    return snprintf(word, sizeof word, " %s%s ", strncasecmp(name, "MPI_", strlen("MPI_")) ? "MPI_" : "",
                    name) < (int)sizeof word &&
           strcasestr(names, word);
}

int libdumpi_set_profiling_by_name(const char *name, dumpi_setting setting) {
    if (!name || (!relay_tracer() && !is_call(name)))
        return -1;
    return submit((request){SET_CALL_BY_NAME, .key = name, .setting = setting});
}

void libdumpi_set_output(const char *fileroot) {
    if (fileroot && *fileroot)
        submit((request){SET_OUTPUT, .value = fileroot});
}

void libdumpi_set_status_output(dumpi_setting setting) {
    submit((request){SET_STATUSES, .setting = setting});
}

void libdumpi_set_keyval(const char *key, const char *value) {
    if (key)
        submit((request){SET_KEYVAL, .key = key, .value = value});
}

const uint32_t *libdumpi_call_counts(void) {
    static const uint32_t none[DUMPI_ALL_FUNCTIONS + 1];
    const tracer *to = relay_tracer();
    return to ? to->call_counts() : none;
}

void libdumpi_region_begin(const char *name) {
    const tracer *to = relay_tracer();
    if (to)
        to->region_begin(name);
}

void libdumpi_region_end(const char *name) {
    const tracer *to = relay_tracer();
    if (to)
        to->region_end(name);
}

/* The hooks of -finstrument-functions. They are weak and hand on, so a program's or a tool's own still run.
 */
#define DEFINE_HOOK(name, member)                                                                            \
    EXPORTED __attribute__((weak)) void name(void *function, void *site);                                    \
    void name(void *function, void *site) {                                                                  \
        static any_function *_Atomic next_##name;                                                            \
        const tracer *to = relay_tracer();                                                                   \
        if (to)                                                                                              \
            to->member(function, site);                                                                      \
        ((void (*)(void *, void *))NEXT(name))(function, site);                                              \
    }

DEFINE_HOOK(__cyg_profile_func_enter, enter_function)
DEFINE_HOOK(__cyg_profile_func_exit, exit_function)
