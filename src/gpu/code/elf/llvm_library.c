#define _GNU_SOURCE /* for dlmopen() */

#include "gpu/code/elf/llvm_library.h"

#include "gpu/code/elf/fault_guard.h"
#include "os/folder.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct llvm_library {
    void *context;
    size_t (*decode)(void *context, const uint8_t *bytes, uint64_t size, uint64_t address, char *text, size_t capacity);
    void (*dispose)(void *context);
};

/* Several traces can be open at once, and LLVM's set-up is not safe on several threads. */
static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER;

const char *rocm_folder(void)
{
    const char *folder = getenv("ROCM_PATH");
    return folder && folder[0] == '/' ? folder : "/opt/rocm";
}

static bool find_function(void *library, const char *name, void *function_pointer)
{
    void *address = dlsym(library, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

/* LLVM has told its version only since 16. Before that, the file's name is all there is. */
static unsigned version_of(void *library, const char *path)
{
    void (*get_version)(unsigned *major, unsigned *minor, unsigned *patch);
    unsigned major = 0, minor, patch;
    if (find_function(library, "LLVMGetVersion", &get_version)) {
        get_version(&major, &minor, &patch);
        return major;
    }
    const char *name = path_name(path);
    return (unsigned)MIN(strtoul(name + strcspn(name, "123456789"), NULL, 10), 15);
}

static bool set_up(struct llvm_library *llvm, void *library, const struct amdgpu_chip *chip)
{
    static const char *const steps[] = {"LLVMInitializeAMDGPUTargetInfo", "LLVMInitializeAMDGPUTargetMC",
                                        "LLVMInitializeAMDGPUDisassembler"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        void (*step)(void);
        if (!find_function(library, steps[i], &step))
            return false;
        step();
    }
    void *(*create)(const char *triple, const char *chip, void *info, int tag, void *get_operand, void *get_symbol);
    if (find_function(library, "LLVMCreateDisasmCPU", &create) &&
        find_function(library, "LLVMDisasmInstruction", &llvm->decode) &&
        find_function(library, "LLVMDisasmDispose", &llvm->dispose))
        llvm->context = create("amdgcn-amd-amdhsa", amdgpu_chip_llvm_name(chip), NULL, 0, NULL, NULL);
    return llvm->context != NULL;
}

static void *open_library(const char *path)
{
#ifdef __GLIBC__
    /* A bare name is sought on the run path of the file that calls. In a host with a sanitizer, the caller of dlopen()
     * is the sanitizer's wrapper. This does the same, and is not wrapped. */
    return dlmopen(LM_ID_BASE, path, RTLD_LAZY | RTLD_LOCAL);
#else
    return dlopen(path, RTLD_LAZY | RTLD_LOCAL);
#endif
}

static bool load(struct llvm_library *llvm, const char *path, const struct amdgpu_chip *chip, tks_error *error)
{
    void *library = open_library(path);
    if (!library)
        return fail(error, TKS_ERROR_IO, "%s", dlerror());
    unsigned version = version_of(library, path);
    if (version > 0 && version < chip->first_llvm)
        return fail(error, TKS_ERROR_INPUT, "%s is LLVM %u, and %s needs %u or later", path, version, chip->name,
                    chip->first_llvm);
    if (version == 0 || !set_up(llvm, library, chip))
        return fail(error, TKS_ERROR_INPUT, "%s is not an LLVM library with the AMDGPU disassembler", path);
    return true;
}

static bool search(struct llvm_library *llvm, const struct amdgpu_chip *chip, tks_error *error)
{
    static const struct {
        const char *before, *after;
    } names[] = {{"libLLVM.so.", ".1"}, {"libLLVM-", ".so.1"}, {"libLLVM-", ".so"}};
    if (load(llvm, LLVM_OWN_LIBRARY, chip, NULL))
        return true;
    char path[4096];
    for (unsigned version = LLVM_NEWEST; version >= chip->first_llvm; version--) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            snprintf(path, sizeof path, "%s%u%s", names[i].before, version, names[i].after);
            if (load(llvm, path, chip, NULL))
                return true;
        }
    }
    snprintf(path, sizeof path, "%s/llvm/lib/libLLVM.so", rocm_folder());
    return load(llvm, path, chip, NULL) ||
           fail(error, TKS_ERROR_IO, "%s needs LLVM %u or later, which is not installed", chip->name, chip->first_llvm);
}

struct llvm_library *llvm_library_open(const char *path, const struct amdgpu_chip *chip, tks_error *error)
{
    struct llvm_library *llvm = calloc(1, sizeof *llvm);
    if (!llvm) {
        fail_memory(error);
        return NULL;
    }
    pthread_mutex_lock(&setup_lock);
    bool ok = path ? load(llvm, path, chip, error) : search(llvm, chip, error);
    pthread_mutex_unlock(&setup_lock);
    if (ok)
        return llvm;
    free(llvm);
    return NULL;
}

void llvm_library_close(struct llvm_library *llvm)
{
    if (llvm)
        llvm->dispose(llvm->context);
    free(llvm);
}

struct decoding {
    struct llvm_library *llvm;
    const uint8_t *bytes;
    size_t available;
    uint64_t address;
    char *text;
    size_t size;
};

static void decode(void *context)
{
    struct decoding *job = context;
    job->size =
        job->llvm->decode(job->llvm->context, job->bytes, job->available, job->address, job->text, AMDGPU_MAX_TEXT);
}

size_t llvm_library_decode(struct llvm_library *llvm, const uint8_t *bytes, size_t available, uint64_t address,
                           char text[AMDGPU_MAX_TEXT])
{
    struct decoding job = {llvm, bytes, available, address, text, 0};
    return fault_guard_call(decode, &job) && job.size <= available ? job.size : 0;
}
