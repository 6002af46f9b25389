#include "run/meta_file.h"

#include "base/error.h"
#include "container/format.h"
#include "file/input.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { META_MOST = 1 << 20 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

static char *trimmed(char *text) {
    text += strspn(text, BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BLANKS, text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

static bool parse_number(const char *text, int base, uint64_t *out) {
    char *end;
    errno = 0;
    *out = strtoull(text, &end, base);
    return end != text && !*end && !errno;
}

/* Returns what the value should have been, or NULL if it is that. */
static const char *take_setting(meta_file *meta, const char *key, const char *value) {
    uint64_t number;
    if (strcasecmp(key, "numprocs") == 0) {
        if (!parse_number(value, 10, &number) || number < 1 || number > LIMIT_RANKS)
            return "a number from 1 to 16777216";
        if (meta->size && meta->size != number)
            return "the same as on an earlier line";
        meta->size = (uint32_t)number;
    } else if (strcasecmp(key, "runid") == 0) {
        return parse_number(value, 16, &meta->run_id) ? NULL : "a hexadecimal number";
    } else if (strcasecmp(key, "startime") == 0) {
        meta->start_time = parse_number(value, 10, &number) ? (int64_t)number : 0; /* the traces say it too */
    } else if (strcasecmp(key, "fileprefix") == 0) {
        meta->prefix = value;
    } else if (strcasecmp(key, "hostname") == 0) {
        meta->host = value;
    } else if (strcasecmp(key, "username") == 0) {
        meta->user = value;
    } else if (strcasecmp(key, "launch") == 0) {
        meta->launch = value;
    }
    return NULL;
}

static dumpi_result parse(const char *path, char *text, meta_file *out, dumpi_error *err) {
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    for (unsigned number = 1; *text; number++) {
        char *line = text, *end = line + strcspn(line, "\r\n");
        text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        char *equals = strchr(line, '=');
        if (!equals)
            continue;
        *equals = '\0';
        const char *key = trimmed(line), *value = trimmed(equals + 1);
        const char *expected = take_setting(out, key, value);
        if (expected)
            return error_set(err, DUMPI_EFORMAT, "%s: line %u: %s is \"%.40s\", but must be %s", path, number,
                             key, value, expected);
    }
    if (!out->size)
        return error_set(err, DUMPI_EFORMAT, "%s: not a DUMPI .meta file: it has no line \"numprocs=N\"",
                         path);
    return DUMPI_OK;
}

static dumpi_result load_text(const input *in, arena *pool, char **out, dumpi_error *err) {
    if (in->bytes.size == 0 || in->bytes.size > META_MOST)
        return error_set(err, DUMPI_EFORMAT, "%s: not a DUMPI .meta file: the file is %s", in->path,
                         in->bytes.size ? "larger than 1 MiB" : "empty");
    size_t length = (size_t)in->bytes.size;
    char *text = arena_take(pool, length + 1);
    if (!text)
        return error_no_memory(err);
    dumpi_result result = input_read(in, 0, text, length, err);
    if (result)
        return result;
    if (memchr(text, '\0', length))
        return error_set(err, DUMPI_EFORMAT, "%s: not a DUMPI .meta file: it is not text in UTF-8", in->path);
    text[length] = '\0';
    *out = text;
    return DUMPI_OK;
}

dumpi_result meta_file_read(const char *path, arena *pool, meta_file *out, dumpi_error *err) {
    *out = (meta_file){.prefix = "", .host = "", .user = "", .launch = ""};
    input in;
    char *text = NULL;
    dumpi_result result = input_open(&in, path, O_RDONLY, NULL, err);
    if (!result)
        result = load_text(&in, pool, &text, err);
    input_close(&in);
    return text ? parse(path, text, out, err) : result;
}
