/* The input is a byte with the length of a CIE's content, that content, and an FDE's. */
#include "harness.h"
#include "support/cfi.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { FUNCTION = 0x1000 };
    if (!size || *data >= size)
        return 0;
    cursor common = cursor_over(data + 1, *data), own = cursor_over(data + 1 + *data, size - 1 - *data);
    for (uintptr_t address = FUNCTION; address < FUNCTION + 200; address += 50) {
        cfi_rule rule = cfi_rule_in(common, own, FUNCTION, address);
        for (size_t i = 0; i < CFI_REGISTERS; i++)
            require((rule.of[i].way != CFI_AT && rule.of[i].way != CFI_IS) || rule.of[i].base < CFI_REGISTERS,
                    "a place counts from a register that is followed");
        require(rule.of[CFI_CFA].way >= CFI_AT, "a frame address is a sum, a load or unknown");
    }
    return 0;
}
