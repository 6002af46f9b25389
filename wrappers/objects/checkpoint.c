/* The definitions from which reading can start in the middle of a trace. */
#include "base/buffer.h"
#include "codec/extension.h"
#include "objects/object.h"

static void append_definition(const dumpi_definition *definition, void *context) {
    buffer *out = context;
    uint8_t *room = buffer_reserve(out, definition_bound(definition));
    if (room)
        out->length += (size_t)(definition_encode(room, definition, 0) - room);
}

static void append_request(const live_request *pending, void *context) {
    const request_facts *facts = &pending->facts;
    if (facts->origin != REQUEST_UNKNOWN_ORIGIN)
        append_definition(
            &(dumpi_definition){.kind = DUMPI_KIND_REQUEST,
                                .id = pending->id,
                                .request = {facts->origin, !PEEK(pending->idle), facts->peer, facts->tag,
                                            facts->comm, facts->count, facts->datatype}},
            context);
}

void checkpoint_collect(buffer *out) {
    object_each_definition(append_definition, out);
    for (recording *each = thread_first(); each; each = each->next) {
        _Atomic bool *held = request_table_enter(&each->requests);
        request_table_each(&each->requests, append_request, out);
        request_table_leave(held);
    }
}
