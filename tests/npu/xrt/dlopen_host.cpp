// Loads the plugin and calls its hooks, with stand-ins for XRT's symbols. Settings come from the environment.
//
// Usage: xrt_dlopen_host PLUGIN STEP...    A step is words joined by commas:
//   context,SLOT,COLUMNS    ends the last context, and makes one at the same address
//   elf,PATH[,SECTIONS]     replaces the ELF, at the same address. SECTIONS is a folder with a file for each section;
//                           an empty PATH is an ELF in memory
//   run,KERNEL,STATE        makes, starts and waits for a run; state 0 is never waited for, and -1 never started
//   starts,KERNEL,N         makes one run, and starts it and waits for it N times
//   threads,N,RUNS,KERNEL   N threads that each make RUNS runs
//   remove,PATH             deletes a file
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <iterator>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace xrt_core
{
struct hwctx_handle {
    virtual ~hwctx_handle() = default;
    virtual void update_qos()
    {
    }
    virtual void update_access_mode()
    {
    }
    virtual uint32_t get_slotidx() const
    {
        return slot;
    }
    uint32_t slot = 0;
    size_t columns = 0;
};
} // namespace xrt_core

namespace xrt
{
struct run_impl {
    std::string instance;
    uint32_t uid;
    bool constructed;
};
struct elf_impl {
    std::string path, sections;
    std::vector<uint8_t> get_section(const std::string &name);
};
struct hw_context {
    std::shared_ptr<xrt_core::hwctx_handle> handle;
    operator xrt_core::hwctx_handle *() const;
};
struct run {
    std::shared_ptr<const run_impl> handle;
};
struct kernel {
    std::shared_ptr<const run_impl> handle;
};
namespace message
{
enum class level : unsigned short {};
}

hw_context::operator xrt_core::hwctx_handle *() const
{
    return handle.get();
}

std::vector<uint8_t> elf_impl::get_section(const std::string &name)
{
    std::ifstream file(sections + "/" + name, std::ios::binary);
    if (sections.empty() || !file)
        throw std::runtime_error("no section " + name);
    std::printf("section %s\n", name.c_str());
    return {std::istreambuf_iterator<char>(file), {}};
}
} // namespace xrt

namespace xrt_core
{
namespace kernel_int
{
void set_dtrace_control_file(xrt::run_impl *run, const std::string &path)
{
    if (std::getenv("ATTACH_THROWS"))
        throw std::runtime_error("refused by the stand-in");
    std::ifstream file(path, std::ios::ate);
    std::printf("attach %u %ld %s\n", run->uid, static_cast<long>(file.tellg()), path.c_str());
}

// Later XRT has this; 2.25 does not.
void clear_dtrace_control_file(xrt::run_impl *run)
{
    if (!std::getenv("CAN_DETACH"))
        throw std::runtime_error("refused by the stand-in");
    std::printf("detach %u\n", run->uid);
}

xrt::run get_run_from_impl(const xrt::run_impl *run)
{
    if (!run->constructed)
        throw std::bad_weak_ptr();
    return {std::make_shared<xrt::run_impl>(*run)};
}

xrt::kernel get_kernel(const xrt::run &run)
{
    return {run.handle};
}

std::string get_instance_name(const xrt::kernel &kernel)
{
    return kernel.handle->instance;
}
} // namespace kernel_int

namespace hw_context_int
{
xrt::hw_context create_hw_context_from_implementation(void *context)
{
    return {std::make_shared<hwctx_handle>(*static_cast<hwctx_handle *>(context))};
}

size_t get_partition_size(const xrt::hw_context &context)
{
    return context.handle->columns;
}
} // namespace hw_context_int

namespace elf_int
{
std::string get_filename(const xrt::elf_impl *elf)
{
    return elf->path;
}
} // namespace elf_int

namespace config::detail
{
std::string get_string_value(const char *key, const std::string &otherwise)
{
    const char *value = std::getenv(key);
    return value ? value : otherwise;
}

bool get_bool_value(const char *key, bool otherwise)
{
    return get_string_value(key, otherwise ? "true" : "false") == "true";
}
} // namespace config::detail

namespace message
{
void send(xrt::message::level, const char *, const char *text)
{
    std::printf("log %s\n", text);
}
} // namespace message
} // namespace xrt_core

namespace
{
void *plugin;
xrt_core::hwctx_handle context;
xrt::elf_impl elf;
std::atomic<uint32_t> next_uid;

template <typename... Arguments> void hook(const char *name, Arguments... arguments)
{
    reinterpret_cast<void (*)(Arguments...)>(dlsym(plugin, name))(arguments...);
}

void make_run(const std::string &instance, int state, int starts = 1)
{
    xrt::run_impl run{instance, next_uid++, false};
    std::string kernel = instance.substr(0, instance.find(':'));
    bool has_elf = !elf.path.empty() || !elf.sections.empty();
    void *none = nullptr, *key = &context;
    hook<void *, void *, uint32_t, const char *, void *>("aieDtraceRunConstructor", &run, key, run.uid, kernel.c_str(),
                                                         has_elf ? &elf : nullptr);
    run.constructed = true;
    for (int left = starts; left > 0; left--) {
        if (state >= 0)
            hook("aieDtraceRunStart", none, key, run.uid, kernel.c_str());
        if (state > 0)
            hook("aieDtraceRunWait", none, key, run.uid, kernel.c_str(), state);
    }
}

void take_step(const std::vector<std::string> &words)
{
    if (words[0] == "context") {
        hook<void *>("endAIEDtracePoll", &context);
        context.slot = static_cast<uint32_t>(std::stoul(words[1]));
        context.columns = std::stoul(words[2]);
        hook<void *>("updateAIEDtraceDevice", &elf, false);
        hook<void *>("updateAIEDtraceDevice", &context, true);
    } else if (words[0] == "elf") {
        elf = {words[1], words[2]};
    } else if (words[0] == "run") {
        make_run(words[1], std::stoi(words[2]));
    } else if (words[0] == "starts") {
        make_run(words[1], 4, std::stoi(words[2]));
    } else if (words[0] == "remove") {
        std::remove(words[1].c_str());
    } else {
        std::vector<std::thread> threads(std::stoul(words[1]));
        for (std::thread &thread : threads)
            thread = std::thread([&] {
                for (int left = std::stoi(words[2]); left > 0; left--)
                    make_run(words[3], 4);
            });
        for (std::thread &thread : threads)
            thread.join();
    }
}
} // namespace

int main(int count, char **arguments)
{
    plugin = count > 1 ? dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL) : nullptr;
    if (!plugin) {
        std::fprintf(stderr, "cannot load the plugin: %s\n", count > 1 ? dlerror() : "none was given");
        return 2;
    }
    for (int i = 2; i < count; i++) {
        std::istringstream step(arguments[i]);
        std::vector<std::string> words(4);
        for (std::string &word : words)
            std::getline(step, word, ',');
        take_step(words);
    }
    hook<void *>("endAIEDtracePoll", &context);
}
