#include "objects/object_tracker.h"

#include "base/buffer.h"
#include "codec/extension.h"
#include "objects/object.h"
#include "objects/request.h"
#include "objects/traffic.h"

static void append_definition(const dumpi_definition *definition, void *context) {
    buffer *out = context;
    uint8_t *room = buffer_reserve(out, definition_bound(definition));
    if (room)
        out->length += (size_t)(definition_encode(room, definition, 0) - room);
}

static void append_request(const live_request *pending, void *context) {
    dumpi_definition definition = request_definition(pending->id, &pending->facts, !PEEK(pending->idle));
    if (pending->facts.origin != REQUEST_UNKNOWN_ORIGIN)
        append_definition(&definition, context);
}

/* The definitions from which reading can start in the middle of a trace. */
static void write_checkpoint(buffer *out) {
    object_each_definition(append_definition, out);
    for (recording *each = thread_first(); each; each = each->next) {
        request_lock *held = request_table_enter(&each->requests);
        request_table_each(&each->requests, append_request, out);
        request_table_leave(held);
    }
}

const handle_tracker object_tracker = {.start = object_register_predefined,
                                       .after_fork = object_after_fork,
                                       .settle_adopted = object_settle_adopted,
                                       .release = object_release,
                                       .begin_traffic = traffic_begin,
                                       .end_traffic = traffic_end,
                                       .write_checkpoint = write_checkpoint};
