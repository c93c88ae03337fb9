/* How each event is printed: the tables, and what they are compiled to.
 *
 * A template is text with fields. A field is {VALUE:FORM}, or {FORM} where the form finds its own data.
 *   VALUE  0 to 3: an argument of the first record; e0 to e3: of the last; wide: e1 and e2 as one 64-bit result
 *   FORM   one of `forms` in signature.c, or the name of a set in constants.c */
#ifndef APPLE_NAMES_SIGNATURE_H
#define APPLE_NAMES_SIGNATURE_H

#include "apple/names/constants.h"
#include "base/arena.h"

enum { KDEBUG_MACH_CALLS = 0x010c0000, KDEBUG_BSD_CALLS = 0x040c0000, KDEBUG_CALL_NUMBERS = 0x4000 };
enum { KDEBUG_DISK_IO = 0x03020000 };

/* What the decoder does with an event besides printing it. */
enum kdebug_role {
    ROLE_NONE,
    ROLE_BSD_CALL,
    ROLE_MACH_CALL,
    ROLE_LOST_EVENTS,
    ROLE_NEW_THREAD,
    ROLE_NEW_THREAD_PROCESS,
    ROLE_EXEC,
    ROLE_EXEC_NAME,
    ROLE_THREAD_END,
    ROLE_THREAD_PID,
    ROLE_FAULT,
    ROLE_FAULT_ADDRESS,
    ROLE_SAMPLE,
    ROLE_SAMPLED_THREAD,
    ROLE_USER_STACK,
    ROLE_USER_FRAMES,
    ROLE_KERNEL_STACK,
    ROLE_KERNEL_FRAMES,
    ROLE_LAUNCH,
    ROLE_MAP_IMAGE,
    ROLE_MAP_CACHE,
    ROLE_IMAGE_PATH,
    ROLE_UNMAP_IMAGE,
    /* From here on the records hold a string. */
    ROLE_LOOKUP,
    ROLE_GLOBAL_STRING,
    ROLE_THREAD_NAME,
    ROLE_OTHER_STRING,
};

/* Each table ends with a zeroed row. The extra ones hold what pykdebugparser does not print. */

struct kdebug_call {
    uint16_t number;
    const char *name;
    const char *arguments; /* a form for each, between spaces */
    const char *result;    /* a template; NULL if it never returns */
};

extern const struct kdebug_call kdebug_bsd_calls[], kdebug_extra_bsd_calls[], kdebug_mach_calls[],
    kdebug_extra_mach_calls[];

struct kdebug_event_kind {
    uint32_t id;
    enum kdebug_role role;
    const char *text; /* a template; NULL if it only informs other events */
};

extern const struct kdebug_event_kind kdebug_event_kinds[];
/* These serve every id from KDEBUG_DISK_IO on. */
extern const struct kdebug_event_kind kdebug_disk_io_kind, kdebug_disk_completion_kind;

enum kdebug_form {
    FORM_END,
    FORM_INT,
    FORM_UINT,
    FORM_I64,
    FORM_U64,
    FORM_HEX,
    FORM_HEX32,
    FORM_HIGH_HEX,
    FORM_BOOL,
    FORM_CAPITAL_BOOL,
    FORM_ENUM,
    FORM_FLAGS,
    FORM_ERRNO, /* if the call failed, it replaces the results that follow */
    FORM_OPEN,
    FORM_OPEN_AND_MODE,
    FORM_MODE,
    FORM_IOCTL,
    FORM_LEVEL,
    FORM_OPTION,
    FORM_SYNDROME,
    FORM_RUN_MODE,
    FORM_FAULT_ACCESS,
    FORM_FAULT_KIND,
    FORM_FAULT_RESULT,
    FORM_FRAME_COUNT,
    FORM_UUID,
    FORM_TID,
    FORM_ENDED_THREAD,
    FORM_STRING,
    FORM_STRING_ID,
    FORM_NAME,
    FORM_REQUEST_NAME, /* of the disk request that a completion answers */
    FORM_DEVICE,
    FORM_RAW_END,
    /* From here on the form prints one of the paths that the call looked up. */
    FORM_PATH,
    FORM_SECOND_PATH,
    FORM_LAST_PATH,
    FORM_PATH_IF_TWO,
    FORM_SPAWNED_PATH,
    FORM_FOUND_PATH,
};

enum { FIRST_END_VALUE = 4, WIDE_VALUE = 8, KDEBUG_TEXT_STEP = 16 };

/* Text, then a field. The text may be read in steps of KDEBUG_TEXT_STEP bytes. */
struct kdebug_piece {
    const char *text;
    uint8_t length, form, value;
    const struct kdebug_constants *constants;
};

struct kdebug_signature {
    enum kdebug_role role;
    const char *call;                  /* a system call's name, else NULL */
    const struct kdebug_piece *pieces; /* up to a FORM_END; NULL if it is not printed */
    const struct kdebug_piece *result; /* the same, for what follows a call's arguments */
    bool is_extra, never_returns, wants_paths;
    const char *prototype; /* from the trace, or NULL */
};

/* These return NULL when memory runs out or, by a slip in a table, a field is unknown. */
struct kdebug_signature *kdebug_compile_event(const struct kdebug_event_kind *kind, struct arena *arena);
struct kdebug_signature *kdebug_compile_call(const struct kdebug_call *call, enum kdebug_role role,
                                             struct arena *arena);

#endif
