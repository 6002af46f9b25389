#include "analysis/report/captions.h"

#include "analysis/report/activity.h"
#include "analysis/report/excerpt.h"
#include "lib/arguments.h"

captioner captioner_new(symbols *code) {
    return (captioner){output_in_memory(), output_in_memory(), code, TABLE_OF(scope_ids), path_pool_new()};
}

void captioner_free(captioner *writer) {
    output_free(&writer->object);
    output_free(&writer->member);
    size_t position = 0;
    for (scope_ids *ids; (ids = table_next(&writer->ids, &position));)
        scope_ids_free(ids);
    table_free(&writer->ids);
    path_pool_free(&writer->paths);
}

static void end_member(captioner *writer, json *to, const char *key) {
    if (output_length(&writer->member))
        excerpt_json(to, key, output_string(&writer->member));
    output_clear(&writer->member);
}

void captioner_skip(captioner *writer, const dumpi_event *event) {
    if (event->made)
        scope_ids_take_event(table_at(&writer->ids, TABLE_KEY(event->rank)), event);
}

const char *captioner_describe(captioner *writer, const dumpi_event *event, uint64_t folded) {
    const dumpi_call *call = event->call;
    scope_ids *ids = table_at(&writer->ids, TABLE_KEY(event->rank));
    scope_ids_take_event(ids, event);
    const arguments_printer printer = {&writer->member, event->trace, false, ids};
    output_clear(&writer->object);
    json to = {.out = &writer->object};
    json_open(&to, NULL, '{');
    json_text(&to, "call", call->signature->name);
    json_unsigned(&to, "activity", activity_of(call->signature));
    arguments_print(&printer, call);
    end_member(writer, &to, "args");
    if (event->scope && *event->scope->name && !strstr(output_string(&writer->object), event->scope->name))
        excerpt_json(&to, "on", event->scope->name);
    path_pool_refer(&to, &writer->paths, writer->code, event->trace, event->rank, call->path, call->site);
    if (call->error_class) {
        arguments_print_scalar(&printer, DUMPI_KIND_ERROR, call->error_class);
        end_member(writer, &to, "error");
    }
    if (call->flags & DUMPI_IS_UNFINISHED)
        json_bool(&to, "unfinished", true);
    if (folded)
        json_unsigned(&to, "folded", folded);
    json_close(&to, '}');
    return output_string(&writer->object);
}
