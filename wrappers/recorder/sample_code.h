/* The code that samples fall in: whose it is, and the numbers of its addresses in the trace. Only for the
 * sampler, which may meet an address after its library has been unloaded. */
#ifndef DUMPI_RECORDER_SAMPLE_CODE_H
#define DUMPI_RECORDER_SAMPLE_CODE_H

#include "base/buffer.h"
#include "support/perf_ring.h"

typedef enum code_owner {
    CODE_OF_PROGRAM,
    CODE_OF_ANYONE,    /* a language's own library, such as libc or libm; or unknown */
    CODE_OF_TRANSPORT, /* a library that MPIs are built on, and that a program may also use itself */
    CODE_OF_MPI        /* or of the tracer */
} code_owner;

typedef struct sampled_module sampled_module;

/* Before each round of lookups. */
void sample_code_notice_unloads(void);

/* The module that the sample fell in, or NULL if that cannot be told. A sample in a language's own library or
 * a linker's stub is first moved to the call that led there, if its stack reaches that far: sin() and
 * memcpy() are nobody's to change. */
const sampled_module *sample_code_locate(perf_sample *sample);
code_owner sample_code_owner(const sampled_module *in);

/* Appends to the log of addresses if it is new. With `is_coarse`, or when there are too many, the start of
 * its function stands for a new address. 0 if not even that has room, or `in` is NULL. */
uint32_t sample_code_number(const sampled_module *in, uint64_t address, bool is_coarse, buffer *log);

#endif
