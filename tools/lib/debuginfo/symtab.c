#include "lib/debuginfo/symtab.h"

#include "lib/function_name.h"

typedef struct symbol {
    const char *name;
    GElf_Sym entry;
    GElf_Addr address;
    GElf_Word section;
} symbol;

static symbol symbol_at(Dwfl_Module *module, size_t index) {
    symbol found = {0};
    found.name =
        dwfl_module_getsym_info(module, (int)index, &found.entry, &found.address, &found.section, NULL, NULL);
    return found;
}

symtab symtab_read(Dwfl_Module *module) {
    symtab all = {.module = module};
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        symbol each = symbol_at(module, (size_t)i);
        if (!each.name || !*each.name)
            continue;
        all.has_fortran = all.has_fortran || function_name_shows_fortran(each.name);
        /* Assembly may give a function no size, and then only its first byte is certain. */
        if (GELF_ST_TYPE(each.entry.st_info) == STT_FUNC && each.section != SHN_UNDEF)
            intervals_add(&all.functions, each.address,
                          each.address + (each.entry.st_size ? each.entry.st_size : 1), (size_t)i);
    }
    intervals_sort(&all.functions);
    return all;
}

static int by_plainness(const symbol *left, const symbol *right) {
    int order = COMPARE(strspn(left->name, "_"), strspn(right->name, "_"));
    if (!order)
        order = COMPARE(GELF_ST_BIND(left->entry.st_info) == STB_LOCAL,
                        GELF_ST_BIND(right->entry.st_info) == STB_LOCAL);
    if (!order)
        order = COMPARE(strcspn(left->name, "@"), strcspn(right->name, "@"));
    return order ? order : strcmp(right->name, left->name); /* lower case first */
}

static symbol plainest_alias(const symtab *all, uint64_t address, const interval *first) {
    symbol best = symbol_at(all->module, first->owner);
    for (const interval *other = first;
         (other = intervals_next(&all->functions, address, other)) && other->start == first->start;) {
        symbol alias = symbol_at(all->module, other->owner);
        if (by_plainness(&alias, &best) < 0)
            best = alias;
    }
    return best;
}

const char *symtab_find(const symtab *all, uint64_t address, uint64_t start) {
    const interval *found = intervals_find(&all->functions, address);
    if (found)
        return plainest_alias(all, address, found).name;
    found = start ? intervals_find(&all->functions, start) : NULL;
    if (!found || found->start != start)
        return NULL;
    symbol first = plainest_alias(all, start, found);
    return first.entry.st_size ? NULL : first.name;
}
