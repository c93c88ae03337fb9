#include "gpu/analysis/wait_replay.h"

#include <stdlib.h>
#include <string.h>

bool wait_replay_begin_wave(struct wait_replay *replay, size_t lane)
{
    if (!replay->links)
        replay->links = malloc(sizeof *replay->links * AMDGPU_COUNTER_COUNT * AMDGPU_MAX_OUTSTANDING);
    if (!replay->lanes[lane])
        replay->lanes[lane] = malloc(sizeof *replay->lanes[lane]);
    struct amdgpu_outstanding *outstanding = replay->lanes[lane];
    if (!replay->links || !outstanding)
        return false;
    memset(outstanding->counts, 0, sizeof outstanding->counts);
    return true;
}

void wait_replay_free(struct wait_replay *replay)
{
    for (size_t lane = 0; lane < TKS_GPU_LANES; lane++)
        free(replay->lanes[lane]);
    free(replay->links);
}

static void keep_link(void *user, const struct amdgpu_wait_link *link)
{
    struct wait_replay *replay = user;
    replay->links[replay->link_count++] = *link;
}

struct wait_links wait_replay_retire(struct wait_replay *replay, size_t lane, const struct wait_step *wait)
{
    replay->link_count = 0;
    amdgpu_outstanding_step(replay->lanes[lane], wait->use, wait->record, wait->instruction, keep_link, replay);
    return (struct wait_links){replay->links, replay->link_count};
}

unsigned wait_replay_in_flight(const struct wait_replay *replay, size_t lane, unsigned counters)
{
    unsigned count = 0;
    for (unsigned left = counters; left; left &= left - 1)
        count += replay->lanes[lane]->counts[__builtin_ctz(left)];
    return count;
}
