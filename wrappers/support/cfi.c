/* The numbers are those of DWARF's call frame information, and of .eh_frame in the Linux Standard Base. */
#include "support/cfi.h"

#include <unwind.h>

#if defined(__x86_64__) && !defined(__ILP32__)

/* The unwinder's library exports this, but declares it in no header that it installs. */
typedef struct eh_bases {
    void *text, *data, *function;
} eh_bases;
const uint8_t *find_fde(void *address, eh_bases *bases) __asm__("_Unwind_Find_FDE");

enum { CFA_ADVANCE_LOC = 1, CFA_OFFSET, CFA_RESTORE, CFA_PRIMARY_SHIFT = 6 };
enum {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_GNU_ARGS_SIZE = 0x2e
};
enum { OP_DEREF = 0x06, OP_BREG0 = 0x70, OP_BREG31 = 0x8f };
enum { MOST_REMEMBERED = 4 };

/* The last place takes the rules for registers that do not matter. */
typedef struct row {
    cfi_place of[CFI_REGISTERS + 1];
} row;

typedef struct machine {
    uintptr_t location;
    uint64_t code_factor;
    int64_t data_factor;
    row now, initial, remembered[MOST_REMEMBERED];
    unsigned remembered_count;
} machine;

static unsigned register_of(uint64_t number) {
    enum { RBX = 3, RBP = 6, RSP = 7, RIP = 16 };
    return number == RBP   ? CFI_FP
           : number == RBX ? CFI_BX
           : number == RSP ? CFI_SP
           : number == RIP ? CFI_RETURN
                           : CFI_REGISTERS;
}

static uint64_t take_native(cursor *in, size_t size) {
    uint64_t value = 0;
    const uint8_t *bytes = cursor_take(in, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static int64_t take_sleb(cursor *in) {
    const uint8_t *start = in->at;
    uint64_t value = cursor_varint(in), bits = 7 * (uint64_t)(in->at - start);
    return (int64_t)(bits && bits < 64 && value >> (bits - 1) ? value - (UINT64_C(1) << bits) : value);
}

static cursor take_block(cursor *in) {
    uint64_t length = cursor_varint(in);
    const uint8_t *bytes = cursor_take(in, length);
    return cursor_over(bytes, bytes ? (size_t)length : 0);
}

/* Passes over a pointer in one of .eh_frame's encodings. */
static void skip_pointer(cursor *in, uint8_t encoding) {
    enum { FORM = 0x07, LEB = 1, ALIGNED = 0x50 };
    static const uint8_t sizes[FORM + 1] = {8, 0, 2, 4, 8};
    in->overrun |= encoding == ALIGNED;
    if ((encoding & FORM) == LEB)
        cursor_varint(in);
    else
        cursor_take(in, sizes[encoding & FORM]);
}

static cfi_place place_at(cfi_way way, unsigned base, int64_t offset) {
    bool is_usual = (base <= CFI_SP || base == CFI_CFA) && offset == (int32_t)offset;
    return (cfi_place){(uint8_t)(is_usual ? way : CFI_OTHER), (uint8_t)base, (int32_t)offset};
}

/* Realigned stacks and signal frames have a register plus a number, and for the frame address a load. */
static cfi_place take_expression(cursor *in, bool loads) {
    cursor code = take_block(in);
    uint8_t first = cursor_u8(&code);
    int64_t offset = take_sleb(&code);
    bool is_simple = first >= OP_BREG0 && first <= OP_BREG31 && (!loads || cursor_u8(&code) == OP_DEREF) &&
                     !cursor_left(&code) && !code.overrun;
    return place_at(is_simple ? CFI_AT : CFI_OTHER, register_of((uint64_t)first - OP_BREG0), offset);
}

/* False for an instruction that compilers do not emit. */
static bool change_frame_address(machine *on, uint8_t code, cursor *in) {
    cfi_place *cfa = &on->now.of[CFI_CFA];
    if (code == CFA_DEF_CFA_EXPRESSION) {
        *cfa = take_expression(in, true);
        return true;
    }
    unsigned base = code == CFA_DEF_CFA_OFFSET ? cfa->base : register_of(cursor_varint(in));
    bool is_whole = code == CFA_DEF_CFA || cfa->way == CFI_IS;
    *cfa = place_at(CFI_IS, base, code == CFA_DEF_CFA_REGISTER ? cfa->offset : (int64_t)cursor_varint(in));
    return is_whole;
}

static bool change_register(machine *on, uint8_t code, uint64_t number, cursor *in) {
    unsigned which = register_of(number);
    cfi_place *place = &on->now.of[which];
    switch (code) {
    case CFA_OFFSET_EXTENDED:
        *place = place_at(CFI_AT, CFI_CFA, (int64_t)(cursor_varint(in) * (uint64_t)on->data_factor));
        return true;
    case CFA_OFFSET_EXTENDED_SF:
        *place = place_at(CFI_AT, CFI_CFA, (int64_t)((uint64_t)take_sleb(in) * (uint64_t)on->data_factor));
        return true;
    case CFA_RESTORE_EXTENDED:
        *place = on->initial.of[which];
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        place->way = code == CFA_UNDEFINED ? CFI_UNDEFINED : CFI_SAME;
        return true;
    case CFA_REGISTER:
        cursor_varint(in);
        place->way = CFI_OTHER;
        return true;
    case CFA_EXPRESSION:
        *place = take_expression(in, false);
        return true;
    default:
        return false;
    }
}

static bool execute(machine *on, cursor *in) {
    uint8_t code = cursor_u8(in), operand = code % (1 << CFA_PRIMARY_SHIFT);
    if (code >> CFA_PRIMARY_SHIFT == CFA_ADVANCE_LOC) {
        on->location += operand * on->code_factor;
        return true;
    }
    if (code >> CFA_PRIMARY_SHIFT)
        return change_register(
            on, code >> CFA_PRIMARY_SHIFT == CFA_OFFSET ? CFA_OFFSET_EXTENDED : CFA_RESTORE_EXTENDED, operand,
            in);
    switch (code) {
    case CFA_NOP:
        return true;
    case CFA_GNU_ARGS_SIZE:
        cursor_varint(in);
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        on->location += take_native(in, (size_t)1 << (code - CFA_ADVANCE_LOC1)) * on->code_factor;
        return true;
    case CFA_REMEMBER_STATE:
        if (on->remembered_count == MOST_REMEMBERED)
            return false;
        on->remembered[on->remembered_count++] = on->now;
        return true;
    case CFA_RESTORE_STATE:
        if (!on->remembered_count)
            return false;
        on->now = on->remembered[--on->remembered_count];
        return true;
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_REGISTER:
    case CFA_DEF_CFA_OFFSET:
    case CFA_DEF_CFA_EXPRESSION:
        return change_frame_address(on, code, in);
    default:
        return change_register(on, code, cursor_varint(in), in);
    }
}

static bool run_to(machine *on, cursor *in, uintptr_t address) {
    while (cursor_left(in) && on->location <= address)
        if (!execute(on, in))
            return false;
    return !in->overrun;
}

/* What follows the length and the id of a CIE or an FDE. */
static cursor content_of(const uint8_t *start, uint32_t *id) {
    uint32_t head[2];
    memcpy(head, start, sizeof head);
    *id = head[1];
    return cursor_over(start + sizeof head,
                       head[0] < sizeof *id || head[0] == UINT32_MAX ? 0 : head[0] - sizeof *id);
}

/* Leaves `in` at the CIE's instructions. */
static bool read_common_entry(cursor *in, machine *on, uint8_t *encoding, bool *is_signal) {
    uint8_t version = cursor_u8(in);
    const char *letters = (const char *)in->at;
    cursor_take(in, strnlen(letters, cursor_left(in)) + 1);
    on->code_factor = cursor_varint(in);
    on->data_factor = take_sleb(in);
    if (in->overrun || (version != 1 && version != 3) || *letters != 'z' ||
        register_of(cursor_u8(in)) != CFI_RETURN)
        return false;
    cursor data = take_block(in);
    while (*++letters) {
        if (*letters == 'R')
            *encoding = cursor_u8(&data);
        else if (*letters == 'P')
            skip_pointer(&data, cursor_u8(&data));
        else if (*letters == 'L')
            cursor_u8(&data);
        else if (!(*is_signal = *letters == 'S'))
            return false;
    }
    return !data.overrun;
}

cfi_rule cfi_rule_in(cursor common, cursor own, uintptr_t function, uintptr_t address) {
    cfi_rule rule = {.function = function, .of[CFI_CFA].way = CFI_OTHER};
    machine on = {.location = function, .now.of[CFI_CFA].way = CFI_OTHER};
    uint8_t encoding = 0;
    if (!read_common_entry(&common, &on, &encoding, &rule.returns_from_signal) ||
        !run_to(&on, &common, address))
        return rule;
    on.initial = on.now;
    skip_pointer(&own, encoding);
    skip_pointer(&own, encoding);
    take_block(&own);
    /* Only a signal frame has a rule for the stack pointer that says the same as its frame address. */
    if (run_to(&on, &own, address) && (on.now.of[CFI_SP].way == CFI_SAME || rule.returns_from_signal))
        memcpy(rule.of, on.now.of, sizeof rule.of);
    return rule;
}

cfi_rule cfi_rule_at(uintptr_t address) {
    eh_bases bases = {0};
    const uint8_t *fde = find_fde((void *)address, &bases);
    if (!fde)
        return (cfi_rule){.of[CFI_CFA].way = CFI_OTHER};
    uint32_t distance, id;
    cursor own = content_of(fde, &distance), common = content_of(fde + sizeof distance - distance, &id);
    return cfi_rule_in(common, own, (uintptr_t)bases.function, address);
}

#else

cfi_rule cfi_rule_at(uintptr_t address) {
    /* That function takes a return address. */
    return (cfi_rule){.function = (uintptr_t)_Unwind_FindEnclosingFunction((void *)(address + 1)),
                      .of[CFI_CFA].way = CFI_OTHER};
}

#endif
