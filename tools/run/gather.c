#include "run/gather.h"

#include "container/format.h"
#include "pass/run_input.h"
#include <dumpi/reader.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_movable(const dumpi_run *part) {
    bool movable = true;
    for (size_t i = 0; movable && i < dumpi_run_describe(part)->file_count; i++) {
        dumpi_trace *trace;
        if (dumpi_trace_open(dumpi_run_file_at(part, i)->path, DUMPI_VIEW_STORED, &trace, NULL) != DUMPI_OK)
            return false;
        dumpi_trace_state state = dumpi_trace_describe(trace)->state;
        const char *fileroot = dumpi_trace_property(trace, "setting.fileroot");
        movable = !trace_may_be_running(state) && !(fileroot && *fileroot == '/');
        dumpi_trace_close(trace);
    }
    return movable;
}

/* Never over another file. One that is not there counts as moved. */
static bool move_file(const char *from_prefix, const char *to_prefix, uint32_t rank, const char *suffix) {
    char *from = memory_printf("%s-%04u%s", from_prefix, rank, suffix),
         *to = memory_printf("%s-%04u%s", to_prefix, rank, suffix);
    bool moved = access(to, F_OK) != 0 && (rename(from, to) == 0 || errno == ENOENT);
    free(from);
    free(to);
    return moved;
}

static bool move_part(const dumpi_run *part, const dumpi_run_info *whole) {
    const dumpi_run_info *about = dumpi_run_describe(part);
    bool moved = is_movable(part);
    for (size_t i = 0; moved && i < about->file_count; i++) {
        uint32_t rank = dumpi_run_file_at(part, i)->rank;
        moved = move_file(about->prefix, whole->prefix, rank, TRACE_SUFFIX) &&
                move_file(about->prefix, whole->prefix, rank, LIVE_SUFFIX);
    }
    return moved && about->meta_path && unlink(about->meta_path) == 0;
}

static const dumpi_run *first_part_of(dumpi_run *const *runs, size_t count, const dumpi_run *part) {
    const dumpi_run *first = part;
    for (size_t i = 0; i < count; i++)
        if (runs[i] && dumpi_run_describe(runs[i])->run_id == dumpi_run_describe(part)->run_id &&
            dumpi_run_file_at(runs[i], 0)->rank < dumpi_run_file_at(first, 0)->rank)
            first = runs[i];
    return first;
}

void gather_runs(words *metas) {
    if (metas->count < 2)
        return;
    dumpi_run **runs = memory_zeroed(metas->count, sizeof(dumpi_run *));
    for (size_t i = 0; i < metas->count; i++)
        if (dumpi_run_open(metas->items[i], &runs[i], NULL) != DUMPI_OK)
            runs[i] = NULL;
    words kept = {0};
    for (size_t i = 0; i < metas->count; i++) {
        const dumpi_run *first = runs[i] ? first_part_of(runs, metas->count, runs[i]) : NULL;
        if (first == runs[i] || !move_part(runs[i], dumpi_run_describe(first)))
            words_add(&kept, metas->items[i]);
    }
    for (size_t i = 0; i < metas->count; i++)
        dumpi_run_close(runs[i]);
    free((void *)runs);
    words_free(metas);
    *metas = kept;
}
