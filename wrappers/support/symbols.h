/* A loaded module's dynamic symbols, read from memory. dlsym() would need a handle, and getting one runs the
 * module's constructors out of turn; it would also search the module's dependencies. */
#ifndef DUMPI_SUPPORT_SYMBOLS_H
#define DUMPI_SUPPORT_SYMBOLS_H

#include "support/module.h"

typedef ElfW(Sym) symbol;

typedef struct symbols {
    module of;
    const ElfW(Dyn) * dynamic; /* NULL, and so are the rest, in a static program */
    symbol *table;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash;
    const Elf_Symndx *sysv_hash;
} symbols;

symbols symbols_of(const module *of);

/* The value of a tag of the dynamic section, or 0. The second is for tags that hold an address. */
uintptr_t symbols_tag(const symbols *in, ElfW(Sxword) tag);
void *symbols_tag_address(const symbols *in, ElfW(Sxword) tag);

/* The length of the table. */
size_t symbols_count(const symbols *in);

/* The default version of a symbol that the module defines, or NULL. */
symbol *symbols_find(const symbols *in, const char *name);

/* Its soname, or failing that its file's name. */
const char *symbols_soname(const symbols *in);
/* Whether it names that library as a dependency. */
bool symbols_need(const symbols *in, const char *soname);

/* Whether it is the program or a library that the program depends on, and so is never unloaded. */
bool symbols_is_needed_by_program(const module *asked);

/* The dynamic linker also passes over a symbol with no value. */
static inline bool symbol_is_defined(const symbol *each) {
    return each->st_shndx != SHN_UNDEF && each->st_value;
}

/* The macros are the same for both classes of ELF. */
static inline bool symbol_is_function(const symbol *each) {
    return ELF64_ST_TYPE(each->st_info) == STT_FUNC;
}

static inline bool symbol_is_weak(const symbol *each) {
    return ELF64_ST_BIND(each->st_info) == STB_WEAK;
}

static inline const char *symbol_name(const symbols *in, const symbol *each) {
    return in->names + each->st_name;
}

/* 0 for NULL. */
static inline uintptr_t symbol_address(const symbols *in, const symbol *each) {
    return each ? in->of.bias + each->st_value : 0;
}

#endif
