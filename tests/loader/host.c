/* A program without MPI that does what its arguments say, in turn:
 *   local|global|deep|lazy FILE   loads a library in that way
 *   call NAME                     calls a function from that library's handle, with null arguments
 *   version                       prints the first line of that library's MPI_Get_library_version
 *   has NAME                      prints whether the program, and the handle, can find that symbol
 *   close                         unloads the library
 *   loaded FILE                   prints whether that is still loaded */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *handle;

static int call(const char *name, void *first, void *second) {
    int (*function)(void *, void *) = (int (*)(void *, void *))(uintptr_t)dlsym(handle, name);
    if (!function)
        exit(3);
    return function(first, second);
}

static int mode_of(const char *word) {
    return strcmp(word, "local") == 0    ? RTLD_NOW
           : strcmp(word, "global") == 0 ? RTLD_NOW | RTLD_GLOBAL
           : strcmp(word, "deep") == 0   ? RTLD_NOW | RTLD_DEEPBIND
           : strcmp(word, "lazy") == 0   ? RTLD_LAZY
                                         : 0;
}

int main(int count, char **words) {
    static char version[1 << 14];
    for (int i = 1, length; i < count; i++) {
        const char *word = words[i];
        int mode = mode_of(word);
        if (mode && !(handle = dlopen(words[++i], mode)))
            return fprintf(stderr, "%s\n", dlerror()) > 0;
        if (strcmp(word, "call") == 0 && call(words[++i], NULL, NULL) != 0)
            return 4;
        if (strcmp(word, "version") == 0 && call("MPI_Get_library_version", version, &length) == 0)
            printf("%.*s\n", (int)strcspn(version, "\n"), version);
        if (strcmp(word, "has") == 0) {
            const char *name = words[++i];
            printf("%s %d %d\n", name, dlsym(RTLD_DEFAULT, name) != NULL, handle && dlsym(handle, name));
        }
        if (strcmp(word, "close") == 0 && handle)
            dlclose(handle);
        if (strcmp(word, "loaded") == 0)
            printf("loaded %d\n", dlopen(words[++i], RTLD_LAZY | RTLD_NOLOAD) != NULL);
    }
    return 0;
}
