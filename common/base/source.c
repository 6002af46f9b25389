#include "base/source.h"

#include "base/error.h"
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

source source_of_memory(const void *bytes, size_t length) {
    return (source){.fd = -1, .memory = bytes, .size = length};
}

dumpi_result source_of_fd(int fd, source *out, dumpi_error *err) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_system(err, "cannot read");
    if (!S_ISREG(status.st_mode))
        return error_set(err, DUMPI_EFORMAT, "not a regular file");
    *out = (source){.fd = fd, .size = (uint64_t)status.st_size};
    return DUMPI_OK;
}

void source_refresh(source *in) {
    source now = {0};
    if (in->fd < 0 || source_of_fd(in->fd, &now, NULL))
        return;
    if (in->layer)
        in->layer->refresh(in, now.size);
    else
        *in = now;
}

static dumpi_result cut_short(uint64_t end, uint64_t offset, uint64_t length, dumpi_error *err) {
    return error_set(err, DUMPI_ECUT,
                     "the file ends at byte %" PRIu64 ", but %" PRIu64 " bytes are needed from byte %" PRIu64,
                     end, length, offset);
}

static bool holds(const source *in, uint64_t offset, uint64_t length) {
    return offset <= in->size && length <= in->size - offset;
}

/* Into `room`, or else into `grown`, which gets memory only for bytes that turn out to be there. */
static dumpi_result read_through_layer(const source *in, uint64_t offset, uint64_t length, uint8_t *room,
                                       buffer *grown, dumpi_error *err) {
    dumpi_result result = DUMPI_OK;
    for (uint64_t done = 0; done < length && !result;) {
        cursor part;
        result = in->layer->view(in, offset + done, &part, err);
        if (result)
            break;
        size_t size = cursor_left(&part) < length - done ? cursor_left(&part) : (size_t)(length - done);
        uint8_t *into = grown ? buffer_extend(grown, size) : room + done;
        if (into)
            memcpy(into, part.at, size);
        else
            result = error_no_memory(err);
        done += size;
    }
    in->layer->rest(in->layer);
    return result;
}

dumpi_result source_read(const source *in, uint64_t offset, void *into, size_t length, dumpi_error *err) {
    if (!holds(in, offset, length))
        return cut_short(in->size, offset, length, err);
    if (in->layer)
        return read_through_layer(in, offset, length, into, NULL, err);
    if (in->fd < 0) {
        if (length)
            memcpy(into, in->memory + offset, length);
        return DUMPI_OK;
    }
    for (size_t done = 0; done < length;) {
        ssize_t got = pread(in->fd, (uint8_t *)into + done, length - done, (off_t)(offset + done));
        if (got == 0)
            return cut_short(offset + done, offset, length, err);
        if (got < 0 && errno != EINTR)
            return error_system(err, "cannot read at byte %" PRIu64, offset + done);
        done += got > 0 ? (size_t)got : 0;
    }
    return DUMPI_OK;
}

dumpi_result source_load(const source *in, uint64_t offset, uint64_t length, buffer *into, dumpi_error *err) {
    buffer_clear(into);
    if (!holds(in, offset, length))
        return cut_short(in->size, offset, length, err);
    if (in->layer && length)
        return read_through_layer(in, offset, length, NULL, into, err);
    uint8_t *bytes = length <= SIZE_MAX ? buffer_extend(into, (size_t)length) : NULL;
    return bytes ? source_read(in, offset, bytes, (size_t)length, err) : error_no_memory(err);
}
