/* A call as C sees it, and whether the installed MPI has it. */
#include "emit.h"

#include <string.h>

static bool has_identifier(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if ((at == text || !is_identifier_char(at[-1])) && !is_identifier_char(at[length]))
            return true;
    return false;
}

bool mpi_declares(const mpi_names *mpi, const char *name) {
    return has_identifier(mpi->header, name);
}

/* Headers declare functions that the library lacks, and hide removed ones that it still has. */
bool mpi_has_call(const mpi_names *mpi, const call *described) {
    const char *known = has_identifier(mpi->exports, "PMPI_Init") ? mpi->exports : mpi->header;
    return !call_has(described, "unwrapped") && has_identifier(known, text_of("PMPI_%s", described->name));
}

bool call_is_wrapped(const mpi_names *mpi, const call *described) {
    return mpi_has_call(mpi, described) && !call_has(described, "handwritten");
}

const char *call_return_type(const call *described) {
    return line_option(described->source, "returns", "int");
}

const char *param_element_type(const call *described, const param *argument) {
    return described->large ? argument->kind->big_c_type : argument->kind->c_type;
}

bool param_is_pointer(const param *argument) {
    if (!param_is_argument(argument) || line_has(argument->source, "byvalue"))
        return !param_is_scalar(argument);
    return argument->direction != DIRECTION_IN || !param_is_scalar(argument);
}

static const char *declaration(const call *described, const param *argument) {
    const char *name = argument->name;
    const char *constness = argument->direction == DIRECTION_IN ? "const " : "";
    if (argument->direction == DIRECTION_PASS)
        return text_of("%s %s", argument->type_name, name);
    if (argument->direction == DIRECTION_CALLBACK)
        return text_of("%s%s *%s", argument->type_name,
                       described->large && line_has(argument->source, "big") ? "_c" : "", name);
    if (!argument->kind)
        return text_of("%svoid *%s", constness, name);
    if (same(argument->shape, "TEXTS"))
        return text_of("char **%s", name);
    if (same(argument->shape, "TEXT_LISTS"))
        return text_of("char ***%s", name);
    const char *type = param_element_type(described, argument);
    if (same(argument->shape, "TRIPLES"))
        return text_of("%s %s[][3]", type, name);
    return param_is_pointer(argument) ? text_of("%s%s *%s", constness, type, name)
                                      : text_of("%s %s", type, name);
}

const char *joined(const char *list, const char *item) {
    return text_of("%s%s%s", list, *list && *item ? ", " : "", item);
}

const char *call_parameters(const call *described, const char *tail) {
    const char *list = "";
    for (int i = 0; i < described->param_count; i++)
        if (param_is_argument(&described->params[i]))
            list = joined(list, declaration(described, &described->params[i]));
    list = joined(list, tail ? tail : "");
    return *list ? list : "void";
}

const char *call_arguments(const call *described, const char *tail) {
    const char *list = "";
    for (int i = 0; i < described->param_count; i++)
        if (param_is_argument(&described->params[i]))
            list = joined(list, described->params[i].name);
    return joined(list, tail ? tail : "");
}
