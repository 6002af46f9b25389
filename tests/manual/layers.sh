#!/usr/bin/env bash
# The folders depend on each other one way, as docs/architecture.md says.
source "$(dirname "$0")/../support/test.sh"

# Prints "USER USED" for each inclusion, as folders two levels deep.
list_uses() {
    local folder header root
    cd "$TEST_SOURCE_DIR"
    grep -roP --include '*.[ch]' '^#include "\K[^/"]+/[^"]+' common wrappers reader tools |
        sed -E 's|^([^/]+/[^/]+)/[^:]*:|\1 |' | sort -u |
        while read -r folder header; do
            for root in "${folder%/*}" common wrappers reader tools; do
                [[ ! -f $root/$header ]] || { echo "$folder $root/${header%%/*}" && break; }
            done
        done
}

(list_uses) >uses
expect_contains "$(<uses)" "wrappers/objects wrappers/recorder"
expect_equal "$(matching -vE '^([a-z]+)/[^ ]+ (\1|common)/' uses)" "" "uses of another tree than common/"
tsort uses >/dev/null || fail "some folders use each other"
