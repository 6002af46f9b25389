#include "lib/function_name.h"

#include "lib/memory.h"
#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

#define MODULE_MARK "_MOD_"

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool function_name_shows_fortran(const char *symbol) {
    static const char *const starts[] = {"_gfortran_", "_FortranA", "for_write_", "for_set_", "MAIN__"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (*symbol == *starts[i] && starts_with(symbol, starts[i]))
            return true;
    return starts_with(symbol, "mpi_") && strrchr(symbol, '_') == symbol + strcspn(symbol, "@") - 1;
}

/* Other dots are part of a name, as in Go and in Fortran's submodules. */
static bool is_clone_suffix(const char *suffix) {
    static const char *const kinds[] = {"cold",       "part",         "isra",        "constprop", "lto_priv",
                                        "localalias", "llvm",         "specialized", "_omp_fn",   "__uniq",
                                        "__part",     "omp_outlined", "resume",      "actor"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (starts_with(suffix, kinds[i]) && !isalpha((unsigned char)suffix[strlen(kinds[i])]))
            return true;
    return isdigit((unsigned char)*suffix);
}

static size_t length_without_suffixes(const char *symbol) {
    size_t length = *symbol ? 1 : 0;
    while (symbol[length] && symbol[length] != '@' &&
           !(symbol[length] == '.' && is_clone_suffix(symbol + length + 1)))
        length++;
    return length;
}

/* NULL unless the symbol is C++'s and its run-time library is installed. */
static char *demangled(const char *symbol) {
    static char *(*demangle)(const char *, char *, size_t *, int *);
    static bool was_sought;
    if (!starts_with(symbol, "_Z"))
        return NULL;
    void *library = was_sought ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    was_sought = true;
    if (library)
        *(void **)&demangle = dlsym(library, "__cxa_demangle");
    int status;
    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

/* gfortran's "__module_MOD_name", or NULL. */
static char *module_procedure(const char *symbol) {
    const char *mark = starts_with(symbol, "__") ? strstr(symbol + 2, MODULE_MARK) : NULL;
    if (!mark || !islower((unsigned char)symbol[2]))
        return NULL;
    return memory_printf("%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + strlen(MODULE_MARK));
}

static void drop_underscores(char *symbol) {
    size_t length = strlen(symbol);
    if (strcmp(symbol, "MAIN__") == 0)
        symbol[length - 2] = '\0';
    else if (islower((unsigned char)*symbol) && symbol[length - 1] == '_' &&
             strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789_") == length)
        symbol[length - 1] = '\0';
}

char *function_name_of_symbol(const char *symbol, bool may_be_fortran) {
    char *bare = memory_printf("%.*s", (int)length_without_suffixes(symbol), symbol);
    char *name = demangled(bare);
    name = name ? name : module_procedure(bare);
    if (name) {
        free(bare);
        return name;
    }
    if (may_be_fortran)
        drop_underscores(bare);
    return bare;
}
