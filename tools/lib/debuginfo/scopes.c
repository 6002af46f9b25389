#include "lib/debuginfo/scopes.h"

#include "lib/debuginfo/die_name.h"
#include <dwarf.h>
#include <elfutils/version.h>

/* Cap on the nesting of entries, for the stack's sake. */
enum { DEEPEST = 1024 };

typedef struct scopes_unit {
    Dwarf_Die head; /* has the line table */
    bool is_indexed;
    ARRAY_OF(Dwarf_Die) functions;
    intervals code; /* the owner is a function's index */
} scopes_unit;

/* Linkers move what they have discarded to address 0 or 1, from where it may reach over real code. */
static bool add_ranges(intervals *code, Dwarf_Die *die, size_t owner) {
    size_t before = code->count;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start > 1 && start < end)
            intervals_add(code, start, end, owner);
    return code->count > before;
}

/* Clang writes no index from addresses to units. */
scopes scopes_of(Dwfl_Module *module) {
    scopes all = {0};
    for (Dwarf_Die *head = NULL; (head = dwfl_module_nextcu(module, head, &all.bias));)
        if (add_ranges(&all.code, head, all.units.count))
            ARRAY_ADD(all.units)->head = *head;
    intervals_sort(&all.code);
    return all;
}

static void index_functions(scopes_unit *unit, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end && depth < DEEPEST;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram && add_ranges(&unit->code, &child, unit->functions.count))
            *ARRAY_ADD(unit->functions) = child;
        if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0)
            index_functions(unit, &child, depth + 1);
    }
}

/* With -gsplit-dwarf the entries lie in a file of their own. */
static Dwarf_Die body_of(scopes_unit *unit) {
#if _ELFUTILS_PREREQ(0, 171)
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->head.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr)
        return split;
#endif
    return unit->head;
}

static Dwarf_Die *function_at(scopes_unit *unit, Dwarf_Addr address) {
    if (!unit->is_indexed) {
        Dwarf_Die body = body_of(unit);
        index_functions(unit, &body, 0);
        intervals_sort(&unit->code);
        unit->is_indexed = true;
    }
    const interval *found = intervals_find(&unit->code, address);
    return found ? &unit->functions.items[found->owner] : NULL;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value) == 0 ? value : 0;
}

static void *origin_of(Dwarf_Die *die) {
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    return dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin) ? origin.addr
                                                                                          : die->addr;
}

/* GCC splits a function in two, and may inline one part back into the other, as if from its heading. */
static bool is_own_part(Dwarf_Die *inlined, Dwarf_Die *caller) {
    Dwarf_Word line = number_in(inlined, DW_AT_call_line);
    return origin_of(inlined) == origin_of(caller) &&
           (!line || (line == number_in(caller, DW_AT_decl_line) &&
                      number_in(inlined, DW_AT_call_column) == number_in(caller, DW_AT_decl_column)));
}

/* Moves `scope` to the inlined call in it that holds the address. */
static bool enter_inlined(Dwarf_Die *scope, Dwarf_Addr address, unsigned depth) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end && depth < DEEPEST;
         end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_block = tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
        Dwarf_Die inner = child;
        if (tag == DW_TAG_inlined_subroutine ? dwarf_haspc(&inner, address) > 0
                                             : is_block && enter_inlined(&inner, address, depth + 1)) {
            *scope = inner;
            return true;
        }
    }
    return false;
}

/* Line 0 marks code that belongs to no one line. */
static void set_source(code_line *line, scopes_unit *unit, const char *file, Dwarf_Word number) {
    if (!file || !number || number > INT32_MAX)
        return;
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(&unit->head, DW_AT_comp_dir, &attribute));
    bool relative = file[0] != '/' && directory && directory[0] == '/';
    line->file = relative ? memory_printf("%s/%s", directory, file) : file;
    line->number = (int)number;
}

static void set_call(code_line *line, scopes_unit *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(&unit->head, &files, NULL) == 0)
        set_source(line, unit, dwarf_filesrc(files, number_in(inlined, DW_AT_call_file), NULL, NULL),
                   number_in(inlined, DW_AT_call_line));
}

static code_line *name_functions(scopes_unit *unit, Dwarf_Die scope, Dwarf_Addr address, const char *symbol,
                                 code_line *line) {
    Dwarf_Die chain[CODE_LINE_DEPTH] = {scope};
    size_t inner = 0;
    while (enter_inlined(&scope, address, 0)) {
        if (is_own_part(&scope, &chain[inner]))
            continue;
        if (inner + 1 == CODE_LINE_DEPTH) {
            *line = (code_line){0}; /* the line is that of a function further in */
            break;
        }
        chain[++inner] = scope;
    }
    for (; inner; inner--) {
        code_line *outer = memory_zeroed(1, sizeof *outer);
        line->function = die_name(&chain[inner], NULL);
        line->outer = outer;
        set_call(outer, unit, &chain[inner]);
        line = outer;
    }
    line->function = die_name(&chain[0], symbol);
    return line;
}

code_line *scopes_find(scopes *all, uint64_t address, const char *symbol, code_line *line) {
    address -= all->bias;
    const interval *found = intervals_find(&all->code, address);
    if (!found)
        return line;
    scopes_unit *unit = &all->units.items[found->owner];
    Dwarf_Line *row = dwarf_getsrc_die(&unit->head, address);
    int number;
    if (row && dwarf_lineno(row, &number) == 0)
        set_source(line, unit, dwarf_linesrc(row, NULL, NULL), (Dwarf_Word)number);
    Dwarf_Die *function = function_at(unit, address);
    return function ? name_functions(unit, *function, address, symbol, line) : line;
}
