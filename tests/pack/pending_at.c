/* pending_at TRACE NS: enters rank 0's resolved stream at that wall time, and prints the number of the first
 * call, then each message that was pending there: "CALL WORLD_PEER TAG BYTES". */
#include <dumpi/resolve.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_inherited(const dumpi_operation *op) {
    if (op->flags & DUMPI_OPERATION_INHERITED)
        printf("%s %d %d %" PRId64 "\n", op->origin->name, op->peer, op->tag,
               op->sent_bytes + op->received_bytes);
}

int main(int argc, char **argv) {
    dumpi_run *run = NULL;
    dumpi_atlas *atlas = NULL;
    dumpi_stream *stream = NULL;
    dumpi_error err = {.message = "usage: pending_at TRACE NS"};
    dumpi_result result = argc == 3 ? dumpi_run_open(argv[1], &run, &err) : DUMPI_EINVAL;
    if (!result)
        result = dumpi_atlas_open(run, &atlas, &err);
    if (!result)
        result = dumpi_stream_open_at(atlas, &(uint32_t){0}, 1, 0, strtoll(argv[2], NULL, 10), &stream, &err);
    const dumpi_event *event;
    for (bool is_first = true; !result && !(result = dumpi_stream_next(stream, &event, &err));
         is_first = false) {
        if (is_first)
            printf("%" PRIu64 "\n", event->number);
        for (size_t i = 0; i < event->completed_count; i++)
            print_inherited(event->completed[i]);
    }
    dumpi_stream_close(stream);
    dumpi_atlas_close(atlas);
    dumpi_run_close(run);
    if (result != DUMPI_END)
        (void)fprintf(stderr, "%s\n", err.message);
    return result != DUMPI_END;
}
