/* Reads from the unwind tables how a frame's caller is found. An unwinder gives only the result; the rule
 * also tells which words of the stack that result depends on. It allocates nothing. */
#ifndef DUMPI_SUPPORT_CFI_H
#define DUMPI_SUPPORT_CFI_H

#include "base/bytes.h"
#include "support/basics.h"

/* Compilers address frames from the first three registers only. */
typedef enum cfi_register { CFI_FP, CFI_BX, CFI_SP, CFI_RETURN, CFI_CFA, CFI_REGISTERS } cfi_register;

typedef enum cfi_way {
    CFI_SAME,      /* the caller has the same value */
    CFI_UNDEFINED, /* of the return address: there is no caller */
    CFI_AT,        /* it is stored at `base` plus `offset` */
    CFI_IS,        /* it is that sum */
    CFI_OTHER      /* only a whole unwinder can tell */
} cfi_way;

typedef struct cfi_place {
    uint8_t way, base;
    int32_t offset;
} cfi_place;

typedef struct cfi_rule {
    uintptr_t function; /* where the entry starts; 0 if no table covers the address */
    /* The caller's registers. Its stack pointer is the canonical frame address. */
    cfi_place of[CFI_REGISTERS];
    bool returns_from_signal;
} cfi_rule;

/* For an address inside an instruction. Except on x86-64, the frame address is always CFI_OTHER. */
cfi_rule cfi_rule_at(uintptr_t address);
/* The same from what follows the length and the id of a CIE and of its FDE. Only on x86-64. */
cfi_rule cfi_rule_in(cursor common, cursor own, uintptr_t function, uintptr_t address);

#endif
