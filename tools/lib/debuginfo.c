#include "lib/debuginfo.h"

#include "lib/memory.h"
#include "lib/output.h"
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

struct debuginfo {
    Dwfl *session;
    Dwfl_Module *module;
};

static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo,
                                         .section_address = dwfl_offline_section_address};

static bool has_build_id(Dwfl_Module *module, const char *wanted) {
    const unsigned char *bytes;
    GElf_Addr where;
    int length = dwfl_module_build_id(module, &bytes, &where);
    output text = output_in_memory();
    for (int i = 0; i < length; i++)
        output_printf(&text, "%02x", bytes[i]);
    bool same = strcasecmp(output_string(&text), wanted) == 0;
    output_free(&text);
    return same;
}

/* NULL, or why the file is of no use. */
static const char *load(debuginfo *info, const char *path, const char *build_id) {
    struct stat about;
    if (stat(path, &about) != 0)
        return strerror(errno);
    if (!S_ISREG(about.st_mode))
        return "not a regular file";
    info->session = dwfl_begin(&callbacks);
    info->module = info->session ? dwfl_report_elf(info->session, path, path, -1, 0, true) : NULL;
    if (!info->module || dwfl_report_end(info->session, NULL, NULL) != 0)
        return dwfl_errmsg(-1);
    if (*build_id && !has_build_id(info->module, build_id))
        return "it was rebuilt after the run (its build id differs)";
    return NULL;
}

debuginfo *debuginfo_open(const char *path, const char *build_id, char **complaint) {
    debuginfo *info = memory_zeroed(1, sizeof *info);
    const char *obstacle = load(info, path, build_id);
    if (!obstacle)
        return info;
    *complaint = memory_printf("code in %s is shown by its offset: %s", path, obstacle);
    debuginfo_close(info);
    return NULL;
}

void debuginfo_close(debuginfo *info) {
    if (info)
        dwfl_end(info->session);
    free(info);
}

/* NULL unless the symbol is C++'s and its run-time library is installed. */
static char *demangled(const char *symbol) {
    static char *(*demangle)(const char *, char *, size_t *, int *);
    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    void *library = demangle ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (library)
        *(void **)&demangle = dlsym(library, "__cxa_demangle");
    int status;
    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}

/* Clang writes no index from addresses to units, and libdw then finds none by itself. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static const char *source_name_at(Dwarf_Die *unit, Dwarf_Addr address, bool *inlined) {
    Dwarf_Die *scopes = NULL;
    const char *name = NULL;
    int count = dwarf_getscopes(unit, address, &scopes);
    for (int i = 0; i < count && !name; i++) {
        *inlined = dwarf_tag(&scopes[i]) == DW_TAG_inlined_subroutine;
        if (*inlined || dwarf_tag(&scopes[i]) == DW_TAG_subprogram)
            name = dwarf_diename(&scopes[i]);
    }
    free(scopes);
    return name;
}

static void find_line(Dwarf_Die *unit, Dwarf_Addr address, debuginfo_line *found) {
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
    if (!file || dwarf_lineno(line, &found->number) != 0)
        return;
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    bool relative = file[0] != '/' && directory && directory[0] == '/';
    found->file = relative ? memory_printf("%s/%s", directory, file) : memory_copy_text(file);
}

static void find_inlined_calls(Dwarf_Die *unit, Dwarf_Addr address, debuginfo_line *found) {
    Dwarf_Die *lexical = NULL, *scopes = NULL;
    int count = dwarf_getscopes(unit, address, &lexical) > 0 ? dwarf_getscopes_die(lexical, &scopes) : 0;
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);
    for (int i = 0; i < count; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag != DW_TAG_inlined_subroutine && tag != DW_TAG_subprogram)
            continue;
        if (!found->function && dwarf_diename(&scopes[i]))
            found->function = memory_copy_text(dwarf_diename(&scopes[i]));
        if (tag == DW_TAG_subprogram)
            break;
        found = found->outer = memory_zeroed(1, sizeof *found);
        Dwarf_Attribute attribute;
        Dwarf_Word file, line;
        if (dwarf_formudata(dwarf_attr(&scopes[i], DW_AT_call_file, &attribute), &file) == 0 &&
            dwarf_formudata(dwarf_attr(&scopes[i], DW_AT_call_line, &attribute), &line) == 0 &&
            dwarf_filesrc(files, file, NULL, NULL)) {
            found->file = memory_copy_text(dwarf_filesrc(files, file, NULL, NULL));
            found->number = (int)line;
        }
    }
    free(lexical);
    free(scopes);
}

debuginfo_line debuginfo_find(debuginfo *info, uint64_t address, bool innermost) {
    debuginfo_line found = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = unit_at(info->module, address, &bias);
    bool inlined = false;
    const char *name = unit ? source_name_at(unit, address - bias, &inlined) : NULL;
    if (unit)
        find_line(unit, address - bias, &found);
    if (inlined && !innermost)
        name = NULL;
    /* The symbol of a C++ function has its class, but others may carry the compiler's suffixes. */
    GElf_Off offset;
    GElf_Sym entry;
    const char *symbol = dwfl_module_addrinfo(info->module, address, &offset, &entry, NULL, NULL, NULL);
    if (symbol && offset && offset >= entry.st_size)
        symbol = NULL;
    if (symbol && !(inlined && name))
        found.function = demangled(symbol);
    if (!found.function && (name || symbol))
        found.function = memory_copy_text(name ? name : symbol);
    if (inlined && innermost)
        find_inlined_calls(unit, address - bias, &found);
    return found;
}
