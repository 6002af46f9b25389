#include "analysis/report/captions.h"

#include "analysis/report/activity.h"
#include "analysis/report/excerpt.h"
#include "analysis/report/page.h"
#include "lib/arguments.h"

captioner captioner_new(symbols *code) {
    return (captioner){output_in_memory(), output_in_memory(), code, TABLE_OF(scope_ids)};
}

void captioner_free(captioner *writer) {
    output_free(&writer->object);
    output_free(&writer->member);
    size_t position = 0;
    for (scope_ids *ids; (ids = table_next(&writer->ids, &position));)
        scope_ids_free(ids);
    table_free(&writer->ids);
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
    if (call->site) {
        code_place place = symbols_of_site(writer->code, event->trace, call->site);
        symbols_print(&writer->member, &place);
        end_member(writer, &to, "site");
    }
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

captions captions_new(void) {
    return (captions){.positions = TABLE_OF(uint32_t)};
}

uint32_t captions_add(captions *all, const char *text) {
    uint32_t *number = table_at(&all->positions, table_key_of_text(text));
    if (!*number) {
        words_add(&all->texts, text);
        all->bytes += page_size_of(text) + 1;
        *number = (uint32_t)all->texts.count;
    }
    return *number - 1;
}

void captions_json(json *to, const char *key, const captions *all) {
    json_open(to, key, '[');
    for (size_t i = 0; i < all->texts.count; i++) {
        json_value(to, NULL);
        output_text(to->out, all->texts.items[i]);
    }
    json_close(to, ']');
}

void captions_free(captions *all) {
    words_free(&all->texts);
    table_free(&all->positions);
}
