#include "lib/scope.h"

#include "lib/escape.h"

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
