#include "support/symbols.h"

enum { VERSION_HIDDEN = 0x8000, WORD_BITS = 8 * sizeof(ElfW(Addr)) };

/* A DT_GNU_HASH table. */
typedef struct gnu_table {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    ElfW(Addr) filter[]; /* then the buckets, then a hash for each symbol, odd at the end of a bucket */
} gnu_table;

uintptr_t symbols_tag(const symbols *in, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *entry = in->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The dynamic linker relocates these on some machines only. */
void *symbols_tag_address(const symbols *in, ElfW(Sxword) tag) {
    uintptr_t address = symbols_tag(in, tag);
    return (void *)(!address || module_spans(&in->of, address) ? address : address + in->of.bias);
}

symbols symbols_of(const module *of) {
    const ElfW(Phdr) *segment = module_segment(of, PT_DYNAMIC, 0);
    symbols found = {.of = *of, .dynamic = segment ? (const ElfW(Dyn) *)(of->bias + segment->p_vaddr) : NULL};
    found.table = symbols_tag_address(&found, DT_SYMTAB);
    found.names = symbols_tag_address(&found, DT_STRTAB);
    found.versions = symbols_tag_address(&found, DT_VERSYM);
    found.gnu_hash = symbols_tag_address(&found, DT_GNU_HASH);
    found.sysv_hash = found.gnu_hash ? NULL : symbols_tag_address(&found, DT_HASH);
    return found;
}

static const uint32_t *buckets_of(const gnu_table *table) {
    return (const uint32_t *)(table->filter + table->filter_words);
}

static bool ends_bucket(const gnu_table *table, uint32_t index) {
    return buckets_of(table)[table->bucket_count + index - table->first_symbol] & 1;
}

size_t symbols_count(const symbols *in) {
    const gnu_table *table = (const gnu_table *)in->gnu_hash;
    if (!table)
        return in->sysv_hash ? in->sysv_hash[1] : 0;
    uint32_t last = 0;
    for (uint32_t i = 0; i < table->bucket_count; i++)
        last = buckets_of(table)[i] > last ? buckets_of(table)[i] : last;
    if (!last)
        return table->first_symbol;
    while (!ends_bucket(table, last))
        last++;
    return (size_t)last + 1;
}

static bool is_match(const symbols *in, size_t index, const char *name) {
    return symbol_is_defined(&in->table[index]) && !(in->versions && in->versions[index] & VERSION_HIDDEN) &&
           strcmp(symbol_name(in, &in->table[index]), name) == 0;
}

static symbol *find_by_sysv_hash(const symbols *in, const char *name) {
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    const Elf_Symndx bucket_count = in->sysv_hash[0], *buckets = in->sysv_hash + 2;
    for (size_t index = bucket_count ? buckets[hash % bucket_count] : 0; index;
         index = buckets[bucket_count + index])
        if (is_match(in, index, name))
            return &in->table[index];
    return NULL;
}

static uint32_t gnu_hash_of(const char *name) {
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    return hash;
}

symbol *symbols_find(const symbols *in, const char *name) {
    const gnu_table *table = (const gnu_table *)in->gnu_hash;
    if (!table)
        return in->sysv_hash ? find_by_sysv_hash(in, name) : NULL;
    if (!table->bucket_count)
        return NULL;
    uint32_t hash = gnu_hash_of(name);
    ElfW(Addr) word = table->filter[hash / WORD_BITS & (table->filter_words - 1)];
    if (!(word >> hash % WORD_BITS & word >> (hash >> table->filter_shift) % WORD_BITS & 1))
        return NULL;
    for (uint32_t index = buckets_of(table)[hash % table->bucket_count]; index; index++) {
        if (is_match(in, index, name))
            return &in->table[index];
        if (ends_bucket(table, index))
            break;
    }
    return NULL;
}

const char *symbols_soname(const symbols *in) {
    uintptr_t offset = symbols_tag(in, DT_SONAME);
    return offset ? in->names + offset : module_file_name(in->of.path);
}

bool symbols_need(const symbols *in, const char *soname) {
    for (const ElfW(Dyn) *entry = in->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && strcmp(module_file_name(in->names + entry->d_un.d_val), soname) == 0)
            return true;
    return false;
}

typedef struct dependency {
    module needed;
    bool is_needed;
} dependency;

/* Goes from a library to the first module that needs it, if that was loaded earlier. */
static bool find_dependent(const module *each, void *context) {
    dependency *asked = context;
    const char *name = module_file_name(asked->needed.path);
    symbols in = symbols_of(each);
    if (each->start == asked->needed.start)
        return true;
    if ((asked->is_needed = symbols_need(&in, name)))
        asked->needed = *each;
    return asked->is_needed;
}

static bool find_namesake(const module *each, void *context) {
    const module *asked = context;
    return each->start != asked->start &&
           strcmp(module_file_name(each->path), module_file_name(asked->path)) == 0;
}

bool symbols_is_needed_by_program(const module *asked) {
    dependency link = {*asked, true};
    while (link.is_needed && *link.needed.path) {
        link.is_needed = false;
        if (!module_each(find_namesake, &link.needed))
            module_each(find_dependent, &link);
    }
    return link.is_needed;
}
