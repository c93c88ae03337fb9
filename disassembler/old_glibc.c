/* Debian compiled LLVM and the C++ runtime for glibc 2.36, and the packages that stand alone are linked against 2.28.
 * These two names are all that the older one lacks. The link fails if another is ever needed. */
#include <stdlib.h>

#ifdef __GLIBC__

#if !__GLIBC_PREREQ(2, 32)
/* Zero says that there may be other threads, which is always safe: reference counts are then atomic. */
char __libc_single_threaded = 0;
#endif

#if !__GLIBC_PREREQ(2, 35)
int _dl_find_object(void *address, void *result);

/* Only the unwinder asks this, when an exception is thrown. LLVM catches none and its callers are C, so an exception
 * ends the process whether or not its frames are found. */
int _dl_find_object(void *address, void *result)
{
    (void)address;
    (void)result;
    return -1;
}
#endif

#endif
