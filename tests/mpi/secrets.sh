#!/usr/bin/env bash
# No secret reaches a trace, whether the job ends or is killed, and so none reaches what is made of it.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

run_traced 1 mpi_secrets --db-password=HUSH1 --token HUSH2 "user=me pwd=HUSH3" AWS_ACCESS_KEY=HUSH4 --steps 3
expect_records . ../claims
rm all-claims
expect_equal "$(query_calls . .args.argv[1:] --calls Init)" \
    '["--db-password=***","--token","***","user=me pwd=***","AWS_ACCESS_KEY=***","--steps","3"]'
expect_equal "$(query_info . '.traces[0].keyvals')" '{"api_token":"***"}'
dumpi report . --output report.html >/dev/null
expect_contains "$(<report.html)" "--db-password=***"

ulimit -c 0
DUMPI_FILEROOT=killed exits "$NONZERO" run_traced 1 safety_ending kill --secret HUSH8 &>/dev/null
expect_file killed*.live
expect_equal "$(matching -rl HUSH .)" "" "files with secrets"
