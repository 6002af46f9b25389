#include "lib/programs.h"

#include "base/checksum.h"
#include "lib/debuginfo.h"
#include <sys/stat.h>

/* The bits above tell apart libraries that have had the same address. */
#define ADDRESS_BITS ((UINT64_C(1) << 48) - 1)

instruction instruction_of_frame(const dumpi_frame *frame, const dumpi_code_address *site) {
    uint64_t distance = (frame->site - frame->function) & ADDRESS_BITS;
    return (instruction){site->offset - !(frame->flags & DUMPI_FRAME_INTERRUPTED),
                         frame->function && distance <= site->offset ? site->offset - distance : 0};
}

instruction instruction_of_sample(const dumpi_sampled_code *sampled) {
    dumpi_frame stopped = {
        .site = sampled->code.address, .function = sampled->function, .flags = DUMPI_FRAME_INTERRUPTED};
    return instruction_of_frame(&stopped, &sampled->code);
}

program *programs_get(const char *path, const char *build_id) {
    static table known = {.value_size = sizeof(program *)};
    table_key key = table_key_of_text(path), build = table_key_of_text(build_id);
    key.parts[2] ^= build.parts[0];
    program **found = (program **)table_at(&known, key);
    if (!*found) {
        *found = memory_zeroed(1, sizeof **found);
        **found = (program){.path = memory_copy_text(path), .build_id = memory_copy_text(build_id)};
    }
    return *found;
}

static uint64_t stamp_of(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0)
        return 0;
    int64_t traits[] = {about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
    return checksum_of(traits, sizeof traits);
}

static bool is_usable(program *file, const kept_module *kept) {
    if (!file->info && !file->complaint) {
        file->stamp = *file->build_id ? 0 : stamp_of(file->path);
        file->info = debuginfo_open(file->path, file->build_id, &file->complaint);
    }
    bool has_changed = file->info && kept && kept->stamp != file->stamp;
    if (has_changed && !file->complaint)
        file->complaint =
            memory_printf("code in %s is shown by its offset: it has changed since the run", file->path);
    return file->info && !has_changed;
}

static int worth_of(const code_line *line) {
    return line ? 1 + 2 * (line->function != NULL) + (line->file != NULL) + (line->outer != NULL) : 0;
}

const code_line *programs_look_up(program *file, const kept_module *kept, instruction at) {
    const code_line *old = kept_names_line(kept, at.address);
    if ((old && old->function && old->file) || !is_usable(file, kept) ||
        (old && !debuginfo_has_lines(file->info)))
        return old;
    const code_line *fresh = debuginfo_find(file->info, at.address, at.start);
    return worth_of(fresh) > worth_of(old) ? fresh : old;
}
