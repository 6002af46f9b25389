#include "lib/scope.h"

#include "lib/escape.h"
#include "lib/memory.h"
#include "lib/units.h"
#include <inttypes.h>

void scope_print(output *out, const dumpi_operation *op) {
    const dumpi_scope *scope = op->scope;
    bool is_comm = scope->kind == DUMPI_KIND_COMM;
    if (is_comm && (scope->id == 0 || scope->is_self)) {
        output_text(out, scope->is_self ? "MPI_COMM_SELF" : "MPI_COMM_WORLD");
        return;
    }
    output_text(out, is_comm ? "communicator " : scope->kind == DUMPI_KIND_WIN ? "window " : "file ");
    if (*op->handle_name)
        escape_quoted(out, op->handle_name, strlen(op->handle_name));
    else
        output_unsigned(out, scope->id);
    if (!*op->handle_name && scope->origin)
        output_printf(out, " (from %s)", scope->origin->name);
}

char *scope_text(const dumpi_scope *scope) {
    if (scope->is_self || (scope->kind == DUMPI_KIND_COMM && !scope->id))
        return memory_copy_text(scope->name);
    const char *kind = scope->kind == DUMPI_KIND_COMM  ? "comm"
                       : scope->kind == DUMPI_KIND_WIN ? "window"
                                                       : "file";
    output text = output_in_memory();
    output_printf(&text, "%s %u%s%s (", kind, scope->id, *scope->name ? " " : "", scope->name);
    if (scope->origin)
        output_printf(&text, "%s, ", scope->origin->name);
    uint64_t size = (uint64_t)scope->sizes[0] + scope->sizes[1];
    output_printf(&text, "%" PRIu64 " rank%s", size, units_plural(size));
    if (scope->repeats > 1)
        output_printf(&text, ", made %s times", units_count(scope->repeats).text);
    output_char(&text, ')');
    return output_release(&text);
}
