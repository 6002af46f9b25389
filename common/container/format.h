/* The fixed numbers and names of the file format; docs/format.md explains them. */
#ifndef DUMPI_CONTAINER_FORMAT_H
#define DUMPI_CONTAINER_FORMAT_H

#include "codec/limits.h"
#include <stdint.h>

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
#define SECTION_COUNTS "counts"
#define SECTION_INDEX "index"

#define PROPERTY_RESOLUTION "time.resolution"
#define PROPERTY_LACKS "import.lacks"

#define TRACE_SUFFIX ".bin"
#define LIVE_SUFFIX ".live"
#define DRAFT_SUFFIX ".new" /* after LIVE_SUFFIX, until that file is whole */
#define META_SUFFIX ".meta"

#endif
