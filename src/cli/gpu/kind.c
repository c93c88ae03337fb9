#include "cli/registry.h"

static const struct flag flags[] = {
    {"--dispatch", FLAG_NUMBER, "N", "only this dispatch; may be repeated"},
    {"--process", FLAG_TEXT, "PREFIX", "only this process: its name, its start, or its folder; may be repeated"},
    {"--agent", FLAG_NUMBER, "N", "only this agent (a GPU, as one process knows it); may be repeated"},
    {"--engine", FLAG_NUMBER, "N", "only this shader engine; may be repeated"},
    {"--kernel", FLAG_TEXT, "REGEX", "only dispatches of kernels that match, or have this very name"},
    {"--code-objects", FLAG_PATH, "DIR", "also look for code objects here (or in one file); may be repeated"},
    {"--listing", FLAG_PATH, "FILE", "take the code from a code.json or stats CSV; may be repeated"},
    {"--rules", FLAG_CHOICE, "0.1.6|0.1.7", "time records as this version of AMD's decoder does"},
    {"--llvm", FLAG_PATH, "FILE", "the libLLVM or llvm-objdump to use, or none (also $TICKSCOPE_LLVM)"},
    {"--chip", FLAG_TEXT, "NAME", "disassemble for this chip, whatever the code object says"},
    {0},
};

static bool set_options(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error)
{
    options->dispatches = flag_numbers(arguments, "--dispatch", arena, &options->dispatch_count);
    options->processes = flag_texts(arguments, "--process", arena, &options->process_count);
    options->agents = flag_numbers(arguments, "--agent", arena, &options->agent_count);
    options->engines = flag_numbers(arguments, "--engine", arena, &options->engine_count);
    options->kernel = flag_text(arguments, "--kernel");
    options->code_object_folders = flag_texts(arguments, "--code-objects", arena, &options->code_object_folder_count);
    options->listings = flag_texts(arguments, "--listing", arena, &options->listing_count);
    options->rules = TKS_GPU_RULES_0_1_6 + (unsigned)flag_number(arguments, "--rules", 0);
    options->llvm = flag_text(arguments, "--llvm");
    options->chip = flag_text(arguments, "--chip");
    return !arena->failed || fail_memory(error);
}

const struct family_cli gpu_cli = {.kind = TKS_TRACE_GPU, .flags = flags, .set_options = set_options};
