#include "convert/otf2/export/archive.h"

#include "base/checksum.h"
#include "convert/otf2/export.h"
#include <stdlib.h>

/* The groups of ranks come after these. */
enum { GROUP_OF_LOCATIONS, GROUP_OF_SELF, FIRST_RANK_GROUP };
/* All ranks' MPI_COMM_SELF are one communicator in OTF2. */
enum { COMM_WORLD, COMM_SELF, FIRST_OTHER_COMM };
enum { MOST_NAME_BYTES = 8192 };

typedef struct declaring {
    archive *to;
    OTF2_GlobalDefWriter *writer;
    table strings;
} declaring;

/* ---- Ids ---- */

static const dumpi_scope *scope_at(const archive *to, dumpi_kind kind, size_t id) {
    return dumpi_atlas_scope(to->line.in->atlas, kind, id);
}

uint32_t archive_scope_id(const archive *to, const dumpi_scope *scope, dumpi_kind kind) {
    if (!scope || scope->kind != kind)
        return ARCHIVE_NONE;
    return (kind == DUMPI_KIND_COMM ? to->comms : to->windows)[scope->id];
}

static void number_scopes(archive *to) {
    const dumpi_atlas *atlas = to->line.in->atlas;
    to->doubts = dumpi_atlas_doubts(atlas, DUMPI_RANK_ANY);
    to->comms = memory_zeroed(dumpi_atlas_scope_count(atlas, DUMPI_KIND_COMM) + 1, sizeof *to->comms);
    to->windows = memory_zeroed(dumpi_atlas_scope_count(atlas, DUMPI_KIND_WIN) + 1, sizeof *to->windows);
    const dumpi_scope *scope;
    for (uint32_t i = 1, next = FIRST_OTHER_COMM; (scope = scope_at(to, DUMPI_KIND_COMM, i)); i++)
        to->comms[i] = scope->is_self ? COMM_SELF : scope->is_whole ? next++ : ARCHIVE_NONE;
    for (uint32_t i = 0, next = 0; (scope = scope_at(to, DUMPI_KIND_WIN, i)); i++)
        to->windows[i] =
            archive_scope_id(to, scope->parent, DUMPI_KIND_COMM) == ARCHIVE_NONE ? ARCHIVE_NONE : next++;
}

bool archive_shows_life(const archive *to, const dumpi_scope *scope) {
    uint32_t gaps = DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_FILTERED;
    if (scope->repeats || selection_by_time(&to->line.in->choice) || to->doubts & gaps ||
        archive_scope_id(to, scope, scope->kind) == ARCHIVE_NONE)
        return false;
    return scope->kind == DUMPI_KIND_WIN ||
           (scope->origin && !(scope->origin->flags & DUMPI_SIGNATURE_NONBLOCKING) &&
            archive_scope_id(to, scope->parent, DUMPI_KIND_COMM) != ARCHIVE_NONE);
}

uint32_t archive_group_position(archive_groups *known, uint64_t *members, uint32_t count) {
    known->positions.value_size = sizeof(uint32_t);
    uint32_t *from_one =
        table_at(&known->positions, TABLE_KEY((int64_t)checksum_of(members, count * sizeof *members), count));
    if (*from_one) {
        free(members);
    } else {
        *ARRAY_ADD(known->list) = (archive_group){members, count};
        *from_one = (uint32_t)known->list.count;
    }
    return *from_one - 1;
}

OTF2_GroupRef archive_group_id(archive *to, uint64_t *members, uint32_t count) {
    return FIRST_RANK_GROUP + archive_group_position(&to->rank_groups, members, count);
}

void archive_free_groups(archive_groups *known) {
    for (size_t i = 0; i < known->list.count; i++)
        free(known->list.items[i].members);
    free(known->list.items);
    table_free(&known->positions);
}

static bool are_same_names(const words *some, const words *others) {
    bool same = some->count == others->count;
    for (size_t i = 0; same && i < some->count; i++)
        same = strcmp(some->items[i], others->items[i]) == 0;
    return same;
}

static OTF2_MetricRef metric_id(archive *to, const words *counters) {
    if (!counters->count)
        return OTF2_UNDEFINED_METRIC;
    for (size_t i = 0; i < to->metric_classes.count; i++)
        if (are_same_names(to->metric_classes.items[i], counters))
            return (OTF2_MetricRef)i;
    *ARRAY_ADD(to->metric_classes) = counters;
    return (OTF2_MetricRef)to->metric_classes.count - 1;
}

void archive_number_all(archive *to) {
    number_scopes(to);
    to->metrics = memory_zeroed(to->line.in->rank_count, sizeof *to->metrics);
    for (size_t i = 0; i < to->line.in->rank_count; i++)
        to->metrics[i] = metric_id(to, &to->line.ranks[i].counters);
}

void archive_free_definitions(archive *to) {
    archive_free_groups(&to->rank_groups);
    free(to->metric_classes.items);
    free(to->metrics);
    free(to->comms);
    free(to->windows);
}

/* ---- Declarations ---- */

/* Declares the string on its first use. */
__attribute__((format(printf, 2, 3))) static OTF2_StringRef string(declaring *all, const char *format, ...) {
    output raw = output_in_memory(), text = output_in_memory();
    va_list args;
    va_start(args, format);
    output_vprintf(&raw, format, args);
    va_end(args);
    escape_bytes(&text, raw.start,
                 output_length(&raw) < MOST_NAME_BYTES ? output_length(&raw) : MOST_NAME_BYTES);
    uint32_t *id = table_at(&all->strings, table_key_of_text(output_string(&text)));
    if (!*id) {
        *id = (uint32_t)all->strings.count;
        otf2.GlobalDefWriter_WriteString(all->writer, *id - 1, output_string(&text));
    }
    output_free(&raw);
    output_free(&text);
    return *id - 1;
}

static OTF2_StringRef empty_string(declaring *all) {
    return string(all, "%s", "");
}

static int by_place(const void *left, const void *right) {
    const archive_location *one = left, *other = right;
    return one->rank != other->rank ? COMPARE(one->rank, other->rank) : COMPARE(one->thread, other->thread);
}

static void declare_system(declaring *all) {
    archive *to = all->to;
    OTF2_StringRef machine = string(all, "machine");
    otf2.GlobalDefWriter_WriteSystemTreeNode(all->writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    otf2.GlobalDefWriter_WriteSystemTreeNodeDomain(all->writer, 0, OTF2_SYSTEM_TREE_DOMAIN_MACHINE);
    for (uint32_t i = 0; i < to->hosts.list.count; i++) {
        OTF2_StringRef name = string(all, "%s", to->hosts.list.items[i].text);
        otf2.GlobalDefWriter_WriteSystemTreeNode(all->writer, i + 1, name, string(all, "node"), 0);
        otf2.GlobalDefWriter_WriteSystemTreeNodeDomain(all->writer, i + 1,
                                                       OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    }
    for (uint32_t rank = 0; rank < to->size; rank++)
        otf2.GlobalDefWriter_WriteLocationGroup(all->writer, rank, string(all, "MPI Rank %u", rank),
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, to->host_of[rank],
                                                OTF2_UNDEFINED_LOCATION_GROUP);
    ARRAY_SORT(to->locations, by_place);
    for (size_t i = 0; i < to->locations.count; i++) {
        const archive_location *place = &to->locations.items[i];
        otf2.GlobalDefWriter_WriteLocation(all->writer, archive_location_id(place->rank, place->thread),
                                           string(all, "Thread %u", place->thread),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, place->events, place->rank);
    }
}

static void declare_attribute(declaring *all, OTF2_AttributeRef id, const char *name, const char *description,
                              OTF2_Type type) {
    OTF2_StringRef name_id = string(all, "%s", name);
    otf2.GlobalDefWriter_WriteAttribute(all->writer, id, name_id, string(all, "%s", description), type);
}

static void declare_gaps(declaring *all) {
    declare_attribute(all, ARCHIVE_UNFINISHED, OTF2_ATTRIBUTE_UNFINISHED, "the call never returned",
                      OTF2_TYPE_UINT8);
    declare_attribute(all, ARCHIVE_FOLDED, OTF2_ATTRIBUTE_FOLDED,
                      "the number of folded calls that this visit stands for", OTF2_TYPE_UINT64);
    declare_attribute(all, ARCHIVE_LONGEST, OTF2_ATTRIBUTE_LONGEST, "the nanoseconds in the longest of them",
                      OTF2_TYPE_UINT64);
    for (size_t i = 0; i < all->to->gaps.count; i++) {
        const archive_gap *gap = &all->to->gaps.items[i];
        OTF2_StringRef name = string(all, "%s", gap->property);
        OTF2_AttributeValue value = {.uint64 = gap->calls};
        if (gap->text)
            value.stringRef = string(all, "%s", gap->text);
        otf2.GlobalDefWriter_WriteLocationGroupProperty(
            all->writer, gap->rank, name, gap->text ? OTF2_TYPE_STRING : OTF2_TYPE_UINT64, value);
    }
}

static OTF2_RegionRole role_of_collective(dumpi_pattern pattern) {
    switch (pattern) {
    case DUMPI_PATTERN_BARRIER:
        return OTF2_REGION_ROLE_BARRIER;
    case DUMPI_PATTERN_BROADCAST:
    case DUMPI_PATTERN_SCATTER:
        return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case DUMPI_PATTERN_GATHER:
    case DUMPI_PATTERN_REDUCE:
        return OTF2_REGION_ROLE_COLL_ALL2ONE;
    case DUMPI_PATTERN_SCAN:
    case DUMPI_PATTERN_EXSCAN:
        return OTF2_REGION_ROLE_COLL_OTHER;
    default:
        return OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
}

static OTF2_RegionRole role_of(const dumpi_signature *call) {
    switch (call ? call->role : DUMPI_ROLE_LOCAL) {
    case DUMPI_ROLE_SEND:
    case DUMPI_ROLE_RECEIVE:
    case DUMPI_ROLE_SENDRECV:
    case DUMPI_ROLE_PROBE:
        return OTF2_REGION_ROLE_POINT2POINT;
    case DUMPI_ROLE_COLLECTIVE:
        return role_of_collective(call->pattern);
    case DUMPI_ROLE_NEIGHBOR:
        return OTF2_REGION_ROLE_COLL_OTHER;
    case DUMPI_ROLE_TRANSFER:
    case DUMPI_ROLE_EPOCH:
        return OTF2_REGION_ROLE_RMA;
    case DUMPI_ROLE_IO:
        return OTF2_REGION_ROLE_FILE_IO;
    default:
        return OTF2_REGION_ROLE_FUNCTION;
    }
}

static void declare_regions(declaring *all) {
    for (uint32_t i = 0; i < all->to->line.regions.all.count; i++) {
        const timeline_region *region = all->to->line.regions.all.items[i];
        OTF2_StringRef name = string(all, "%s", region->name), none = empty_string(all);
        otf2.GlobalDefWriter_WriteRegion(all->writer, i, name, name, none, role_of(region->signature),
                                         region->signature ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_USER,
                                         OTF2_REGION_FLAG_NONE, region->signature ? string(all, "MPI") : none,
                                         0, 0);
    }
}

static OTF2_GroupRef group_of(archive *to, const dumpi_scope *scope, unsigned side) {
    uint64_t *members = memory_zeroed((size_t)scope->sizes[side] + 1, sizeof *members);
    for (uint32_t i = 0; i < scope->sizes[side]; i++)
        members[i] = (uint64_t)dumpi_scope_member(scope, side, i);
    return archive_group_id(to, members, scope->sizes[side]);
}

static bool is_other_comm(const archive *to, const dumpi_scope *scope) {
    return to->comms[scope->id] >= FIRST_OTHER_COMM && to->comms[scope->id] != ARCHIVE_NONE;
}

/* Returns the world's. */
static OTF2_GroupRef declare_groups(declaring *all) {
    archive *to = all->to;
    OTF2_StringRef none = empty_string(all);
    uint64_t *world = memory_zeroed(to->size, sizeof *world);
    for (uint32_t rank = 0; rank < to->size; rank++)
        world[rank] = archive_location_id(rank, 0);
    otf2.GlobalDefWriter_WriteGroup(all->writer, GROUP_OF_LOCATIONS, none, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, to->size, world);
    otf2.GlobalDefWriter_WriteGroup(all->writer, GROUP_OF_SELF, none, OTF2_GROUP_TYPE_COMM_SELF,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, 0, NULL);
    OTF2_GroupRef everyone = archive_group_id(to, world, to->size);
    const dumpi_scope *scope;
    for (size_t i = 0; (scope = scope_at(to, DUMPI_KIND_COMM, i)); i++)
        for (unsigned side = 0; is_other_comm(to, scope) && side <= !!scope->sizes[1]; side++)
            group_of(to, scope, side);
    for (uint32_t i = 0; i < to->rank_groups.list.count; i++)
        otf2.GlobalDefWriter_WriteGroup(
            all->writer, FIRST_RANK_GROUP + i, none, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
            OTF2_GROUP_FLAG_NONE, to->rank_groups.list.items[i].count, to->rank_groups.list.items[i].members);
    return everyone;
}

static OTF2_StringRef name_of(declaring *all, const dumpi_scope *scope, const char *noun) {
    return *scope->name ? string(all, "%s", scope->name) : string(all, "%s %u", noun, scope->id);
}

static void declare_comm(declaring *all, const dumpi_scope *scope) {
    archive *to = all->to;
    OTF2_StringRef name = name_of(all, scope, "communicator");
    OTF2_CommRef id = to->comms[scope->id], parent = archive_scope_id(to, scope->parent, DUMPI_KIND_COMM);
    OTF2_CommFlag flags =
        archive_shows_life(to, scope) ? OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS : OTF2_COMM_FLAG_NONE;
    if (!scope->sizes[1]) {
        otf2.GlobalDefWriter_WriteComm(all->writer, id, name, group_of(to, scope, 0), parent, flags);
        return;
    }
    /* The parent of a bridge holds only one of its groups. */
    bool is_common = scope->parent && scope->parent->sizes[1];
    otf2.GlobalDefWriter_WriteInterComm(all->writer, id, name, group_of(to, scope, 0), group_of(to, scope, 1),
                                        is_common ? parent : COMM_WORLD, flags);
}

static void declare_scopes(declaring *all) {
    archive *to = all->to;
    OTF2_GroupRef everyone = declare_groups(all);
    otf2.GlobalDefWriter_WriteComm(all->writer, COMM_WORLD, string(all, "MPI_COMM_WORLD"), everyone,
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    otf2.GlobalDefWriter_WriteComm(all->writer, COMM_SELF, string(all, "MPI_COMM_SELF"), GROUP_OF_SELF,
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    const dumpi_scope *scope;
    for (size_t i = 0; (scope = scope_at(to, DUMPI_KIND_COMM, i)); i++)
        if (is_other_comm(to, scope))
            declare_comm(all, scope);
    for (size_t i = 0; (scope = scope_at(to, DUMPI_KIND_WIN, i)); i++)
        if (to->windows[i] != ARCHIVE_NONE)
            otf2.GlobalDefWriter_WriteRmaWin(all->writer, to->windows[i], name_of(all, scope, "window"),
                                             archive_scope_id(to, scope->parent, DUMPI_KIND_COMM),
                                             archive_shows_life(to, scope)
                                                 ? OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS
                                                 : OTF2_RMA_WIN_FLAG_NONE);
}

static void declare_metrics(declaring *all) {
    OTF2_MetricMemberRef members[DUMPI_MAX_COUNTERS], next = 0;
    OTF2_StringRef none = empty_string(all);
    for (uint32_t id = 0; id < all->to->metric_classes.count; id++) {
        const words *names = all->to->metric_classes.items[id];
        size_t count = names->count < COUNT_OF(members) ? names->count : COUNT_OF(members);
        for (size_t i = 0; i < count; i++) {
            OTF2_StringRef name = string(all, "%s", names->items[i]);
            members[i] = next++;
            otf2.GlobalDefWriter_WriteMetricMember(all->writer, members[i], name, none, OTF2_METRIC_TYPE_PAPI,
                                                   OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64,
                                                   OTF2_BASE_DECIMAL, 0, string(all, "#"));
        }
        otf2.GlobalDefWriter_WriteMetricClass(all->writer, id, (uint8_t)count, members,
                                              OTF2_METRIC_SYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
    }
}

void archive_define_all(archive *to) {
    declaring all = {to, otf2.Archive_GetGlobalDefWriter(to->files), TABLE_OF(uint32_t)};
    otf2.GlobalDefWriter_WriteClockProperties(all.writer, NS_PER_SECOND, 0, (uint64_t)to->end_ns + 1,
                                              to->line.calendar_ns > 0 ? (uint64_t)to->line.calendar_ns
                                                                       : OTF2_UNDEFINED_TIMESTAMP);
    otf2.GlobalDefWriter_WriteParadigm(all.writer, OTF2_PARADIGM_MPI, string(&all, "MPI"),
                                       OTF2_PARADIGM_CLASS_PROCESS);
    declare_system(&all);
    declare_gaps(&all);
    declare_regions(&all);
    declare_scopes(&all);
    declare_metrics(&all);
    table_free(&all.strings);
}
