/* The global definitions of an OTF2 archive. Their ids may be sparse and in any order, and may refer to
 * nothing. */
#ifndef DUMPI_CONVERT_OTF2_IMPORT_CATALOG_H
#define DUMPI_CONVERT_OTF2_IMPORT_CATALOG_H

#include "convert/otf2/import/reader_library.h"
#include "convert/target.h"

/* Tracers differ in what they leave out, and in how they count a collective's bytes. */
typedef enum otf2_producer {
    PRODUCER_OTHER,
    PRODUCER_EZTRACE,
    PRODUCER_SCOREP,
    PRODUCER_DUMPI
} otf2_producer;

typedef struct otf2_region {
    OTF2_StringRef name;
    const dumpi_signature *signature; /* if it is an MPI function */
} otf2_region;

typedef struct otf2_group {
    uint64_t *members; /* world ranks */
    uint32_t count;
    bool is_self, events_have_world_ranks;
    uint64_t *sorted; /* each member, above its place in the low 32 bits */
} otf2_group;

/* The place of a world rank in a group, which may be NULL; or -1. */
int64_t otf2_group_place(const otf2_group *group, uint32_t world);

typedef struct otf2_unrecorded {
    unsigned label;
    uint64_t calls;
} otf2_unrecorded;

/* What one of our exports says that a rank's events leave out. */
typedef struct otf2_gaps {
    uint32_t lacks;
    char *ending; /* or NULL */
    ARRAY_OF(otf2_unrecorded) unrecorded;
} otf2_gaps;

typedef struct otf2_comm {
    OTF2_CommRef id, parent;
    OTF2_StringRef name;
    OTF2_GroupRef groups[2]; /* the second only for an intercommunicator */
} otf2_comm;

typedef struct otf2_location {
    OTF2_LocationRef id;
    OTF2_LocationGroupRef process;
    uint32_t rank;  /* UINT32_MAX if its process is none */
    size_t order;   /* within its rank */
    bool is_stream; /* of an accelerator */
    bool has_events;
} otf2_location;

typedef struct otf2_catalog {
    char *creator;
    otf2_producer producer;
    uint64_t ticks_per_second, first_tick, epoch_ns;
    table strings, regions, groups, comms; /* by id */
    table nodes, processes, windows;       /* by id: a name, a node and a communicator */
    ARRAY_OF(otf2_location) locations;     /* by rank */
    otf2_group leaders;                    /* the location of each rank */
    table gaps;                            /* by process */
    OTF2_AttributeRef unfinished;          /* of a call that never returned */
    OTF2_AttributeRef folded, longest;     /* of a part of a fold */
    table creators;                        /* by an accelerator's group of locations, its process */
    bool has_strays;                       /* locations with events and no rank */
    uint32_t size;
    OTF2_CommRef world;
} otf2_catalog;

/* False if the library fails. Either way otf2_catalog_free() must follow. */
bool otf2_catalog_read(otf2_catalog *all, OTF2_Reader *archive);
void otf2_catalog_free(otf2_catalog *all);

/* "" if there is none. */
const char *otf2_catalog_string(const otf2_catalog *all, OTF2_StringRef id);
const char *otf2_catalog_host(const otf2_catalog *all, const otf2_location *place);
/* From the archive's first tick. A time that is out of range stays so. */
int64_t otf2_catalog_ns(const otf2_catalog *all, OTF2_TimeStamp ticks);

#endif
