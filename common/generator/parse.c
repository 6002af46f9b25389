/* Reads schema files into the model. docs/schema.md has the grammar. */
#include "model.h"

#include <ctype.h>
#include <string.h>

static void parse_kind(schema *all, const line *words) {
    line_allow(words, 2, "choice flags handle counted opaque kind= first= c= big= wire= text= other=");
    if (all->kind_count == MAX_KINDS || kind_named(all, words->words[1]))
        fail(words, "kind '%s' is defined twice, or is one too many", words->words[1]);
    kind *type = &all->kinds[all->kind_count++];
    type->source = words;
    type->name = words->words[1];
    type->stored = same(words->words[0], "alias") ? kind_named(all, line_option(words, "kind", "")) : type;
    if (!type->stored)
        fail(words, "an alias needs kind= and a kind defined before it");
    type->c_type = line_option(words, "c", NULL);
    type->big_c_type = line_option(words, "big", type->c_type);
}

static void parse_constants(kind *type, const line *words) {
    long long value = line_number(words, words->words[0]);
    bool newer = line_has(words, "newer");
    int i = 1;
    for (; i < words->word_count && !islower((unsigned char)words->words[i][0]); i++) {
        if (type->constant_count == MAX_CONSTANTS)
            fail(words, "more than %d constants", MAX_CONSTANTS);
        const char *name = same(words->words[i], "-") ? NULL : words->words[i];
        const char *text = newer || line_has(words, "notext") ? NULL : line_option(words, "text", name);
        type->constants[type->constant_count++] = (named_value){value, name, text, newer};
        value = line_has(type->source, "flags") ? value * 2 : value + 1;
    }
    line_allow(words, i, "newer notext text=");
}

static void parse_call(schema *all, const line *words) {
    line_allow(
        words, 2,
        "id= role= pattern= like= base= poll= returns= big hot warm helper fortran fortran_text early "
        "handwritten unwrapped nonblocking persistent nostatus collective buffered synchronous partitioned");
    if (!line_option(words, "id", NULL))
        fail(words, "a call needs id=");
    if (all->call_count == MAX_CALLS)
        fail(words, "more than %d calls", MAX_CALLS);
    all->calls[all->call_count++] = (call){.source = words,
                                           .name = words->words[1],
                                           .label = (int)line_number(words, line_option(words, "id", NULL)),
                                           .role = line_option(words, "role", "local")};
}

static const char *shape_of(const param *described) {
    if (same(described->type_name, "string"))
        return "TEXT";
    if (same(described->type_name, "strings"))
        return "TEXTS";
    if (same(described->type_name, "string_lists"))
        return "TEXT_LISTS";
    if (same(described->type_name, "status"))
        return described->length ? "STATUSES" : "STATUS";
    if (line_has(described->source, "triples"))
        return "TRIPLES";
    return described->length ? "VECTOR" : "SCALAR";
}

param param_parse(const schema *all, const line *words) {
    static const char *const directions[] = {"in", "out", "inout", "ref", "free", "pass", "callback", NULL};
    param parsed = {.source = words, .type_name = words->words[1]};
    while (!same(directions[parsed.direction], words->words[0]))
        if (!directions[++parsed.direction])
            fail(words, "unknown word '%s' at the start of a line", words->words[0]);
    if (words->word_count < 3)
        fail(words, "a parameter needs a direction, a kind and a name");
    line_allow(words, 3,
               "as= via= is= or= key= room= onerror= wire= text= changed= "
               "hidden plain suspect rootonly shared triples byvalue big");

    const char *name = words->words[2];
    int name_length = (int)strcspn(name, "[");
    parsed.name = text_of("%.*s", name_length, name);
    if (name[name_length])
        parsed.length = text_of("%.*s", (int)strlen(name) - name_length - 2, name + name_length + 1);
    parsed.shape = shape_of(&parsed);
    if (parsed.direction < DIRECTION_PASS && !same(parsed.type_name, "buffer")) {
        parsed.kind = kind_named(all, strncmp(parsed.shape, "TEXT", 4) == 0 ? "string" : parsed.type_name);
        if (!parsed.kind)
            fail(words, "unknown kind '%s'", parsed.type_name);
    }
    return parsed;
}

static void parse_call_line(const schema *all, call *current, const line *words) {
    const char *first = words->words[0];
    if (same(first, "wire"))
        current->wire_order = words;
    else if (same(first, "before"))
        current->before = words->words[1];
    else if (same(first, "returned"))
        current->returned = words->words[1];
    else if (same(first, "then"))
        current->then = words->words[1];
    else if (same(first, "after"))
        current->after = words->words[1];
    else
        call_add_param(current, param_parse(all, words));
}

void call_add_param(call *described, param added) {
    if (described->param_count == MAX_PARAMS)
        fail(added.source, "more than %d parameters", MAX_PARAMS);
    described->params[described->param_count++] = added;
}

void schema_parse_file(schema *all, const char *path) {
    char *rest = read_file(path);
    bool in_kind = false, in_call = false;
    for (int number = 1; rest; number++) {
        const line *words = line_split(path, number, strsep(&rest, "\n"));
        if (words->word_count == 0)
            continue;
        if (words->word_count == 1)
            fail(words, "'%s' cannot stand alone", words->words[0]);
        const char *first = words->words[0];
        if (same(first, "kind") || same(first, "alias") || same(first, "call")) {
            in_call = same(first, "call");
            in_kind = !in_call;
            (in_call ? parse_call : parse_kind)(all, words);
        } else if (in_kind) {
            parse_constants(&all->kinds[all->kind_count - 1], words);
        } else if (in_call) {
            parse_call_line(all, &all->calls[all->call_count - 1], words);
        } else {
            fail(words, "expected 'kind', 'alias' or 'call'");
        }
    }
}
