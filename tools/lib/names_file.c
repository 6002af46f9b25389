#include "lib/names_file.h"

#include "base/checksum.h"
#include "container/format.h"
#include "lib/message.h"
#include "lib/names_format.h"
#include "lib/path.h"
#include "pack/compressor.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HEAD_SIZE = NAMES_MAGIC_SIZE + 1 + sizeof(uint64_t), SUM_SIZE = sizeof(uint64_t) };

typedef struct decoder {
    const char *path;
    kept_names *all;
    dumpi_error *err;
    bool is_own_run;
    const char *next_text, *texts_end;
    ARRAY_OF(const char *) texts; /* those that were used */
    const uint8_t *first_row;
    cursor rows;
} decoder;

char *names_file_beside(const char *trace_path) {
    size_t length =
        strlen(trace_path) - (path_has_suffix(trace_path, TRACE_SUFFIX) ? strlen(TRACE_SUFFIX) : 0);
    const char *dash = strrchr(path_base(trace_path), '-');
    size_t digits = dash ? strspn(dash + 1, "0123456789") : 0;
    if (digits && strcmp(dash + 1 + digits, TRACE_SUFFIX) == 0)
        length = (size_t)(dash - trace_path);
    return memory_printf("%.*s" NAMES_SUFFIX, (int)length, trace_path);
}

static bool refuse_row(decoder *from, const char *cause) {
    return message_keep(from->err, "%s: byte %td of the rows: %s", from->path,
                        from->rows.at - from->first_row, from->rows.overrun ? "they end too early" : cause);
}

static bool take_text(decoder *from, const char **text) {
    uint64_t reference = cursor_varint(&from->rows);
    *text = NULL;
    if (reference == NAMES_NEXT_TEXT && from->next_text < from->texts_end) {
        *text = *ARRAY_ADD(from->texts) = from->next_text;
        from->next_text += strlen(*text) + 1;
    } else if (reference > NAMES_NEXT_TEXT && reference - NAMES_NEXT_TEXT <= from->texts.count) {
        *text = from->texts.items[from->texts.count - (reference - NAMES_NEXT_TEXT)];
    }
    return (*text ? **text : reference == NAMES_NO_TEXT && !from->rows.overrun) ||
           refuse_row(from, "there is no such text");
}

static const code_line *take_chain(decoder *from) {
    uint8_t depth = cursor_u8(&from->rows);
    if (!depth) {
        refuse_row(from, "an address has no function");
        return NULL;
    }
    code_line *chain = kept_names_take(from->all, depth * sizeof *chain);
    for (code_line *line = chain; line < chain + depth; line++) {
        *line = (code_line){.outer = line + 1 < chain + depth ? line + 1 : NULL};
        if (!take_text(from, &line->function) || !take_text(from, &line->file))
            return NULL;
        uint64_t number = line->file ? cursor_varint(&from->rows) : 0;
        if (number > INT32_MAX || from->rows.overrun) {
            refuse_row(from, "a line number is too high");
            return NULL;
        }
        line->number = (int)number;
    }
    return chain;
}

static bool take_module(decoder *from) {
    const char *build_id, *path;
    if (!take_text(from, &build_id) || !take_text(from, &path))
        return false;
    if (!build_id == !path)
        return refuse_row(from, "a module must have either a build id or a path");
    uint64_t stamp = cursor_varint(&from->rows), count = cursor_varint(&from->rows);
    cursor steps = from->rows;
    for (uint64_t i = 0; i < count && !from->rows.overrun; i++)
        (void)cursor_varint(&from->rows);
    if (from->rows.overrun)
        return refuse_row(from, "");
    kept_module *module = NULL;
    if (build_id || from->is_own_run) {
        module = kept_names_module(from->all, path ? path : "", build_id ? build_id : "");
        module->stamp = stamp;
    }
    for (uint64_t address = 0; count--;) {
        const code_line *chain = take_chain(from);
        if (!chain)
            return false;
        address += cursor_varint(&steps);
        if (module)
            kept_names_set(module, address, chain);
    }
    return true;
}

/* Copies the run into the names' storage, with a NUL after it. */
static bool take_run(decoder *from, cursor *in, const uint8_t *file, cursor *run) {
    cursor ahead = *in;
    ptrdiff_t place = in->at - file;
    uint64_t length = cursor_varint(&ahead), stored = cursor_varint(&ahead);
    const uint8_t *bytes = cursor_take(&ahead, stored);
    if (ahead.overrun || length > NAMES_MOST_BYTES)
        return message_keep(from->err, "%s: byte %td: a length is too great", from->path, place);
    buffer unpacked = {0};
    if (stored != length) {
        compressor *tool;
        dumpi_error cause;
        if (compressor_open(&tool, &cause) != DUMPI_OK)
            return message_keep(from->err, "%s: %s", from->path, cause.message);
        bool is_whole = compressor_take(tool, in, NAMES_MOST_BYTES, &unpacked);
        compressor_close(tool);
        if (!is_whole) {
            buffer_free(&unpacked);
            return message_keep(from->err, "%s: byte %td: the bytes cannot be unpacked", from->path, place);
        }
        bytes = unpacked.bytes;
    }
    uint8_t *copy = kept_names_take(from->all, length + 1);
    *put_bytes(copy, bytes, length) = '\0';
    buffer_free(&unpacked);
    *run = cursor_over(copy, length);
    *in = ahead;
    return true;
}

static bool decode(decoder *from, const uint8_t *bytes, size_t length) {
    if (length && memcmp(bytes, NAMES_MAGIC, length < NAMES_MAGIC_SIZE ? length : NAMES_MAGIC_SIZE) != 0)
        return message_keep(from->err, "%s: byte 0: this is no file of names", from->path);
    if (length < HEAD_SIZE + SUM_SIZE)
        return message_keep(from->err, "%s: byte %zu: the file is cut short", from->path, length);
    cursor in = cursor_over(bytes + NAMES_MAGIC_SIZE, length - NAMES_MAGIC_SIZE - SUM_SIZE), texts = {0};
    unsigned version = cursor_u8(&in);
    if (version != NAMES_VERSION)
        return message_keep(from->err, "%s: byte %d: version %u needs a newer dumpi", from->path,
                            NAMES_MAGIC_SIZE, version);
    if (!checksum_matches(bytes, length - SUM_SIZE, load_u64(in.end)))
        return message_keep(from->err,
                            "%s: byte %zu: the checksum is wrong, so the file is damaged or cut short",
                            from->path, length - SUM_SIZE);
    from->is_own_run = cursor_u64(&in) == from->all->run_id;
    if (!take_run(from, &in, bytes, &texts) || !take_run(from, &in, bytes, &from->rows))
        return false;
    from->next_text = (const char *)texts.at;
    from->texts_end = (const char *)texts.end;
    from->first_row = from->rows.at;
    while (cursor_left(&from->rows))
        if (!take_module(from))
            return false;
    return true;
}

/* NULL, or why the file cannot be read. */
static const char *load(int fd, buffer *content) {
    struct stat about;
    if (fstat(fd, &about) != 0)
        return strerror(errno);
    if (!S_ISREG(about.st_mode))
        return "not a regular file";
    if (about.st_size > 2 * (off_t)NAMES_MOST_BYTES)
        return "too large for a file of names";
    size_t size = (size_t)about.st_size;
    if (!buffer_reserve(content, size + 1))
        return "out of memory";
    for (ssize_t got; (got = read(fd, content->bytes + content->length, size - content->length));)
        if (got > 0)
            content->length += (size_t)got;
        else if (errno != EINTR)
            return strerror(errno);
    return NULL;
}

bool names_file_read(const char *path, uint64_t run_id, kept_names *all, dumpi_error *err) {
    all->run_id = run_id;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno == ENOENT || errno == ENAMETOOLONG || message_keep(err, "%s: %s", path, strerror(errno));
    buffer content = {0};
    const char *obstacle = load(fd, &content);
    close(fd);
    decoder from = {.path = path, .all = all, .err = err};
    bool is_read =
        obstacle ? message_keep(err, "%s: %s", path, obstacle) : decode(&from, content.bytes, content.length);
    if (!is_read)
        kept_names_free(all);
    free((void *)from.texts.items);
    buffer_free(&content);
    return is_read;
}
