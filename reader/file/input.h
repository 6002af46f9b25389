/* A file that is being read, and the one way in which damage to it is reported. */
#ifndef DUMPI_FILE_INPUT_H
#define DUMPI_FILE_INPUT_H

#include "pack/image.h"
#include <dumpi/reader.h>

/* Where findings go while a trace is verified. */
typedef struct finding_log {
    dumpi_finding_handler handler;
    void *context;
} finding_log;

static inline bool is_finding(dumpi_result result) {
    return result == DUMPI_EDAMAGED || result == DUMPI_ECUT;
}

typedef struct input {
    source bytes;
    const char *path;
    const finding_log *log; /* or NULL */
    bool parked;            /* it has no descriptor, and each read opens the file again */
    uint64_t inode;
    image *packed; /* if not NULL, `bytes` are those of the plain file */
} input;

#define INPUT_CLOSED ((input){.bytes = {.fd = -1}})

/* Opens a regular file with the flags of open(2), and keeps errno if that fails. `path` must outlive it. */
dumpi_result input_open(input *in, const char *path, int flags, const finding_log *log, dumpi_error *err);
/* If the file is packed, reads from now on give the plain one. `is_growing` if a job may be writing to it. */
dumpi_result input_unwrap(input *in, bool is_growing, dumpi_error *err);
void input_close(input *in);
/* Gives up the descriptor of a file that is open for reading. input_read() and input_load() still work. */
void input_park(input *in);

/* Reports DUMPI_EDAMAGED or DUMPI_ECUT as "PATH: offset N: TEXT", and returns it. */
__attribute__((format(printf, 5, 6))) dumpi_result input_report(const input *in, dumpi_result result,
                                                                uint64_t offset, dumpi_error *err,
                                                                const char *format, ...);
#define input_damaged(in, offset, ...) input_report(in, DUMPI_EDAMAGED, offset, __VA_ARGS__)

/* The same for the message of a lower layer. A leading "byte N: " overrides `offset`. */
dumpi_result input_relay(const input *in, dumpi_result result, uint64_t offset, const char *cause,
                         dumpi_error *err);

/* Passes on the result of a lower layer, which left its message in `cause`. `err` may be `cause`. */
dumpi_result input_adopt(const input *in, dumpi_result result, uint64_t offset, const dumpi_error *cause,
                         dumpi_error *err);

/* DUMPI_OK for damage that has gone to a log, so that verifying goes on; else `result`. */
dumpi_result input_forgive(const input *in, dumpi_result result);

/* Whether the range lies in the file. */
bool input_holds(const input *in, uint64_t offset, uint64_t length);
dumpi_result input_read(const input *in, uint64_t offset, void *into, size_t length, dumpi_error *err);
dumpi_result input_load(const input *in, uint64_t offset, uint64_t length, buffer *into, dumpi_error *err);

/* The end of the bytes from `offset` on that can only be lost together: of a packet, or else of the file. For
 * files with no extension stream. */
uint64_t input_piece_end(const input *in, uint64_t offset);
/* Whether a packet of records starts at this offset. */
bool input_starts_chunk(const input *in, uint64_t offset);

/* Whether these eight bytes are there and have this value. */
bool input_has_marker(const input *in, uint64_t offset, uint64_t marker);

#endif
