#include "lib/debuginfo.h"

#include "lib/debuginfo/scopes.h"
#include "lib/debuginfo/symtab.h"
#include "lib/function_name.h"
#include "lib/output.h"
#include "lib/table.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

struct debuginfo {
    Dwfl *session;
    Dwfl_Module *module;
    symtab symbols;
    scopes sources;
    table found; /* const code_line * by address and start */
};

/* A distribution's link only repeats the build id. The full search would end by loading a client for servers,
 * which takes longer than a small trace does. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found) {
    enum { ID_DIGITS = 38 };
    bool is_by_id = link && strspn(link, "0123456789abcdef") == ID_DIGITS;
    return (is_by_id ? dwfl_build_id_find_debuginfo
                     : dwfl_standard_find_debuginfo)(module, data, name, base, file, link, checksum, found);
}

static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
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
    if (obstacle) {
        *complaint = memory_printf("code in %s is shown by its offset: %s", path, obstacle);
        dwfl_end(info->session);
        free(info);
        return NULL;
    }
    info->sources = scopes_of(info->module);
    info->found = TABLE_OF(const code_line *);
    return info;
}

bool debuginfo_has_lines(debuginfo *info) {
    Dwarf_Addr bias;
    return dwfl_module_getdwarf(info->module, &bias) != NULL;
}

const code_line *debuginfo_find(debuginfo *info, uint64_t address, uint64_t start) {
    if (!info->found.count)
        info->symbols = symtab_read(info->module);
    const code_line **found =
        (const code_line **)table_at(&info->found, TABLE_KEY((int64_t)address, (int64_t)start));
    if (!*found) {
        const char *symbol = symtab_find(&info->symbols, address, start);
        code_line *line = memory_zeroed(1, sizeof *line),
                  *real = scopes_find(&info->sources, address, symbol, line);
        if (!real->function && symbol)
            real->function = function_name_of_symbol(symbol, info->symbols.has_fortran);
        *found = line;
    }
    return *found;
}
