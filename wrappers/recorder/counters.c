#include "recorder/counters.h"

#include "config/settings.h"
#include "recorder/recording.h"
#include "recorder/store.h"
#include "support/notice.h"

_Atomic uint32_t counters_running;

#ifdef DUMPI_PAPI_PATH

#include "base/library.h"
#include <papi.h>
#include <pthread.h>
#include <stdlib.h>

#define PAPI_FUNCTIONS(DO)                                                                                   \
    DO(PAPI_is_initialized)                                                                                  \
    DO(PAPI_library_init)                                                                                    \
    DO(PAPI_thread_init)                                                                                     \
    DO(PAPI_unregister_thread)                                                                               \
    DO(PAPI_event_name_to_code)                                                                              \
    DO(PAPI_get_event_component)                                                                             \
    DO(PAPI_create_eventset)                                                                                 \
    DO(PAPI_add_event)                                                                                       \
    DO(PAPI_start)                                                                                           \
    DO(PAPI_read)                                                                                            \
    DO(PAPI_stop)                                                                                            \
    DO(PAPI_cleanup_eventset)                                                                                \
    DO(PAPI_destroy_eventset)                                                                                \
    DO(PAPI_strerror)

enum { MOST_COMPONENTS = 32, HANDLES_LEFT_FREE = 64 };

/* PAPI keeps the events of each component in a set of their own. */
typedef struct event_set {
    int handle, component;
    uint32_t count;
    uint8_t places[DUMPI_MAX_COUNTERS]; /* of its events, among the trace's counters */
} event_set;

typedef struct thread_counters {
    event_set sets[MOST_COMPONENTS];
    uint32_t set_count;
    bool broken;
} thread_counters;

static struct { PAPI_FUNCTIONS(LIBRARY_MEMBER) } api;
static const prologue *chosen;

static unsigned long thread_id(void) {
    return (unsigned long)pthread_self();
}

static const char *cause_of(int result) {
    const char *text = api.PAPI_strerror(result);
    return text ? text : "unknown error";
}

/* NULL, or why PAPI cannot be used. The program's own PAPI comes first, since it knows the program's events.
 */
static const char *load_papi(void) {
    void *handle = RTLD_DEFAULT;
    if (!dlsym(handle, "PAPI_library_init") && !(handle = library_open(DUMPI_PAPI_PATH)))
        return dlerror();
    bool complete = true;
    PAPI_FUNCTIONS(LIBRARY_BIND)
    if (!complete)
        return "its library lacks functions";
    int version = (int)PAPI_VER_CURRENT,
        result = api.PAPI_is_initialized() ? version : api.PAPI_library_init(version);
    if (result != version)
        return result > 0 || result == PAPI_EINVAL ? "it is another version than dumpi was built with"
                                                   : cause_of(result);
    if (!(api.PAPI_is_initialized() & PAPI_THREAD_LEVEL_INITED))
        api.PAPI_thread_init(thread_id);
    return NULL;
}

static int add_event(thread_counters *own, uint32_t place) {
    int code = 0,
        result = api.PAPI_event_name_to_code((char *)(uintptr_t)chosen->counter_names[place], &code);
    if (result != PAPI_OK)
        return result;
    int component = api.PAPI_get_event_component(code);
    event_set *set = own->sets;
    while (set < own->sets + own->set_count && set->component != component)
        set++;
    if (set == own->sets + MOST_COMPONENTS)
        return PAPI_ENOMEM;
    if (set == own->sets + own->set_count) {
        *set = (event_set){.handle = PAPI_NULL, .component = component};
        result = api.PAPI_create_eventset(&set->handle);
        if (result != PAPI_OK)
            return result;
        own->set_count++;
    }
    result = api.PAPI_add_event(set->handle, code);
    if (result == PAPI_OK)
        set->places[set->count++] = (uint8_t)place;
    return result;
}

static int start_sets(const thread_counters *own) {
    int result = PAPI_OK;
    for (uint32_t i = 0; i < own->set_count && result == PAPI_OK; i++)
        if (own->sets[i].count)
            result = api.PAPI_start(own->sets[i].handle);
    return result;
}

static void destroy_sets(thread_counters *own) {
    long long ignored[DUMPI_MAX_COUNTERS];
    for (; own->set_count > 0; own->set_count--) {
        event_set *set = &own->sets[own->set_count - 1];
        api.PAPI_stop(set->handle, ignored);
        api.PAPI_cleanup_eventset(set->handle);
        api.PAPI_destroy_eventset(&set->handle);
    }
}

/* Starts the first `count` events on this thread, or none. PAPI gives out the lowest free handle. These get
 * high ones, which are not a program's own once it has shut PAPI down and started it again. */
static int start_events(thread_counters *own, uint32_t count) {
    if (!api.PAPI_is_initialized())
        return PAPI_ENOINIT;
    int result = PAPI_OK, low[HANDLES_LEFT_FREE];
    for (size_t i = 0; i < COUNT_OF(low); i++) {
        low[i] = PAPI_NULL;
        api.PAPI_create_eventset(&low[i]);
    }
    for (uint32_t place = 0; place < count && result == PAPI_OK; place++)
        result = add_event(own, place);
    for (size_t i = 0; i < COUNT_OF(low); i++)
        api.PAPI_destroy_eventset(&low[i]);
    if (result == PAPI_OK)
        result = start_sets(own);
    if (result != PAPI_OK)
        destroy_sets(own);
    return result;
}

/* Some events fail only when they are started, or only beside others, so each is tried with those before. */
void counters_choose(prologue *head) {
    if (!configured.counter_count)
        return;
    const char *obstacle = load_papi();
    thread_counters *trial = obstacle ? NULL : calloc(1, sizeof *trial);
    if (!trial) {
        notice_hold("no counters are recorded, because PAPI cannot be used: %s",
                    obstacle ? obstacle : "no memory");
        return;
    }
    chosen = head;
    for (uint32_t i = 0; i < configured.counter_count; i++) {
        head->counter_names[head->counter_count] = configured.counters[i];
        int result = start_events(trial, head->counter_count + 1);
        destroy_sets(trial);
        if (result == PAPI_OK)
            head->counter_count++;
        else
            notice_hold(
                "the counter %s is left out: %s; papi_avail and papi_native_avail list those that work",
                configured.counters[i], cause_of(result));
    }
    free(trial);
}

static void give_up(thread_counters *own, int result) {
    own->broken = true;
    NOTICE_ONCE("a thread's counters cannot be read, and are left out: %s",
                result == PAPI_ENOINIT || result == PAPI_ENOEVST ? "the program has shut PAPI down"
                                                                 : cause_of(result));
    store_note_loss("some counters could not be read");
}

static void start_on_thread(recording *self, uint32_t count) {
    self->counters = calloc(1, sizeof *self->counters);
    int result = self->counters ? start_events(self->counters, count) : PAPI_OK;
    if (result != PAPI_OK)
        give_up(self->counters, result);
}

void counters_start(recording *self) {
    if (!chosen || !chosen->counter_count)
        return;
    start_on_thread(self, chosen->counter_count);
    atomic_store(&counters_running, chosen->counter_count);
    gate_renew();
}

/* Fills every second number. */
static bool read_into(thread_counters *own, int64_t *values) {
    long long counts[DUMPI_MAX_COUNTERS];
    for (const event_set *set = own->sets; set < own->sets + own->set_count; set++) {
        int result = api.PAPI_is_initialized() ? api.PAPI_read(set->handle, counts) : PAPI_ENOINIT;
        if (result != PAPI_OK) {
            give_up(own, result);
            return false;
        }
        for (uint32_t i = 0; i < set->count; i++)
            values[2 * (size_t)set->places[i]] = counts[i];
    }
    return true;
}

void counters_read_at_entry(recording *self, record *call) {
    uint32_t count = PEEK(counters_running);
    if (!self->counters)
        start_on_thread(self, count);
    int64_t *values = recording_scratch(self, 2 * count * sizeof *values);
    if (!values || !self->counters || self->counters->broken || !read_into(self->counters, values))
        return;
    for (size_t i = 0; i < count; i++)
        values[2 * i + 1] = values[2 * i]; /* in case the call never returns */
    call->counters = values;
    call->counter_count = (uint16_t)count;
    call->mask |= DUMPI_HAS_COUNTERS;
}

void counters_read_at_exit(recording *self, record *call) {
    int64_t *values = (int64_t *)(uintptr_t)call->counters;
    if (!values || self->counters->broken || !read_into(self->counters, values + 1))
        call->mask &= (uint8_t)~DUMPI_HAS_COUNTERS;
}

/* A later thread may get this one's id, and with it PAPI's stale state. */
void counters_release(recording *self) {
    if (!self->counters)
        return;
    if (!store_is_off() && api.PAPI_is_initialized()) {
        destroy_sets(self->counters);
        api.PAPI_unregister_thread();
    }
    free(self->counters);
    self->counters = NULL;
}

#else

void counters_start(recording *self) {
    (void)self;
}

void counters_choose(prologue *head) {
    (void)head;
    if (configured.counter_count)
        notice_hold("no counters are recorded, because dumpi was built without PAPI");
}

void counters_read_at_entry(recording *self, record *call) {
    (void)self, (void)call;
}

void counters_read_at_exit(recording *self, record *call) {
    (void)self, (void)call;
}

void counters_release(recording *self) {
    (void)self;
}

#endif
