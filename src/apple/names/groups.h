/* The groups of events that one flag chooses, as pykdebugparser has them. */
#ifndef APPLE_NAMES_GROUPS_H
#define APPLE_NAMES_GROUPS_H

#include <stdint.h>

enum { KDEBUG_GROUP_SUBCLASSES = 2 };

struct kdebug_group {
    const char *name;
    const char *calls;  /* BSD calls, between spaces; each stands for its variants too. May be NULL */
    const char *events; /* event names, between spaces. May be NULL */
    const char *prefix; /* of the names of further events. May be NULL */
    /* Few events of the system's libraries have a built-in name, so these are taken whole. 0 is none. */
    uint16_t subclasses[KDEBUG_GROUP_SUBCLASSES];
};

/* Ends with a zeroed row. */
extern const struct kdebug_group kdebug_groups[];

#endif
