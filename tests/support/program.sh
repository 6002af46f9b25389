#!/usr/bin/env bash
# Usage: program.sh PROGRAM [ARGUMENT...]
# Runs a compiled test in the environment that shell tests have.
source "$(dirname "$0")/test.sh"

"$@"
