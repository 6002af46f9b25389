#include "analysis/report/listing.h"

#include "analysis/report/excerpt.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CONTEXT_LINES = 4, MOST_LINES_BETWEEN = 30, MOST_FILE_BYTES = 16 << 20 };

/* A trace may name any file, and the page may be passed on. So a private key must not pass for source. */
static bool is_named_as_source(const char *path) {
    static const char *const suffixes[] = {
        "c",   "h",   "cc",  "hh", "cpp", "hpp",  "cxx", "hxx", "c++", "h++", "tcc", "tpp", "txx",
        "ipp", "inl", "inc", "cu", "cuh", "hip",  "f",   "for", "ftn", "fpp", "f77", "f90", "f95",
        "f03", "f08", "f18", "fh", "cuf", "fypp", "pyx", "rs",  "go",  "jl",  "d",   "zig", "chpl"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof suffixes / sizeof *suffixes; i++)
        if (strcasecmp(dot + 1, suffixes[i]) == 0)
            return true;
    return false;
}

typedef struct source_file {
    char *text;        /* NULL if there is a `fault` */
    const char *fault; /* to follow the file's name and a colon */
    int64_t modified;  /* in seconds */
} source_file;

static source_file read_regular(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return (source_file){.fault = "not a regular file"};
    if (about.st_size > MOST_FILE_BYTES)
        return (source_file){.fault = "larger than 16 MiB"};
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return (source_file){.fault = strerror(errno)};
    char *text = memory_zeroed((size_t)about.st_size + 1, 1);
    ssize_t length = pread(fd, text, (size_t)about.st_size, 0);
    close(fd);
    if (length == about.st_size && strlen(text) == (size_t)length)
        return (source_file){text, .modified = about.st_mtime};
    free(text);
    return (source_file){.fault = "cannot be read as text"};
}

static source_file read_source(const char *path) {
    char *real = realpath(path, NULL);
    if (!real)
        return (source_file){.fault = strerror(errno)};
    source_file file =
        is_named_as_source(real) ? read_regular(real) : (source_file){.fault = "not named as a source file"};
    free(real);
    return file;
}

/* Cuts the next line off `*rest`. NULL at the end. */
static const char *next_line(char **rest) {
    char *line = *rest, *end = line + strcspn(line, "\n");
    if (!*line)
        return NULL;
    *rest = *end ? end + 1 : end;
    end -= end > line && end[-1] == '\r';
    *end = '\0';
    return line;
}

static void write_lines(json *to, char *text, int64_t first, int64_t last) {
    json_signed(to, "first", first);
    json_open(to, "lines", '[');
    const char *line;
    for (int64_t number = 1; number <= last && (line = next_line(&text)); number++)
        if (number >= first)
            excerpt_json(to, NULL, line);
    json_close(to, ']');
}

/* `after` and `before` are lines of the file, or 0. */
static void write_excerpt(json *to, const char *path, int after, int before, int64_t run_time) {
    source_file file = read_source(path);
    json_open(to, NULL, '{');
    excerpt_json(to, "file", path);
    json_signed(to, "after", after);
    json_signed(to, "before", before);
    json_text(to, "fault", file.fault);
    if (file.text) {
        int64_t low = after && before ? lesser(after, before) : greater(after, before);
        json_bool(to, "changed", run_time > 0 && file.modified > run_time);
        write_lines(to, file.text, greater(1, low - CONTEXT_LINES), greater(after, before) + CONTEXT_LINES);
    }
    json_close(to, '}');
    free(file.text);
}

static bool is_known(source_line place) {
    return place.file && place.line > 0;
}

void listing_json(json *to, const char *key, const finding_spot *spot, int64_t run_time) {
    source_line after = spot->after, before = spot->before;
    if (!is_known(after) && !is_known(before))
        return;
    json_open(to, key, '[');
    if (is_known(after) && is_known(before) && strcmp(after.file, before.file) == 0 &&
        abs(after.line - before.line) <= MOST_LINES_BETWEEN) {
        write_excerpt(to, after.file, after.line, before.line, run_time);
    } else {
        if (is_known(after))
            write_excerpt(to, after.file, after.line, 0, run_time);
        if (is_known(before))
            write_excerpt(to, before.file, 0, before.line, run_time);
    }
    json_close(to, ']');
}
