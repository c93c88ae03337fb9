// An application on real XRT, with a fake device that plays the firmware. Every value that it writes is synthetic: the
// k-th jprobe of a uC fires at tick 1000 + 5000 k, and each register reads 100 k.
//
// Usage: real_host file|memory ELF STEP...    A step is KERNEL, then a comma and one of: once, twice, fail, list,
// or how many times to start one run
// A design.xclbin in the working folder makes the context, for an ELF with one program.
#include "core/common/device.h"
#include "core/common/query_requests.h"
#include "core/common/shim/buffer_handle.h"
#include "core/common/shim/hwctx_handle.h"
#include "core/common/shim/hwqueue_handle.h"
#include "core/common/system.h"

#include <fstream>
#include <iostream>
#include <xrt/detail/ert.h>
#include <xrt/experimental/xrt_elf.h>
#include <xrt/experimental/xrt_ext.h>
#include <xrt/experimental/xrt_kernel.h>

namespace
{
using namespace xrt_core;

bool fail_next;

struct memory final : buffer_handle {
    size_t size;
    uint64_t flags;
    std::unique_ptr<void, decltype(&std::free)> bytes;

    memory(size_t wanted, uint64_t kind) : size(wanted), flags(kind), bytes(std::calloc(wanted + 1, 1), std::free)
    {
    }
    std::unique_ptr<shared_handle> share() const override
    {
        return {};
    }
    void *map(map_type) override
    {
        return bytes.get();
    }
    void unmap(void *) override
    {
    }
    void sync(direction, size_t, size_t) override
    {
    }
    void copy(const buffer_handle *, size_t, size_t, size_t) override
    {
    }
    void config(const hwctx_handle *, const std::map<uint32_t, size_t> &) override
    {
    }
    void unconfig(const hwctx_handle *) override
    {
    }
    properties get_properties() const override
    {
        auto address = reinterpret_cast<uint64_t>(bytes.get());
        return {flags, size, address, address};
    }
};

// Knows the three actions that generated scripts have: read_reg, write_reg and timestamp32.
void run_actions(uint32_t *word, uint32_t time, uint32_t count)
{
    for (bool last = false; !last;) {
        uint32_t code = *word & 0xff;
        last = *word >> 16;
        if (code == 6)
            word[1] = time;
        else if (code == 0)
            word[2] = count;
        word += code == 6 ? 2 : 3;
    }
}

void run_probes(uint32_t *page)
{
    for (uint32_t fired = 0;; page += 1024) {
        if (page[0] >> 16 != 0xffff)
            run_actions(page + (page[0] >> 16), 500, 0);
        for (uint32_t at = page[2] >> 16; at != 0xffff && !(fail_next && fired == 2); at = page[at] >> 16, fired++)
            run_actions(page + at + 3, 1000 + 5000 * fired, 100 * fired);
        if (page[1] >> 16 != 0xffff && !fail_next)
            run_actions(page + (page[1] >> 16), 1000 + 5000 * fired, 0);
        if (page[0] & 1)
            return;
    }
}

void execute(ert_packet *packet)
{
    if (packet->opcode == ERT_CMD_CHAIN) {
        auto *chain = get_ert_cmd_chain_data(packet);
        for (uint32_t i = 0; i < chain->command_count; i++)
            execute(reinterpret_cast<ert_packet *>(chain->data[i]));
    } else {
        auto *uc = get_ert_dpu_data(reinterpret_cast<ert_start_kernel_cmd *>(packet));
        for (; uc; uc = uc->chained ? uc + 1 : nullptr)
            if (uc->dtrace_buffer)
                run_probes(reinterpret_cast<uint32_t *>(uc->dtrace_buffer));
    }
    packet->state = fail_next ? ERT_CMD_STATE_ERROR : ERT_CMD_STATE_COMPLETED;
}

struct context final : hwctx_handle, hwqueue_handle {
    slot_id get_slotidx() const override
    {
        return 7;
    }
    hwqueue_handle *get_hw_queue() override
    {
        return this;
    }
    std::unique_ptr<buffer_handle> alloc_bo(void *, size_t size, uint64_t flags) override
    {
        return alloc_bo(size, flags);
    }
    std::unique_ptr<buffer_handle> alloc_bo(size_t size, uint64_t flags) override
    {
        return std::make_unique<memory>(size, flags);
    }
    cuidx_type open_cu_context(const std::string &) override
    {
        return {};
    }
    void close_cu_context(cuidx_type) override
    {
    }
    void exec_buf(buffer_handle *command) override
    {
        submit_command(command);
    }
    void submit_command(buffer_handle *command) override
    {
        execute(static_cast<ert_packet *>(command->map(buffer_handle::map_type::write)));
    }
    int wait_command(buffer_handle *, uint32_t) const override
    {
        return 1;
    }
};

struct fake_device final : noshim<device> {
    using settings = xrt::hw_context::cfg_param_type;
    using mode = xrt::hw_context::access_mode;

    fake_device() : noshim<device>(0u)
    {
    }
    handle_type get_device_handle() const override
    {
        return const_cast<fake_device *>(this);
    }
    void register_xclbin(const xrt::xclbin &) const override
    {
    }
    void close_device() override
    {
    }
    const query::request &lookup_query(query::key_type key) const override
    {
        throw query::no_such_key(key);
    }
    std::unique_ptr<buffer_handle> alloc_bo(void *, size_t size, uint64_t flags) override
    {
        return alloc_bo(size, flags);
    }
    std::unique_ptr<buffer_handle> alloc_bo(size_t size, uint64_t flags) override
    {
        return std::make_unique<memory>(size, flags);
    }
    std::unique_ptr<hwctx_handle> create_hw_context(const xrt::uuid &, const settings &, mode) const override
    {
        return std::make_unique<context>();
    }
    std::unique_ptr<hwctx_handle> create_hw_context(uint32_t, const settings &, mode) const override
    {
        return std::make_unique<context>();
    }
};

// Making one registers it, and XRT then loads no driver.
struct fake_system final : xrt_core::system {
    std::pair<device::id_type, device::id_type> get_total_devices(bool) const override
    {
        return {1, 1};
    }
    std::shared_ptr<device> get_userpf_device(device::id_type) const override
    {
        return only;
    }
    std::shared_ptr<device> get_userpf_device(device::handle_type, device::id_type) const override
    {
        return only;
    }
    std::shared_ptr<device> get_mgmtpf_device(device::id_type) const override
    {
        return {};
    }
    std::shared_ptr<device> only = std::make_shared<fake_device>();
};

void take_step(const xrt::hw_context &hardware, const xrt::kernel &kernel, const std::string &how)
{
    xrt::run run(kernel);
    fail_next = how == "fail";
    if (how == "list") {
        xrt::runlist list(hardware);
        list.add(run);
        list.execute();
        list.wait();
        return;
    }
    int starts = how == "twice" ? 2 : std::max(std::atoi(how.c_str()), 1);
    for (int left = starts; left > 0; left--) {
        run.start();
        std::cout << "state " << run.wait() << "\n";
    }
}
} // namespace

int main(int count, char **arguments)
{
    static fake_system machine;
    std::ifstream file(arguments[2], std::ios::binary);
    xrt::elf elf = std::string(arguments[1]) == "memory" ? xrt::elf(file) : xrt::elf(std::string(arguments[2]));
    xrt::device npu(0);
    bool has_xclbin = std::ifstream("design.xclbin").good();
    xrt::hw_context hardware =
        has_xclbin ? xrt::hw_context(npu, npu.register_xclbin(xrt::xclbin(std::string("design.xclbin"))))
                   : xrt::hw_context(npu, elf);
    for (int i = 3; i < count; i++) {
        std::string step = arguments[i], name = step.substr(0, step.find(','));
        take_step(hardware,
                  has_xclbin ? xrt::ext::kernel(hardware, xrt::module(elf), name) : xrt::ext::kernel(hardware, name),
                  step.substr(step.find(',') + 1));
    }
}
