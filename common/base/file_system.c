#include "base/file_system.h"

#include "base/compiler.h"
#include <linux/magic.h>
#include <mntent.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

/* Those that <linux/magic.h> lacks, or lacked. */
enum { XFS = 0x58465342, ZFS = 0x2fc12fc1, LUSTRE = 0x0bd00bd0, GPFS = 0x47504653, CEPH = 0x00c36400 };

static uint32_t type_of(int fd) {
    struct statfs about;
    return fstatfs(fd, &about) == 0 ? (uint32_t)about.f_type : 0;
}

static bool is_local(uint32_t type) {
    static const uint32_t types[] = {
        EXT4_SUPER_MAGIC,  XFS,           BTRFS_SUPER_MAGIC, ZFS,
        F2FS_SUPER_MAGIC,  TMPFS_MAGIC,   RAMFS_MAGIC,       OVERLAYFS_SUPER_MAGIC,
        MSDOS_SUPER_MAGIC, SQUASHFS_MAGIC};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (type == types[i])
            return true;
    return false;
}

bool file_system_is_local(int fd) {
    return is_local(type_of(fd));
}

/* By the device's number, since looking at each mount point could hang on a dead one. */
static bool has_mount_option(int fd, const char *option) {
    struct stat about;
    FILE *mounts = fstat(fd, &about) == 0 ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!mounts)
        return false;
    char wanted[32], device[32], *line = NULL;
    snprintf(wanted, sizeof wanted, "%u:%u", major(about.st_dev), minor(about.st_dev));
    bool has = false;
    for (size_t capacity = 0; !has && getline(&line, &capacity, mounts) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        has = sscanf(line, "%*s %*s %31s ", device) == 1 && strcmp(device, wanted) == 0 &&
              hasmntopt(&(struct mntent){.mnt_opts = strrchr(line, ' ') + 1}, option);
    }
    free(line);
    fclose(mounts);
    return has;
}

bool file_system_shares_locks(int fd) {
    uint32_t type = type_of(fd);
    if (type == LUSTRE)
        return has_mount_option(fd, "flock");
    if (type == NFS_SUPER_MAGIC)
        return has_mount_option(fd, "local_lock=none") || has_mount_option(fd, "local_lock=flock");
    return type == GPFS || type == CEPH || is_local(type);
}
