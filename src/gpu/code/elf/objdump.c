#include "gpu/code/elf/objdump.h"

#include "base/text.h"
#include "text/csv_read.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

/* Returns 0 or an errno. */
static int start(char *const arguments[], int output_descriptor, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int problem = posix_spawn_file_actions_init(&actions);
    if (problem)
        return problem;
    problem = posix_spawn_file_actions_adddup2(&actions, output_descriptor, STDOUT_FILENO);
    if (!problem)
        problem = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (!problem)
        problem = posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (!problem)
        problem = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static bool read_all(int descriptor, struct objdump_output *output)
{
    char piece[16384];
    for (ssize_t size; (size = read(descriptor, piece, sizeof piece)) != 0;)
        if (size < 0 ? errno != EINTR : !ARRAY_APPEND(&output->text, piece, (size_t)size))
            return false;
    return ARRAY_PUSH(&output->text, '\0');
}

static bool run_for_output(char *const arguments[], struct objdump_output *output, tks_error *error)
{
    int ends[2];
    if (pipe(ends) != 0)
        return fail_errno(error, "run", arguments[0]);
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = 0;
    int problem = start(arguments, ends[1], &child);
    close(ends[1]);
    bool read = !problem && read_all(ends[0], output);
    close(ends[0]);
    if (problem) {
        errno = problem;
        return fail_errno(error, "run", arguments[0]);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (!read)
        return fail_memory(error);
    return status == 0 || fail(error, TKS_ERROR_INPUT, "%s %s", arguments[0],
                               WIFSIGNALED(status) ? "crashed on it" : "cannot disassemble this chip");
}

/* A line is "<tab>text   // ADDRESS: WORD WORD <remark>". */
static bool parse_line(char *line, struct objdump_line *parsed)
{
    char *comment = strstr(line, "// "), *at;
    if (line[0] != '\t' || !comment)
        return false;
    *comment = '\0';
    *parsed = (struct objdump_line){.address = strtoull(comment + 3, &at, 16), .text = text_trim(line)};
    if (*at++ != ':')
        return false;
    for (; parsed->text[0] != '.' && at[0] == ' ' && strspn(at + 1, "0123456789ABCDEF") == 8; at += 9)
        parsed->size += 4;
    return true;
}

bool objdump_run(const char *program, const struct amdgpu_object *object, const struct amdgpu_chip *chip,
                 uint64_t start_address, uint64_t end, struct objdump_output *output, tks_error *error)
{
    const struct input *input = &object->image.input;
    if (!input_is_plain_file(input) || object->image.was_compressed)
        return fail(error, TKS_ERROR_INPUT,
                    "llvm-objdump cannot read a code object that is compressed or inside another file");
    char from[48], to[48], processor[48], file[4096];
    snprintf(from, sizeof from, "--start-address=%" PRIu64, start_address);
    snprintf(to, sizeof to, "--stop-address=%" PRIu64, end);
    snprintf(processor, sizeof processor, "--mcpu=%s", chip ? amdgpu_chip_llvm_name(chip) : "");
    /* A name that starts with '-' or '@' must not be taken for options. */
    snprintf(file, sizeof file, "%s%s", input->path[0] == '/' ? "" : "./", input->path);
    char *const arguments[] = {
        (char *)program, "--disassemble", "--disassemble-zeroes", from, to, file, chip ? processor : NULL, NULL};
    output->lines.count = output->text.count = 0;
    if (!run_for_output(arguments, output, error))
        return false;
    char *rest = output->text.items;
    for (char *line; (line = csv_next_line(&rest));) {
        struct objdump_line parsed;
        if (parse_line(line, &parsed) && !ARRAY_PUSH(&output->lines, parsed))
            return fail_memory(error);
    }
    return output->lines.count > 0 || fail(error, TKS_ERROR_INPUT, "%s printed no instructions", program);
}

const struct objdump_line *objdump_line_at(const struct objdump_output *output, uint64_t address)
{
    size_t at;
    PARTITION_POINT(at, output->lines.count, i, output->lines.items[i].address < address);
    return at < output->lines.count && output->lines.items[at].address == address ? &output->lines.items[at] : NULL;
}

void objdump_output_free(struct objdump_output *output)
{
    free(output->lines.items);
    free(output->text.items);
    *output = (struct objdump_output){0};
}
