#include "model.h"

#include <string.h>

const kind *kind_named(const schema *all, const char *name) {
    for (int i = 0; i < all->kind_count; i++)
        if (same(all->kinds[i].name, name))
            return &all->kinds[i];
    return NULL;
}

bool kind_is(const kind *type, const char *name) {
    return type && same(type->stored->name, name);
}

/* Requests have handles too, but a table of their own. */
bool kind_is_object(const kind *type) {
    return type && line_has(type->stored->source, "handle") && !kind_is(type, "request");
}

bool call_has(const call *described, const char *trait) {
    static const char *const inherited = " big buffered synchronous partitioned collective unwrapped ";
    if (same(trait, "collective") &&
        (same(described->role, "collective") || same(described->role, "neighbor")))
        return true;
    if (described->large && (same(trait, "hot") || same(trait, "fortran")))
        return false;
    for (; described; described = described->model) {
        if (line_has(described->source, trait))
            return true;
        if (!strstr(inherited, text_of(" %s ", trait)))
            break;
    }
    return false;
}

bool call_is_classic(const call *described) {
    return described->label < FIRST_NEW_LABEL && described->label != PCONTROL_LABEL;
}

const char *call_full_name(const call *described) {
    return call_has(described, "unwrapped") ? described->name : text_of("MPI_%s", described->name);
}

int call_slot_named(const call *described, const char *name) {
    for (int i = 0; i < described->slot_count; i++)
        if (described->slots[i].use == SLOT_VALUE && same(described->slots[i].param->name, name))
            return i;
    return -1;
}

int call_length_slot(const call *described, const param *vector) {
    return same(vector->shape, "TEXT") ? -1 : call_slot_named(described, vector->length);
}

/* A status passed by address is one that the call changes. */
bool slot_is_output(const slot *value) {
    const param *described = value->param;
    if (value->use != SLOT_VALUE)
        return value->use == SLOT_AFTER;
    return described->direction == DIRECTION_OUT ||
           (described->direction == DIRECTION_REF && kind_is(described->kind, "status"));
}

const char *slot_flags(const call *described, const slot *value) {
    const param *source = value->param;
    bool own = value->use != SLOT_SPECIAL;
    bool handle = own && line_has(source->kind->stored->source, "handle");
    bool suspect = line_has(source->source, "suspect") && value->use == SLOT_VALUE;
    return text_of("0%s%s%s%s%s%s%s", slot_is_output(value) ? " | DUMPI_PARAM_OUTPUT" : "",
                   line_has(source->source, "hidden") ? " | DUMPI_PARAM_HIDDEN" : "",
                   own && call_is_classic(described) ? " | DUMPI_PARAM_CLASSIC" : "",
                   line_has(source->source, "plain") ? " | DUMPI_PARAM_UNNAMED" : "",
                   handle && source->direction == DIRECTION_OUT ? " | DUMPI_PARAM_CREATES" : "",
                   handle && source->direction == DIRECTION_FREE ? " | DUMPI_PARAM_FREES" : "",
                   suspect ? " | DUMPI_PARAM_SUSPECT" : "");
}

bool param_is_scalar(const param *described) {
    return same(described->shape, "SCALAR");
}

bool param_is_argument(const param *described) {
    return !line_option(described->source, "is", NULL);
}
