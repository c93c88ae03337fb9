/* Prints the instruction with the most latency in each dispatch of a thread trace.
 *
 *     cc hot_spots.c $(pkg-config --cflags --libs tickscope) -o hot_spots && ./hot_spots FOLDER
 */
#include <tickscope/tickscope.h>

#include <inttypes.h>
#include <stdio.h>

static void print_warning(void *user, const tks_warning *warning)
{
    (void)user;
    fprintf(stderr, "warning: %s [%s]\n", warning->message, warning->code);
}

static bool print_hottest(void *user, const tks_gpu_stats_table *table)
{
    (void)user;
    const tks_gpu_stats_row *hottest = NULL;
    for (size_t i = 0; i < table->row_count; i++)
        if (!hottest || table->rows[i].totals.latency > hottest->totals.latency)
            hottest = &table->rows[i];
    if (hottest)
        printf("dispatch %" PRIu64 ", %s: %" PRId64 " of %" PRId64 " cycles in %s\n", table->summary->dispatch->number,
               hottest->instruction->function->name, hottest->totals.latency, table->total.latency,
               hottest->instruction->text);
    return true;
}

int main(int count, char **words)
{
    if (count != 2) {
        fputs("usage: hot_spots PATH\n", stderr);
        return 2;
    }
    tks_error error;
    tks_options options = {.size = sizeof options, .on_warning = print_warning};
    tks_gpu_stats_request request = {.size = sizeof request, .by = TKS_GPU_BY_INSTRUCTION, .on_table = print_hottest};
    tks_trace *trace = tks_open(words[1], &options, &error);
    bool ok = trace && tks_gpu_stats(trace, &request, &error) == TKS_OK;
    if (!ok)
        fprintf(stderr, "error: %s\n", error.message);
    tks_close(trace);
    return ok ? 0 : 1;
}
