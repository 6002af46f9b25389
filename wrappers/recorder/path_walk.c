#include "recorder/path_walk.h"

#include "support/unwind.h"
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_PAGE = 4096, MOST_BELOW_MAIN = 3 };

/* Where the C library is part of the program, only this tells its frames from the program's. */
extern const char program_main[] __asm__("main") __attribute__((weak));

/* A register's value is read, and so comes to matter, only when a frame needs it. */
typedef struct register_value {
    enum { VALUE_UNKNOWN, VALUE_STORED, VALUE_KNOWN } state;
    uintptr_t number; /* or its address */
} register_value;

typedef enum step_result { STEP_TAKEN, STEP_AT_START, STEP_LOST, STEP_TOO_HARD } step_result;

static void begin(path_walk *walk) {
    walk->depth = walk->steps = 0;
    walk->word_count = 0;
    walk->may_be_unloaded = false;
    walk->has_started = !walk->from.innermost;
    walk->outermost = NULL;
}

/* False if the walk ends here. */
static bool add_frame(path_walk *walk, uintptr_t address, bool is_interrupted) {
    const code_address *code = walk->find(walk->context, address, is_interrupted);
    if (!code->module)
        return false;
    walk->outermost = code;
    walk->may_be_unloaded |= code->module->may_be_unloaded;
    walk->has_started |= address == (uintptr_t)walk->from.innermost;
    if (walk->has_started && !code->module->is_left_out) {
        walk->words_up_to[walk->depth] = (uint16_t)walk->word_count;
        walk->frames[walk->depth++] = code;
    }
    return ++walk->steps < WALK_STEPS && code->rule.function && !code->starts_fiber;
}

/* Tables that are wrong, as those of hand-written code may be, must not crash the job. This operation on a
 * futex only reads it. */
static bool is_readable(path_walk *walk, uintptr_t address) {
    uintptr_t page = address / SMALLEST_PAGE + 1, *known = &walk->readable[page % WALK_PAGES];
    if (address % sizeof(uintptr_t))
        return false;
    if (*known == page || page == (walk->from.stack - 1) / SMALLEST_PAGE + 1)
        return true;
    if (syscall(SYS_futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, known, 0) != 0 && errno != EAGAIN)
        return false;
    *known = page;
    return true;
}

static step_result load(path_walk *walk, register_value *value) {
    if (value->state != VALUE_STORED)
        return value->state == VALUE_KNOWN ? STEP_TAKEN : STEP_TOO_HARD;
    if (walk->word_count == WALK_WORDS || !is_readable(walk, value->number))
        return STEP_LOST;
    const uintptr_t *address = (const uintptr_t *)value->number;
    *value = (register_value){VALUE_KNOWN, stack_word_now(address)};
    walk->words[walk->word_count++] = (stack_word){address, value->number};
    return STEP_TAKEN;
}

static register_value apply(path_walk *walk, const cfi_rule *rule, cfi_register which,
                            register_value *registers) {
    cfi_place place = rule->of[which];
    if (place.way == CFI_SAME)
        return registers[which];
    if ((place.way != CFI_AT && place.way != CFI_IS) || load(walk, &registers[place.base]) != STEP_TAKEN)
        return (register_value){VALUE_UNKNOWN, 0};
    return (register_value){place.way == CFI_AT ? VALUE_STORED : VALUE_KNOWN,
                            registers[place.base].number + (uintptr_t)(intptr_t)place.offset};
}

/* Turns the registers into the caller's. */
static step_result step(path_walk *walk, const cfi_rule *rule, register_value *registers) {
    cfi_place cfa = rule->of[CFI_CFA];
    if (cfa.way == CFI_OTHER)
        return STEP_TOO_HARD;
    if (rule->of[CFI_RETURN].way == CFI_UNDEFINED)
        return STEP_AT_START;
    step_result result = load(walk, &registers[cfa.base]);
    if (result != STEP_TAKEN)
        return result;
    registers[CFI_CFA] = apply(walk, rule, CFI_CFA, registers);
    if ((result = load(walk, &registers[CFI_CFA])) != STEP_TAKEN)
        return result;
    registers[CFI_RETURN].state = VALUE_UNKNOWN;
    register_value caller[CFI_REGISTERS] = {[CFI_SP] = registers[CFI_CFA]};
    caller[CFI_FP] = apply(walk, rule, CFI_FP, registers);
    caller[CFI_BX] = apply(walk, rule, CFI_BX, registers);
    caller[CFI_RETURN] = apply(walk, rule, CFI_RETURN, registers);
    memcpy(registers, caller, sizeof caller);
    return load(walk, &registers[CFI_RETURN]);
}

static step_result walk_by_rules(path_walk *walk, const uintptr_t *frame_pointer) {
    register_value registers[CFI_REGISTERS] = {[CFI_FP] = {VALUE_STORED, (uintptr_t)frame_pointer},
                                               [CFI_SP] = {VALUE_KNOWN, walk->from.stack},
                                               [CFI_RETURN] = {VALUE_KNOWN, (uintptr_t)walk->from.site}};
    step_result result = STEP_TAKEN;
    size_t sound_words = 0;
    for (bool is_interrupted = false; result == STEP_TAKEN;) {
        unsigned steps = walk->steps;
        bool goes_on = add_frame(walk, registers[CFI_RETURN].number, is_interrupted);
        sound_words = walk->steps > steps ? walk->word_count : sound_words;
        if (!goes_on) {
            result = STEP_LOST;
            break;
        }
        is_interrupted = walk->outermost->rule.returns_from_signal;
        result = step(walk, &walk->outermost->rule, registers);
    }
    /* Words that have led nowhere may lie beyond the stack, in memory that is unmapped later. */
    walk->word_count = sound_words;
    return result;
}

static bool visit_frame(const stack_frame *frame, void *context) {
    path_walk *walk = context;
    return (!walk->steps && frame->code != (uintptr_t)walk->from.site) ||
           add_frame(walk, frame->code, frame->is_interrupted);
}

static bool walk_by_unwinder(path_walk *walk) {
    begin(walk);
    bool is_complete = unwind_stack(visit_frame, walk);
    if (!walk->steps)
        add_frame(walk, (uintptr_t)walk->from.site, false);
    return is_complete;
}

/* A fiber starts in the C library and constructors in the dynamic linker, with no table that says so. */
static bool is_start_without_table(const code_address *code) {
    return code && !code->is_interrupted &&
           (code->starts_fiber || (!code->rule.function && code->module->is_libc));
}

/* Leaves out the entry point, and what the C library calls before the program's own function. */
static void trim_start(path_walk *walk) {
    if (walk->depth > 1 && walk->frames[walk->depth - 1] == walk->outermost)
        walk->depth--;
    while (walk->depth > 1 && walk->frames[walk->depth - 1]->module->is_libc)
        walk->depth--;
    for (unsigned below = 1; program_main && below < MOST_BELOW_MAIN && below < walk->depth; below++)
        if (!walk->frames[walk->depth - 1]->module->is_dynamic &&
            walk->frames[walk->depth - 1 - below]->rule.function == (uintptr_t)program_main) {
            walk->depth -= below;
            return;
        }
}

bool path_walk_from(path_walk *walk, path_start from, const uintptr_t *frame_pointer, code_finder *find,
                    void *context) {
    walk->from = from;
    walk->find = find;
    walk->context = context;
    begin(walk);
    step_result result = walk_by_rules(walk, frame_pointer);
    bool is_complete = result == STEP_TOO_HARD ? walk_by_unwinder(walk) : result == STEP_AT_START;
    is_complete |= is_start_without_table(walk->outermost);
    unsigned whole_depth = walk->depth;
    if (is_complete)
        trim_start(walk);
    /* What calls `main` or a thread's function has no other callers. And whatever has its frame where `main`
     * has had it is as far out. */
    unsigned trimmed = whole_depth - walk->depth;
    if (result == STEP_AT_START && trimmed && trimmed <= MOST_BELOW_MAIN) {
        walk->word_count = walk->words_up_to[walk->depth];
        walk->word_count -= trimmed == MOST_BELOW_MAIN && !walk->outermost->module->is_libc;
    }
    walk->is_cut = !is_complete || walk->depth > LIMIT_PATH_DEPTH;
    walk->depth = walk->depth > LIMIT_PATH_DEPTH ? LIMIT_PATH_DEPTH : walk->depth;
    return result != STEP_TOO_HARD;
}
