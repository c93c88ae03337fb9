#include "npu/report/events/findings.h"

#include "npu/analysis/events/verdict.h"

static const double least_share = 0.05, medium_share = 0.1, high_share = 0.25;
/* Even a well-tuned kernel spends some cycles with neither a vector instruction nor a stall. */
static const double usual_scalar_share = 0.3;

struct subject {
    struct page *page;
    const struct event_summary *summary;
    const struct core_summary *core;
};

static const char *of_window(struct subject subject, int64_t cycles)
{
    return page_part(subject.page, cycles, subject.core->window.cycles);
}

static struct page_link link_to_role(struct subject subject, enum slot_role role, int64_t begin, int64_t end)
{
    unsigned lane = lane_of_role(subject.core->unit, role);
    return link_to_unit(subject.summary->capture, subject.core->unit, lane, begin, end);
}

/* Leads to a call of the main group, from the middle of the trace. */
static struct page_link link_to_typical_call(struct subject subject, enum slot_role role)
{
    const event_calls *calls = core_calls(subject.core);
    size_t group = subject.core->list.calls.count > 0 ? main_group(&subject.core->list) : 0;
    size_t index = calls->count / 2;
    while (calls->items[index].group != group)
        index = (index + 1) % calls->count;
    return link_to_role(subject, role, calls->items[index].begin, calls->items[index].end);
}

static struct page_link link_to_longest_wait(struct subject subject)
{
    struct lock_wait wait = subject.core->waits.longest;
    if (wait.end == wait.begin)
        return link_to_typical_call(subject, ROLE_LOCK_STALL);
    return link_to_role(subject, ROLE_LOCK_STALL, wait.begin, wait.end);
}

static int64_t pause_cycles(const struct core_summary *core)
{
    return budget_waiting(&core->window) - core_regular_waiting(core);
}

static int64_t lock_wait_cycles(const struct core_summary *core)
{
    return core->window.stalls[STALL_LOCK] - pause_cycles(core);
}

/* Cores that wait for different things need different advice, so each direction is a finding of its own. */
static int64_t input_wait_cycles(const struct core_summary *core)
{
    return core->waits_for == DIRECTION_INPUT ? lock_wait_cycles(core) : 0;
}

static int64_t output_wait_cycles(const struct core_summary *core)
{
    return core->waits_for == DIRECTION_OUTPUT ? lock_wait_cycles(core) : 0;
}

static int64_t other_wait_cycles(const struct core_summary *core)
{
    return core->waits_for == DIRECTION_UNKNOWN ? lock_wait_cycles(core) : 0;
}

/* Names the port that ends most of the waits, and says whether it has room to move more. */
static const char *port_evidence(struct subject subject)
{
    const struct core_summary *core = subject.core;
    const int64_t *by_slot = core->waits.by_slot;
    size_t slot = 0;
    for (size_t i = 1; i < EVENT_SLOTS; i++)
        slot = by_slot[i] > by_slot[slot] ? i : slot;
    if (2 * by_slot[slot] < lock_wait_cycles(core))
        return "";
    const struct slot_use *use =
        &subject.summary->units[core->unit - subject.summary->capture->units.items].slots[slot];
    return page_format(subject.page, " Most of that ends with a transfer on %s, which runs for %s of the time.",
                       page_slot(subject.page, &core->unit->slots[slot]),
                       of_window(subject, use->in_calls + use->between_calls));
}

static const char *wait_advice(const struct core_summary *core)
{
    if (core->waits_for == DIRECTION_INPUT)
        return "If the port runs nearly all the time, it is the limit: do more work for each byte with larger tiles, "
               "or feed the core through both of its input channels. If it does not, the data comes late: give the "
               "input's FIFO a depth of 2 or more, read from DDR in longer contiguous rows, and trace the tile that "
               "sends it.";
    if (core->waits_for == DIRECTION_OUTPUT)
        return "Give the output's FIFO a depth of 2 or more, and queue the transfer that drains it before those that "
               "feed the core. If the port runs nearly all the time, write less: accumulate in the core, or narrow "
               "the type.";
    return "To learn whether it lacks input or room for output, trace PORT_RUNNING for each DMA channel that the core "
           "uses, and give a design that selects those ports. A FIFO of depth 1 makes the core wait for every "
           "transfer.";
}

static void describe_lock_waits(struct subject subject, struct event_finding *finding)
{
    static const char *const titles[DIRECTIONS] = {"The core waits for buffers", "The core waits for input",
                                                   "The core waits for its output to drain"};
    const struct core_summary *core = subject.core;
    finding->title = titles[core->waits_for];
    finding->detail = page_format(subject.page, "It is stalled on a lock for %s of its time.%s",
                                  of_window(subject, lock_wait_cycles(core)), port_evidence(subject));
    finding->advice = wait_advice(core);
    finding->link = link_to_longest_wait(subject);
}

static void describe_pause(struct subject subject, struct event_finding *finding)
{
    const struct core_summary *core = subject.core;
    const char *way = port_direction_name(core->waits.longest.direction);
    finding->title = "One long pause stops the core";
    finding->detail =
        page_format(subject.page,
                    "From cycle %s it waits for %s for %s, which is %s of its time. Calls otherwise start every %s "
                    "cycles.",
                    page_number(subject.page, core->waits.longest.begin), way ? way : "a lock",
                    page_cycles(subject.page, subject.summary->capture, pause_cycles(core)),
                    of_window(subject, pause_cycles(core)), page_number(subject.page, core->list.periods.median));
    finding->advice = "Such a pause comes from outside the core. If it lies between two runs, it is the host's time. "
                      "Within a run, queue the next transfers before the runtime sequence waits for the earlier ones "
                      "(dma_wait, dma_await_task).";
    finding->link = link_to_longest_wait(subject);
}

static int64_t stream_wait_cycles(const struct core_summary *core)
{
    return core->window.stalls[STALL_STREAM];
}

static void describe_stream_waits(struct subject subject, struct event_finding *finding)
{
    finding->title = "The core waits on a stream";
    finding->detail = page_format(subject.page, "It is stalled reading or writing a stream for %s of its time.",
                                  of_window(subject, stream_wait_cycles(subject.core)));
    finding->advice = "A stream moves one word a cycle and holds only a few. Move the data by DMA into double buffers, "
                      "or speed up the core at the other end.";
    finding->link = link_to_typical_call(subject, ROLE_STREAM_STALL);
}

static int64_t cascade_wait_cycles(const struct core_summary *core)
{
    return core->window.stalls[STALL_CASCADE];
}

static void describe_cascade_waits(struct subject subject, struct event_finding *finding)
{
    finding->title = "The core waits on the cascade";
    finding->detail = page_format(subject.page, "It is stalled on its neighbour for %s of its time.",
                                  of_window(subject, cascade_wait_cycles(subject.core)));
    finding->advice = "A cascade runs at the pace of its slowest core. Give each core of the chain the same work for "
                      "each transfer, and look at the one that stalls least.";
    finding->link = link_to_typical_call(subject, ROLE_CASCADE_STALL);
}

static int64_t memory_stall_cycles(const struct core_summary *core)
{
    return core->window.stalls[STALL_MEMORY];
}

static const char *bank_evidence(struct subject subject)
{
    const struct unit_summary *memory = memory_module_of(subject.summary, subject.core);
    const char *event = NULL;
    int64_t most = 0;
    for (size_t slot = 0; memory && slot < EVENT_SLOTS; slot++) {
        if (memory->unit->slots[slot].role == ROLE_BANK_CONFLICT && memory->slots[slot].cycles > most) {
            event = memory->unit->slots[slot].event;
            most = memory->slots[slot].cycles;
        }
    }
    if (!event)
        return "";
    return page_format(subject.page, " The memory module has most conflicts in %s: %s cycles.", event,
                       page_number(subject.page, most));
}

static void describe_memory_stalls(struct subject subject, struct event_finding *finding)
{
    const struct core_summary *core = subject.core;
    int64_t stalls = core->in_calls.stalls[STALL_MEMORY];
    const char *transfers = "";
    if (core->calls_with_port > 0)
        transfers = page_format(subject.page, " A traced port runs in %s of those cycles, and in %s of all others.",
                                page_part(subject.page, core->memory_stalls_with_port, stalls),
                                page_part(subject.page, core->calls_with_port - core->memory_stalls_with_port,
                                          core->in_calls.cycles - stalls));
    finding->title = "Accesses to one memory bank collide";
    finding->detail = page_format(subject.page, "Memory stalls take %s of the core's time.%s%s",
                                  of_window(subject, memory_stall_cycles(core)), transfers, bank_evidence(subject));
    double with_port = share_of_cycles(core->memory_stalls_with_port, stalls);
    double usual = share_of_cycles(core->calls_with_port, core->in_calls.cycles);
    bool follow_transfers = with_port >= 0.5 && with_port >= 1.5 * usual;
    finding->advice = follow_transfers
                          ? "The stalls come with the transfers, so the DMA is likely to share a bank with the kernel. "
                            "Put the two halves of each double buffer in different banks."
                          : "Put the buffers that the kernel accesses in one cycle, and its stack, in different banks: "
                            "use bank-aware allocation, or set each buffer's mem_bank. Keep the halves of a double "
                            "buffer apart too.";
    finding->link = link_to_typical_call(subject, ROLE_MEMORY_STALL);
}

static int64_t scalar_cycles(const struct core_summary *core)
{
    const struct cycle_budget *calls = &core->in_calls;
    bool is_known = calls->vector >= 0 && core->window.stalls[STALL_LOCK] >= 0;
    return is_known && share_of_cycles(calls->other, calls->cycles) > usual_scalar_share ? calls->other : 0;
}

static void describe_scalar_cycles(struct subject subject, struct event_finding *finding)
{
    const struct cycle_budget *calls = &subject.core->in_calls;
    struct page *page = subject.page;
    bool has_vectors = calls->vector > 0;
    finding->title = has_vectors ? "The vector unit is often idle" : "The kernel does not use the vector unit";
    finding->detail =
        page_format(page, "Vector instructions issue in %s of the cycles %s. In %s there is neither one nor a %sstall.",
                    page_part(page, calls->vector, calls->cycles),
                    subject.core->list.calls.count > 0 ? "of the calls" : "in which the core is active",
                    page_part(page, calls->other, calls->cycles), calls->stalls[STALL_MEMORY] < 0 ? "traced " : "");
    finding->advice =
        has_vectors ? "Those cycles go to loads, stores, scalar code, and filling and draining loops. Let the compiler "
                      "pipeline the inner loop (restrict pointers, a known least trip count), make that loop longer, "
                      "and reuse each loaded vector in several operations."
                    : "Write its inner loop with the vector types of the AIE API, such as aie::vector and aie::mmul.";
    finding->link = link_to_typical_call(subject, ROLE_VECTOR);
}

static int64_t unmarked_cycles(const struct core_summary *core)
{
    return core->window.stalls[STALL_LOCK] < 0 ? 0 : core->between.cycles - budget_stalled(&core->between);
}

static void describe_unmarked_cycles(struct subject subject, struct event_finding *finding)
{
    const struct core_summary *core = subject.core;
    finding->title = "Code between the calls takes time";
    finding->detail =
        page_format(subject.page, "The core runs outside its calls for %s of its time: %s cycles for each call.",
                    of_window(subject, unmarked_cycles(core)),
                    page_number(subject.page, unmarked_cycles(core) / (int64_t)core->list.gaps.count));
    finding->advice = "That is the loop around the kernel, with its locks, and any kernel without event0() and "
                      "event1(). Do more work in each call, so that there are fewer of them.";
    finding->link = link_to_typical_call(subject, ROLE_KERNEL_END);
}

static const struct rule {
    const char *code;
    int64_t (*cycles)(const struct core_summary *core);
    void (*describe)(struct subject subject, struct event_finding *finding);
} rules[] = {
    {"lock_waits", input_wait_cycles, describe_lock_waits},
    {"lock_waits", output_wait_cycles, describe_lock_waits},
    {"lock_waits", other_wait_cycles, describe_lock_waits},
    {"pause", pause_cycles, describe_pause},
    {"stream_waits", stream_wait_cycles, describe_stream_waits},
    {"cascade_waits", cascade_wait_cycles, describe_cascade_waits},
    {"memory_stalls", memory_stall_cycles, describe_memory_stalls},
    {"low_vector_use", scalar_cycles, describe_scalar_cycles},
    {"between_calls", unmarked_cycles, describe_unmarked_cycles},
};
_Static_assert(COUNT_OF(rules) <= MAX_EVENT_FINDINGS, "each rule may give a finding");

static int by_share(const void *a, const void *b)
{
    const struct event_finding *first = a, *second = b;
    return first->share != second->share ? COMPARE(second->share, first->share) : strcmp(first->title, second->title);
}

static const char *severity_of(double share)
{
    if (share >= high_share)
        return "high";
    return share >= medium_share ? "medium" : "low";
}

size_t find_event_findings(struct page *page, const struct event_summary *summary,
                           struct event_finding findings[MAX_EVENT_FINDINGS])
{
    size_t count = 0;
    for (const struct rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        struct event_finding finding = {.code = rule->code};
        for (size_t i = 0; i < summary->cores.count; i++) {
            const struct core_summary *core = &summary->cores.items[i];
            double share = share_of_cycles(rule->cycles(core), core->window.cycles);
            finding.core_count += share >= least_share;
            if (share >= least_share && share > finding.share) {
                finding.core = core;
                finding.share = share;
            }
        }
        if (!finding.core)
            continue;
        finding.severity = severity_of(finding.share);
        rule->describe((struct subject){page, summary, finding.core}, &finding);
        findings[count++] = finding;
    }
    array_sort(findings, count, sizeof *findings, by_share);
    return count;
}

void page_finding_title(struct page *page, const struct event_finding *finding, size_t number)
{
    struct page_block *title =
        page_add(page, PAGE_FINDING, "%zu. %s (%s)", number, finding->title, page_percent(page, finding->share));
    title->tone = finding->severity;
    title->link = finding->link;
}

const char *page_finding_core(struct page *page, const struct event_finding *finding)
{
    const char *rank = finding->core_count > 1 ? page_format(page, ", the worst of %zu", finding->core_count) : "";
    return page_format(page, "Core %s%s", page_tile(page, finding->core->place), rank);
}
