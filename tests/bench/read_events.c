/* read_events ranks|merged|matched|untimed TRACE: reads a run through the resolved reader, and prints its
 * totals. */
#include <dumpi/resolve.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static uint64_t calls, messages;
static int64_t bytes;
static dumpi_error err;

static dumpi_result read_stream(const dumpi_atlas *atlas, const uint32_t *rank, uint32_t flags) {
    dumpi_stream *stream;
    dumpi_result result = dumpi_stream_open(atlas, rank, 1, flags, &stream, &err);
    for (const dumpi_event *event; !result && !(result = dumpi_stream_next(stream, &event, &err));) {
        calls += event->kind == DUMPI_EVENT_CALL;
        messages += event->kind == DUMPI_EVENT_MESSAGE && event->match == DUMPI_MATCH_FOUND;
        for (size_t i = 0; i < event->completed_count; i++)
            bytes += event->completed[i]->sent_bytes;
    }
    dumpi_stream_close(stream);
    return result == DUMPI_END ? DUMPI_OK : result;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    dumpi_run *run = NULL;
    dumpi_atlas *atlas = NULL;
    bool by_rank = strcmp(argv[1], "ranks") == 0;
    uint32_t flags = strcmp(argv[1], "merged") == 0 ? 0 : DUMPI_STREAM_MATCH;
    flags |= strcmp(argv[1], "untimed") == 0 ? DUMPI_STREAM_UNTIMED : 0;
    bool failed = dumpi_run_open(argv[2], &run, &err) || dumpi_atlas_open(run, &atlas, &err) ||
                  (!by_rank && read_stream(atlas, NULL, flags));
    for (size_t i = 0; by_rank && !failed && dumpi_run_file_at(run, i); i++)
        failed = read_stream(atlas, &dumpi_run_file_at(run, i)->rank, 0);
    dumpi_atlas_close(atlas);
    dumpi_run_close(run);
    if (failed)
        fprintf(stderr, "%s\n", err.message);
    else
        printf("{\"calls\":%" PRIu64 ",\"messages\":%" PRIu64 ",\"bytes\":%" PRId64 "}\n", calls, messages,
               bytes);
    return failed;
}
