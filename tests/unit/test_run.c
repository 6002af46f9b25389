/* Finding a run's files. */
#include "support/classic.h"
#include "support/sample.h"
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define META "hostname=node7\nnumprocs=2\nusername=user\nstartime=1700000000\nfileprefix=r\n"

static void write_rank(const char *path, uint32_t rank, uint32_t size, uint64_t run_id) {
    prologue head = sample_prologue();
    head.rank = rank;
    head.size = size;
    head.run_id = run_id;
    sample made;
    sample_open(&made, path, &head, NULL);
    sample_close(&made);
}

static void write_pair(const char *first, const char *second) {
    write_rank(first, 0, 2, SAMPLE_RUN_ID);
    write_rank(second, 1, 2, SAMPLE_RUN_ID);
}

static void write_classic(const char *path) {
    buffer body = {0};
    append_hex(&body, "0125");
    classic_write(path, &body, 0);
}

static dumpi_run *open_run(const char *path) {
    dumpi_run *run;
    assert_ok(dumpi_run_open(path, &run, &failure));
    return run;
}

static dumpi_result try_run(const char *path) {
    dumpi_run *run;
    dumpi_result result = dumpi_run_open(path, &run, &failure);
    if (!result)
        result = dumpi_run_complete(run, &failure);
    for (size_t i = 0; !result && dumpi_run_file_at(run, i); i++) {
        dumpi_trace *trace;
        result = dumpi_run_open_rank(run, dumpi_run_file_at(run, i)->rank, DUMPI_VIEW_TRUE, &trace, &failure);
        dumpi_trace_close(trace);
    }
    dumpi_run_close(run);
    return result;
}

static void assert_pair(const char *path, const char *second) {
    assert_ok(try_run(path));
    dumpi_run *run = open_run(path);
    const dumpi_run_info *info = dumpi_run_describe(run);
    assert_true(info->size == 2 && info->file_count == 2 && info->run_id == SAMPLE_RUN_ID && !info->single);
    assert_string_equal(info->host, "node7");
    assert_string_equal(dumpi_run_file_at(run, 1)->path, second);
    dumpi_run_close(run);
}

static void meta_files_as_people_save_them(void **state) {
    (void)state;
    static const char *const variants[] = {
        "numprocs=2\nhostname=node7\nfileprefix=r\nrunid=0000000000abcdef\nlaunch=x\nlater=key\n",
        "hostname=node7\r\nnumprocs=2\r\nfileprefix=r\r\n",
        "hostname=node7\rnumprocs=2\rfileprefix=r\r",
        "\xef\xbb\xbfnumprocs=2\nfileprefix=r",
        "\n\n  FilePrefix = r \n\n# numprocs=9\n\tNUMPROCS\t=2\n\n",
        "numprocs=2\nfileprefix=/scratch/job/r\n",
        "numprocs=2\nfileprefix=out/r\n",
    };
    write_pair("r-0000.bin", "r-0001.bin");
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        file_write_text("renamed.meta", variants[i]);
        assert_pair("renamed.meta", "r-0001.bin");
        assert_pair(".", "r-0001.bin");
    }
    file_write_text("r.txt", META);
    assert_pair("r.txt", "r-0001.bin");
}

static void wrong_meta_files(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "r.meta: not a DUMPI .meta file: the file is empty; remove it to read the traces beside it"},
        {"fileprefix=r\n", "r.meta: not a DUMPI .meta file: it has no line \"numprocs=N\""},
        {"\r\nnumprocs=two\n",
         "r.meta: line 2: numprocs is \"two\", but must be a number from 1 to 16777216"},
        {"numprocs=-1\n", "must be a number from 1"},
        {"numprocs=16777217\n", "must be a number from 1"},
        {"numprocs=2\nnumprocs=3\n", "line 2: numprocs is \"3\", but must be the same as on an earlier line"},
        {"numprocs=2\nrunid=xyz\n", "must be a hexadecimal number"},
        {"numprocs=2\nrunid=1\n", "r-0000.bin: belongs to another run"},
        {"numprocs=1\n", "r-0000.bin: holds rank 0 of 2, not rank 0 of 1"},
    };
    write_pair("r-0000.bin", "r-0001.bin");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_write_text("r.meta", cases[i][0]);
        assert_fails(try_run("r.meta"), DUMPI_EFORMAT, cases[i][1]);
    }
    file_duplicate("r-0000.bin", "r.meta");
    assert_fails(try_run("r.meta"), DUMPI_EFORMAT, "it is not text");
}

static void moved_renamed_and_other_widths(void **state) {
    (void)state;
    mkdir("moved", 0777);
    write_pair("moved/new-0.bin", "moved/new-000001.bin");
    file_write_text("moved/new.meta", META);
    assert_pair("moved/new.meta", "moved/new-000001.bin");
    assert_pair("moved/", "moved/new-000001.bin");
    assert_pair("moved/new", "moved/new-000001.bin");

    write_pair("moved/r-0000.bin", "moved/r-0001.bin");
    assert_pair("moved/new.meta", "moved/new-000001.bin");
    assert_fails(try_run("moved"), DUMPI_EINVAL,
                 "moved holds 2 runs; name one of them: moved/new.meta, moved/r.meta");
    assert_pair("moved/r.meta", "moved/r-0001.bin");

    file_write_text("above.meta", "numprocs=2\nfileprefix=moved/r\n");
    assert_pair("above.meta", "moved/r-0001.bin");
}

static void runs_by_their_fileroot(void **state) {
    (void)state;
    mkdir("t", 0777);
    write_pair("t/cg-2026.01.31.12.00.00-0000.bin", "t/cg-2026.01.31.12.00.00-0001.bin");
    write_pair("t/cg-big-job.0123abcd-0000.bin", "t/cg-big-job.0123abcd-0001.bin");
    assert_pair("t/cg", "t/cg-2026.01.31.12.00.00-0001.bin");
    assert_pair("t/cg-big", "t/cg-big-job.0123abcd-0001.bin");
    assert_fails(try_run("t/c"), DUMPI_EIO, "t/c: No such file");
    assert_fails(try_run("u/cg"), DUMPI_EIO, "u/cg: No such file");

    write_pair("t/cg-job.0123abcd-0000.bin", "t/cg-job.0123abcd-0001.bin");
    assert_fails(
        try_run("t/cg"), DUMPI_EINVAL,
        "t/cg holds 2 runs; name one of them: t/cg-2026.01.31.12.00.00.meta, t/cg-job.0123abcd.meta");
}

static void a_meta_file_cannot_lead_out_of_its_directory(void **state) {
    (void)state;
    write_pair("r-0000.bin", "r-0001.bin");
    mkdir("inner", 0777);
    mkdir("inner/deeper", 0777);
    char here[2048], text[4096];
    assert_non_null(getcwd(here, sizeof here));
    const char *directories[] = {"..", "deeper/../..", "./..", here};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        snprintf(text, sizeof text, "numprocs=2\nfileprefix=%s/r\n", directories[i]);
        file_write_text("inner/x.meta", text);
        assert_fails(try_run("inner/x.meta"), DUMPI_EIO,
                     "all 2 ranks are missing: there is no inner/r-0000.bin");
    }
}

static void missing_and_foreign_ranks_are_named(void **state) {
    (void)state;
    assert_fails(try_run("."), DUMPI_EIO, ". holds no trace");
    assert_fails(try_run("none.meta"), DUMPI_EIO, "none.meta: No such file");
    write_rank("r-0000.bin", 0, 8, 1);
    write_rank("r-0001.bin", 1, 8, 1);
    write_rank("r-0003.bin", 3, 8, 2);
    write_rank("r-0004.bin", 5, 8, 1);
    assert_fails(try_run("."), DUMPI_EIO, "r: ranks 2, 5-7 of 8 are missing");
    dumpi_run *run = open_run(".");
    dumpi_trace *trace;
    assert_fails(dumpi_run_open_rank(run, 2, DUMPI_VIEW_TRUE, &trace, &failure), DUMPI_EIO,
                 "rank 2 of 8 is missing");
    assert_fails(dumpi_run_open_rank(run, 3, DUMPI_VIEW_TRUE, &trace, &failure), DUMPI_EFORMAT,
                 "r-0003.bin: belongs to another run: its run id is 0000000000000002");
    assert_fails(dumpi_run_open_rank(run, 4, DUMPI_VIEW_TRUE, &trace, &failure), DUMPI_EFORMAT,
                 "holds rank 5 of 8, not rank 4");
    assert_fails(dumpi_run_open_rank(run, 8, DUMPI_VIEW_TRUE, &trace, &failure), DUMPI_EINVAL,
                 "there is no rank 8");
    dumpi_run_close(run);
    file_write_text("r.meta", "numprocs=16777216\n");
    assert_fails(try_run("r.meta"), DUMPI_EIO, "r.meta: ranks 2, 5-16777215 of 16777216 are missing");
}

static void assert_single(const char *path, uint32_t rank, uint32_t size) {
    dumpi_run *run = open_run(path);
    const dumpi_run_info *info = dumpi_run_describe(run);
    assert_true(info->single && info->file_count == 1);
    assert_int_equal(info->size, size);
    assert_int_equal(dumpi_run_file_at(run, 0)->rank, rank);
    assert_ok(dumpi_run_complete(run, &failure));
    dumpi_run_close(run);
}

static void one_file_is_a_run(void **state) {
    (void)state;
    write_rank("lone.bin", 5, 8, 1);
    assert_single(".", 5, 8);
    assert_ok(try_run("lone.bin"));
    write_classic("copy.bin");
    assert_single("copy.bin", 0, 1);
    write_classic("old-0001.bin");
    file_write_text("old.meta", "numprocs=4\n");
    assert_single("old-0001.bin", 1, 4);
    write_rank("bad-0003.bin", 3, 4, 1);
    file_flip("bad-0003.bin", 30, 0);
    assert_single("bad-0003.bin", 3, 4);
    file_write_text("notes", "nothing");
    assert_fails(try_run("notes"), DUMPI_EFORMAT, "notes: not a DUMPI trace");
}

static void assert_restores(const char *path, bool expected) {
    dumpi_run *run = open_run(path);
    bool created;
    assert_ok(dumpi_run_restore_meta(run, &created, &failure));
    assert_int_equal(created, expected);
    dumpi_run_close(run);
}

static void a_missing_meta_file_is_restored(void **state) {
    (void)state;
    write_pair("r-0000.bin", "r-0001.bin");
    assert_pair(".", "r-0001.bin");
    assert_restores("r-0001.bin", true);
    assert_restores(".", false);
    assert_files("r-0000.bin r-0001.bin r.meta");
    buffer text = file_read("r.meta");
    assert_string_equal(text_of(&text),
                        META "version=13\nsubversion=0\nsubsubversion=0\nrunid=0000000000abcdef\n");
    buffer_free(&text);
}

static void many_ranks_need_few_descriptors(void **state) {
    (void)state;
    write_classic("r-0000.bin");
    for (unsigned rank = 1; rank < 10050; rank++) {
        char path[32];
        snprintf(path, sizeof path, "r-%04u.bin", rank);
        assert_int_equal(link("r-0000.bin", path), 0);
    }
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, usual.rlim_max});
    dumpi_result result = try_run(".");
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_ok(result);
    dumpi_run *run = open_run("r");
    assert_int_equal(dumpi_run_describe(run)->size, 10050);
    assert_string_equal(dumpi_run_file_at(run, 10000)->path, "r-10000.bin");
    dumpi_run_close(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(meta_files_as_people_save_them),
        SCRATCH_TEST(wrong_meta_files),
        SCRATCH_TEST(moved_renamed_and_other_widths),
        SCRATCH_TEST(runs_by_their_fileroot),
        SCRATCH_TEST(a_meta_file_cannot_lead_out_of_its_directory),
        SCRATCH_TEST(missing_and_foreign_ranks_are_named),
        SCRATCH_TEST(one_file_is_a_run),
        SCRATCH_TEST(a_missing_meta_file_is_restored),
        SCRATCH_TEST(many_ranks_need_few_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
