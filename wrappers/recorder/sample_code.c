#include "recorder/sample_code.h"

#include "container/sample_log.h"
#include "recorder/clock.h"
#include "recorder/gate.h"
#include "support/cfi.h"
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
    char *file, build_id[BUILD_ID_TEXT];
    struct sampled_module *older;
};

static struct {
    sampled_module *newest, outside; /* the latter stands for code in no module */
    uint32_t count, modules_logged, addresses_logged;
    uint64_t unloads;
    int64_t unloaded_ns; /* when the last of those was noticed */
    map numbers;         /* by address, with its module's tag */
} code;

static code_owner owner_of(const module *asked) {
    static const char *const transports[] = {
        "libopen-pal", "libopen-rte", "libmca_", "mca_",     "libpmi",    "libucp.",    "libucs.",
        "libuct",      "libfabric.",  "libpsm",  "libevent", "libhwloc.", "libibverbs."};
    if (linkage_is_own(asked) || gate_is_from_mpi((void *)asked->start) || module_is_binding(asked->path))
        return CODE_OF_MPI;
    for (size_t i = 0; i < COUNT_OF(transports); i++)
        if (starts_with(module_file_name(asked->path), transports[i]))
            return CODE_OF_TRANSPORT;
    return module_is_libc(asked->path) || module_spans(asked, getauxval(AT_SYSINFO_EHDR)) ? CODE_OF_ANYONE
                                                                                          : CODE_OF_PROGRAM;
}

/* ---- What reads a module's memory runs in module_while_loaded() ---- */

/* If another module has taken the place of one that is gone, the last samples may be of either. */
static void review_modules(void *unused) {
    (void)unused;
    uint64_t unloads = module_unloads();
    if (unloads == code.unloads)
        return;
    code.unloads = unloads;
    code.unloaded_ns = clock_wall_ns();
    for (sampled_module *each = code.newest; each; each = each->older) {
        module there;
        bool is_taken = each->until_ns == INT64_MAX && module_holding(each->start, &there);
        if (each->until_ns == INT64_MAX && !(is_taken && module_identity(&there) == each->identity))
            each->until_ns = is_taken ? 0 : code.unloaded_ns;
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
    uintptr_t function;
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
    found->since_ns = symbols_is_needed_by_program(&holder) ? 0 : code.unloaded_ns;
    found->until_ns = INT64_MAX;
    asked->in = found;
}

static void find_function(void *context) {
    lookup *asked = context;
    review_modules(NULL);
    asked->function = asked->in->until_ns == INT64_MAX ? cfi_rule_at(asked->address).function : 0;
}

/* ---- Lookups ---- */

void sample_code_notice_unloads(void) {
    module_while_loaded(review_modules, NULL);
}

const sampled_module *sample_code_find(uint64_t address, int64_t at_ns) {
    lookup asked = {address, code.newest, 0};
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
    lookup asked = {address, in, 0};
    if (in->file)
        module_while_loaded(find_function, &asked);
    if (asked.function && (is_coarse || code.addresses_logged >= MOST_EXACT))
        address = asked.function;
    number = known_number(in, address);
    return number ? number : log_address((sampled_module *)in, address, asked.function, log);
}
