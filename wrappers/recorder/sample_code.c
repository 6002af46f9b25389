#include "recorder/sample_code.h"

#include "container/sample_log.h"
#include "recorder/clock.h"
#include "recorder/gate.h"
#include "support/linkage.h"
#include "support/map.h"
#include <stdlib.h>
#include <sys/auxv.h>

enum { MOST_MODULES = 4096, MOST_EXACT = 1 << 17, MOST_ADDRESSES = 3 << 16 };

struct sampled_module {
    uintptr_t start, end, bias;
    uint64_t identity, tag;     /* as in known_module */
    int64_t since_ns, until_ns; /* it may be taken to have been there in between */
    uint32_t number;            /* in the log; 0 until it is needed there */
    code_owner owner;
    bool may_be_unloaded;
    char *file, build_id[BUILD_ID_TEXT];
    struct sampled_module *older;
};

static struct {
    sampled_module *newest, outside; /* the latter stands for code in no module */
    uint32_t count, modules_logged, addresses_logged;
    uint64_t loads, unloads;
    int64_t unloaded_ns; /* when the last of those was noticed */
    map numbers;         /* by address, with its module's tag */
    map stubs;           /* likewise, whether it is one */
    map rules;           /* likewise, a cfi_rule for each that is unwound from */
} code;

static bool is_among(const module *asked, const char *const *names, size_t count) {
    while (count && !starts_with(module_file_name(asked->path), names[count - 1]))
        count--;
    return count;
}

static bool is_of_kernel(const module *asked) {
    return module_spans(asked, getauxval(AT_SYSINFO_EHDR));
}

static code_owner owner_of(const module *asked) {
    static const char *const languages[] = {"libm.so",    "libm-",   "libmvec",      "libgcc_s.",
                                            "libstdc++.", "libc++.", "libgfortran.", "libquadmath."};
    static const char *const transports[] = {
        "libopen-pal", "libopen-rte", "libmca_", "mca_",     "libpmi",    "libucp.",    "libucs.",
        "libuct",      "libfabric.",  "libpsm",  "libevent", "libhwloc.", "libibverbs."};
    if (linkage_is_own(asked) || gate_is_from_mpi((void *)asked->start) || module_is_binding(asked->path))
        return CODE_OF_MPI;
    if (is_among(asked, transports, COUNT_OF(transports)))
        return CODE_OF_TRANSPORT;
    return module_is_libc(asked->path) || is_among(asked, languages, COUNT_OF(languages)) ||
                   is_of_kernel(asked)
               ? CODE_OF_ANYONE
               : CODE_OF_PROGRAM;
}

/* ---- What reads a module's memory runs in module_while_loaded() ---- */

/* If another module has taken the place of one, or may have come and gone there, the last samples may be of
 * either. */
static void review_modules(void *unused) {
    (void)unused;
    uint64_t unloads = module_unloads() - code.unloads, loads = module_loads() - code.loads;
    code.unloads += unloads;
    code.loads += loads;
    if (!unloads)
        return;
    code.unloaded_ns = clock_wall_ns();
    for (sampled_module *each = code.newest; each; each = each->older) {
        if (each->until_ns != INT64_MAX || !each->may_be_unloaded)
            continue;
        module there;
        bool is_taken = module_holding(each->start, &there);
        if (!is_taken || module_identity(&there) != each->identity)
            each->until_ns = is_taken ? 0 : code.unloaded_ns;
        if (loads && unloads > 1)
            each->since_ns = code.unloaded_ns;
    }
}

static sampled_module *add_module(const module *holder) {
    static char file[PATH_MAX];
    module_file(holder, file);
    sampled_module *made = code.count < MOST_MODULES ? calloc(1, sizeof *made) : NULL;
    if (!made || !(made->file = strdup(file))) {
        free(made);
        return NULL;
    }
    made->start = holder->start;
    made->end = holder->end;
    made->bias = holder->bias;
    made->identity = module_identity(holder);
    made->owner = owner_of(holder);
    made->may_be_unloaded =
        !linkage_is_own(holder) && !is_of_kernel(holder) && !symbols_is_needed_by_program(holder);
    module_build_id(holder, made->build_id);
    for (const sampled_module *each = code.newest; each; each = each->older)
        if (each->start < made->end && made->start < each->end && each->tag >= made->tag)
            made->tag = each->tag + MODULE_TAG_STEP;
    made->older = code.newest;
    code.count++;
    return code.newest = made;
}

typedef struct lookup {
    uintptr_t address;
    const sampled_module *in;
    cfi_rule rule;
    bool is_stub;
} lookup;

static void discover(void *context) {
    lookup *asked = context;
    review_modules(NULL);
    module holder;
    if (!module_holding(asked->address, &holder)) {
        code.outside = (sampled_module){.since_ns = code.unloaded_ns, .owner = CODE_OF_PROGRAM};
        asked->in = &code.outside;
        return;
    }
    uint64_t identity = module_identity(&holder);
    sampled_module *found = code.newest;
    while (found && found->identity != identity)
        found = found->older;
    if (!found && !(found = add_module(&holder)))
        return;
    found->since_ns = found->may_be_unloaded ? code.unloaded_ns : 0;
    found->until_ns = INT64_MAX;
    asked->in = found;
}

static void find_rule(void *context) {
    lookup *asked = context;
    review_modules(NULL);
    if (asked->in->until_ns == INT64_MAX)
        asked->rule = cfi_rule_at(asked->address);
}

/* Whether it is x86-64's jump through the global offset table, as in the linker's stubs between modules. */
static void check_for_stub(void *context) {
    enum { BOUNDS_PREFIX = 0xf2, GROUP_5 = 0xff, JUMP_BY_RIP = 0x25 };
    static const uint8_t landing_pad[] = {0xf3, 0x0f, 0x1e, 0xfa};
    lookup *asked = context;
    module holder;
    if (!module_holding(asked->address, &holder))
        return;
    const ElfW(Phdr) *segment = module_segment(&holder, PT_LOAD, asked->address);
    if (!(segment->p_flags & PF_R) ||
        segment != module_segment(&holder, PT_LOAD, asked->address + sizeof(uint64_t)))
        return;
    const uint8_t *at = (const uint8_t *)asked->address;
    at += memcmp(at, landing_pad, sizeof landing_pad) == 0 ? sizeof landing_pad : 0;
    at += *at == BOUNDS_PREFIX;
    asked->is_stub = at[0] == GROUP_5 && at[1] == JUMP_BY_RIP;
}

/* ---- Lookups ---- */

void sample_code_notice_unloads(void) {
    module_while_loaded(review_modules, NULL);
}

static const sampled_module *module_at(uint64_t address, int64_t at_ns) {
    lookup asked = {.address = address, .in = code.newest};
    while (asked.in &&
           !(address - asked.in->start < asked.in->end - asked.in->start && at_ns <= asked.in->until_ns))
        asked.in = asked.in->older;
    if (!asked.in && address)
        module_while_loaded(discover, &asked);
    return asked.in && at_ns > asked.in->since_ns ? asked.in : NULL;
}

code_owner sample_code_owner(const sampled_module *in) {
    return in ? in->owner : CODE_OF_ANYONE;
}

/* NULL without memory. */
static const cfi_rule *rule_at(const sampled_module *in, uint64_t address) {
    cfi_rule *rule = map_get(&code.rules, address + in->tag);
    if (rule || !(rule = malloc(sizeof *rule)))
        return rule;
    lookup asked = {.address = address, .in = in};
    module_while_loaded(find_rule, &asked);
    *rule = asked.rule;
    if (map_put(&code.rules, address + in->tag, rule))
        return rule;
    free(rule);
    return NULL;
}

static bool is_stub(const sampled_module *in, uint64_t address) {
    enum { NO = 1, YES };
    uintptr_t known = (uintptr_t)map_get(&code.stubs, address + in->tag);
    if (!known) {
        lookup asked = {.address = address};
        module_while_loaded(check_for_stub, &asked);
        known = asked.is_stub ? YES : NO;
        map_put(&code.stubs, address + in->tag, (void *)known);
    }
    return known == YES;
}

/* Leaves `*value` as it is, and returns false, unless the rule puts it in the sample's stack. */
static bool load_saved(const perf_sample *sample, cfi_place place, uint64_t frame, uint64_t *value) {
    uint64_t offset = frame + (uint64_t)place.offset - sample->registers[CFI_SP];
    bool is_there = place.way == CFI_AT && place.base == CFI_CFA && offset % sizeof *value == 0 &&
                    offset / sizeof *value < sample->stack_words;
    if (is_there)
        *value = sample->stack[offset / sizeof *value];
    return is_there;
}

/* Makes the registers the caller's. Returns an address inside its call, or 0. A register whose place lies
 * below the stack has been restored already. */
static uint64_t step_out(const perf_sample *sample, const cfi_rule *rule, uint64_t registers[CFI_SP + 1]) {
    if (!rule || rule->of[CFI_CFA].way != CFI_IS || rule->of[CFI_CFA].base > CFI_SP ||
        rule->returns_from_signal)
        return 0;
    uint64_t frame = registers[rule->of[CFI_CFA].base] + (uint64_t)rule->of[CFI_CFA].offset, site;
    if (frame <= registers[CFI_SP] || !load_saved(sample, rule->of[CFI_RETURN], frame, &site) || !site)
        return 0;
    load_saved(sample, rule->of[CFI_FP], frame, &registers[CFI_FP]);
    load_saved(sample, rule->of[CFI_BX], frame, &registers[CFI_BX]);
    registers[CFI_SP] = frame;
    return site - 1;
}

const sampled_module *sample_code_locate(perf_sample *sample) {
    const sampled_module *first = module_at(sample->address, sample->at_ns), *in = first;
    if (!sample->stack_words)
        return first;
    uint64_t address = sample->address, registers[CFI_SP + 1];
    memcpy(registers, sample->registers, sizeof registers);
    if (in && in->file && in->until_ns == INT64_MAX && is_stub(in, address)) {
        address = sample->stack[0] - 1;
        registers[CFI_SP] += sizeof *sample->stack;
        in = module_at(address, sample->at_ns);
    }
    while (in && in->owner == CODE_OF_ANYONE) {
        address = step_out(sample, rule_at(in, address), registers);
        in = module_at(address, sample->at_ns);
    }
    if (!in)
        return first;
    sample->address = address;
    return in;
}

static uint32_t known_number(const sampled_module *in, uint64_t address) {
    return (uint32_t)(uintptr_t)map_get(&code.numbers, address + in->tag);
}

static uint32_t log_address(sampled_module *in, uint64_t address, uint64_t function, buffer *log) {
    if (code.addresses_logged == MOST_ADDRESSES ||
        !map_put(&code.numbers, address + in->tag, (void *)(uintptr_t)(code.addresses_logged + 1)))
        return 0;
    if (in->file && !in->number) {
        in->number = ++code.modules_logged;
        address_log_put(log, &(address_item){in->file, in->build_id, .offset = in->bias + in->tag});
    }
    address_log_put(log, &(address_item){.offset = address - in->bias,
                                         .module = in->number,
                                         .to_function = function ? address - function + 1 : 0});
    return ++code.addresses_logged;
}

uint32_t sample_code_number(const sampled_module *in, uint64_t address, bool is_coarse, buffer *log) {
    uint32_t number = in && !is_coarse ? known_number(in, address) : 0;
    if (number || !in)
        return number;
    lookup asked = {.address = address, .in = in};
    if (in->file)
        module_while_loaded(find_rule, &asked);
    if (asked.rule.function && (is_coarse || code.addresses_logged >= MOST_EXACT))
        address = asked.rule.function;
    number = known_number(in, address);
    return number ? number : log_address((sampled_module *)in, address, asked.rule.function, log);
}
