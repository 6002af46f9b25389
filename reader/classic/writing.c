#include "classic/writing.h"

#include "classic/calls.h"
#include "classic/profile.h"
#include <errno.h>

enum { USUAL_WRITE_SIZE = 256 << 10 };

/* NULL, with a message, if the profile is not open for writing. */
static plain_file *output_of(const dumpi_profile *profile) {
    if (profile && profile->membuf && !profile->membuf->calls.trace)
        return &profile->membuf->out;
    profile_complain("the profile is not open for writing");
    return NULL;
}

/* Follows every addition. A failure is announced once, and returned from then on. */
static int conclude(dumpi_profile *profile, size_t least) {
    plain_file *out = &profile->membuf->out;
    profile->header = (long)out->index[INDEX_HEADER];
    profile->body = (long)out->index[INDEX_BODY];
    profile->footer = (long)out->index[INDEX_FOOTER];
    profile->keyval = (long)out->index[INDEX_KEYVALS];
    profile->perflbl = (long)out->index[INDEX_COUNTERS];
    profile->addrlbl = (long)out->index[INDEX_NAMES];
    profile->sizelbl = (long)out->index[INDEX_SIZES];
    if (plain_drain(out, profile->file, profile->file ? least : SIZE_MAX))
        return 1;
    if (!profile->membuf->failed)
        profile_complain("cannot write the trace: %s", strerror(errno));
    profile->membuf->failed = true;
    return 0;
}

static int added(dumpi_profile *profile) {
    return conclude(profile, profile->target_membuf_size ? profile->target_membuf_size : USUAL_WRITE_SIZE);
}

static uint32_t at_least_none(int count) {
    return count > 0 ? (uint32_t)count : 0;
}

dumpi_profile *dumpi_alloc_output_profile(int cpu_time_offset, int wall_time_offset, int bufsize) {
    dumpi_profile *profile = malloc(sizeof *profile);
    profile_state *state = calloc(1, sizeof *state);
    if (!profile || !state) {
        free(profile);
        free(state);
        profile_complain("out of memory");
        return NULL;
    }
    *profile = (dumpi_profile){.cpu_time_offset = cpu_time_offset,
                               .wall_time_offset = wall_time_offset,
                               .version = {DUMPI_VERSION, DUMPI_SUBVERSION, DUMPI_SUBSUBVERSION},
                               .membuf = state,
                               .target_membuf_size = at_least_none(bufsize)};
    dumpi_start_stream_write(profile);
    return profile;
}

void dumpi_free_output_profile(dumpi_profile *profile) {
    undumpi_close(profile);
    free(profile);
}

FILE *dumpi_open_output_file(const char *fname) {
    FILE *file = fopen(fname, "wbe");
    if (!file)
        profile_complain("%s: cannot create: %s", fname, strerror(errno));
    return file;
}

int dumpi_start_stream_write(dumpi_profile *profile) {
    plain_file *out = output_of(profile);
    if (out)
        plain_begin_body(out, profile->cpu_time_offset, profile->wall_time_offset);
    return out && added(profile);
}

static stamp stamp_of_clock(dumpi_clock clock, int32_t bias) {
    return (stamp)((uint64_t)((uint32_t)clock.sec - (uint32_t)bias) << 32 | (uint32_t)clock.nsec);
}

static void take_times(record *call, const dumpi_time *cpu, const dumpi_time *wall, int wanted,
                       const dumpi_profile *profile) {
    if (cpu && wanted & DUMPI_TIME_CPU) {
        call->mask |= DUMPI_HAS_CPU_TIME;
        call->cpu_start = stamp_of_clock(cpu->start, profile->cpu_time_offset);
        call->cpu_end = stamp_of_clock(cpu->stop, profile->cpu_time_offset);
    }
    if (wall && wanted & DUMPI_TIME_WALL) {
        call->mask |= DUMPI_HAS_WALL_TIME;
        call->wall_start = stamp_of_clock(wall->start, profile->wall_time_offset);
        call->wall_end = stamp_of_clock(wall->stop, profile->wall_time_offset);
    }
}

static void take_counters(record *call, const dumpi_perfinfo *perf, int64_t *values) {
    call->mask |= DUMPI_HAS_COUNTERS;
    call->counter_count = (uint16_t)(perf->count < DUMPI_MAX_PERFCTRS ? perf->count : DUMPI_MAX_PERFCTRS);
    call->counters = values;
    for (size_t i = 0; i < call->counter_count; i++) {
        values[2 * i] = perf->invalue[i];
        values[2 * i + 1] = perf->outvalue[i];
    }
}

int writing_record(const void *members, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                   const dumpi_perfinfo *perf, const dumpi_outputs *output, dumpi_profile *profile,
                   unsigned label) {
    plain_file *out = output_of(profile);
    if (!out)
        return 0;
    if (!output->function[label])
        return 1;
    if (!out->in_body)
        return profile_complain("a record of %s cannot follow a section", dumpi_function_names[label]);
    record call = {.label = (uint16_t)label,
                   .mask = DUMPI_HAS_THREAD | (output->statuses & DUMPI_HAS_STATUSES),
                   .thread = thread};
    int64_t counters[2 * DUMPI_MAX_PERFCTRS];
    take_times(&call, cpu, wall, output->timestamps, profile);
    if (output->perfinfo && perf && perf->count > 0)
        take_counters(&call, perf, counters);
    arena_reset(&profile->membuf->arrays);
    if (arguments_gather(classic_calls[label].plan, members, &profile->membuf->arrays, &call))
        plain_put_record(out, &call, CLASSIC_VERSION(DUMPI_VERSION, 0, 0));
    else
        out->error = ENOMEM;
    return added(profile);
}

int dumpi_write_header(dumpi_profile *profile, const dumpi_header *header) {
    plain_file *out = output_of(profile);
    if (!out)
        return 0;
    plain_header facts = {.start_time = (int64_t)header->starttime,
                          .host = header->hostname,
                          .user = header->username,
                          .mesh_dimensions = at_least_none(header->meshdim),
                          .mesh_coordinates = header->meshcrd,
                          .mesh_size = header->meshsize};
    memcpy(facts.version, header->version, sizeof facts.version);
    /* An older version would make readers expect other records than those that were written. */
    if (facts.version[0] == 0)
        memcpy(facts.version, (uint8_t[]){DUMPI_VERSION, 0, 0}, sizeof facts.version);
    plain_put_header(out, &facts);
    return added(profile);
}

int dumpi_write_footer(dumpi_profile *profile, const dumpi_footer *footer) {
    plain_file *out = output_of(profile);
    if (out)
        plain_put_footer(out, footer->call_count, footer->ignored_count);
    return out && added(profile);
}

int dumpi_write_keyval_record(dumpi_profile *profile, const dumpi_keyval_record *keyvals) {
    plain_file *out = output_of(profile);
    if (!out)
        return 0;
    const dumpi_keyval_entry *first = keyvals ? keyvals->head : NULL;
    uint32_t count = 0;
    for (const dumpi_keyval_entry *item = first; item; item = item->next)
        count++;
    plain_begin_list(out, INDEX_KEYVALS, count);
    for (const dumpi_keyval_entry *item = first; item; item = item->next) {
        buffer_str16(&out->pending, item->key);
        buffer_str16(&out->pending, item->val);
    }
    return added(profile);
}

int dumpi_write_datatype_sizes(dumpi_profile *profile, const dumpi_sizeof *sizes) {
    plain_file *out = output_of(profile);
    if (out)
        plain_put_sizes(out, sizes->size, at_least_none(sizes->count));
    return out && added(profile);
}

int dumpi_write_perfctr_labels(dumpi_profile *profile, int counters, dumpi_perflabel_t *labels) {
    plain_file *out = output_of(profile);
    if (!out)
        return 0;
    plain_begin_list(out, INDEX_COUNTERS, at_least_none(counters));
    for (int i = 0; i < counters; i++)
        buffer_str16(&out->pending, labels[i]);
    return added(profile);
}

int dumpi_write_function_addresses(dumpi_profile *profile, int count, const uint64_t *addresses,
                                   char **names) {
    plain_file *out = output_of(profile);
    if (!out)
        return 0;
    plain_begin_list(out, INDEX_NAMES, at_least_none(count));
    for (int i = 0; i < count; i++) {
        buffer_u64(&out->pending, addresses[i]);
        buffer_str16(&out->pending, names[i]);
    }
    return added(profile);
}

int dumpi_write_index(dumpi_profile *profile) {
    plain_file *out = output_of(profile);
    if (!out)
        return 0;
    if (!profile->file)
        return profile_complain("cannot write the trace: the profile has no file");
    plain_put_index(out);
    int whole = conclude(profile, 0);
    if (fclose(profile->file) != 0 && whole)
        whole = profile_complain("cannot write the trace: %s", strerror(errno));
    profile->file = NULL;
    undumpi_close(profile);
    return whole;
}
