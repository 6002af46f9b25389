#include "job/placement.h"

#include "job/host.h"
#include "job/launcher.h"
#include "recorder/store.h"
#include "support/notice.h"
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_CPUS = 16384 };
enum { LEVEL_CPU, LEVEL_CORE, LEVEL_PACKAGE, LEVEL_NUMA, LEVEL_COUNT };

/* A row of the table. -1 where the host has no such level. */
typedef struct cpu_place {
    int32_t at[LEVEL_COUNT];
} cpu_place;

typedef struct index_set {
    cpu_set_t parts[MOST_CPUS / CPU_SETSIZE];
} index_set;

#ifdef DUMPI_HWLOC_PATH

#include "base/library.h"
#include <hwloc.h>

#define HWLOC_FUNCTIONS(DO)                                                                                  \
    DO(hwloc_get_api_version)                                                                                \
    DO(hwloc_topology_init)                                                                                  \
    DO(hwloc_topology_set_flags)                                                                             \
    DO(hwloc_topology_set_all_types_filter)                                                                  \
    DO(hwloc_topology_set_type_filter)                                                                       \
    DO(hwloc_topology_load)                                                                                  \
    DO(hwloc_topology_destroy)                                                                               \
    DO(hwloc_get_type_depth)                                                                                 \
    DO(hwloc_get_obj_by_depth)                                                                               \
    DO(hwloc_bitmap_first)                                                                                   \
    DO(hwloc_topology_export_xmlbuffer)                                                                      \
    DO(hwloc_free_xmlbuffer)

static struct { HWLOC_FUNCTIONS(LIBRARY_MEMBER) } api;

static bool load_hwloc(void) {
    void *handle = library_open(DUMPI_HWLOC_PATH);
    bool complete = handle != NULL;
    if (handle) {
        HWLOC_FUNCTIONS(LIBRARY_BIND)
    }
    if (complete && api.hwloc_get_api_version() >> 16 == HWLOC_API_VERSION >> 16)
        return true;
    const char *cause = dlerror();
    notice_hold("cores and NUMA nodes are not recorded, because hwloc cannot be loaded (%s); "
                "'placement disable' stops this warning",
                cause ? cause : "it is another version than dumpi was built with");
    return false;
}

static int32_t enclosing(hwloc_obj_t inner, hwloc_obj_type_t type) {
    while (inner && inner->type != type)
        inner = inner->parent;
    return inner ? (int32_t)inner->logical_index : -1;
}

static void list_cpus(hwloc_topology_t topology, buffer *table) {
    int depth = api.hwloc_get_type_depth(topology, HWLOC_OBJ_PU);
    for (hwloc_obj_t cpu = api.hwloc_get_obj_by_depth(topology, depth, 0); cpu; cpu = cpu->next_cousin) {
        cpu_place place = {{(int32_t)cpu->os_index, enclosing(cpu, HWLOC_OBJ_CORE),
                            enclosing(cpu, HWLOC_OBJ_PACKAGE),
                            cpu->nodeset ? api.hwloc_bitmap_first(cpu->nodeset) : -1}};
        buffer_append(table, &place, sizeof place);
    }
}

/* hwloc's plugins find devices, and would load X11, OpenCL and libxml2 into the job. Only a variable keeps
 * them out. Other threads may be reading the environment, so it is set in a copy that is never freed. */
static int begin_without_plugins(hwloc_topology_t *topology) {
    static char no_plugins[] = "HWLOC_PLUGINS_PATH=";
    static buffer copy;
    char **own = environ;
    buffer_append(&copy, (const void *)&(char *){no_plugins}, sizeof *own);
    for (size_t i = 0; own && own[i]; i++)
        buffer_append(&copy, (const void *)&own[i], sizeof *own);
    buffer_append(&copy, (const void *)&(char *){NULL}, sizeof *own);
    char **lent = copy.failed ? own : (char **)(void *)copy.bytes;
    environ = lent;
    int result = api.hwloc_topology_init(topology);
    if (environ == lent)
        environ = own;
    return result;
}

static void survey(buffer *table, bool with_topology) {
    hwloc_topology_t topology;
    if (begin_without_plugins(&topology) != 0)
        return;
    /* Every rank does this, and the caches take the most reading. */
    if (!with_topology) {
        api.hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
        api.hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PACKAGE, HWLOC_TYPE_FILTER_KEEP_ALL);
        api.hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    }
    /* Ranks in different control groups must number the cores alike. */
    unsigned long flags = HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM;
    api.hwloc_topology_set_flags(topology, flags);
#if HWLOC_API_VERSION >= 0x20500
    api.hwloc_topology_set_flags(topology, flags | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
    char *xml = NULL;
    int length = 0;
    if (api.hwloc_topology_load(topology) == 0) {
        list_cpus(topology, table);
        if (with_topology && api.hwloc_topology_export_xmlbuffer(topology, &xml, &length, 0) == 0) {
            if (length < LIMIT_TEXT)
                store_fact(&(fact){.type = FACT_PROPERTY, .name = "topology", .value = xml});
            api.hwloc_free_xmlbuffer(topology, xml);
        }
    }
    api.hwloc_topology_destroy(topology);
}

#else

static bool load_hwloc(void) {
    return false;
}

static void survey(buffer *table, bool with_topology) {
    (void)table, (void)with_topology;
}

#endif

static bool has_hwloc, has_topology;

static bool is_elected(const char *host) {
    return launch_own_place().size == 1 || launch_own_place().rank < 0 ||
           host_elect(launcher_job_identity(host));
}

void placement_prepare(const char *host) {
    has_hwloc = load_hwloc();
    has_topology = has_hwloc && launcher_is_first_on_host() && is_elected(host);
}

static bool holds(const index_set *set, int32_t index) {
    return index >= 0 && index < MOST_CPUS && CPU_ISSET_S((size_t)index, sizeof *set, set->parts);
}

/* As in "0-3,8". */
static void record_list(const char *property, const index_set *set) {
    buffer list = {0};
    for (int32_t first = 0; first < MOST_CPUS; first++) {
        if (!holds(set, first))
            continue;
        int32_t last = first;
        while (holds(set, last + 1))
            last++;
        buffer_printf(&list, "%s%d", list.length ? "," : "", first);
        if (last > first)
            buffer_printf(&list, "-%d", last);
        first = last;
    }
    if (list.length && !list.failed)
        store_property(property, "%s", (char *)list.bytes);
    buffer_free(&list);
}

static void record_sets(const buffer *table) {
    static const char *const properties[] = {"placement.cpus", "placement.cores", "placement.packages",
                                             "placement.numa"};
    index_set sets[LEVEL_COUNT] = {0};
    index_set *allowed = &sets[LEVEL_CPU];
    if (sched_getaffinity(0, sizeof *allowed, allowed->parts) != 0)
        return;
    size_t cpus = table->length / sizeof(cpu_place);
    for (size_t i = 0; i < cpus; i++) {
        const int32_t *at = ((const cpu_place *)(const void *)table->bytes)[i].at;
        for (int level = LEVEL_CORE; level < LEVEL_COUNT && holds(allowed, at[LEVEL_CPU]); level++)
            if (at[level] >= 0 && at[level] < MOST_CPUS)
                CPU_SET_S((size_t)at[level], sizeof sets[level], sets[level].parts);
    }
    for (int level = 0; level < LEVEL_COUNT; level++)
        record_list(properties[level], &sets[level]);
    long on_host = cpus ? (long)cpus : sysconf(_SC_NPROCESSORS_ONLN);
    store_property("placement.bound", "%d", CPU_COUNT_S(sizeof *allowed, allowed->parts) < on_host);
}

void placement_record(const char *host, bool is_candidate) {
    buffer table = {0};
    if (has_hwloc)
        survey(&table, has_topology || (is_candidate && is_elected(host)));
    record_sets(&table);
    buffer_free(&table);
}
