#include "apple/view/loader.h"

#include <inttypes.h>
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

struct model_place place_of_event(const struct loader *loader, const struct row *row)
{
    /* A thread that only does the kernel's bookkeeping, such as an idle one, has no track. */
    const struct lane *lane = row->lane->track ? row->lane : id_map_get(&loader->cpus, row->cpu);
    return (struct model_place){lane ? lane->track : NULL, loader_time(loader, row->start),
                                loader_time(loader, row->end)};
}

/* With all its digits, in a unit of 10^`decimals` nanoseconds. */
static double cell_time(struct out *text, int64_t nanoseconds, int decimals)
{
    char digits[32];
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;
    int length = snprintf(digits, sizeof digits, "%s%0*" PRIu64, nanoseconds < 0 ? "-" : "", decimals + 1, size);
    out_bytes(text, digits, (size_t)(length - decimals));
    out_char(text, '.');
    out_text(text, digits + length - decimals);
    return (double)nanoseconds;
}

double cell_start(const struct loader *loader, struct out *text, uint64_t timestamp)
{
    return cell_time(text, loader_time(loader, timestamp), 6);
}

double cell_duration(const struct loader *loader, struct out *text, uint64_t ticks)
{
    return cell_time(text, kdebug_nanoseconds_between(&loader->pass->clock, 0, ticks), 3);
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
