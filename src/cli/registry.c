#include "cli/registry.h"

#include "api/families.h"

#include <assert.h>

enum { MAX_COMMANDS = 128 };

static const struct command *commands[MAX_COMMANDS];
static size_t command_count;

static const struct family_cli *const clis[] = {
#ifdef TICKSCOPE_GPU
    &gpu_cli,
#endif
#ifdef TICKSCOPE_KDEBUG
    &apple_cli,
#endif
#ifdef TICKSCOPE_AIE
    &npu_cli,
#endif
    NULL,
};

const struct flag common_flags[] = {
    {"--threads", FLAG_NUMBER, "N", "use at most this many threads (default: one per processor)"},
    {"--strict", FLAG_SWITCH, NULL, "exit with status 1 after any warning"},
    {0},
};

static bool has_use(const struct command *command)
{
    if (!command->reads)
        return true;
    for (size_t i = 0; i < family_count(); i++)
        if (command->reads(family_at(i)))
            return true;
    return false;
}

void register_commands(const struct command *const *list)
{
    for (; list && *list; list++) {
        const struct command *command = *list;
        if (!has_use(command))
            continue;
        if (command->prepare)
            command->prepare();
        assert(command_count < MAX_COMMANDS);
        commands[command_count++] = command;
    }
}

void register_families(void)
{
    for (size_t i = 0; clis[i]; i++)
        register_commands(clis[i]->commands);
}

const struct command *command_at(size_t index)
{
    return index < command_count ? commands[index] : NULL;
}

bool is_command_group(const char *word)
{
    for (size_t i = 0; i < command_count; i++)
        if (command_starts_with(commands[i], word))
            return true;
    return false;
}

const struct family_cli *cli_of(const struct trace_family *family)
{
    for (size_t i = 0; clis[i]; i++)
        if (clis[i]->kind == family->kind)
            return clis[i];
    return NULL;
}

bool flag_group_at(const struct command *command, size_t index, struct flag_group *group)
{
    *group = (struct flag_group){0};
    if (index <= MAX_FLAG_GROUPS) {
        group->flags = index < MAX_FLAG_GROUPS ? command->flags[index] : common_flags;
        return true;
    }
    const struct trace_family *family = family_at(index - MAX_FLAG_GROUPS - 1);
    if (!family || !command->reads)
        return false;
    if (command->reads(family)) {
        const struct family_cli *cli = cli_of(family);
        *group = (struct flag_group){cli ? cli->flags : NULL, family};
    }
    return true;
}
