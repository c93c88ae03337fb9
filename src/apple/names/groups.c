#include "apple/names/groups.h"

const struct kdebug_group kdebug_groups[] = {
    {.name = "fs",
     .calls = "access access_extended chdir chmod chmod_extended chown chroot clonefileat exchangedata faccessat "
              "fchflagsat fchmodat fchownat fstatat fstatat64 getattrlist getattrlistat getxattr "
              "guarded_open_dprotected_np guarded_open_np lchown link linkat listxattr lstat lstat64 "
              "lstat64_extended lstat_extended mkdir mkdir_extended mkdirat mkfifo mkfifo_extended mkfifoat mknod "
              "mknodat mount open open_dprotected_np open_extended openat openat_dprotected_np openbyid_np "
              "pathconf readlink readlinkat removexattr rename renameat renameatx_np revoke rmdir searchfs "
              "setattrlist setattrlistat setxattr stat stat64 stat64_extended stat_extended statfs statfs64 "
              "symlink symlinkat truncate undelete unlink unlinkat unmount utimes"},
    {.name = "net",
     .calls = "accept bind connect connectx disconnectx getpeername getsockname getsockopt listen peeloff "
              "recvfrom recvmsg recvmsg_x sendfile sendmsg sendmsg_x sendto setsockopt shutdown socket "
              "socket_delegate socketpair"},
    {.name = "proc",
     .calls = "abort_with_payload execve exit fork kill pid_resume pid_suspend posix_spawn ptrace setpgid setsid "
              "terminate_with_payload vfork wait4 waitid"},
    {.name = "io",
     .calls = "close dup dup2 dup3 fchflags fchmod fchown fcntl fdatasync fgetattrlist fgetxattr fileport_makefd "
              "fileport_makeport flistxattr flock fremovexattr fsetattrlist fsetxattr fstat64 fstatfs fstatfs64 "
              "fsync ftruncate futimes getattrlistbulk getdirentries64 getdirentriesattr guarded_close_np "
              "guarded_pwrite_np guarded_write_np guarded_writev_np ioctl lseek pipe pipe2 pread preadv pwrite "
              "pwritev read readv sendfile write writev"},
    {.name = "mem",
     .calls = "madvise map_with_linking_np mincore minherit mlock mlockall mmap mprotect mremap_encrypted msync "
              "munlock munlockall munmap shared_region_check_np shared_region_map_and_slide_2_np "
              "shared_region_map_and_slide_np",
     .events = "MSC_kern_mach_vm_purgable_control_trap MSC_mach_vm_allocate_trap MSC_mach_vm_deallocate_trap "
               "MSC_mach_vm_map_trap MSC_mach_vm_protect_trap"},
    {.name = "signal",
     .calls = "disable_threadsignal kill pthread_kill pthread_sigmask sigaction sigaltstack sigpending "
              "sigprocmask sigreturn sigsuspend sigwait"},
    {.name = "cred",
     .calls = "audit_session_port csops csops_audittoken csrctl initgroups issetugid mac_syscall persona setauid "
              "setegid seteuid setgid setgroups setlogin setregid setreuid setuid task_inspect_for_pid "
              "task_read_for_pid",
     .events = "MSC_pid_for_task MSC_task_for_pid MSC_task_name_for_pid"},
    {.name = "sync",
     .calls = "kevent kevent64 kevent_id kevent_qos kqueue kqueue_workloop_ctl poll pselect psynch_cvbroad "
              "psynch_cvclrprepost psynch_cvsignal psynch_cvwait psynch_mutexdrop psynch_mutexwait select "
              "sem_close sem_open sem_post sem_trywait sem_unlink sem_wait semwait_signal ulock_wait ulock_wait2 "
              "ulock_wake workq_kernreturn",
     .events = "MSC_mach_wait_until MSC_semaphore_signal_trap MSC_semaphore_timedwait_trap MSC_semaphore_wait_trap"},
    {.name = "mach", .prefix = "MSC_"},
    {.name = "xpc", .prefix = "XPC_", .subclasses = {0x2900}},
    {.name = "dispatch", .prefix = "DISPATCH_", .subclasses = {0x2e02, 0x2e03}},
    /* That these two subclasses hold nothing else is a guess. */
    {.name = "runloop", .prefix = "CFRL_", .subclasses = {0x1413, 0x2112}},
    {.name = "disk", .subclasses = {0x0302}},
    {0},
};
