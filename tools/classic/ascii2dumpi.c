#include "classic/text/to_trace.h"
#include "classic/usage.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "lib/scratch.h"
#include "pass/destination.h"
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* sst-dumpi's exit statuses. */
enum { CLASSIC_USAGE = 1, CLASSIC_NO_OUTPUT = 2, CLASSIC_BAD_INPUT = 3 };

enum { COPY_SIZE = 1 << 16 };

static const usage tool = {
    "ascii2dumpi",
    "Usage: ascii2dumpi [OPTIONS] -o FILE [TEXT...]\n\n"
    "Joins texts of dumpi2ascii, or standard input, into one rank's trace.\n\n"
    "Options:\n"
    "  -o, --out FILE   the trace, which replaces any other of that name\n"
    "  -v, --verbose    say on stderr how many calls were written\n"
    "  -h, --help       show this help\n\n"
    "Examples:\n"
    "  dumpi2ascii -a old-0000.bin | sed 's/^int tag=7/int tag=8/' | ascii2dumpi -o new-0000.bin\n",
    CLASSIC_USAGE, CLASSIC_USAGE};

/* The text is read twice, so a pipe's is kept in a scratch file beside the output. -1 with errno set. */
static int keep_copy(int from, const destination *dest) {
    scratch copy;
    scratch_open(&copy, dest->hidden);
    char bytes[COPY_SIZE];
    ssize_t length;
    do
        length = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes));
    while (length >= 0 &&
           scratch_write(&copy, scratch_reserve(&copy, (size_t)length), bytes, (size_t)length) && length);
    int fd = length < 0 || copy.error ? -1 : dup(copy.fd), cause = copy.error ? copy.error : errno;
    scratch_close(&copy);
    errno = cause;
    return fd;
}

/* False with errno set. */
static bool map_text(int fd, span *bytes) {
    struct stat about;
    if (fstat(fd, &about) != 0)
        return false;
    const char *start = about.st_size ? mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    if (start != MAP_FAILED)
        *bytes = (span){start, start + about.st_size};
    return start != MAP_FAILED;
}

/* "-" is standard input. The mapping lasts as long as the process. */
static bool load_text(const char *path, const destination *dest, import_text *text) {
    bool standard = strcmp(path, "-") == 0;
    text->name = standard ? "standard input" : path;
    text->is_mapped = true;
    int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat about;
    bool whole_file =
        fd >= 0 && fstat(fd, &about) == 0 && S_ISREG(about.st_mode) && lseek(fd, 0, SEEK_CUR) == 0;
    int mapped = fd < 0 || whole_file ? fd : keep_copy(fd, dest);
    bool loaded = (mapped >= 0 && map_text(mapped, &text->bytes)) ||
                  !message_fail("%s: %s", text->name, strerror(errno));
    if (mapped >= 0 && mapped != fd)
        close(mapped);
    if (fd >= 0)
        close(fd);
    return loaded;
}

static int convert(const destination *dest, char **paths, size_t count, bool verbose) {
    import_text *texts = memory_zeroed(count, sizeof *texts);
    bool whole = true;
    for (size_t i = 0; whole && i < count; i++)
        whole = load_text(paths[i], dest, &texts[i]);
    char *path = destination_path(dest, ""), *final_path = destination_final_path(dest, "");
    uint64_t calls = 0;
    whole = whole && import_texts(texts, count, path, final_path, &calls);
    if (whole && verbose)
        message_say("%s: %" PRIu64 " calls", final_path, calls);
    free(path);
    free(final_path);
    free(texts);
    return whole ? STATUS_SUCCESS : CLASSIC_BAD_INPUT;
}

static sources inputs_among(char **paths, size_t count) {
    sources inputs = {0};
    for (size_t i = 0; i < count; i++)
        if (strcmp(paths[i], "-") == 0)
            sources_add_descriptor(&inputs, STDIN_FILENO);
        else
            sources_add_file(&inputs, paths[i]);
    return inputs;
}

int main(int argc, char **argv) {
    static const struct option names[] = {
        {"out", required_argument, NULL, 'o'}, {"verbose", no_argument, NULL, 'v'}, USAGE_OPTIONS, {0}};
    usage_begin(&tool);
    const char *path = NULL;
    bool verbose = false;
    for (int code; (code = getopt_long(argc, argv, "o:vh", names, NULL)) != -1;) {
        usage_handle(&tool, code);
        path = code == 'o' ? optarg : path;
        verbose |= code == 'v';
    }
    if (!path) {
        message_say("name the output with -o; see 'ascii2dumpi --help'");
        return CLASSIC_NO_OUTPUT;
    }
    char **paths = optind < argc ? argv + optind : (char *[]){"-"};
    size_t count = optind < argc ? (size_t)(argc - optind) : 1;
    destination dest = {path, .force = ""};
    if (!destination_begin(&dest, (destination_shape){.patterns = DESTINATION_ONE_FILE},
                           inputs_among(paths, count)))
        return STATUS_FAILURE;
    return destination_end(&dest, convert(&dest, paths, count, verbose));
}
