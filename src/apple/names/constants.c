/* Darwin's constants, which are not the host's. Flags are listed in the order in which they are printed. */
#include "apple/names/constants.h"

#include "base/array.h"

#include <string.h>

// clang-format off
static const struct kdebug_constant error_names[] = {
    {-2, "EJUSTRETURN"}, {-1, "ERESTART"}, {1, "EPERM"}, {2, "ENOENT"}, {3, "ESRCH"}, {4, "EINTR"}, {5, "EIO"},
    {6, "ENXIO"}, {7, "E2BIG"}, {8, "ENOEXEC"}, {9, "EBADF"}, {10, "ECHILD"}, {11, "EDEADLK"}, {12, "ENOMEM"},
    {13, "EACCES"}, {14, "EFAULT"}, {15, "ENOTBLK"}, {16, "EBUSY"}, {17, "EEXIST"}, {18, "EXDEV"}, {19, "ENODEV"},
    {20, "ENOTDIR"}, {21, "EISDIR"}, {22, "EINVAL"}, {23, "ENFILE"}, {24, "EMFILE"}, {25, "ENOTTY"}, {26, "ETXTBSY"},
    {27, "EFBIG"}, {28, "ENOSPC"}, {29, "ESPIPE"}, {30, "EROFS"}, {31, "EMLINK"}, {32, "EPIPE"}, {33, "EDOM"},
    {34, "ERANGE"}, {35, "EAGAIN"}, {36, "EINPROGRESS"}, {37, "EALREADY"}, {38, "ENOTSOCK"}, {39, "EDESTADDRREQ"},
    {40, "EMSGSIZE"}, {41, "EPROTOTYPE"}, {42, "ENOPROTOOPT"}, {43, "EPROTONOSUPPORT"}, {44, "ESOCKTNOSUPPORT"},
    {45, "ENOTSUP"}, {46, "EPFNOSUPPORT"}, {47, "EAFNOSUPPORT"}, {48, "EADDRINUSE"}, {49, "EADDRNOTAVAIL"},
    {50, "ENETDOWN"}, {51, "ENETUNREACH"}, {52, "ENETRESET"}, {53, "ECONNABORTED"}, {54, "ECONNRESET"}, {55, "ENOBUFS"},
    {56, "EISCONN"}, {57, "ENOTCONN"}, {58, "ESHUTDOWN"}, {59, "ETOOMANYREFS"}, {60, "ETIMEDOUT"}, {61, "ECONNREFUSED"},
    {62, "ELOOP"}, {63, "ENAMETOOLONG"}, {64, "EHOSTDOWN"}, {65, "EHOSTUNREACH"}, {66, "ENOTEMPTY"}, {67, "EPROCLIM"},
    {68, "EUSERS"}, {69, "EDQUOT"}, {70, "ESTALE"}, {71, "EREMOTE"}, {72, "EBADRPC"}, {73, "ERPCMISMATCH"},
    {74, "EPROGUNAVAIL"}, {75, "EPROGMISMATCH"}, {76, "EPROCUNAVAIL"}, {77, "ENOLCK"}, {78, "ENOSYS"}, {79, "EFTYPE"},
    {80, "EAUTH"}, {81, "ENEEDAUTH"}, {82, "EPWROFF"}, {83, "EDEVERR"}, {84, "EOVERFLOW"}, {85, "EBADEXEC"},
    {86, "EBADARCH"}, {87, "ESHLIBVERS"}, {88, "EBADMACHO"}, {89, "ECANCELED"}, {90, "EIDRM"}, {91, "ENOMSG"},
    {92, "EILSEQ"}, {93, "ENOATTR"}, {94, "EBADMSG"}, {95, "EMULTIHOP"}, {96, "ENODATA"}, {97, "ENOLINK"},
    {98, "ENOSR"}, {99, "ENOSTR"}, {100, "EPROTO"}, {101, "ETIME"}, {102, "EOPNOTSUPP"}, {103, "ENOPOLICY"},
    {104, "ENOTRECOVERABLE"}, {105, "EOWNERDEAD"}, {106, "EQFULL"}, {0x100, "ECVCERORR"}, {0x200, "ECVPERORR"},
};
static const struct kdebug_constant signal_names[] = {
    {1, "SIGHUP"}, {2, "SIGINT"}, {3, "SIGQUIT"}, {4, "SIGILL"}, {5, "SIGTRAP"}, {6, "SIGABRT"}, {7, "SIGEMT"},
    {8, "SIGFPE"}, {9, "SIGKILL"}, {10, "SIGBUS"}, {11, "SIGSEGV"}, {12, "SIGSYS"}, {13, "SIGPIPE"}, {14, "SIGALRM"},
    {15, "SIGTERM"}, {16, "SIGURG"}, {17, "SIGSTOP"}, {18, "SIGTSTP"}, {19, "SIGCONT"}, {20, "SIGCHLD"},
    {21, "SIGTTIN"}, {22, "SIGTTOU"}, {23, "SIGIO"}, {24, "SIGXCPU"}, {25, "SIGXFSZ"}, {26, "SIGVTALRM"},
    {27, "SIGPROF"}, {28, "SIGWINCH"}, {29, "SIGINFO"}, {30, "SIGUSR1"}, {31, "SIGUSR2"},
};
static const struct kdebug_constant family_names[] = {
    {0, "AF_UNSPEC"}, {1, "AF_UNIX"}, {2, "AF_INET"}, {3, "AF_IMPLINK"}, {4, "AF_PUP"}, {5, "AF_CHAOS"}, {6, "AF_NS"},
    {7, "AF_ISO"}, {8, "AF_ECMA"}, {9, "AF_DATAKIT"}, {10, "AF_CCITT"}, {11, "AF_SNA"}, {12, "AF_DECnet"},
    {13, "AF_DLI"}, {14, "AF_LAT"}, {15, "AF_HYLINK"}, {16, "AF_APPLETALK"}, {17, "AF_ROUTE"}, {18, "AF_LINK"},
    {20, "AF_COIP"}, {21, "AF_CNT"}, {23, "AF_IPX"}, {24, "AF_SIP"}, {27, "AF_NDRV"}, {28, "AF_ISDN"}, {30, "AF_INET6"},
    {31, "AF_NATM"}, {32, "AF_SYSTEM"}, {33, "AF_NETBIOS"}, {34, "AF_PPP"}, {36, "AF_RESERVED_36"},
    {37, "AF_IEEE80211"}, {38, "AF_UTUN"}, {39, "AF_MULTIPATH"}, {40, "AF_VSOCK"},
};
static const struct kdebug_constant socket_type_names[] = {
    {1, "SOCK_STREAM"}, {2, "SOCK_DGRAM"}, {3, "SOCK_RAW"}, {4, "SOCK_RDM"}, {5, "SOCK_SEQPACKET"},
};
static const struct kdebug_constant socket_option_names[] = {
    {1, "SO_DEBUG"}, {2, "SO_ACCEPTCONN"}, {4, "SO_REUSEADDR"}, {8, "SO_KEEPALIVE"}, {16, "SO_DONTROUTE"},
    {32, "SO_BROADCAST"}, {64, "SO_USELOOPBACK"}, {128, "SO_LINGER"}, {0x100, "SO_OOBINLINE"}, {0x200, "SO_REUSEPORT"},
    {0x400, "SO_TIMESTAMP"}, {0x800, "SO_TIMESTAMP_MONOTONIC"}, {0x1000, "SO_ACCEPTFILTER"}, {0x1001, "SO_SNDBUF"},
    {0x1002, "SO_RCVBUF"}, {0x1003, "SO_SNDLOWAT"}, {0x1004, "SO_RCVLOWAT"}, {0x1005, "SO_SNDTIMEO"},
    {0x1006, "SO_RCVTIMEO"}, {0x1007, "SO_ERROR"}, {0x1008, "SO_TYPE"}, {0x1010, "SO_LABEL"}, {0x1011, "SO_PEERLABEL"},
    {0x1020, "SO_NREAD"}, {0x1021, "SO_NKE"}, {0x1022, "SO_NOSIGPIPE"}, {0x1023, "SO_NOADDRERR"}, {0x1024, "SO_NWRITE"},
    {0x1025, "SO_REUSESHAREUID"}, {0x1026, "SO_NOTIFYCONFLICT"}, {0x1027, "SO_UPCALLCLOSEWAIT"},
    {0x1080, "SO_LINGER_SEC"}, {0x1081, "SO_RESTRICTIONS"}, {0x1082, "SO_RANDOMPORT"}, {0x1083, "SO_NP_EXTENSIONS"},
    {0x1085, "SO_EXECPATH"}, {0x1086, "SO_TRAFFIC_CLASS"}, {0x1087, "SO_RECV_TRAFFIC_CLASS"},
    {0x1088, "SO_TRAFFIC_CLASS_DBG"}, {0x1089, "SO_OPTION_UNUSED_0"}, {0x1090, "SO_PRIVILEGED_TRAFFIC_CLASS"},
    {0x1091, "SO_DEFUNCTIT"}, {0x1100, "SO_DEFUNCTOK"}, {0x1101, "SO_ISDEFUNCT"}, {0x1102, "SO_OPPORTUNISTIC"},
    {0x1103, "SO_FLUSH"}, {0x1104, "SO_RECV_ANYIF"}, {0x1105, "SO_TRAFFIC_MGT_BACKGROUND"},
    {0x1106, "SO_FLOW_DIVERT_TOKEN"}, {0x1107, "SO_DELEGATED"}, {0x1108, "SO_DELEGATED_UUID"},
    {0x1109, "SO_NECP_ATTRIBUTES"}, {0x1110, "SO_CFIL_SOCK_ID"}, {0x1111, "SO_NECP_CLIENTUUID"},
    {0x1112, "SO_NUMRCVPKT"}, {0x1113, "SO_AWDL_UNRESTRICTED"}, {0x1114, "SO_EXTENDED_BK_IDLE"},
    {0x1115, "SO_MARK_CELLFALLBACK"}, {0x1116, "SO_NET_SERVICE_TYPE"}, {0x1117, "SO_QOSMARKING_POLICY_OVERRIDE"},
    {0x1118, "SO_INTCOPROC_ALLOW"}, {0x1119, "SO_NETSVC_MARKING_LEVEL"}, {0x1120, "SO_NECP_LISTENUUID"},
    {0x1122, "SO_MPKL_SEND_INFO"}, {0x1123, "SO_STATISTICS_EVENT"}, {0x1124, "SO_WANT_KEV_SOCKET_CLOSED"},
    {0x1125, "SO_MARK_KNOWN_TRACKER"}, {0x1126, "SO_MARK_KNOWN_TRACKER_NON_APP_INITIATED"},
    {0x1127, "SO_MARK_WAKE_PKT"}, {0x1128, "SO_RECV_WAKE_PKT"}, {0x1129, "SO_MARK_APPROVED_APP_DOMAIN"},
    {0x1130, "SO_FALLBACK_MODE"}, {0x1131, "SO_RESOLVER_SIGNATURE"}, {0x1132, "SO_MARK_CELLFALLBACK_UUID"},
    {0x1133, "SO_APPLICATION_ID"}, {0x1134, "SO_BINDTODEVICE"}, {0x1135, "SO_MARK_DOMAIN_INFO_SILENT"},
    {0x2000, "SO_DONTTRUNC"}, {0x4000, "SO_WANTMORE"}, {0x8000, "SO_WANTOOBFLAG"}, {0x10000, "SO_NOWAKEFROMSLEEP"},
    {0x20000, "SO_NOAPNFALLBK"}, {0x40000, "SO_TIMESTAMP_CONTINUOUS"},
};
static const struct kdebug_constant fcntl_names[] = {
    {0, "F_DUPFD"}, {1, "F_GETFD"}, {2, "F_SETFD"}, {3, "F_GETFL"}, {4, "F_SETFL"}, {5, "F_GETOWN"}, {6, "F_SETOWN"},
    {7, "F_GETLK"}, {8, "F_SETLK"}, {9, "F_SETLKW"}, {10, "F_SETLKWTIMEOUT"}, {40, "F_FLUSH_DATA"}, {41, "F_CHKCLEAN"},
    {42, "F_PREALLOCATE"}, {43, "F_SETSIZE"}, {44, "F_RDADVISE"}, {45, "F_RDAHEAD"}, {48, "F_NOCACHE"},
    {49, "F_LOG2PHYS"}, {50, "F_GETPATH"}, {51, "F_FULLFSYNC"}, {52, "F_PATHPKG_CHECK"}, {53, "F_FREEZE_FS"},
    {54, "F_THAW_FS"}, {55, "F_GLOBAL_NOCACHE"}, {56, "F_OPENFROM"}, {57, "F_UNLINKFROM"}, {58, "F_CHECK_OPENEVT"},
    {59, "F_ADDSIGS"}, {60, "F_MARKDEPENDENCY"}, {61, "F_ADDFILESIGS"}, {62, "F_NODIRECT"},
    {63, "F_GETPROTECTIONCLASS"}, {64, "F_SETPROTECTIONCLASS"}, {65, "F_LOG2PHYS_EXT"}, {66, "F_GETLKPID"},
    {67, "F_DUPFD_CLOEXEC"}, {68, "F_SETSTATICCONTENT"}, {69, "F_MOVEDATAEXTENTS"}, {70, "F_SETBACKINGSTORE"},
    {71, "F_GETPATH_MTMINFO"}, {72, "F_GETCODEDIR"}, {73, "F_SETNOSIGPIPE"}, {74, "F_GETNOSIGPIPE"},
    {75, "F_TRANSCODEKEY"}, {76, "F_SINGLE_WRITER"}, {77, "F_GETPROTECTIONLEVEL"}, {78, "F_FINDSIGS"},
    {79, "F_GETDEFAULTPROTLEVEL"}, {80, "F_MAKECOMPRESSED"}, {81, "F_SET_GREEDY_MODE"}, {82, "F_SETIOTYPE"},
    {83, "F_ADDFILESIGS_FOR_DYLD_SIM"}, {84, "F_RECYCLE"}, {85, "F_BARRIERFSYNC"}, {90, "F_OFD_SETLK"},
    {91, "F_OFD_SETLKW"}, {92, "F_OFD_GETLK"}, {93, "F_OFD_SETLKWTIMEOUT"}, {94, "F_OFD_GETLKPID"},
    {95, "F_SETCONFINED"}, {96, "F_GETCONFINED"}, {97, "F_ADDFILESIGS_RETURN"}, {98, "F_CHECK_LV"}, {99, "F_PUNCHHOLE"},
    {100, "F_TRIM_ACTIVE_FILE"}, {101, "F_SPECULATIVE_READ"}, {102, "F_GETPATH_NOFIRMLINK"},
    {103, "F_ADDFILESIGS_INFO"}, {104, "F_ADDFILESUPPL"}, {105, "F_GETSIGSINFO"}, {106, "F_SETLEASE"},
    {107, "F_GETLEASE"}, {108, "F_ASSERT_BG_ACCESS"}, {109, "F_RELEASE_BG_ACCESS"}, {110, "F_TRANSFEREXTENTS"},
    {111, "F_ATTRIBUTION_TAG"}, {112, "F_NOCACHE_EXT"}, {113, "F_ADDSIGS_MAIN_BINARY"},
};
static const struct kdebug_constant csops_names[] = {
    {0, "CS_OPS_STATUS"}, {1, "CS_OPS_MARKINVALID"}, {2, "CS_OPS_MARKHARD"}, {3, "CS_OPS_MARKKILL"},
    {4, "CS_OPS_PIDPATH"}, {5, "CS_OPS_CDHASH"}, {6, "CS_OPS_PIDOFFSET"}, {7, "CS_OPS_ENTITLEMENTS_BLOB"},
    {8, "CS_OPS_MARKRESTRICT"}, {9, "CS_OPS_SET_STATUS"}, {10, "CS_OPS_BLOB"}, {11, "CS_OPS_IDENTITY"},
    {12, "CS_OPS_CLEARINSTALLER"}, {13, "CS_OPS_CLEARPLATFORM"}, {14, "CS_OPS_TEAMID"}, {15, "CS_OPS_CLEAR_LV"},
    {16, "CS_OPS_16"}, {17, "CS_OPS_VALIDATION_CATEGORY"},
};
static const struct kdebug_constant sigmask_how_names[] = {
    {1, "SIG_BLOCK"}, {2, "SIG_UNBLOCK"}, {3, "SIG_SETMASK"},
};
static const struct kdebug_constant priority_of_names[] = {
    {0, "PRIO_PROCESS"}, {1, "PRIO_PGRP"}, {2, "PRIO_USER"}, {3, "PRIO_DARWIN_THREAD"}, {4, "PRIO_DARWIN_PROCESS"},
    {5, "PRIO_DARWIN_GPU"}, {6, "PRIO_DARWIN_ROLE"}, {7, "PRIO_DARWIN_GAME_MODE"}, {8, "PRIO_DARWIN_CARPLAY_MODE"},
};
static const struct kdebug_constant rusage_of_names[] = {
    {-1, "RUSAGE_CHILDREN"}, {0, "RUSAGE_SELF"},
};
static const struct kdebug_constant proc_info_names[] = {
    {1, "PROC_INFO_CALL_LISTPIDS"}, {2, "PROC_INFO_CALL_PIDINFO"}, {3, "PROC_INFO_CALL_PIDFDINFO"},
    {4, "PROC_INFO_CALL_KERNMSGBUF"}, {5, "PROC_INFO_CALL_SETCONTROL"}, {6, "PROC_INFO_CALL_PIDFILEPORTINFO"},
    {7, "PROC_INFO_CALL_TERMINATE"}, {8, "PROC_INFO_CALL_DIRTYCONTROL"}, {9, "PROC_INFO_CALL_PIDRUSAGE"},
    {10, "PROC_INFO_CALL_PIDORIGINATORINFO"}, {11, "PROC_INFO_CALL_LISTCOALITIONS"}, {12, "PROC_INFO_CALL_CANUSEFGHW"},
    {13, "PROC_INFO_CALL_PIDDYNKQUEUEINFO"}, {14, "PROC_INFO_CALL_UDATA_INFO"}, {15, "PROC_INFO_CALL_SET_DYLD_IMAGES"},
    {16, "PROC_INFO_CALL_TERMINATE_RSR"}, {17, "PROC_INFO_CALL_SIGNAL_AUDITTOKEN"},
    {18, "PROC_INFO_CALL_TERMINATE_AUDITTOKEN"}, {19, "PROC_INFO_CALL_DELEGATE_SIGNAL"},
    {20, "PROC_INFO_CALL_DELEGATE_TERMINATE"},
};
static const struct kdebug_constant snapshot_op_names[] = {
    {1, "SNAPSHOT_OP_CREATE"}, {2, "SNAPSHOT_OP_DELETE"}, {3, "SNAPSHOT_OP_RENAME"}, {4, "SNAPSHOT_OP_MOUNT"},
    {5, "SNAPSHOT_OP_REVERT"}, {6, "SNAPSHOT_OP_ROOT"},
};
static const struct kdebug_constant exception_class_names[] = {
    {0, "ESR_EC_UNCATEGORIZED"}, {1, "ESR_EC_WFI_WFE"}, {3, "ESR_EC_MCR_MRC_CP15_TRAP"},
    {4, "ESR_EC_MCRR_MRRC_CP15_TRAP"}, {5, "ESR_EC_MCR_MRC_CP14_TRAP"}, {6, "ESR_EC_LDC_STC_CP14_TRAP"},
    {7, "ESR_EC_TRAP_SIMD_FP"}, {9, "ESR_EC_PTRAUTH_INSTR_TRAP"}, {12, "ESR_EC_MCRR_MRRC_CP14_TRAP"},
    {14, "ESR_EC_ILLEGAL_INSTR_SET"}, {17, "ESR_EC_SVC_32"}, {21, "ESR_EC_SVC_64"}, {24, "ESR_EC_MSR_TRAP"},
    {32, "ESR_EC_IABORT_EL0"}, {33, "ESR_EC_IABORT_EL1"}, {34, "ESR_EC_PC_ALIGN"}, {36, "ESR_EC_DABORT_EL0"},
    {37, "ESR_EC_DABORT_EL1"}, {38, "ESR_EC_SP_ALIGN"}, {40, "ESR_EC_FLOATING_POINT_32"},
    {44, "ESR_EC_FLOATING_POINT_64"}, {48, "ESR_EC_BKPT_REG_MATCH_EL0"}, {49, "ESR_EC_BKPT_REG_MATCH_EL1"},
    {50, "ESR_EC_SW_STEP_DEBUG_EL0"}, {51, "ESR_EC_SW_STEP_DEBUG_EL1"}, {52, "ESR_EC_WATCHPT_MATCH_EL0"},
    {53, "ESR_EC_WATCHPT_MATCH_EL1"}, {56, "ESR_EC_BKPT_AARCH32"}, {60, "ESR_EC_BRK_AARCH64"},
};
static const struct kdebug_constant interrupt_names[] = {
    {0, "DBG_INTR_TYPE_UNKNOWN"}, {1, "DBG_INTR_TYPE_IPI"}, {2, "DBG_INTR_TYPE_TIMER"}, {3, "DBG_INTR_TYPE_OTHER"},
    {4, "DBG_INTR_TYPE_PMI"},
};
static const struct kdebug_constant processor_state_names[] = {
    {0, "PROCESSOR_OFF_LINE"}, {1, "PROCESSOR_SHUTDOWN"}, {2, "PROCESSOR_START"}, {3, "PROCESSOR_UNUSED"},
    {4, "PROCESSOR_IDLE"}, {5, "PROCESSOR_DISPATCHING"}, {6, "PROCESSOR_RUNNING"},
};
static const struct kdebug_constant fault_names[] = {
    {1, "DBG_ZERO_FILL_FAULT"}, {2, "DBG_PAGEIN_FAULT"}, {3, "DBG_COW_FAULT"}, {4, "DBG_CACHE_HIT_FAULT"},
    {5, "DBG_NZF_PAGE_FAULT"}, {6, "DBG_GUARD_FAULT"}, {7, "DBG_PAGEINV_FAULT"}, {8, "DBG_PAGEIND_FAULT"},
    {9, "DBG_COMPRESSOR_FAULT"}, {10, "DBG_COMPRESSOR_SWAPIN_FAULT"}, {11, "DBG_COR_FAULT"},
};
static const struct kdebug_constant port_right_names[] = {
    {0, "MACH_PORT_RIGHT_SEND"}, {1, "MACH_PORT_RIGHT_RECEIVE"}, {2, "MACH_PORT_RIGHT_SEND_ONCE"},
    {3, "MACH_PORT_RIGHT_PORT_SET"}, {4, "MACH_PORT_RIGHT_DEAD_NAME"}, {5, "MACH_PORT_RIGHT_NUMBER"},
};
static const struct kdebug_constant port_disposition_names[] = {
    {16, "MACH_MSG_TYPE_MOVE_RECEIVE"}, {17, "MACH_MSG_TYPE_MOVE_SEND"}, {18, "MACH_MSG_TYPE_MOVE_SEND_ONCE"},
    {19, "MACH_MSG_TYPE_COPY_SEND"}, {20, "MACH_MSG_TYPE_MAKE_SEND"}, {21, "MACH_MSG_TYPE_MAKE_SEND_ONCE"},
    {22, "MACH_MSG_TYPE_COPY_RECEIVE"},
};
static const struct kdebug_constant port_flavor_names[] = {
    {1, "MACH_PORT_LIMITS_INFO"}, {2, "MACH_PORT_RECEIVE_STATUS"}, {3, "MACH_PORT_DNREQUESTS_SIZE"},
    {4, "MACH_PORT_TEMPOWNER"}, {5, "MACH_PORT_IMPORTANCE_RECEIVER"}, {6, "MACH_PORT_DENAP_RECEIVER"},
    {7, "MACH_PORT_INFO_EXT"},
};
static const struct kdebug_constant switch_option_names[] = {
    {0, "SWITCH_OPTION_NONE"}, {1, "SWITCH_OPTION_DEPRESS"}, {2, "SWITCH_OPTION_WAIT"},
    {3, "SWITCH_OPTION_DISPATCH_CONTENTION"}, {4, "SWITCH_OPTION_OSLOCK_DEPRESS"}, {5, "SWITCH_OPTION_OSLOCK_WAIT"},
};
static const struct kdebug_constant timer_flag_names[] = {
    {0, "MK_TIMER_NORMAL"}, {1, "MK_TIMER_CRITICAL"},
};
static const struct kdebug_constant turnstile_names[] = {
    {0, "TURNSTILE_NONE"}, {1, "TURNSTILE_KERNEL_MUTEX"}, {2, "TURNSTILE_ULOCK"}, {3, "TURNSTILE_PTHREAD_MUTEX"},
    {4, "TURNSTILE_SYNC_IPC"}, {5, "TURNSTILE_WORKLOOPS"}, {6, "TURNSTILE_WORKQS"}, {7, "TURNSTILE_KNOTE"},
    {8, "TURNSTILE_SLEEP_INHERITOR"}, {9, "TURNSTILE_EPOCH_KERNEL"}, {10, "TURNSTILE_EPOCH_USER"},
    {11, "TURNSTILE_TOTAL_TYPES"},
};
static const struct kdebug_constant kern_return_names[] = {
    {0, "KERN_SUCCESS"}, {1, "KERN_INVALID_ADDRESS"}, {2, "KERN_PROTECTION_FAILURE"}, {3, "KERN_NO_SPACE"},
    {4, "KERN_INVALID_ARGUMENT"}, {5, "KERN_FAILURE"}, {6, "KERN_RESOURCE_SHORTAGE"}, {7, "KERN_NOT_RECEIVER"},
    {8, "KERN_NO_ACCESS"}, {9, "KERN_MEMORY_FAILURE"}, {10, "KERN_MEMORY_ERROR"}, {11, "KERN_ALREADY_IN_SET"},
    {12, "KERN_NOT_IN_SET"}, {13, "KERN_NAME_EXISTS"}, {14, "KERN_ABORTED"}, {15, "KERN_INVALID_NAME"},
    {16, "KERN_INVALID_TASK"}, {17, "KERN_INVALID_RIGHT"}, {18, "KERN_INVALID_VALUE"}, {19, "KERN_UREFS_OVERFLOW"},
    {20, "KERN_INVALID_CAPABILITY"}, {21, "KERN_RIGHT_EXISTS"}, {22, "KERN_INVALID_HOST"}, {23, "KERN_MEMORY_PRESENT"},
    {24, "KERN_MEMORY_DATA_MOVED"}, {25, "KERN_MEMORY_RESTART_COPY"}, {26, "KERN_INVALID_PROCESSOR_SET"},
    {27, "KERN_POLICY_LIMIT"}, {28, "KERN_INVALID_POLICY"}, {29, "KERN_INVALID_OBJECT"}, {30, "KERN_ALREADY_WAITING"},
    {31, "KERN_DEFAULT_SET"}, {32, "KERN_EXCEPTION_PROTECTED"}, {33, "KERN_INVALID_LEDGER"},
    {34, "KERN_INVALID_MEMORY_CONTROL"}, {35, "KERN_INVALID_SECURITY"}, {36, "KERN_NOT_DEPRESSED"},
    {37, "KERN_TERMINATED"}, {38, "KERN_LOCK_SET_DESTROYED"}, {39, "KERN_LOCK_UNSTABLE"}, {40, "KERN_LOCK_OWNED"},
    {41, "KERN_LOCK_OWNED_SELF"}, {42, "KERN_SEMAPHORE_DESTROYED"}, {43, "KERN_RPC_SERVER_TERMINATED"},
    {44, "KERN_RPC_TERMINATE_ORPHAN"}, {45, "KERN_RPC_CONTINUE_ORPHAN"}, {46, "KERN_NOT_SUPPORTED"},
    {47, "KERN_NODE_DOWN"}, {48, "KERN_NOT_WAITING"}, {49, "KERN_OPERATION_TIMED_OUT"}, {50, "KERN_CODESIGN_ERROR"},
    {51, "KERN_POLICY_STATIC"}, {52, "KERN_INSUFFICIENT_BUFFER_SIZE"}, {53, "KERN_DENIED"}, {54, "KERN_MISSING_KC"},
    {55, "KERN_INVALID_KC"}, {56, "KERN_NOT_FOUND"}, {0x10000001, "MACH_SEND_IN_PROGRESS"},
    {0x10000002, "MACH_SEND_INVALID_DATA"}, {0x10000003, "MACH_SEND_INVALID_DEST"}, {0x10000004, "MACH_SEND_TIMED_OUT"},
    {0x10000005, "MACH_SEND_INVALID_VOUCHER"}, {0x10000007, "MACH_SEND_INTERRUPTED"},
    {0x10000008, "MACH_SEND_MSG_TOO_SMALL"}, {0x10000009, "MACH_SEND_INVALID_REPLY"},
    {0x1000000a, "MACH_SEND_INVALID_RIGHT"}, {0x1000000b, "MACH_SEND_INVALID_NOTIFY"},
    {0x1000000c, "MACH_SEND_INVALID_MEMORY"}, {0x1000000d, "MACH_SEND_NO_BUFFER"}, {0x1000000e, "MACH_SEND_TOO_LARGE"},
    {0x1000000f, "MACH_SEND_INVALID_TYPE"}, {0x10000010, "MACH_SEND_INVALID_HEADER"},
    {0x10000011, "MACH_SEND_INVALID_TRAILER"}, {0x10000012, "MACH_SEND_INVALID_CONTEXT"},
    {0x10000013, "MACH_SEND_INVALID_OPTIONS"}, {0x10000015, "MACH_SEND_INVALID_RT_OOL_SIZE"},
    {0x10000016, "MACH_SEND_NO_GRANT_DEST"}, {0x10000017, "MACH_SEND_MSG_FILTERED"},
    {0x10000018, "MACH_SEND_AUX_TOO_SMALL"}, {0x10000019, "MACH_SEND_AUX_TOO_LARGE"},
    {0x10004001, "MACH_RCV_IN_PROGRESS"}, {0x10004002, "MACH_RCV_INVALID_NAME"}, {0x10004003, "MACH_RCV_TIMED_OUT"},
    {0x10004004, "MACH_RCV_TOO_LARGE"}, {0x10004005, "MACH_RCV_INTERRUPTED"}, {0x10004006, "MACH_RCV_PORT_CHANGED"},
    {0x10004007, "MACH_RCV_INVALID_NOTIFY"}, {0x10004008, "MACH_RCV_INVALID_DATA"}, {0x10004009, "MACH_RCV_PORT_DIED"},
    {0x1000400a, "MACH_RCV_IN_SET"}, {0x1000400b, "MACH_RCV_HEADER_ERROR"}, {0x1000400c, "MACH_RCV_BODY_ERROR"},
    {0x1000400d, "MACH_RCV_INVALID_TYPE"}, {0x1000400e, "MACH_RCV_SCATTER_SMALL"},
    {0x1000400f, "MACH_RCV_INVALID_TRAILER"}, {0x10004011, "MACH_RCV_IN_PROGRESS_TIMED"},
    {0x10004012, "MACH_RCV_INVALID_REPLY"}, {0x10004013, "MACH_RCV_INVALID_ARGUMENTS"},
};
static const struct kdebug_constant file_type_names[] = {
    {0x1000, "S_IFIFO"}, {0x2000, "S_IFCHR"}, {0x4000, "S_IFDIR"}, {0x6000, "S_IFBLK"}, {0x8000, "S_IFREG"},
    {0xa000, "S_IFLNK"}, {0xc000, "S_IFSOCK"},
};
static const struct kdebug_constant ioctl_direction_names[] = {
    {1, "IOC_VOID"}, {2, "IOC_OUT"}, {4, "IOC_IN"}, {6, "IOC_IN | IOC_OUT"}, {7, "IOC_DIRMASK"},
};
static const struct kdebug_constant open_options_names[] = {
    {0x200, "O_CREAT"}, {0x8, "O_APPEND"}, {0x400, "O_TRUNC"}, {0x800, "O_EXCL"}, {0x4, "O_NONBLOCK"},
    {0x10, "O_SHLOCK"}, {0x20, "O_EXLOCK"}, {0x100, "O_NOFOLLOW"}, {0x200000, "O_SYMLINK"}, {0x8000, "O_EVTONLY"},
    {0x1000000, "O_CLOEXEC"}, {0x40, "O_ASYNC"}, {0x80, "O_SYNC"}, {0x1000, "O_RESOLVE_BENEATH"}, {0x20000, "O_NOCTTY"},
    {0x100000, "O_DIRECTORY"}, {0x400000, "O_DSYNC"}, {0x8000000, "O_CLOFORK"}, {0x20000000, "O_NOFOLLOW_ANY"},
    {0x40000000, "O_EXEC"}, {0x80000000, "O_POPUP"},
};
static const struct kdebug_constant permissions_names[] = {
    {0x1, "S_IXOTH"}, {0x2, "S_IWOTH"}, {0x4, "S_IROTH"}, {0x8, "S_IXGRP"}, {0x10, "S_IWGRP"}, {0x20, "S_IRGRP"},
    {0x40, "S_IXUSR"}, {0x80, "S_IWUSR"}, {0x100, "S_IRUSR"}, {0x200, "S_ISTXT"}, {0x400, "S_ISGID"},
    {0x800, "S_ISUID"},
};
static const struct kdebug_constant message_flags_names[] = {
    {0x1, "MSG_OOB"}, {0x2, "MSG_PEEK"}, {0x4, "MSG_DONTROUTE"}, {0x8, "MSG_EOR"}, {0x10, "MSG_TRUNC"},
    {0x20, "MSG_CTRUNC"}, {0x40, "MSG_WAITALL"}, {0x80, "MSG_DONTWAIT"}, {0x100, "MSG_EOF"}, {0x200, "MSG_WAITSTREAM"},
    {0x400, "MSG_FLUSH"}, {0x800, "MSG_HOLD"}, {0x1000, "MSG_SEND"}, {0x2000, "MSG_HAVEMORE"}, {0x4000, "MSG_RCVMORE"},
    {0x8000, "MSG_COMPAT"}, {0x10000, "MSG_NEEDSA"}, {0x20000, "MSG_NBIO"}, {0x40000, "MSG_SKIPCFIL"},
    {0x80000, "MSG_NOSIGNAL"}, {0x80000000, "MSG_USEUPCALL"},
};
static const struct kdebug_constant access_names[] = {
    {0x1, "X_OK"}, {0x2, "W_OK"}, {0x4, "R_OK"},
};
static const struct kdebug_constant file_flags_names[] = {
    {0x1, "UF_NODUMP"}, {0x2, "UF_IMMUTABLE"}, {0x4, "UF_APPEND"}, {0x8, "UF_OPAQUE"}, {0x20, "UF_COMPRESSED"},
    {0x40, "UF_TRACKED"}, {0x80, "UF_DATAVAULT"}, {0x8000, "UF_HIDDEN"}, {0x10000, "SF_ARCHIVED"},
    {0x20000, "SF_IMMUTABLE"}, {0x40000, "SF_APPEND"}, {0x80000, "SF_RESTRICTED"}, {0x100000, "SF_NOUNLINK"},
    {0x800000, "SF_FIRMLINK"}, {0x40000000, "SF_DATALESS"},
};
static const struct kdebug_constant lock_names[] = {
    {0x1, "LOCK_SH"}, {0x2, "LOCK_EX"}, {0x4, "LOCK_NB"}, {0x8, "LOCK_UN"},
};
static const struct kdebug_constant ast_names[] = {
    {0x1, "AST_PREEMPT"}, {0x2, "AST_QUANTUM"}, {0x4, "AST_URGENT"}, {0x8, "AST_HANDOFF"}, {0x10, "AST_YIELD"},
    {0x20, "AST_APC"}, {0x40, "AST_LEDGER"}, {0x80, "AST_BSD"}, {0x100, "AST_KPERF"}, {0x200, "AST_MACF"},
    {0x400, "AST_RESET_PCS"}, {0x800, "AST_ARCADE"}, {0x1000, "AST_GUARD"}, {0x2000, "AST_TELEMETRY_USER"},
    {0x4000, "AST_TELEMETRY_KERNEL"}, {0x8000, "AST_TELEMETRY_PMI"}, {0x10000, "AST_SFI"}, {0x20000, "AST_DTRACE"},
    {0x40000, "AST_TELEMETRY_IO"}, {0x80000, "AST_KEVENT"}, {0x100000, "AST_REBALANCE"}, {0x200000, "AST_UNQUIESCE"},
};
static const struct kdebug_constant thread_state_names[] = {
    {0x1, "TH_WAIT"}, {0x2, "TH_SUSP"}, {0x4, "TH_RUN"}, {0x8, "TH_UNINT"}, {0x10, "TH_TERMINATE"},
    {0x20, "TH_TERMINATE2"}, {0x40, "TH_WAIT_REPORT"}, {0x80, "TH_IDLE"}, {0x100, "TH_WAKING"},
};
static const struct kdebug_constant protection_names[] = {
    {0x1, "VM_PROT_READ"}, {0x2, "VM_PROT_WRITE"}, {0x4, "VM_PROT_EXECUTE"}, {0x8, "VM_PROT_NO_CHANGE"},
    {0x10, "VM_PROT_COPY"}, {0x20, "VM_PROT_TRUSTED"}, {0x40, "VM_PROT_IS_MASK"}, {0x80, "VM_PROT_STRIP_READ"},
};
static const struct kdebug_constant samplers_names[] = {
    {0x1, "SAMPLER_TH_INFO"}, {0x2, "SAMPLER_TH_SNAPSHOT"}, {0x4, "SAMPLER_KSTACK"}, {0x8, "SAMPLER_USTACK"},
    {0x10, "SAMPLER_PMC_THREAD"}, {0x20, "SAMPLER_PMC_CPU"}, {0x40, "SAMPLER_PMC_CONFIG"}, {0x80, "SAMPLER_MEMINFO"},
    {0x100, "SAMPLER_TH_SCHEDULING"}, {0x200, "SAMPLER_TH_DISPATCH"}, {0x400, "SAMPLER_TK_SNAPSHOT"},
    {0x800, "SAMPLER_SYS_MEM"}, {0x1000, "SAMPLER_TH_INSCYC"}, {0x2000, "SAMPLER_TK_INFO"}, {0x4000, "SAMPLER_EXSTACK"},
};
static const struct kdebug_constant run_mode_names[] = {
    {0x1, "KPERF_TI_RUNNING"}, {0x2, "KPERF_TI_RUNNABLE"}, {0x4, "KPERF_TI_WAIT"}, {0x8, "KPERF_TI_UNINT"},
    {0x10, "KPERF_TI_SUSP"}, {0x20, "KPERF_TI_TERMINATE"}, {0x40, "KPERF_TI_IDLE"},
};
static const struct kdebug_constant stack_flags_names[] = {
    {0x1, "CALLSTACK_VALID"}, {0x2, "CALLSTACK_DEFERRED"}, {0x4, "CALLSTACK_64BIT"}, {0x8, "CALLSTACK_KERNEL"},
    {0x10, "CALLSTACK_TRUNCATED"}, {0x20, "CALLSTACK_CONTINUATION"}, {0x40, "CALLSTACK_KERNEL_WORDS"},
    {0x80, "CALLSTACK_TRANSLATED"}, {0x100, "CALLSTACK_FIXUP_PC"}, {0x200, "CALLSTACK_HAS_ASYNC"},
};
static const struct kdebug_constant dlopen_mode_names[] = {
    {0x1, "RTLD_LAZY"}, {0x2, "RTLD_NOW"}, {0x4, "RTLD_LOCAL"}, {0x8, "RTLD_GLOBAL"}, {0x10, "RTLD_NOLOAD"},
    {0x80, "RTLD_NODELETE"}, {0x100, "RTLD_FIRST"},
};
// clang-format on

#define ENUM(name)                                                                                                     \
    {                                                                                                                  \
#name, name##_names, COUNT_OF(name##_names), NULL                                                              \
    }
#define FLAGS(name, none)                                                                                              \
    {                                                                                                                  \
#name, name##_names, COUNT_OF(name##_names), none                                                              \
    }

static const struct kdebug_constants sets[] = {
    ENUM(error),
    ENUM(signal),
    ENUM(family),
    ENUM(socket_type),
    ENUM(socket_option),
    ENUM(fcntl),
    ENUM(csops),
    ENUM(sigmask_how),
    ENUM(priority_of),
    ENUM(rusage_of),
    ENUM(proc_info),
    ENUM(snapshot_op),
    ENUM(exception_class),
    ENUM(interrupt),
    ENUM(processor_state),
    ENUM(fault),
    ENUM(port_right),
    ENUM(port_disposition),
    ENUM(port_flavor),
    ENUM(switch_option),
    ENUM(timer_flag),
    ENUM(turnstile),
    ENUM(kern_return),
    ENUM(file_type),
    ENUM(ioctl_direction),
    FLAGS(open_options, ""),
    FLAGS(permissions, ""),
    FLAGS(message_flags, "0"),
    FLAGS(access, "F_OK"),
    FLAGS(file_flags, ""),
    FLAGS(lock, ""),
    FLAGS(ast, "AST_NONE"),
    FLAGS(thread_state, ""),
    FLAGS(protection, "VM_PROT_NONE"),
    FLAGS(samplers, ""),
    FLAGS(run_mode, ""),
    FLAGS(stack_flags, ""),
    FLAGS(dlopen_mode, ""),
};

const struct kdebug_constants *kdebug_constants_named(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        if (sets[i].name[0] == name[0] && strncmp(sets[i].name, name, length) == 0 && !sets[i].name[length])
            return &sets[i];
    return NULL;
}

const char *kdebug_constant_name(const struct kdebug_constants *set, int64_t value)
{
    size_t at;
    PARTITION_POINT(at, set->count, i, set->members[i].value < value);
    return at < set->count && set->members[at].value == value ? set->members[at].name : NULL;
}
