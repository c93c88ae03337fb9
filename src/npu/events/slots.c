#include "npu/events/slots.h"

#include "base/array.h"
#include "base/text.h"

#include <fnmatch.h>

static const struct {
    const char *pattern;
    enum slot_role role;
} roles[] = {
    {"NONE", ROLE_UNUSED},
    {"INSTR_EVENT_0", ROLE_KERNEL_BEGIN},
    {"INSTR_EVENT_1", ROLE_KERNEL_END},
    {"INSTR_CALL", ROLE_FUNCTION_CALL},
    {"INSTR_RETURN", ROLE_FUNCTION_RETURN},
    {"INSTR_VECTOR", ROLE_VECTOR},
    {"MEMORY_STALL", ROLE_MEMORY_STALL},
    {"STREAM_STALL", ROLE_STREAM_STALL},
    {"CASCADE_STALL", ROLE_CASCADE_STALL},
    {"LOCK_STALL", ROLE_LOCK_STALL},
    {"CONFLICT_DM_BANK_*", ROLE_BANK_CONFLICT},
    {"GROUP_MEMORY_CONFLICT", ROLE_BANK_CONFLICT},
    {"*PORT_RUNNING_?", ROLE_PORT_RUNNING},
    {"*_STREAM_STARVATION", ROLE_INPUT_STARVED},
    {"*_STREAM_BACKPRESSURE", ROLE_OUTPUT_BLOCKED},
};

int event_port_number(const char *event)
{
    return fnmatch("*PORT_*_[0-7]", event, 0) == 0 ? event[strlen(event) - 1] - '0' : -1;
}

enum slot_role event_role(const char *event, enum port_direction direction)
{
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (fnmatch(roles[i].pattern, event, 0) == 0)
            return roles[i].role;
    if (direction == DIRECTION_OUTPUT && strstr(event, "PORT_STALLED_"))
        return ROLE_OUTPUT_BLOCKED;
    return ROLE_OTHER;
}

const char *port_direction_name(enum port_direction direction)
{
    static const char *const names[] = {[DIRECTION_INPUT] = "input", [DIRECTION_OUTPUT] = "output"};
    return names[direction];
}
