/* Prints the BSD system calls of an Apple trace, each with its process.
 *
 *     cc system_calls.c $(pkg-config --cflags --libs tickscope) -o system_calls && ./system_calls FILE
 */
#include <tickscope/tickscope.h>

#include <stdio.h>

int main(int count, char **words)
{
    if (count != 2) {
        fprintf(stderr, "usage: system_calls FILE\n");
        return 2;
    }
    const uint64_t bsd_calls = 0x040c;
    tks_kdebug_options options = {.size = sizeof options, .all = true, .subclasses = &bsd_calls, .subclass_count = 1};
    tks_error error = {0};
    tks_kdebug *pass = tks_kdebug_open(words[1], &options, &error);
    const tks_kdebug_event *event;
    while (pass && tks_kdebug_next_event(pass, &event, &error) == TKS_OK && event) {
        int32_t pid;
        const char *process = tks_kdebug_process_of(pass, event->first->tid, &pid);
        printf("%s: %s\n", process ? process : "unknown", event->text);
    }
    tks_kdebug_close(pass);
    if (error.status != TKS_OK)
        fprintf(stderr, "error: %s\n", error.message);
    return error.status != TKS_OK;
}
