#include "unit.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

dumpi_error failure;

int scratch_enter(void **state) {
    const char *parent = getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/dumpi-unit.XXXXXX", parent && *parent == '/' ? parent : "/tmp") < 0)
        return -1;
    *state = path;
    return mkdtemp(path) ? chdir(path) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

int scratch_leave(void **state) {
    int result = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%.2000s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

void check_result(dumpi_result actual, dumpi_result expected, const char *part, const char *file, int line) {
    if (actual != expected) {
        print_error("result %d, not %d; the last message was: %s\n", actual, expected, failure.message);
        _fail(file, line);
    }
    check_contains(failure.message, part, file, line);
}

buffer file_read(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot open %s", path);
    buffer content = {0};
    enum { STEP = 1 << 16 };
    for (size_t got = STEP; got == STEP; content.length += got)
        got = fread(buffer_reserve(&content, STEP + 1), 1, STEP, file);
    content.bytes[content.length] = 0;
    fclose(file);
    return content;
}

void file_write(const char *path, const void *bytes, size_t length) {
    unlink(path); /* truncating makes some file systems wait for the disk */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, length, file), length);
    assert_int_equal(fclose(file), 0);
}

void file_write_text(const char *path, const char *text) {
    file_write(path, text, strlen(text));
}

void file_duplicate(const char *from, const char *to) {
    buffer content = file_read(from);
    file_write(to, content.bytes, content.length);
    buffer_free(&content);
}

void file_flip(const char *path, uint64_t offset, unsigned bit) {
    int fd = open(path, O_RDWR);
    uint8_t byte;
    assert_int_equal(pread(fd, &byte, 1, (off_t)offset), 1);
    byte ^= (uint8_t)(1U << bit);
    assert_int_equal(pwrite(fd, &byte, 1, (off_t)offset), 1);
    close(fd);
}

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

void assert_same_files(const char *left, const char *right) {
    buffer a = file_read(left), b = file_read(right);
    assert_int_equal(a.length, b.length);
    assert_memory_equal(a.bytes, b.bytes, a.length);
    buffer_free(&a);
    buffer_free(&b);
}

void assert_files(const char *names) {
    struct dirent **entries;
    int count = scandir(".", &entries, NULL, alphasort);
    buffer found = {0};
    buffer_printf(&found, "%s", "");
    for (int i = 0; i < count; i++) {
        if (strcmp(entries[i]->d_name, ".") != 0 && strcmp(entries[i]->d_name, "..") != 0)
            buffer_printf(&found, "%s%s", found.length ? " " : "", entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    assert_string_equal((const char *)found.bytes, names);
    buffer_free(&found);
}

void append_hex(buffer *out, const char *hex) {
    while (*(hex += strspn(hex, " "))) {
        if (*hex == '\'') {
            size_t length = strcspn(hex + 1, "'");
            buffer_append(out, hex + 1, length);
            hex += length + 2;
        } else {
            assert_true(strspn(hex, "0123456789abcdef") >= 2);
            buffer_u8(out, (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16));
            hex += 2;
        }
    }
}
