/* The types of sst-dumpi's API. Programs allocate these structs, so none of them ever changes. */
#ifndef DUMPI_COMMON_TYPES_H
#define DUMPI_COMMON_TYPES_H

#include <dumpi/common/funclabels.h>
#include <dumpi/common/settings.h>
#include <dumpi/dumpiconfig.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int8_t dumpi_comparison, dumpi_ordering;
typedef int16_t dumpi_combiner, dumpi_comm, dumpi_datatype, dumpi_distribution, dumpi_errhandler, dumpi_file,
    dumpi_filemode, dumpi_group, dumpi_info, dumpi_keyval, dumpi_comm_keyval, dumpi_type_keyval,
    dumpi_win_keyval, dumpi_locktype, dumpi_op, dumpi_threadlevel, dumpi_topology, dumpi_typeclass,
    dumpi_whence, dumpi_win, dumpi_win_assert;
typedef int32_t dumpi_dest, dumpi_source, dumpi_tag, dumpi_errcode, dumpi_request, dumpio_request;

typedef struct dumpi_clock {
    int32_t sec, nsec;
} dumpi_clock;

/** `ticks` split into whole seconds and the ticks that remain. */
static inline dumpi_clock dumpi_clock_init_scale(int64_t ticks, int64_t per_second) {
    dumpi_clock split = {(int32_t)(ticks / per_second), (int32_t)(ticks % per_second)};
    return split;
}

/** On the rank's own clock; all 0 if that clock was not recorded. */
typedef struct dumpi_time {
    dumpi_clock start, stop;
} dumpi_time;

typedef struct dumpi_status {
    int32_t bytes, source, tag;
    int8_t cancelled, error;
} dumpi_status;

#define DUMPI_MAX_PERFCTRS 128
#define DUMPI_MAX_PERFCTR_NAME 80

typedef char dumpi_perflabel_t[DUMPI_MAX_PERFCTR_NAME];

/** Counters at a call's entry and return. */
typedef struct dumpi_perfinfo {
    int32_t count;
    dumpi_perflabel_t counter_tag[DUMPI_MAX_PERFCTRS];
    int64_t invalue[DUMPI_MAX_PERFCTRS], outvalue[DUMPI_MAX_PERFCTRS];
} dumpi_perfinfo;

/** Bytes, by datatype id. */
typedef struct dumpi_sizeof {
    dumpi_datatype count;
    int *size;
} dumpi_sizeof;

typedef struct dumpi_header {
    char version[3];
    uint64_t starttime;
    char *hostname, *username;
    int meshdim;
    int *meshcrd, *meshsize;
} dumpi_header;

/** By dumpi_function; the last entries are the totals. */
typedef struct dumpi_footer {
    uint32_t call_count[DUMPI_ALL_FUNCTIONS + 1], ignored_count[DUMPI_ALL_FUNCTIONS + 1];
} dumpi_footer;

typedef struct dumpi_keyval_entry {
    char *key, *val;
    struct dumpi_keyval_entry *next;
} dumpi_keyval_entry;

typedef struct dumpi_keyval_record {
    int count;
    dumpi_keyval_entry *head, *tail;
} dumpi_keyval_record;

/** What the writers record: a dumpi_timestamps, then a dumpi_setting each. */
typedef struct dumpi_outputs {
    int8_t timestamps, statuses, perfinfo, function[DUMPI_END_OF_STREAM];
} dumpi_outputs;

/** One rank's file, open for reading or for writing. Profiles share no state. */
typedef struct dumpi_profile {
    FILE *file;
    int32_t cpu_time_offset, wall_time_offset;
    long header, body, footer, keyval, perflbl, addrlbl, sizelbl; /**< offsets in the file, or 0 */
    char version[3];
    struct dumpi_memory_buffer *membuf; /**< the library's own */
    size_t target_membuf_size;
    uint64_t total_file_size;
    uint64_t pos;           /**< the offset after the last record that was handled */
    uint64_t terminate_pos; /**< undumpi_read_stream() stops once `pos` reaches this */
} dumpi_profile;

#ifdef __cplusplus
}
#endif
#endif
