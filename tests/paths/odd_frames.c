/* Frames that GCC does not make: addressed from rbx as by Intel's compilers, from r12 as in hand-written
 * code, with no unwind table, and with one that points 1 GiB beyond the stack. */
#include "frames.h"

#ifdef __x86_64__
#define BEGIN(name) ".text\n.globl " #name "\n.type " #name ", @function\n" #name ":\n"
#define ADDRESSED_FROM(name)                                                                                 \
    __asm__(BEGIN(from_##name) ".cfi_startproc\n"                                                            \
                               "push %" #name "\n.cfi_def_cfa_offset 16\n.cfi_offset %" #name ", -16\n"      \
                               "mov %rsp, %" #name "\n.cfi_def_cfa_register %" #name "\n"                    \
                               "mov %esi, %esi\nsub %rsi, %rsp\nand $-16, %rsp\ncall *%rdi\n"                \
                               "mov %" #name ", %rsp\n.cfi_def_cfa_register %rsp\n"                          \
                               "pop %" #name "\n.cfi_def_cfa_offset 8\nret\n.cfi_endproc\n")

ADDRESSED_FROM(rbx);
ADDRESSED_FROM(r12);
__asm__(BEGIN(without_tables) "push %rax\ncall *%rdi\npop %rax\nret\n");
__asm__(BEGIN(with_wrong_tables) ".cfi_startproc\npush %rax\n.cfi_def_cfa_offset 0x40000000\n"
                                 "call *%rdi\npop %rax\nret\n.cfi_endproc\n");
#endif
