/* The events that are not system calls. signature.h explains the columns. */
#include "apple/names/signature.h"

#define EXCEPTION ", class: {0:syndrome}, far: {1:hex}, pc: {2:hex}"
#define FAULT_ADDRESS ", vaddr: {0:hex}, vm_prot: {1:fault_access}, type: {1:fault_kind}, pid: {3:int}"
#define IMAGE ", uuid: \"{uuid}\", load_addr: {2:hex}, fsid: {3:hex}"
#define IMAGE_FILE ", fid_objno: {0:uint}, fid_generation: {0:high_hex}"
#define TURNSTILE ", turnstile: {0:hex}, proprietor: {1:hex}, type: {2:turnstile}"

const struct kdebug_event_kind kdebug_event_kinds[] = {
    {0x01030000, ROLE_NONE, "KernelUncategorizedExcArm" EXCEPTION},
    {0x01030094, ROLE_NONE, "Kernel_Data_Abort_Same_EL_Exc_ARM" EXCEPTION},
    {0x01030454, ROLE_NONE, "User_SVC64_Exc_ARM" EXCEPTION},
    {0x01030480, ROLE_NONE, "User_Instr_Abort_Lower_EL_Exc_ARM" EXCEPTION},
    {0x01030490, ROLE_NONE, "User_Data_Abort_Lower_EL_Exc_ARM" EXCEPTION},
    {0x01050000, ROLE_NONE, "INTERRUPT, pc: {1:hex}, is_user: {2:Bool}, type: {3:interrupt}"},
    {0x01090000, ROLE_NONE, "DecrTrap, latency: {0:i64}, pc: {1:hex}, user_mode: {2:Bool}"},
    {0x01090004, ROLE_NONE, "DecrSet, decr: {0:u64}"},
    {0x01200008, ROLE_NONE, "thread_set_voucher, tid: {0:u64}, port: {1:hex}, voucher: {2:hex}, persona_id: {3:u64}"},
    {0x01300004, ROLE_NONE, "MACH_Pageout, size: {0:hex}"},
    {0x01300008, ROLE_FAULT, "MachVmfault, addr: {1:hex}, is_kernel: {2:Bool}{fault_result}"},
    {0x01320008, ROLE_FAULT_ADDRESS, "RealFaultAddressInternal" FAULT_ADDRESS},
    {0x0132000c, ROLE_FAULT_ADDRESS, NULL},
    {0x01320010, ROLE_FAULT_ADDRESS, "RealFaultAddressExternal" FAULT_ADDRESS},
    {0x01320014, ROLE_FAULT_ADDRESS, "RealFaultAddressSharedCache" FAULT_ADDRESS},
    {0x01400000, ROLE_NONE, "MACH_SCHED, to: {1:u64}, reason: {0:ast}"},
    {0x01400008, ROLE_NONE, "stack_handoff({tid}, {1:u64})"},
    {0x01400018, ROLE_NONE, "MACH_MKRUNNABLE, tid: {0:u64}, wait_result: {2:int}"},
    {0x01400024, ROLE_NONE, "MACH_IDLE, from: {e0:u64}, to: {e2:u64}, reason: {e3:ast}, state: {e1:processor_state}"},
    {0x0140003c, ROLE_NONE, "MACH_BLOCK, reason: {0:ast}, continuation: {1:hex}"},
    {0x01400040, ROLE_NONE, "MACH_WAIT, event: {0:hex}"},
    {0x01400080, ROLE_NONE, "MACH_DISPATCH, tid: {0:u64}, reason: {1:ast}, state: {2:thread_state}"},
    {0x01a60008, ROLE_NONE, "THREAD_GROUP_SET, from: {0:i64}, to: {1:u64}, tid: {2:u64}, home: {3:u64}"},
    {0x01a90008, ROLE_NONE, "SCHED_CLUTCH_CPU_THREAD_SELECT, tid: {0:u64}"},
    {0x01a90010, ROLE_NONE, "SCHED_CLUTCH_TG_BUCKET_PRI, tgid: {0:u64}, bucket: {1:u64}, priority: {2:u64}"},

    {0x03010090, ROLE_LOOKUP, "lookup(\"{string}\"), vnode id: {0:u64}"},

    {0x07000004, ROLE_NEW_THREAD, "New thread {0:u64} of parent: {1:int}"},
    {0x07000008, ROLE_EXEC, "New process pid: {0:int}"},
    {0x0700000c, ROLE_THREAD_END, "Thread terminated tid: {0:u64}{0:ended_thread}"},
    {0x07000010, ROLE_THREAD_PID, "Thread terminated thread pid: {0:int}, unique id {1:u64}"},
    {0x07010000, ROLE_GLOBAL_STRING, "New global string: \"{string}\", id: {1:u64}"},
    {0x07010004, ROLE_NEW_THREAD_PROCESS, "New thread of parent: {string}"},
    {0x07010008, ROLE_EXEC_NAME, "New process name: {string}"},
    {0x0701000c, ROLE_OTHER_STRING, "Process exit name: {string}"},
    {0x07010010, ROLE_THREAD_NAME, "New thread name: {string}"},
    {0x07010014, ROLE_THREAD_NAME, "Thread terminated name: {string}"},
    {0x07020008, ROLE_LOST_EVENTS, NULL},

    {0x1f050000, ROLE_MAP_IMAGE, "DYLD_uuid_map_a" IMAGE},
    {0x1f050004, ROLE_IMAGE_PATH, "DYLD_uuid_map_b" IMAGE_FILE},
    {0x1f050014, ROLE_UNMAP_IMAGE, "DYLD_uuid_unmap_a" IMAGE},
    {0x1f050018, ROLE_NONE, "DYLD_uuid_unmap_b" IMAGE_FILE},
    {0x1f050028, ROLE_MAP_CACHE, "DYLD_uuid_shared_cache_a" IMAGE},
    {0x1f05002c, ROLE_NONE, "DYLD_uuid_shared_cache_b" IMAGE_FILE},
    {0x1f070004, ROLE_LAUNCH, "DBG_DYLD_TIMING_LAUNCH_EXECUTABLE, main_executable_mh: {1:hex}"},
    {0x1f070008, ROLE_NONE, "DBG_DYLD_TIMING_MAP_IMAGE, path: {1:string_id}"},
    {0x1f070018, ROLE_NONE, "DBG_DYLD_TIMING_FUNC_FOR_ADD_IMAGE, addr: {1:hex}, func: {2:hex}"},
    {0x1f070034, ROLE_NONE, "DBG_DYLD_TIMING_BOOTSTRAP_START"},
    {0x1f080000, ROLE_NONE, "dlopen(\"{1:string_id}\", {2:dlopen_mode}), handle: {e1:hex}"},
    {0x1f080004, ROLE_NONE, "dlopen_preflight(\"{1:string_id}\"), compatible: {e1:Bool}"},
    {0x1f080008, ROLE_NONE, "dlclose({1:hex})"},
    {0x1f08000c, ROLE_NONE, "dlsym({1:hex}, \"{2:string_id}\"), address: {e1:hex}"},
    {0x1f080010, ROLE_NONE, "dladdr({1:hex}), ret: {e1:u64}"},

    {0x25000000, ROLE_SAMPLE, "PERF_Event, sample_what: {0:samplers}, actionid: {1:u64}{frame_count}"},
    {0x25010004, ROLE_SAMPLED_THREAD,
     "PERF_THD_Data, pid: {0:int}, tid: {1:u64}, dq_addr: {2:hex}, runmode: {3:run_mode}"},
    {0x25010014, ROLE_NONE, "PERF_THD_CSwitch, tid: {0:u64}, pid: {1:int}"},
    {0x2502000c, ROLE_KERNEL_FRAMES, NULL},
    {0x25020010, ROLE_USER_FRAMES, "PERF_STK_UData, frames: [{0:hex}, {1:hex}, {2:hex}, {3:hex}]"},
    {0x25020014, ROLE_KERNEL_STACK, NULL},
    {0x25020018, ROLE_USER_STACK, "PERF_STK_UHdr, flags: {0:stack_flags}, frames count: {1:u64}"},

    {0x35100004, ROLE_NONE,
     "turnstile_waitq_add_thread_priority_queue, turnstile: {0:hex}, tid: {1:u64}, priority: {2:u64}"},
    {0x35100008, ROLE_NONE, "thread_removed_from_turnstile_waitq, turnstile: {0:hex}, tid: {1:u64}"},
    {0x3510000c, ROLE_NONE,
     "turnstile_update_thread_promotion_locked, turnstile: {0:hex}, tid: {1:u64}, priority: {2:u64}, "
     "link priority: {3:u64}"},
    {0x35100010, ROLE_NONE, "turnstile_add_turnstile_promotion({0:hex}, {1:hex}), src_turnstile->ts_priority: {2:u64}"},
    {0x35100014, ROLE_NONE, "turnstile_remove_turnstile_promotion({0:hex}, {1:hex})"},
    {0x35100018, ROLE_NONE,
     "turnstile_update_turnstile_promotion_locked({0:hex}, {1:hex}), src_turnstile->ts_priority: {2:u64}, "
     "src_turnstile_link_priority: {3:u64}"},
    {0x3510001c, ROLE_NONE, "thread_add_turnstile_promotion({0:u64}, {1:hex}), priority: {2:u64}"},
    {0x35100020, ROLE_NONE, "thread_remove_turnstile_promotion({0:u64}, {1:hex})"},
    {0x35100024, ROLE_NONE,
     "thread_update_turnstile_promotion_locked, tid: {0:u64}, turnstile: {1:hex}, old_priority: {2:u64}, "
     "new_priority: {3:u64}"},
    {0x3510002c, ROLE_NONE,
     "thread_not_waiting_on_turnstile, tid: {0:u64}, turnstile_max_hop: {1:u64}, thread_hop: {2:u64}"},
    {0x35200004, ROLE_NONE,
     "turnstile_recompute_priority_locked({0:hex}), new_priority: {1:u64}, old_priority: {2:u64}"},
    {0x35200008, ROLE_NONE,
     "thread_recompute_user_promotion_locked, tid: {0:u64}, new_priority: {1:u64}, old_priority: {2:u64}"},
    {0x35300004, ROLE_NONE, "turnstile_prepare" TURNSTILE},
    {0x35300008, ROLE_NONE, "turnstile_complete" TURNSTILE},
    {0},
};

#define DISK_RESULT ", resid: {e2:u64}, error: {e3:int}"

const struct kdebug_event_kind kdebug_disk_io_kind = {
    KDEBUG_DISK_IO, ROLE_NONE, "{name}, dev: {1:device}, blkno: {2:hex}, size: {3:u64}" DISK_RESULT};
const struct kdebug_event_kind kdebug_disk_completion_kind = {KDEBUG_DISK_IO, ROLE_NONE, "{request_name}" DISK_RESULT};
