#include "support/text_file.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <unistd.h>

static void terminate(buffer *text) {
    uint8_t *end = buffer_reserve(text, 1);
    if (end)
        *end = 0;
}

bool text_file_read(const char *path, size_t limit, buffer *out) {
    enum { STEP = 4096 };
    /* Opening a named pipe must not wait for a writer, though reading may. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    fcntl(fd, F_SETFL, 0);
    ssize_t got = 0;
    for (uint8_t *room; out->length < limit && (room = buffer_reserve(out, STEP));) {
        got = read(fd, room, limit - out->length < STEP ? limit - out->length : STEP);
        if (got > 0)
            out->length += (size_t)got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    terminate(out);
    int cause = out->failed ? ENOMEM : errno;
    close(fd);
    errno = cause;
    return got >= 0 && !out->failed;
}

/* The C library loads a module for this, which a minimal system or a static program may lack. */
static bool convert_utf16(buffer *text) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) {
        errno = ELIBACC;
        return false;
    }
    buffer converted = {0};
    size_t left = text->length, room = 2 * left;
    char *from = (char *)text->bytes, *to = (char *)buffer_extend(&converted, room);
    bool is_converted = to && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    converted.length -= to ? room : 0;
    buffer_free(text);
    *text = converted;
    errno = to ? EILSEQ : ENOMEM;
    return is_converted;
}

static bool starts_with(const buffer *text, const char *start) {
    return text->length >= strlen(start) && memcmp(text->bytes, start, strlen(start)) == 0;
}

bool text_file_normalize(buffer *text) {
    if ((starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff")) && !convert_utf16(text))
        return false;
    size_t kept = 0;
    for (size_t at = starts_with(text, "\xef\xbb\xbf") ? 3 : 0; at < text->length; at++) {
        uint8_t byte = text->bytes[at];
        if (byte == '\r' && at + 1 < text->length && text->bytes[at + 1] == '\n')
            continue;
        text->bytes[kept++] = byte == '\r' ? '\n' : byte ? byte : ' ';
    }
    text->length = kept;
    terminate(text);
    errno = ENOMEM;
    return !text->failed;
}
