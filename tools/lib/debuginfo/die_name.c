#include "lib/debuginfo/die_name.h"

#include "lib/function_name.h"
#include "lib/memory.h"
#include "lib/output.h"
#include <dwarf.h>
#include <stdlib.h>

/* Caps against references that go in a circle. */
enum { MOST_REFERENCES = 16, MOST_NESTED_FUNCTIONS = 8 };

static const char *text_in(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool is_mangled(const char *symbol) {
    return symbol && strncmp(symbol, "_Z", 2) == 0;
}

/* The entry that stands inside the function's class or namespace. */
static Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute link;
    Dwarf_Die next;
    for (int i = 0; i < MOST_REFERENCES; i++) {
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &next))
            break;
        die = next;
    }
    return die;
}

/* Moves `scope` to its child that is or holds the entry at `offset`. */
static bool step_towards(Dwarf_Die *scope, Dwarf_Off offset) {
    Dwarf_Die child;
    bool found = false;
    for (int end = dwarf_child(scope, &child); !end && dwarf_dieoffset(&child) <= offset;
         end = dwarf_siblingof(&child, &child)) {
        *scope = child;
        found = true;
    }
    return found;
}

static void print_qualified(output *out, Dwarf_Die function, unsigned depth);

static void print_scope(output *out, Dwarf_Die *scope, const char *member, unsigned depth) {
    int tag = dwarf_tag(scope);
    const char *name = dwarf_diename(scope);
    if (tag == DW_TAG_subprogram && depth < MOST_NESTED_FUNCTIONS) {
        output_clear(out);
        print_qualified(out, *scope, depth + 1);
    } else if (tag == DW_TAG_namespace || tag == DW_TAG_module) {
        output_text(out, name ? name : "(anonymous namespace)");
    } else if (tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type) {
        output_text(out, name                                     ? name
                         : strncmp(member, "operator()", 10) == 0 ? "{lambda}"
                                                                  : "{unnamed type}");
    } else {
        return;
    }
    output_text(out, "::");
}

static void print_qualified(output *out, Dwarf_Die function, unsigned depth) {
    const char *name = text_in(&function, DW_AT_name);
    name = name ? name : "";
    Dwarf_Die declaration = declaration_of(function), scope;
    Dwarf_Off offset = dwarf_dieoffset(&declaration);
    if (dwarf_diecu(&declaration, &scope, NULL, NULL))
        while (step_towards(&scope, offset) && dwarf_dieoffset(&scope) != offset)
            print_scope(out, &scope, name, depth);
    output_text(out, name);
}

char *die_name(Dwarf_Die *function, const char *symbol) {
    const char *name = text_in(function, DW_AT_name), *linkage = text_in(function, DW_AT_linkage_name);
    linkage = linkage ? linkage : text_in(function, DW_AT_MIPS_linkage_name);
    /* GCC gives no linkage name to a function that is local to its file. */
    const char *mangled = is_mangled(linkage) ? linkage : is_mangled(symbol) ? symbol : NULL;
    char *found = mangled ? function_name_of_symbol(mangled, false) : NULL;
    if (found && (!is_mangled(found) || !name))
        return found;
    free(found);
    if (!name || !*name)
        return NULL;
    /* The body of an OpenMP region is named like a symbol. */
    if (strstr(name, "._omp_fn."))
        return function_name_of_symbol(name, true);
    output out = output_in_memory();
    print_qualified(&out, *function, 0);
    found = memory_copy_text(output_string(&out));
    output_free(&out);
    return found;
}
