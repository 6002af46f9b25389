#include "file/input.h"

#include "base/bytes.h"
#include "base/error.h"
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

dumpi_result input_open(input *in, const char *path, int flags, const finding_log *log, dumpi_error *err) {
    *in = (input){.bytes = {.fd = -1}, .path = path, .log = log};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    in->bytes.fd = open(path, flags | O_CLOEXEC | O_NONBLOCK);
    if (in->bytes.fd < 0)
        return error_system(err, "%s", path);
    struct stat status;
    dumpi_result result = DUMPI_OK;
    if (fstat(in->bytes.fd, &status) != 0)
        result = error_system(err, "%s", path);
    else if (!S_ISREG(status.st_mode))
        result = error_set(err, DUMPI_EFORMAT, "%s: is %s", path,
                           S_ISDIR(status.st_mode) ? "a directory, not a file" : "not a regular file");
    if (result) {
        input_close(in);
        return result;
    }
    in->bytes.size = (uint64_t)status.st_size;
    in->inode = status.st_ino;
    return DUMPI_OK;
}

dumpi_result input_unwrap(input *in, bool is_growing, dumpi_error *err) {
    if (!image_is_packed(&in->bytes))
        return DUMPI_OK;
    return input_adopt(in, image_open(&in->bytes, is_growing, &in->packed, err), 0, err, err);
}

void input_park(input *in) {
    if (in->bytes.fd < 0)
        return;
    close(in->bytes.fd);
    in->bytes.fd = -1;
    in->parked = true;
}

static dumpi_result reopen(const input *parked, input *again, dumpi_error *err) {
    dumpi_result result = input_open(again, parked->path, O_RDONLY, parked->log, err);
    if (result || again->inode == parked->inode)
        return result;
    input_close(again);
    return error_set(err, DUMPI_EIO, "%s: the file was replaced while it was being read", parked->path);
}

void input_close(input *in) {
    if (in->bytes.fd >= 0)
        close(in->bytes.fd);
    in->bytes = (source){.fd = -1};
    image_close(in->packed);
    in->packed = NULL;
}

dumpi_result input_report(const input *in, dumpi_result result, uint64_t offset, dumpi_error *err,
                          const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (in->log)
        in->log->handler(in->log->context, &(dumpi_finding){result, in->path, offset, message});
    return error_set(err, result, "%s: offset %" PRIu64 ": %s", in->path, offset, message);
}

dumpi_result input_relay(const input *in, dumpi_result result, uint64_t offset, const char *cause,
                         dumpi_error *err) {
    static const char place[] = "byte ";
    if (strncmp(cause, place, strlen(place)) == 0) {
        char *end;
        uint64_t named = strtoull(cause + strlen(place), &end, 10);
        if (strncmp(end, ": ", 2) == 0)
            return input_report(in, result, named, err, "%s", end + 2);
    }
    return input_report(in, result, result == DUMPI_ECUT ? in->bytes.size : offset, err, "%s", cause);
}

dumpi_result input_adopt(const input *in, dumpi_result result, uint64_t offset, const dumpi_error *cause,
                         dumpi_error *err) {
    if (result == DUMPI_OK)
        return result;
    if (is_finding(result))
        return input_relay(in, result, offset, cause->message, err);
    if (err && err != cause)
        *err = *cause;
    return error_within(err, result, "%s", in->path);
}

dumpi_result input_forgive(const input *in, dumpi_result result) {
    return in->log && result == DUMPI_EDAMAGED ? DUMPI_OK : result;
}

bool input_holds(const input *in, uint64_t offset, uint64_t length) {
    return offset <= in->bytes.size && length <= in->bytes.size - offset;
}

/* Into `room`, or else into `grown`. */
static dumpi_result fetch(const input *in, uint64_t offset, uint64_t length, void *room, buffer *grown,
                          dumpi_error *err) {
    input again = INPUT_CLOSED;
    dumpi_result result = in->parked ? reopen(in, &again, err) : DUMPI_OK;
    if (result)
        return result;
    source bytes = in->bytes;
    bytes.fd = in->parked ? again.bytes.fd : bytes.fd;
    dumpi_error cause;
    result = grown ? source_load(&bytes, offset, length, grown, &cause)
                   : source_read(&bytes, offset, room, (size_t)length, &cause);
    input_close(&again);
    return input_adopt(in, result, offset, &cause, err);
}

dumpi_result input_read(const input *in, uint64_t offset, void *into, size_t length, dumpi_error *err) {
    return fetch(in, offset, length, into, NULL, err);
}

dumpi_result input_load(const input *in, uint64_t offset, uint64_t length, buffer *into, dumpi_error *err) {
    return fetch(in, offset, length, NULL, into, err);
}

static const packet *packet_at(const input *in, uint64_t offset) {
    if (!in->packed)
        return NULL;
    const catalog *all = &in->packed->packets;
    size_t index = catalog_find(all, offset, false);
    return index < all->count ? catalog_at(all, index) : NULL;
}

uint64_t input_piece_end(const input *in, uint64_t offset) {
    const packet *item = packet_at(in, offset);
    return item ? item->offset + item->length : in->bytes.size;
}

bool input_starts_chunk(const input *in, uint64_t offset) {
    const packet *item = packet_at(in, offset);
    return item && item->offset == offset &&
           (item->flags & PACKET_LOST || (item->flags & (PACKET_CHUNK | PACKET_CONTINUES)) == PACKET_CHUNK);
}

bool input_has_marker(const input *in, uint64_t offset, uint64_t marker) {
    uint8_t bytes[sizeof marker];
    return input_holds(in, offset, sizeof bytes) &&
           !source_read(&in->bytes, offset, bytes, sizeof bytes, NULL) && load_u64(bytes) == marker;
}
