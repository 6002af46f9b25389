/* What dumpi.conf and the environment ask for; docs/recording.md explains the keys. */
#ifndef DUMPI_CONFIG_SETTINGS_H
#define DUMPI_CONFIG_SETTINGS_H

#include "base/buffer.h"
#include "container/format.h"
#include "support/basics.h"
#include <dumpi/call.h>
#include <dumpi/common/settings.h>

enum { DEBUG_TRACEIO = 1 << 0, DEBUG_MPICALLS = 1 << 1, DEBUG_LIBDUMPI = 1 << 2 };
enum { SYNC_DISABLE, SYNC_ENABLE, SYNC_AUTO };
enum { TRACING_ENTER = 1 << 0, TRACING_EXIT = 1 << 1 };

typedef struct mesh_numbers {
    uint32_t count;
    int32_t numbers[LIMIT_MESH];
} mesh_numbers;

typedef struct settings {
    char *fileroot, *mesh_file; /* NULL if not set */
    int timestamps;             /* a dumpi_timestamps */
    int statuses;               /* a dumpi_setting */
    int exact_cputime, system_clock, callsites, sync, pmpi, placement, pcontrol_annotations;
    int tracing, debug, packs, folds, profiles, samples;
    uint64_t buffer_size;
    uint64_t keep_bytes, max_size; /* 0 for none */
    uint32_t counter_count;
    char *counters[DUMPI_MAX_COUNTERS];
    mesh_numbers mesh_size, mesh_coordinates;
    uint8_t calls[DUMPI_LABEL_LIMIT]; /* a dumpi_setting for each label */
    buffer chosen;                    /* a key and a value, each with its NUL, for all that was set */
} settings;

/* Set before the first call is recorded. */
extern INTERNAL settings configured;

/* These two hold their warnings: see notice_hold(). */
void settings_load(settings *out);
/* The same for given sources. `text` is normalized, and is cut up; it may be NULL. */
void settings_parse(settings *out, char *const *environment, const char *path, char *text);
void settings_free(settings *loaded);

#endif
