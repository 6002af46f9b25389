#include "lib/command.h"
#include "convert/converter.h"
#include "convert/import.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "lib/units.h"
#include <ctype.h>
#include <stdlib.h>

static const converter *const converters[] = {
    &otf2_converter,     &ctf_converter,    &heph_converter,    &ovni_converter,  &paraver_converter,
    &perfetto_converter, &chrome_converter, &simgrid_converter, &dumpi_converter, NULL,
};

typedef ARRAY_OF(command_option) option_list;

static bool is_time(const char *text) {
    return isdigit((unsigned char)*text) || *text == '.';
}

/* Other commands end a span of time with --to, so here it does too if its value is a number. */
static void respell_end_times(int argc, char **argv, words *spellings) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strncmp(argv[i], "--to", 4) != 0)
            continue;
        const char *rest = argv[i] + 4;
        if (*rest == '=' ? is_time(rest + 1) : !*rest && i + 1 < argc && is_time(argv[i + 1]))
            words_take(spellings, argv[i] = memory_printf("--until%s", rest));
    }
}

static bool lists_option(const command_option *options, const char *name) {
    for (; options && options->name; options++)
        if (strcmp(options->name, name) == 0)
            return true;
    return false;
}

/* Keeps a {0} at the end of the list. */
static void add_options(option_list *list, const command_option *options) {
    for (; options && options->name; options++) {
        if (lists_option(list->items, options->name))
            continue;
        list->items[list->count - 1] = *options;
        (void)ARRAY_ADD(*list);
    }
}

static void describe(output *text, const command *self) {
    output_printf(text, "%s\nFormats:\n", self->description);
    for (const converter *const *format = converters; *format; format++)
        output_printf(text, "  %-10s%s%s\n", (*format)->name, (*format)->summary,
                      (*format)->write ? "" : " (not in this build)");
    output_char(text, '\n');
}

static const converter *choose_format(const command *self, const char *name) {
    output names = output_in_memory();
    for (const converter *const *format = converters; *format; format++)
        output_printf(&names, "%s%s", format == converters ? "" : "|", (*format)->name);
    if (!name)
        command_misused(self, "name a format with --to %s", output_string(&names));
    const converter *chosen = converters[command_choice(self, "to", output_string(&names), name)];
    output_free(&names);
    for (const converter *const *other = converters; *other; other++)
        for (const command_option *option = (*other)->options; option && option->name; option++)
            if (*option->value && !lists_option(chosen->options, option->name))
                command_misused(self, "--%s is for --to %s, not %s", option->name, (*other)->name, name);
    if (chosen->parse)
        chosen->parse(self);
    return chosen;
}

static int convert(const command *self, const converter *format, conversion job) {
    if (!format->write)
        return message_fail("this dumpi was built without %s, which --to %s needs", format->library,
                            format->name);
    destination_parse(job.out, self);
    if (!(format->imports ? destination_begin(job.out, format->shape, sources_of_foreign(job.source))
                          : destination_begin_from(job.out, format->shape, job.in, job.source)))
        return STATUS_FAILURE;
    progress_begin("converting", false);
    bool written = format->write(&job);
    progress_end();
    if (job.is_damaged)
        job.in->status = STATUS_FAILURE;
    int status = destination_end_from(job.out, job.in, written);
    if (job.out->is_published && format->use)
        message_say("wrote %zu rank%s to %s%s; %s", job.in->rank_count, units_plural(job.in->rank_count),
                    job.out->path, format->main_file ? format->main_file : "", format->use);
    if (job.out->is_published && job.advice)
        message_say("%s", job.advice);
    free(job.advice);
    return status;
}

static int convert_main(const command *self, int argc, char **argv) {
    /* Wrong usage ends the process at once, and what these hold must not then look like a leak. */
    static run_input in;
    static destination out;
    static option_list options;
    static words spellings;
    static output description;
    const char *format_name = NULL;
    const command_option common[] = {
        {"to", 0, "FORMAT", "one of the formats above", &format_name},
        DESTINATION_OPTIONS(out, "PATH", "the file or directory to write"),
        SELECTION_RANK_OPTION(in.choice),
        {"from", 0, "TIME", "only calls under way at or after TIME, as in 1.5 or 20ms", &in.choice.from_text},
        {"until", 0, "TIME", "or at or before TIME; a second --to with a TIME does the same",
         &in.choice.to_text},
        RUN_INPUT_JOBS_OPTION(in),
        {0}};
    (void)ARRAY_ADD(options);
    add_options(&options, common);
    for (const converter *const *format = converters; *format; format++)
        add_options(&options, (*format)->options);
    description = output_in_memory();
    describe(&description, self);
    command described = *self;
    described.description = output_string(&description);

    respell_end_times(argc, argv, &spellings);
    const char *source = command_parse_trace(&described, options.items, argc, argv);
    run_input_parse(&in, self);
    return convert(self, choose_format(self, format_name), (conversion){source, &in, .out = &out});
}

const command convert_command = {
    .name = "convert",
    .summary = "write a trace in another tool's format",
    .operands = "--to FORMAT TRACE -o PATH",
    .description = "Writes a trace in another format. The output appears only once it is whole.\n",
    .examples = "  dumpi convert --to perfetto traces -o app.pftrace\n"
                "  dumpi convert --to otf2 --ranks 0-15 --until 2s traces -o otf2\n"
                "  dumpi convert --to simgrid traces -o replay\n"
                "  dumpi convert --to dumpi app_trace/eztrace_log.otf2 -o traces/app\n",
    .main = convert_main,
};
