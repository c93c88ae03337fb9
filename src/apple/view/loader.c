#include "apple/view/loader.h"

#include <math.h>

int64_t loader_time(const struct loader *loader, uint64_t timestamp)
{
    const int64_t most = INT64_C(1) << 52;
    int64_t time = kdebug_nanoseconds_between(&loader->pass->clock, loader->origin, timestamp);
    return MAX(MIN(time, most), -most);
}

struct kdebug_title lane_name(const struct loader *loader, const struct lane *lane)
{
    return lane->thread ? kdebug_thread_title(lane->thread) : kdebug_cpu_title(loader->pass, lane->cpu);
}

const char *lane_process(const struct lane *lane)
{
    if (!lane->thread)
        return "";
    return lane->thread->process ? lane->thread->process->label : "unknown process";
}

double cell_count(struct out *text, uint64_t count)
{
    out_u64(text, count);
    return (double)count;
}

double cell_text(struct out *text, const char *content)
{
    out_printable(text, content);
    return NAN;
}
