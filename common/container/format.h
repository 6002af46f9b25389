/* The fixed numbers and names of the file format; docs/format.md explains them. */
#ifndef DUMPI_CONTAINER_FORMAT_H
#define DUMPI_CONTAINER_FORMAT_H

#include "codec/limits.h"
#include <inttypes.h>

#define CLASSIC_MAGIC UINT64_C(0xffaadd44554d5049)
#define FOOTER_MAGIC UINT64_C(0xf007fee7)
#define PROLOGUE_MARKER UINT64_C(0x64756d70692b2b50)   /* "dumpi++P" */
#define TRAILER_MARKER UINT64_C(0x64756d70692b2b44)    /* "dumpi++D" */
#define RESOLUTION_MARKER UINT64_C(0x64756d70692b2b52) /* "dumpi++R" */

enum { FORMAT_VERSION = 1, CLASSIC_MAJOR = 13, INDEX_SIZE = 64, TRAILER_SIZE = 24 };

/* The classic index, in its order after the magic. */
enum { INDEX_SIZES, INDEX_NAMES, INDEX_COUNTERS, INDEX_HEADER, INDEX_BODY, INDEX_FOOTER, INDEX_KEYVALS };

enum {
    LIMIT_RANKS = 1 << 24,
    LIMIT_MESH = 16, /* dimensions */
    LIMIT_COUNTER_NAME = 79
};

#define SECTION_PROLOGUE "prologue"
#define SECTION_END "end"
#define SECTION_HEADER "header"
#define SECTION_FOOTER "footer"
#define SECTION_KEYVALS "keyvals"
#define SECTION_COUNTERS "counters"
#define SECTION_SIZES "sizes"
#define SECTION_NAMES "names"
#define SECTION_CHUNKS "chunks"
#define SECTION_FACTS "facts"
#define SECTION_SAMPLES "samples"
#define SECTION_COUNTS "counts"
#define SECTION_INDEX "index"

#define PROPERTY_RESOLUTION "time.resolution"
#define PROPERTY_LACKS "import.lacks"
#define PROPERTY_DROPPED "dropped"
#define PROPERTY_PROFILE "profile"
/* Its values. The first two say that the totals cover the whole run; the others, what follows the records. */
#define PROFILE_ONLY "only"
#define PROFILE_BESIDE_RING "flight_recorder"
#define PROFILE_AFTER_MAX_SIZE "max_size"
#define PROFILE_AFTER_FULL_DISK "disk_full"
#define PROPERTY_TRACER_MPI "tracer.mpi"
#define PROPERTY_TRACER_LACKS "tracer.lacks"
#define PROPERTY_DEFINES_REQUESTS "requests.defined"
#define PROPERTY_GUESSED_REQUESTS "requests.guessed"
#define PROPERTY_SENTINEL "live.sentinel"
#define PROPERTY_DIED "clock.died"
#define PROPERTY_COARSE_CPU "cputime.coarse"
#define PROPERTY_RUN_QUEUE "cputime.queued"
#define PROPERTY_SAMPLING_LACKS "sampling.lacks"
#define PROPERTY_PROCESS_USE "process.use"
#define PROPERTY_CLOCK_ID "clock.id"
#define PROPERTY_CLOCK_EPOCH "clock.epoch"
#define PROPERTY_CLOCK_INIT "clock.init"
#define PROPERTY_CLOCK_FINALIZE "clock.finalize"
#define PROPERTY_IN_INIT "clock.in_init"
#define PROPERTY_IN_FINALIZE "clock.in_finalize"

#define TRACE_SUFFIX ".bin"
#define LIVE_SUFFIX ".live"
#define DRAFT_SUFFIX ".new" /* after LIVE_SUFFIX, until that file is whole */
#define META_SUFFIX ".meta"
/* With the run's id. Through this file the ranks of a job that is starting agree on its name. */
#define CLAIM_NAME ".dumpi-%016" PRIx64

#endif
