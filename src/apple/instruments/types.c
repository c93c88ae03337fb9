#include "apple/instruments/types.h"

#include "base/array.h"
#include "base/text.h"

#include <ctype.h>

enum { WIDE = 1, GUESSED = 2, MAX_NAME_BYTES = 80 };

/* Names are in lower case without dashes, with a space on each side. The XML has other names for some types. */
static const struct {
    const char *names;
    enum type_form form;
    unsigned flags;
    const char *unit;
} types[] = {
    {" starttime sampletimestamp sampletime recordedeventtimestamp eventtime modelerclock ", TYPE_TIME, WIDE, NULL},
    {" duration durationoncpu durationoncore durationwaiting timesampleweight weight cycleweight threadid tid "
     "prototypevalue uint64 kdebugstringid ossignpostidentifier ",
     TYPE_NUMBER, WIDE, NULL},
    {" cpucore core processid pid boolean kdebugclass kdebugsubclass kdebugcode kdebugfunction kdebugfunc layoutid "
     "containmentlayoutid timesample timesamplekind ",
     TYPE_NUMBER, 0, NULL},
    {" schedulingpriority schedpriority filedescriptor genericuint32 uint32 errnovalue tablerownumber machport ",
     TYPE_NUMBER, GUESSED, NULL},
    {" systemcallreturncode syscallreturn ", TYPE_NUMBER, WIDE | GUESSED, NULL},
    {" sizeinbytes disksizeinbytes networksizeinbytes ", TYPE_NUMBER, WIDE | GUESSED, "bytes"},
    {" sizeinpages ", TYPE_NUMBER, WIDE | GUESSED, "pages"},
    {" eventcount samplecount pmccounter pmcevent ", TYPE_NUMBER, WIDE | GUESSED, "events"},
    {" kdebugargument kdebugarg ", TYPE_WORD, WIDE, NULL},
    {" systemcallargument syscallarg registercontents registercontent ", TYPE_WORD, WIDE | GUESSED, NULL},
    {" virtualmemoryaddress address textsegmentaddress textaddress ", TYPE_ADDRESS, WIDE, NULL},
    {" vfsvnode unsignedintegerhexlowercase ", TYPE_ADDRESS, WIDE | GUESSED, NULL},
    {" framespersecond fps ", TYPE_FIXED_POINT, WIDE, "frames a second"},
    {" percentage percent ", TYPE_FIXED_POINT, WIDE, "%"},
    {" systemcpupercentage systemcpupercent ", TYPE_FIXED_POINT, WIDE | GUESSED, "%"},
    {" threadstate prototypestring string rawstring signpostname applicationperiod appperiod thermalstate "
     "narrativetext "
     "oslogevent eventtype oslogsubsystem subsystem oslogcategory category oslogformatstring formatstring eventconcept "
     "regionofinterestclass regionofinterestkind regionofinterestscope prototypeevent ",
     TYPE_STRING, 0, NULL},
    {" filepath syscall hangtype diskiooperation cpustate schedulingevent dyldactivity ", TYPE_STRING, GUESSED, NULL},
    {" threadname ", TYPE_THREAD_NAME, WIDE, NULL},
    {" narrativeentry narrative oslogmetadata any ", TYPE_MESSAGE, 0, NULL},
    {" formattedlabel ", TYPE_MESSAGE, GUESSED, NULL},
    {" uuid ", TYPE_UUID, GUESSED, NULL},
    {" textsymbol ", TYPE_SYMBOL, 0, NULL},
    {" returnlocation textlocation ", TYPE_LOCATION, WIDE | GUESSED, NULL},
    {" thread ", TYPE_THREAD, 0, NULL},
    {" process ", TYPE_PROCESS, 0, NULL},
    {" backtrace ", TYPE_BACKTRACE, 0, NULL},
    {" taggedbacktrace ", TYPE_TAGGED_BACKTRACE, 0, NULL},
    {" coreprofilecallstack kperfbt ", TYPE_CALLSTACK, 0, NULL},
    {" devicesession ", TYPE_PRIVATE, 0, NULL},
};

struct engineering_type engineering_type_named(const char *name)
{
    size_t length = strlen(name);
    if (text_starts(name, "XR") && length > strlen("XRTypeID") &&
        text_equal(name + length - strlen("TypeID"), "TypeID")) {
        name += strlen("XR");
        length -= strlen("XRTypeID");
    }
    char key[MAX_NAME_BYTES + 3] = " ";
    size_t used = 1;
    for (size_t i = 0; i < MIN(length, MAX_NAME_BYTES); i++)
        if (isalnum((unsigned char)name[i]))
            key[used++] = (char)tolower((unsigned char)name[i]);
    key[used] = ' ';
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strstr(types[i].names, key))
            return (struct engineering_type){types[i].form, types[i].unit, types[i].flags & WIDE,
                                             types[i].flags & GUESSED};
    bool sounds_like_text = text_ends_any_case(key, "name ") || text_ends_any_case(key, "string ");
    return (struct engineering_type){sounds_like_text ? TYPE_STRING : TYPE_UNKNOWN, .is_guessed = sounds_like_text};
}
