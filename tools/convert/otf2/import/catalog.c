#include "convert/otf2/import/catalog.h"

#include "convert/otf2/export.h"

#include <stdlib.h>
#include <string.h>

#define NO_RANK UINT32_MAX

static OTF2_CallbackCode on_ClockProperties(void *self, uint64_t resolution, uint64_t first, uint64_t length,
                                            uint64_t epoch_ns) {
    (void)length;
    otf2_catalog *all = self;
    all->ticks_per_second = resolution ? resolution : NS_PER_SECOND;
    all->first_tick = first;
    all->epoch_ns = epoch_ns <= INT64_MAX ? epoch_ns : 0;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_String(void *self, OTF2_StringRef id, const char *text) {
    char **slot = table_at(&((otf2_catalog *)self)->strings, TABLE_KEY(id));
    free(*slot);
    *slot = memory_printf("%.*s", LIMIT_TEXT, text);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode link_to(table *links, uint32_t id, uint32_t other) {
    *(uint32_t *)table_at(links, TABLE_KEY(id)) = other;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_SystemTreeNode(void *self, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                           OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent) {
    (void)class_name, (void)parent;
    return link_to(&((otf2_catalog *)self)->nodes, id, name);
}

static OTF2_CallbackCode on_LocationGroup(void *self, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                          OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                          OTF2_LocationGroupRef creator) {
    (void)name;
    if (type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR)
        link_to(&((otf2_catalog *)self)->creators, id, creator);
    return link_to(&((otf2_catalog *)self)->processes, id, node);
}

static OTF2_CallbackCode on_RmaWin(void *self, OTF2_RmaWinRef id, OTF2_StringRef name, OTF2_CommRef comm,
                                   OTF2_RmaWinFlag flags) {
    (void)name, (void)flags;
    return link_to(&((otf2_catalog *)self)->windows, id, comm);
}

static OTF2_CallbackCode on_Location(void *self, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events, OTF2_LocationGroupRef process) {
    (void)name;
    otf2_catalog *all = self;
    bool is_stream = type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
    size_t order = all->locations.count + 1 + (is_stream ? SIZE_MAX / 2 : 0); /* streams follow the threads */
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD || (is_stream && events))
        *ARRAY_ADD(all->locations) = (otf2_location){id, process, NO_RANK, order, is_stream, events};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_Region(void *self, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description, OTF2_RegionRole role,
                                   OTF2_Paradigm paradigm, OTF2_RegionFlag flags, OTF2_StringRef file,
                                   uint32_t first, uint32_t last) {
    (void)canonical, (void)description, (void)role, (void)paradigm, (void)flags, (void)file, (void)first,
        (void)last;
    ((otf2_region *)table_at(&((otf2_catalog *)self)->regions, TABLE_KEY(id)))->name = name;
    return OTF2_CALLBACK_SUCCESS;
}

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void sort_members(otf2_group *group) {
    for (uint32_t i = 0; i < group->count; i++)
        group->sorted[i] = group->members[i] > UINT32_MAX ? UINT64_MAX : group->members[i] << 32 | i;
    array_sort(group->sorted, group->count, sizeof *group->sorted, by_value);
}

int64_t otf2_group_place(const otf2_group *group, uint32_t world) {
    size_t low = 0, high = group ? group->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (group->sorted[middle] >> 32 < world)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_member = group && low < group->count && group->sorted[low] >> 32 == world && world != UINT32_MAX;
    return is_member ? (int64_t)(group->sorted[low] & UINT32_MAX) : -1;
}

/* EZTrace gives one id to the locations and to the world's group. */
static OTF2_CallbackCode on_Group(void *self, OTF2_GroupRef id, OTF2_StringRef name, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count,
                                  const uint64_t *members) {
    (void)name;
    otf2_catalog *all = self;
    if (paradigm != OTF2_PARADIGM_MPI || count > LIMIT_RANKS ||
        (type != OTF2_GROUP_TYPE_COMM_LOCATIONS && type != OTF2_GROUP_TYPE_COMM_GROUP &&
         type != OTF2_GROUP_TYPE_COMM_SELF))
        return OTF2_CALLBACK_SUCCESS;
    otf2_group *group =
        type == OTF2_GROUP_TYPE_COMM_LOCATIONS ? &all->leaders : table_at(&all->groups, TABLE_KEY(id));
    *group = (otf2_group){memory_resize(group->members, count + 1, sizeof *members), count,
                          type == OTF2_GROUP_TYPE_COMM_SELF, flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                          memory_resize(group->sorted, count, sizeof *group->sorted)};
    if (count)
        memcpy(group->members, members, count * sizeof *members);
    sort_members(group);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_InterComm(void *self, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef first,
                                      OTF2_GroupRef second, OTF2_CommRef parent, OTF2_CommFlag flags) {
    (void)flags;
    *(otf2_comm *)table_at(&((otf2_catalog *)self)->comms, TABLE_KEY(id)) =
        (otf2_comm){id, parent, name, {first, second}};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_Comm(void *self, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef group,
                                 OTF2_CommRef parent, OTF2_CommFlag flags) {
    return on_InterComm(self, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

/* Our exports define a string before they use it. */
static OTF2_CallbackCode on_Attribute(void *self, OTF2_AttributeRef id, OTF2_StringRef name,
                                      OTF2_StringRef description, OTF2_Type type) {
    (void)description, (void)type;
    otf2_catalog *all = self;
    const char *text = otf2_catalog_string(all, name);
    if (strcmp(text, OTF2_ATTRIBUTE_UNFINISHED) == 0)
        all->unfinished = id;
    else if (strcmp(text, OTF2_ATTRIBUTE_FOLDED) == 0)
        all->folded = id;
    else if (strcmp(text, OTF2_ATTRIBUTE_LONGEST) == 0)
        all->longest = id;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_LocationGroupProperty(void *self, OTF2_LocationGroupRef process,
                                                  OTF2_StringRef name_id, OTF2_Type type,
                                                  OTF2_AttributeValue value) {
    otf2_catalog *all = self;
    otf2_gaps *gaps = table_at(&all->gaps, TABLE_KEY(process));
    const size_t prefix = strlen(OTF2_PROPERTY_UNRECORDED);
    const char *name = otf2_catalog_string(all, name_id),
               *text = type == OTF2_TYPE_STRING ? otf2_catalog_string(all, value.stringRef) : NULL;
    const dumpi_signature *call =
        strncmp(name, OTF2_PROPERTY_UNRECORDED, prefix) == 0 ? target_function_named(name + prefix) : NULL;
    if (text && strcmp(name, OTF2_PROPERTY_LACKS) == 0)
        gaps->lacks |= target_parse_lacks(text);
    else if (text && !gaps->ending && strcmp(name, OTF2_PROPERTY_ENDING) == 0)
        gaps->ending = memory_copy_text(text);
    else if (call && type == OTF2_TYPE_UINT64)
        *ARRAY_ADD(gaps->unrecorded) = (otf2_unrecorded){call->label, value.uint64};
    return OTF2_CALLBACK_SUCCESS;
}

const char *otf2_catalog_string(const otf2_catalog *all, OTF2_StringRef id) {
    char **text = table_find(&all->strings, TABLE_KEY(id));
    return text ? *text : "";
}

/* EZTrace's one node is named after the program. */
const char *otf2_catalog_host(const otf2_catalog *all, const otf2_location *place) {
    const uint32_t *node = table_find(&all->processes, TABLE_KEY(place->process)),
                   *name = node ? table_find(&all->nodes, TABLE_KEY(*node)) : NULL;
    const char *text = name && all->producer != PRODUCER_EZTRACE ? otf2_catalog_string(all, *name) : "";
    return strncmp(text, "node ", strlen("node ")) == 0 ? text + strlen("node ") : text;
}

int64_t otf2_catalog_ns(const otf2_catalog *all, OTF2_TimeStamp ticks) {
    long double ns = (long double)(int64_t)(ticks - all->first_tick);
    if (all->ticks_per_second != NS_PER_SECOND)
        ns = ns * NS_PER_SECOND / (long double)all->ticks_per_second;
    return ns > -TARGET_LATEST_NS && ns < TARGET_LATEST_NS ? (int64_t)ns : TARGET_LATEST_NS;
}

/* A Fortran binding's name ends in underscores. */
static void name_regions(otf2_catalog *all) {
    size_t position = 0;
    for (otf2_region *region; (region = table_next(&all->regions, &position));) {
        char *name = memory_copy_text(otf2_catalog_string(all, region->name));
        for (size_t length = strlen(name); length && name[length - 1] == '_';)
            name[--length] = '\0';
        region->signature = target_function_named(name);
        if (all->producer == PRODUCER_OTHER && strcmp(name, "EZTrace finalize") == 0)
            all->producer = PRODUCER_EZTRACE;
        free(name);
    }
}

static int by_rank(const void *left_item, const void *right_item) {
    const otf2_location *left = left_item, *right = right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank) : COMPARE(left->order, right->order);
}

/* Without MPI, each process is a rank. */
static void rank_locations(otf2_catalog *all) {
    table leaders = TABLE_OF(uint32_t), ranks = TABLE_OF(uint32_t), seen = TABLE_OF(bool);
    for (uint32_t rank = 0; rank < all->leaders.count; rank++)
        *(uint32_t *)table_at(&leaders, TABLE_KEY((int64_t)all->leaders.members[rank])) = rank;
    for (size_t i = 0; i < all->locations.count; i++) {
        otf2_location *place = &all->locations.items[i];
        const uint32_t *rank = table_find(&leaders, TABLE_KEY((int64_t)place->id));
        const uint32_t *creator = table_find(&all->creators, TABLE_KEY(place->process));
        place->process = creator ? *creator : place->process;
        if (rank)
            place->order = 0;
        if (rank || (!leaders.count && !place->is_stream && !table_find(&ranks, TABLE_KEY(place->process))))
            link_to(&ranks, place->process, rank ? *rank : (uint32_t)ranks.count);
    }
    for (size_t i = 0; i < all->locations.count; i++) {
        otf2_location *place = &all->locations.items[i];
        const uint32_t *rank = table_find(&ranks, TABLE_KEY(place->process));
        bool *is_repeated = table_at(&seen, TABLE_KEY((int64_t)place->id));
        place->rank = rank && !*is_repeated ? *rank : NO_RANK;
        all->has_strays |= !rank && place->has_events;
        *is_repeated = true;
    }
    all->size = leaders.count ? all->leaders.count : (uint32_t)ranks.count;
    ARRAY_SORT(all->locations, by_rank);
    table_free(&leaders);
    table_free(&ranks);
    table_free(&seen);
}

static bool has_every_rank(const otf2_catalog *all, const otf2_comm *comm) {
    const otf2_group *group = table_find(&all->groups, TABLE_KEY(comm->groups[0]));
    bool is_whole = group && group->count == all->size && comm->groups[1] == OTF2_UNDEFINED_GROUP;
    for (uint32_t i = 0; is_whole && i < group->count; i++)
        is_whole = group->members[i] == i;
    return is_whole;
}

static void find_world(otf2_catalog *all) {
    size_t position = 0;
    all->world = OTF2_UNDEFINED_COMM;
    for (const otf2_comm *comm; (comm = table_next(&all->comms, &position));)
        if (comm->parent == OTF2_UNDEFINED_COMM && comm->id < all->world && has_every_rank(all, comm))
            all->world = comm->id;
}

static otf2_producer producer_named(const char *creator) {
    if (strncmp(creator, "dumpi ", strlen("dumpi ")) == 0)
        return PRODUCER_DUMPI;
    return strstr(creator, "Score-P") ? PRODUCER_SCOREP : PRODUCER_OTHER;
}

#define SET_CALLBACK(name) otf2_in.On##name(callbacks, on_##name);

bool otf2_catalog_read(otf2_catalog *all, OTF2_Reader *archive) {
    *all = (otf2_catalog){.ticks_per_second = NS_PER_SECOND,
                          .strings = TABLE_OF(char *),
                          .regions = TABLE_OF(otf2_region),
                          .groups = TABLE_OF(otf2_group),
                          .comms = TABLE_OF(otf2_comm),
                          .nodes = TABLE_OF(uint32_t),
                          .processes = TABLE_OF(uint32_t),
                          .windows = TABLE_OF(uint32_t),
                          .creators = TABLE_OF(uint32_t),
                          .gaps = TABLE_OF(otf2_gaps),
                          .unfinished = OTF2_UNDEFINED_ATTRIBUTE,
                          .folded = OTF2_UNDEFINED_ATTRIBUTE,
                          .longest = OTF2_UNDEFINED_ATTRIBUTE};
    otf2_in.Reader_GetCreator(archive, &all->creator);
    all->producer = producer_named(all->creator ? all->creator : "");
    OTF2_GlobalDefReader *reader = otf2_in.Reader_GetGlobalDefReader(archive);
    OTF2_GlobalDefReaderCallbacks *callbacks = otf2_in.GlobalDefReaderCallbacks_New();
    OTF2_DEFINITIONS_READ(SET_CALLBACK)
    uint64_t count;
    bool is_read = reader && !otf2_in.Reader_RegisterGlobalDefCallbacks(archive, reader, callbacks, all) &&
                   !otf2_in.Reader_ReadAllGlobalDefinitions(archive, reader, &count);
    otf2_in.GlobalDefReaderCallbacks_Delete(callbacks);
    name_regions(all);
    rank_locations(all);
    find_world(all);
    return is_read;
}

void otf2_catalog_free(otf2_catalog *all) {
    size_t position = 0;
    for (char **text; (text = table_next(&all->strings, &position));)
        free(*text);
    position = 0;
    for (otf2_group *group; (group = table_next(&all->groups, &position));) {
        free(group->members);
        free(group->sorted);
    }
    position = 0;
    for (otf2_gaps *gaps; (gaps = table_next(&all->gaps, &position));) {
        free(gaps->ending);
        free(gaps->unrecorded.items);
    }
    table *const tables[] = {&all->strings,   &all->regions, &all->groups, &all->comms,   &all->nodes,
                             &all->processes, &all->windows, &all->gaps,   &all->creators};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_free(tables[i]);
    free(all->locations.items);
    free(all->leaders.members);
    free(all->leaders.sorted);
    free(all->creator);
}
