#include "apple/analysis/appearance.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

enum { CLASS_TRACE = 7, CLASS_KPERF = 0x25, SUBCLASS_SCHEDULER = 0x0140 };

enum kdebug_category kdebug_category_of(const struct kdebug_event *event)
{
    uint32_t id = event->pair->first.debugid;
    enum kdebug_role role = event->pair->signature->role;
    if (role == ROLE_BSD_CALL || role == ROLE_MACH_CALL)
        return kdebug_call_error(event) ? CATEGORY_FAILED_CALL
               : role == ROLE_BSD_CALL  ? CATEGORY_BSD_CALL
                                        : CATEGORY_MACH_CALL;
    if (role == ROLE_FAULT || role == ROLE_SAMPLE)
        return role == ROLE_FAULT ? CATEGORY_FAULT : CATEGORY_SAMPLE;
    if (role == ROLE_FAULT_ADDRESS || role == ROLE_IMAGE_PATH)
        return CATEGORY_PLUMBING;
    bool is_plumbing = id >> 24 == CLASS_TRACE || id >> 24 == CLASS_KPERF || id >> 16 == SUBCLASS_SCHEDULER;
    return is_plumbing ? CATEGORY_PLUMBING : CATEGORY_OTHER;
}

const char *kdebug_category_name(enum kdebug_category category)
{
    static const char *const names[] = {"BSD call", "Mach call",   "Failed call", "Page fault",
                                        "Sample",   "Other event", "Bookkeeping"};
    return names[category];
}

const char *kdebug_event_name(const tks_kdebug *pass, const struct kdebug_pair *pair, struct hex_text *spare)
{
    uint32_t id = pair->first.debugid & ~3u;
    const char *name = pair->signature->call ? pair->signature->call : kdebug_name_of(&pass->codes, id);
    if (!name)
        *spare = hex_text(id);
    return name ? name : spare->text;
}

const struct apple_frame *kdebug_sampled_frame(tks_kdebug *pass, const struct kdebug_event *event, size_t frame)
{
    const tks_kdebug_frame *at = &pass->decoder.frames.items[frame];
    const struct kdebug_image *image =
        at->has_image ? kdebug_images_find(&pass->decoder.images, kdebug_sampled_pid(event), at->address) : NULL;
    bool is_pc = frame == 0 || at[-1].in_kernel != at->in_kernel;
    return kdebug_frame_at(pass->namer, image, at->address, is_pc ? ADDRESS_EXACT : ADDRESS_OF_RETURN);
}

static bool push_frames(tks_kdebug *pass, const struct kdebug_event *event)
{
    for (size_t i = 0; i < pass->decoder.frames.count; i++)
        if (!namer_push(pass->namer, kdebug_sampled_frame(pass, event, i)))
            return false;
    return true;
}

const struct apple_stack *kdebug_sampled_stack(tks_kdebug *pass, const struct kdebug_event *event)
{
    return push_frames(pass, event) ? namer_take_stack(pass->namer) : NULL;
}

const struct apple_stack *kdebug_lend_sampled_stack(tks_kdebug *pass, const struct kdebug_event *event)
{
    return push_frames(pass, event) ? namer_lend_stack(pass->namer) : NULL;
}

const char *kdebug_sampled_process(const tks_kdebug *pass, const struct kdebug_event *event)
{
    const struct kdebug_process *process = id_map_get(&pass->threads.processes, (uint32_t)kdebug_sampled_pid(event));
    return process ? process->label : "unknown process";
}

struct kdebug_title kdebug_thread_title(const struct kdebug_thread *thread)
{
    struct kdebug_title title;
    const char *name = thread->name && thread->name[0] ? thread->name : thread->is_idle ? "idle" : "thread";
    snprintf(title.text, sizeof title.text, "%.128s %" PRIu64, name, thread->tid);
    return title;
}

static const struct kdebug_cpu *find_coprocessor(const tks_kdebug *pass, uint32_t cpu)
{
    for (size_t i = 0; i < pass->container.cpus.count; i++)
        if (pass->container.cpus.items[i].number == cpu && pass->container.cpus.items[i].is_coprocessor)
            return &pass->container.cpus.items[i];
    return NULL;
}

struct kdebug_title kdebug_cpu_title(const tks_kdebug *pass, uint32_t cpu)
{
    const struct kdebug_cpu *coprocessor = find_coprocessor(pass, cpu);
    const char *name = coprocessor ? coprocessor->name : "";
    struct kdebug_title title;
    snprintf(title.text, sizeof title.text, "CPU %" PRIu32 "%s%s", cpu, name[0] ? " " : "", name);
    return title;
}

bool kdebug_is_coprocessor(const tks_kdebug *pass, uint32_t cpu)
{
    return find_coprocessor(pass, cpu) != NULL;
}

bool kdebug_is_synthetic(const struct kdebug_value *machine)
{
    return text_starts(kdebug_text(kdebug_member(machine, "hw_model"), ""), "Synthetic");
}
