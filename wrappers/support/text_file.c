#include "support/text_file.h"

#include <errno.h>
#include <fcntl.h>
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

static void append_utf8(buffer *out, uint32_t point) {
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    buffer_u8(out, (uint8_t)(leads[more] | point >> 6 * more));
    while (more-- > 0)
        buffer_u8(out, (uint8_t)(0x80 | (point >> 6 * more & 0x3f)));
}

static void convert_utf16(buffer *text, bool big_endian) {
    buffer converted = {0};
    uint32_t high = 0;
    for (size_t at = 2; at + 1 < text->length; at += 2) {
        uint32_t unit = (uint32_t)text->bytes[at + !big_endian] << 8 | text->bytes[at + big_endian];
        if (unit >> 10 == 0x36)
            high = 0x10000 + ((unit & 0x3ff) << 10);
        else
            append_utf8(&converted, unit >> 10 == 0x37 ? high | (unit & 0x3ff) : unit);
    }
    buffer_free(text);
    *text = converted;
}

static bool has_mark(const buffer *text, const char *mark) {
    return text->length >= strlen(mark) && memcmp(text->bytes, mark, strlen(mark)) == 0;
}

void text_file_normalize(buffer *text) {
    if (has_mark(text, "\xff\xfe") || has_mark(text, "\xfe\xff"))
        convert_utf16(text, text->bytes[0] == 0xfe);
    size_t kept = 0;
    for (size_t at = has_mark(text, "\xef\xbb\xbf") ? 3 : 0; at < text->length; at++) {
        uint8_t byte = text->bytes[at];
        if (byte == '\r' && at + 1 < text->length && text->bytes[at + 1] == '\n')
            continue;
        text->bytes[kept++] = byte == '\r' ? '\n' : byte ? byte : ' ';
    }
    text->length = kept;
    terminate(text);
}
