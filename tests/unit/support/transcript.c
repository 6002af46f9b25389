#include "transcript.h"

#include <inttypes.h>

static void transcribe_text(const dumpi_value *value, buffer *out) {
    buffer_printf(out, "\"");
    for (int64_t i = 0; i < value->number; i++) {
        unsigned char letter = (unsigned char)value->text[i];
        buffer_printf(out, letter >= ' ' && letter <= '~' && letter != '\\' ? "%c" : "\\%02x", letter);
    }
    assert_int_equal(value->text[value->number], 0);
    buffer_printf(out, "\"");
}

static void transcribe_value(const dumpi_value *value, dumpi_shape shape, buffer *out) {
    if (shape == DUMPI_SHAPE_SCALAR) {
        buffer_printf(out, "%" PRId64, value->number);
        return;
    }
    if (shape == DUMPI_SHAPE_TEXT) {
        transcribe_text(value, out);
        return;
    }
    buffer_printf(out, "[");
    for (int64_t i = 0; i < value->number; i++) {
        buffer_printf(out, "%s", i ? "," : "");
        if (shape == DUMPI_SHAPE_VECTOR || shape == DUMPI_SHAPE_TRIPLES) {
            buffer_printf(out, "%" PRId64, value->numbers[i]);
        } else if (shape == DUMPI_SHAPE_TEXTS || shape == DUMPI_SHAPE_TEXT_LISTS) {
            transcribe_value(&value->items[i],
                             shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS, out);
        } else {
            const dumpi_call_status *status = &value->statuses[i];
            buffer_printf(out, "{bytes %" PRId64 " source %d tag %d error %d cancelled %d}", status->bytes,
                          status->source, status->tag, status->error, status->cancelled);
        }
    }
    buffer_printf(out, "]");
}

static void transcribe_fold(const dumpi_fold *fold, buffer *out) {
    buffer_printf(out, " fold %" PRId64, fold->span_ns);
    for (const dumpi_fold_part *part = fold->parts; part < fold->parts + fold->part_count; part++)
        buffer_printf(out, " {%s %" PRIx64 " %" PRIu32 " %" PRIu64 " %" PRId64 " %" PRId64 "}",
                      part->signature->name, part->site, part->path, part->count, part->time_ns,
                      part->longest_ns);
}

static void transcribe_unusual(const dumpi_call *call, buffer *out) {
    if (call->cpu_start_ns || call->cpu_end_ns)
        buffer_printf(out, " cpu %" PRId64 "..%" PRId64, call->cpu_start_ns, call->cpu_end_ns);
    if (call->mask != (DUMPI_HAS_STATUSES | DUMPI_HAS_WALL_TIME | DUMPI_HAS_THREAD))
        buffer_printf(out, " mask %02x", call->mask);
    if (call->thread)
        buffer_printf(out, " thread %u", call->thread);
    if (call->depth)
        buffer_printf(out, " depth %u", call->depth);
    if (call->error_class || call->error_code)
        buffer_printf(out, " error %d/%d", call->error_class, call->error_code);
    if (call->site)
        buffer_printf(out, " site %" PRIx64, call->site);
    if (call->path)
        buffer_printf(out, " path %" PRIu32, call->path);
    if (call->fold)
        transcribe_fold(call->fold, out);
    for (size_t i = 0; i < call->counter_count; i++)
        buffer_printf(out, " counter %" PRId64 "..%" PRId64, call->counters[2 * i],
                      call->counters[2 * i + 1]);
    buffer_printf(out, "%s%s", call->flags & DUMPI_IS_EXTENDED ? " extended" : "",
                  call->flags & DUMPI_IS_UNFINISHED ? " unfinished" : "");
}

void transcribe_call(const dumpi_call *call, buffer *out) {
    const dumpi_signature *signature = call->signature;
    buffer_printf(out, "%s %" PRId64 "..%" PRId64, signature->name, call->start_ns, call->end_ns);
    transcribe_unusual(call, out);
    assert_int_equal(call->present >> signature->param_count, 0);
    for (unsigned i = 0; i < signature->param_count; i++) {
        if (call->present >> i & 1) {
            buffer_printf(out, " %s=", signature->params[i].name);
            transcribe_value(&call->args[i], signature->params[i].shape, out);
        }
    }
    buffer_printf(out, "\n");
}

void transcribe_definition(const dumpi_definition *definition, buffer *out) {
    buffer_printf(out, "define %s %" PRId64 " \"%s\"",
                  definition->kind == DUMPI_KIND_DATATYPE ? "datatype" : "object", definition->id,
                  definition->name);
    size_t count = COUNT_OF(definition->fields);
    while (count && !definition->fields[count - 1])
        count--;
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, " %" PRId64, definition->fields[i]);
    buffer_printf(out, "\n");
}

static void note_definition(void *text, const dumpi_definition *definition) {
    transcribe_definition(definition, text);
}

transcript transcript_of_trace(dumpi_trace *trace) {
    transcript lines = {0};
    dumpi_trace_on_definition(trace, note_definition, &lines.text);
    const dumpi_call *call;
    for (; (lines.ending = dumpi_trace_next(trace, &call, &failure)) == DUMPI_OK; lines.calls++)
        transcribe_call(call, &lines.text);
    dumpi_trace_on_definition(trace, NULL, NULL);
    return lines;
}

transcript transcript_of(const char *path, dumpi_view view) {
    dumpi_trace *trace;
    transcript lines = {.ending = dumpi_trace_open(path, view, &trace, &failure)};
    if (trace)
        lines = transcript_of_trace(trace);
    dumpi_trace_close(trace);
    return lines;
}

void assert_same_lines(const char *actual, const char *expected) {
    size_t same = 0, line = 0, number = 1;
    for (; actual[same] && actual[same] == expected[same]; same++) {
        if (actual[same] == '\n') {
            line = same + 1;
            number++;
        }
    }
    if (actual[same] != expected[same])
        fail_msg("line %zu is\n%.*s\nnot\n%.*s", number, (int)strcspn(actual + line, "\n"), actual + line,
                 (int)strcspn(expected + line, "\n"), expected + line);
}

void assert_transcript(const char *path, dumpi_view view, const char *expected) {
    transcript lines = transcript_of(path, view);
    assert_fails(lines.ending, DUMPI_END, "");
    assert_same_lines(text_of(&lines.text), expected);
    buffer_free(&lines.text);
}

void assert_sound(const char *path, uint64_t calls) {
    uint64_t found;
    assert_ok(dumpi_trace_verify(path, NULL, NULL, &found, &failure));
    assert_int_equal(found, calls);
}

static void note_finding(void *text, const dumpi_finding *finding) {
    buffer_printf(text, "%" PRIu64 ": %s\n", finding->offset, finding->message);
}

void assert_findings(const char *path, const char *expected) {
    buffer text = {0};
    dumpi_result result = dumpi_trace_verify(path, note_finding, &text, NULL, &failure);
    assert_same_lines(text_of(&text), expected);
    assert_true(result == DUMPI_EDAMAGED || result == DUMPI_ECUT);
    assert_contains(failure.message, path);
    buffer_free(&text);
}

dumpi_trace *open_trace(const char *path, dumpi_view view) {
    dumpi_trace *trace;
    assert_ok(dumpi_trace_open(path, view, &trace, &failure));
    return trace;
}
