#include "classic/profile.h"

#include <errno.h>
#include <stdarg.h>

uint64_t dumpi_debug;
const char dumpi_version = DUMPI_VERSION, dumpi_subversion = DUMPI_SUBVERSION,
           dumpi_subsubversion = DUMPI_SUBSUBVERSION;

int profile_complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("libundumpi: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
    return 0;
}

dumpi_trace *profile_trace(const dumpi_profile *profile) {
    dumpi_trace *trace = profile && profile->membuf ? profile->membuf->calls.trace : NULL;
    if (!trace) {
        profile_complain("the profile is not open for reading");
        return NULL;
    }
    /* To save descriptors, programs close `file` and open it again. */
    trace->bin.bytes.fd = profile->file ? fileno(profile->file) : trace->bin.bytes.fd;
    return trace;
}

static void describe_file(dumpi_profile *profile, const dumpi_trace *trace) {
    classic_index index;
    if (trace->shot || !classic_index_find(&trace->bin, &index))
        index = (classic_index){0};
    profile->header = (long)index.slots[INDEX_HEADER];
    profile->body = (long)index.slots[INDEX_BODY];
    profile->footer = (long)index.slots[INDEX_FOOTER];
    profile->keyval = (long)index.slots[INDEX_KEYVALS];
    profile->perflbl = (long)index.slots[INDEX_COUNTERS];
    profile->addrlbl = (long)index.slots[INDEX_NAMES];
    profile->sizelbl = (long)index.slots[INDEX_SIZES];
    memcpy(profile->version, trace->info.classic_version, sizeof profile->version);
    profile->total_file_size = profile->terminate_pos = trace->info.plain_bytes;
}

/* This API cannot report a failure later, so what cannot be read to its end is refused now. */
static dumpi_trace *open_whole_trace(const char *path) {
    dumpi_trace *trace;
    dumpi_error err;
    if (dumpi_trace_open(path, DUMPI_VIEW_STORED, &trace, &err) != DUMPI_OK) {
        profile_complain("%s", err.message);
        return NULL;
    }
    const dumpi_trace_info *info = &trace->info;
    if (info->state == DUMPI_TRACE_CUT) {
        profile_complain("%s: the file has lost its end; `dumpi recover` salvages the rest", info->path);
        dumpi_trace_close(trace);
        return NULL;
    }
    if (info->state != DUMPI_TRACE_FINISHED)
        profile_complain("%s: warning: its process %s", info->path,
                         info->state == DUMPI_TRACE_RUNNING   ? "still records"
                         : info->state == DUMPI_TRACE_UNKNOWN ? "was killed or still records"
                                                              : "was killed");
    if (trace->decoder.version > CLASSIC_VERSION(DUMPI_VERSION, DUMPI_SUBVERSION, DUMPI_SUBSUBVERSION))
        profile_complain("%s: warning: version %d.%d.%d is newer than this library", info->path,
                         info->classic_version[0], info->classic_version[1], info->classic_version[2]);
    return trace;
}

dumpi_profile *dumpi_open_input_file(const char *fname) {
    dumpi_trace *trace = open_whole_trace(fname ? fname : "");
    if (!trace)
        return NULL;
    dumpi_profile *profile = calloc(1, sizeof *profile);
    profile_state *state = calloc(1, sizeof *state);
    FILE *file = profile && state ? fdopen(trace->bin.bytes.fd, "rb") : NULL;
    if (!file) {
        profile_complain("%s: %s", fname, strerror(errno));
        dumpi_trace_close(trace);
        free(state);
        free(profile);
        return NULL;
    }
    profile->file = file;
    profile->membuf = state;
    state->cpu_bias[0] = state->cpu_bias[2] = trace->info.cpu_bias;
    state->wall_bias[0] = state->wall_bias[2] = trace->info.wall_bias;
    feed_begin(&state->calls, trace);
    describe_file(profile, trace);
    return profile;
}

dumpi_profile *undumpi_open(const char *fname) {
    return dumpi_open_input_file(fname);
}

void undumpi_close(dumpi_profile *profile) {
    if (!profile)
        return;
    if (profile->file)
        fclose(profile->file);
    profile_state *state = profile->membuf;
    profile->file = NULL;
    profile->membuf = NULL;
    if (!state)
        return;
    if (state->calls.trace) {
        state->calls.trace->bin.bytes.fd = -1; /* it was that of `file` */
        dumpi_trace_close(state->calls.trace);
    }
    feed_free(&state->calls);
    arena_free(&state->arrays);
    buffer_free(&state->out.pending);
    free(state);
}
