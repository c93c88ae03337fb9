#include "xrt/shim.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#define STRING "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#define KERNEL_INT "_ZN8xrt_core10kernel_int"
#define CONTEXT_INT "_ZN8xrt_core14hw_context_int"
#define CONFIG "_ZN8xrt_core6config6detail"

namespace
{

// An xrt::hw_context, xrt::run, xrt::kernel or xrt::elf: each is one shared pointer.
struct handle {
    std::shared_ptr<const void> implementation;
};

// Of get_slotidx() among the virtual functions of xrt_core::hwctx_handle.
constexpr size_t slot_function = 4;
// Among the values of xrt::message::level.
constexpr unsigned short warning_level = 4;

// XRT is not in the global scope where an interpreter loaded it.
void *xrt_library()
{
    static void *const library = dlopen("libxrt_coreutil.so.2", RTLD_NOW | RTLD_NOLOAD);
    return library ? library : RTLD_DEFAULT;
}

// A member function is called with its object as the first argument.
template <typename Signature> Signature *xrt(const char *symbol)
{
    void *address = dlsym(xrt_library(), symbol);
    if (!address)
        throw std::runtime_error(std::string("this XRT has no ") + symbol);
    return reinterpret_cast<Signature *>(address);
}

std::atomic<unsigned> memory_failures;

template <typename Call> auto guarded(Call call) noexcept -> decltype(call())
{
    try {
        return call();
    } catch (const std::bad_alloc &) {
        memory_failures++;
        return {};
    } catch (...) {
        return {};
    }
}

template <typename Bytes> char *copy_of(const Bytes &bytes)
{
    auto *copy = static_cast<char *>(std::calloc(bytes.size() + 1, 1));
    if (!copy)
        throw std::bad_alloc();
    std::copy(bytes.begin(), bytes.end(), copy);
    return copy;
}

std::string setting(const char *key)
{
    return xrt<std::string(const char *, const std::string &)>(CONFIG "16get_string_valueEPKcRK" STRING)(key, "");
}

handle context_of(void *implementation)
{
    return xrt<handle(void *)>(CONTEXT_INT "37create_hw_context_from_implementationEPv")(implementation);
}

} // namespace

void shim_warn(const char *text)
{
    bool sent = guarded([&] {
        xrt<void(unsigned short, const char *, const char *)>("_ZN8xrt_core7message4sendEN3xrt7message5levelEPKcS5_")(
            warning_level, "Tickscope", text);
        return true;
    });
    if (!sent)
        std::fprintf(stderr, "[Tickscope] WARNING: %s\n", text);
}

unsigned shim_memory_failures(void)
{
    return memory_failures;
}

bool shim_flag(const char *key)
{
    return guarded([&] { return xrt<bool(const char *, bool)>(CONFIG "14get_bool_valueEPKcb")(key, false); });
}

char *shim_setting(const char *key)
{
    return guarded([&] { return copy_of(setting(key)); });
}

void shim_set_default(const char *key, const char *value)
{
    // XRT locks a key once it is read. With a dot after it, the name finds the same value and locks another.
    guarded([&] {
        return !std::getenv(key) && setting((std::string(key) + ".").c_str()).empty() &&
               xrt<int(const char *, const char *)>("xrtIniStringSet")(key, value) == 0;
    });
}

bool shim_slot(void *context, uint32_t *slot)
{
    return guarded([&] {
        handle object = context_of(context);
        void *driver = xrt<void *(const handle *)>("_ZNK3xrt10hw_contextcvPN8xrt_core12hwctx_handleEEv")(&object);
        if (driver)
            *slot = (*static_cast<uint32_t (***)(void *)>(driver))[slot_function](driver);
        return driver != nullptr;
    });
}

unsigned shim_columns(void *context)
{
    return guarded([&] {
        auto *size_of = xrt<size_t(const handle &)>(CONTEXT_INT "18get_partition_sizeERKN3xrt10hw_contextE");
        return static_cast<unsigned>(size_of(context_of(context)));
    });
}

char *shim_elf_path(const void *elf)
{
    return guarded([&] {
        return copy_of(
            xrt<std::string(const void *)>("_ZN8xrt_core7elf_int12get_filenameB5cxx11EPKN3xrt8elf_implE")(elf));
    });
}

char *shim_elf_section(const void *elf, const char *name, size_t *size)
{
    return guarded([&] {
        using bytes = std::vector<uint8_t>;
        bytes section =
            xrt<bytes(const void *, const std::string &)>("_ZN3xrt8elf_impl11get_sectionERK" STRING)(elf, name);
        *size = section.size();
        return copy_of(section);
    });
}

uint8_t shim_elf_os_abi(const void *elf)
{
    return guarded([&] {
        handle borrowed{{std::shared_ptr<const void>(), elf}};
        return xrt<uint8_t(const handle *)>("_ZNK3xrt3elf12get_platformEv")(&borrowed);
    });
}

char *shim_instance(void *run)
{
    return guarded([&] {
        handle object = xrt<handle(const void *)>(KERNEL_INT "17get_run_from_implEPKN3xrt8run_implE")(run);
        handle kernel = xrt<handle(const handle &)>(KERNEL_INT "10get_kernelERKN3xrt3runE")(object);
        return copy_of(
            xrt<std::string(const handle &)>(KERNEL_INT "17get_instance_nameB5cxx11ERKN3xrt6kernelE")(kernel));
    });
}

bool shim_attach(void *run, const char *path, char *why, size_t capacity)
{
    try {
        xrt<void(void *, const std::string &)>(KERNEL_INT "23set_dtrace_control_fileEPN3xrt8run_implERK" STRING)(run,
                                                                                                                 path);
        return true;
    } catch (const std::exception &error) {
        std::snprintf(why, capacity, "%s", error.what());
    } catch (...) {
        std::snprintf(why, capacity, "XRT gave no reason");
    }
    return false;
}

bool shim_detach(void *run)
{
    return guarded([&] {
        xrt<void(void *)>(KERNEL_INT "25clear_dtrace_control_fileEPN3xrt8run_implE")(run);
        return true;
    });
}
