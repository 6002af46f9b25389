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

enum { MOST_COMPONENTS = 32 };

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
static int event_codes[DUMPI_MAX_COUNTERS];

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

static int add_event(thread_counters *own, int code, uint32_t place) {
    int component = api.PAPI_get_event_component(code);
    event_set *set = own->sets;
    while (set < own->sets + own->set_count && set->component != component)
        set++;
    if (set == own->sets + MOST_COMPONENTS)
        return PAPI_ENOMEM;
    if (set == own->sets + own->set_count) {
        *set = (event_set){.handle = PAPI_NULL, .component = component};
        int result = api.PAPI_create_eventset(&set->handle);
        if (result != PAPI_OK)
            return result;
        own->set_count++;
    }
    int result = api.PAPI_add_event(set->handle, code);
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

/* Starts the first `count` events on this thread, or none. */
static int start_events(thread_counters *own, uint32_t count) {
    int result = PAPI_OK;
    for (uint32_t place = 0; place < count && result == PAPI_OK; place++)
        result = add_event(own, event_codes[place], place);
    if (result == PAPI_OK)
        result = start_sets(own);
    if (result != PAPI_OK)
        destroy_sets(own);
    return result;
}

/* Some events fail only when they are started, or only beside others, so each is tried with those before. */
static int try_event(thread_counters *own, const char *name, uint32_t place) {
    int result = api.PAPI_event_name_to_code((char *)(uintptr_t)name, &event_codes[place]);
    if (result == PAPI_OK)
        result = start_events(own, place + 1);
    destroy_sets(own);
    return result;
}

void counters_start(recording *self, prologue *head) {
    if (!configured.counter_count)
        return;
    const char *obstacle = load_papi();
    thread_counters *trial = obstacle ? NULL : calloc(1, sizeof *trial);
    if (!trial) {
        notice_hold("no counters are recorded, because PAPI cannot be used: %s",
                    obstacle ? obstacle : "no memory");
        return;
    }
    for (uint32_t i = 0; i < configured.counter_count; i++) {
        int result = try_event(trial, configured.counters[i], head->counter_count);
        if (result == PAPI_OK)
            head->counter_names[head->counter_count++] = configured.counters[i];
        else
            notice_hold(
                "the counter %s is left out: %s; papi_avail and papi_native_avail list those that work",
                configured.counters[i], cause_of(result));
    }
    trial->broken = start_events(trial, head->counter_count) != PAPI_OK;
    self->counters = trial;
    atomic_store(&counters_running, head->counter_count);
    gate_renew();
}

static void give_up(thread_counters *own, int result) {
    own->broken = true;
    NOTICE_ONCE("a thread's counters cannot be read, and are left out: %s", cause_of(result));
    store_note_loss("some counters could not be read");
}

/* Fills every second number. */
static bool read_into(thread_counters *own, int64_t *values) {
    long long counts[DUMPI_MAX_COUNTERS];
    for (const event_set *set = own->sets; set < own->sets + own->set_count; set++) {
        int result = api.PAPI_read(set->handle, counts);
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
    if (!self->counters && (self->counters = calloc(1, sizeof *self->counters))) {
        int result = start_events(self->counters, count);
        if (result != PAPI_OK)
            give_up(self->counters, result);
    }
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
    if (self->counters->broken || !read_into(self->counters, (int64_t *)(uintptr_t)call->counters + 1))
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

void counters_start(recording *self, prologue *head) {
    (void)self, (void)head;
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
