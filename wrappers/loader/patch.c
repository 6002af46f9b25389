#include "loader/patch.h"

#include <sys/auxv.h>
#include <sys/mman.h>

enum { SYMBOL_SHIFT = sizeof(ElfW(Addr)) == 8 ? 32 : 8 };

typedef struct patching {
    const module *target; /* NULL for any */
    rebinder *rebind;
    void *context;
    uintptr_t sealed, sealed_end;      /* the pages that became read-only after relocation */
    uintptr_t writable, writable_size; /* the segment that had the last word */
    bool is_unsealed, has_failed;
} patching;

static uintptr_t page_of(uintptr_t address) {
    return address & -(uintptr_t)getauxval(AT_PAGESZ);
}

static bool protect(uintptr_t start, uintptr_t end, int access) {
    return mprotect((void *)page_of(start), end - page_of(start), access) == 0;
}

static bool is_writable_word(patching *on, const module *in, uintptr_t place) {
    uintptr_t last = place + sizeof place - 1;
    if (UNLIKELY(last - on->writable >= on->writable_size)) {
        const ElfW(Phdr) *segment = module_segment(in, PT_LOAD, last);
        if (!segment || !(segment->p_flags & PF_W))
            return false;
        on->writable = in->bias + segment->p_vaddr;
        on->writable_size = segment->p_memsz;
    }
    return place % sizeof place == 0;
}

/* AddressSanitizer forbids its own tables, which have references too. */
__attribute__((no_sanitize("address"))) static void
patch_word(patching *on, const symbols *from, const ElfW(Rel) * relocation, uintptr_t addend) {
    uintptr_t place = from->of.bias + relocation->r_offset;
    size_t index = relocation->r_info >> SYMBOL_SHIFT;
    if (!index || !is_writable_word(on, &from->of, place))
        return;
    _Atomic uintptr_t *word = (_Atomic uintptr_t *)place;
    reference found = {from, &from->table[index], PEEK(*word) - addend};
    if (on->target && !module_spans(on->target, found.address))
        return;
    uintptr_t wanted = on->rebind(&found, on->context);
    if (wanted == found.address)
        return;
    bool is_sealed = place >= on->sealed && place < on->sealed_end;
    if (is_sealed && !on->is_unsealed)
        on->is_unsealed = protect(on->sealed, on->sealed_end, PROT_READ | PROT_WRITE);
    if (is_sealed && !on->is_unsealed)
        on->has_failed = true;
    else
        atomic_store(word, wanted + addend);
}

/* The first `relative` relocations have no symbol, and are most of a large library's. */
static void patch_table(patching *on, const symbols *from, ElfW(Sxword) table, ElfW(Sxword) size,
                        bool has_addends, size_t relative) {
    const char *start = symbols_tag_address(from, table);
    size_t step = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel)), length = symbols_tag(from, size);
    for (size_t at = relative * step; start && at + step <= length; at += step) {
        const void *relocation = start + at;
        patch_word(on, from, relocation,
                   has_addends ? (uintptr_t)((const ElfW(Rela) *)relocation)->r_addend : 0);
    }
}

static void patch_module(patching *on, const symbols *from) {
    const ElfW(Phdr) *relro = module_segment(&from->of, PT_GNU_RELRO, 0);
    on->sealed = relro ? page_of(from->of.bias + relro->p_vaddr) : 0;
    on->sealed_end = relro ? page_of(from->of.bias + relro->p_vaddr + relro->p_memsz) : 0;
    on->is_unsealed = false;
    patch_table(on, from, DT_RELA, DT_RELASZ, true, symbols_tag(from, DT_RELACOUNT));
    patch_table(on, from, DT_REL, DT_RELSZ, false, symbols_tag(from, DT_RELCOUNT));
    patch_table(on, from, DT_JMPREL, DT_PLTRELSZ, symbols_tag(from, DT_PLTREL) == DT_RELA, 0);
    if (on->is_unsealed)
        protect(on->sealed, on->sealed_end, PROT_READ);
}

bool patch_references_from(const symbols *from, rebinder *rebind, void *context) {
    patching on = {.rebind = rebind, .context = context};
    patch_module(&on, from);
    return !on.has_failed;
}

static bool visit_module(const module *each, void *on) {
    symbols from = symbols_of(each);
    patch_module(on, &from);
    return false;
}

bool patch_references_into(const module *target, rebinder *rebind, void *context) {
    patching on = {.target = target, .rebind = rebind, .context = context};
    module_each(visit_module, &on);
    return !on.has_failed;
}

/* The table may share its pages with code, which must stay executable meanwhile. */
static bool protect_symbols(const symbols *in, int more) {
    const ElfW(Phdr) *segment = module_segment(&in->of, PT_LOAD, (uintptr_t)in->table);
    return segment && protect((uintptr_t)in->table, (uintptr_t)(in->table + symbols_count(in)),
                              PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                                  (segment->p_flags & PF_X ? PROT_EXEC : 0) | more);
}

bool patch_unlock_symbols(const symbols *in) {
    return protect_symbols(in, PROT_WRITE);
}

void patch_lock_symbols(const symbols *in) {
    protect_symbols(in, 0);
}

void patch_symbol(const symbols *in, symbol *each, uintptr_t address) {
    /* On POWER the other bits lead to a second entry point, which only the former function has. */
    each->st_other = ELF64_ST_VISIBILITY(each->st_other);
    atomic_store((_Atomic ElfW(Addr) *)&each->st_value, address ? address - in->of.bias : 0);
}
