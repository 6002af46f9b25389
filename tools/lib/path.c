#include "lib/path.h"

#include "lib/memory.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_base(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_directory(const char *path) {
    int length = (int)(path_base(path) - path);
    return length ? memory_printf("%.*s", length > 1 ? length - 1 : 1, path) : memory_copy_text(".");
}

char *path_absolute(const char *path) {
    char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (!here)
        return memory_copy_text(path);
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    char *absolute = memory_printf("%s/%s", here[1] ? here : "", path);
    free(here);
    return absolute;
}

const char *path_shortened(const char *path) {
    char *here = getcwd(NULL, 0);
    size_t length = here ? strlen(here) : 0;
    bool inside = length > 1 && strncmp(path, here, length) == 0 && path[length] == '/';
    free(here);
    return inside ? path + length + strspn(path + length, "/") : path;
}

bool path_has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

static char *real_path_if_executable(const char *path) {
    struct stat about;
    bool executable = stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
    return executable ? realpath(path, NULL) : NULL;
}

char *path_of_program(const char *word) {
    if (strchr(word, '/'))
        return real_path_if_executable(word);
    const char *search = getenv("PATH");
    for (search = search ? search : "/bin:/usr/bin";; search++) {
        int length = (int)strcspn(search, ":");
        char *candidate = memory_printf("%.*s%s%s", length, search, length ? "/" : "", word);
        char *found = real_path_if_executable(candidate);
        free(candidate);
        search += length;
        if (found || !*search)
            return found;
    }
}
