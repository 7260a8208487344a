#include "tuner/check/opencl_buffer.h"

#include "tuner/opencl/fill.h"

namespace gemmtune {
namespace {

class OpenClBuffer : public Buffer {
 public:
  OpenClBuffer(const Queue& queue, cl::Buffer whole, std::size_t start, std::size_t bytes)
      : commands_(queue.commands), start_(start), size_(guarded_size(bytes)), whole_(std::move(whole)) {
    const cl_buffer_region region{start + kGuardBytes, bytes};
    inner_ = whole_.createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region);
  }

  void read(std::size_t offset, std::span<std::byte> into) override {
    failing_as(Status::crashed,
               [&] { commands_.enqueueReadBuffer(whole_, CL_TRUE, start_ + offset, into.size(), into.data()); });
  }

  void write(std::size_t offset, std::span<const std::byte> from) override {
    failing_as(Status::launch_failed,
               [&] { commands_.enqueueWriteBuffer(whole_, CL_TRUE, start_ + offset, from.size(), from.data()); });
  }

  void poison() override {
    failing_as(Status::launch_failed, [&] {
      enqueue_fill(commands_, whole_, cl_uint{kPoison} * 0x01010101U, {start_, size_});
      commands_.finish();
    });
  }

  [[nodiscard]] void* handle() const override { return inner_(); }

 private:
  cl::CommandQueue commands_;
  std::size_t start_;
  std::size_t size_;
  cl::Buffer whole_;
  cl::Buffer inner_;
};

class BareBuffer : public Buffer {
 public:
  BareBuffer(const Queue& queue, std::size_t bytes)
      : commands_(queue.commands), bytes_(bytes), buffer_(device_buffer(queue, bytes)) {}

  void read(std::size_t offset, std::span<std::byte> into) override {
    std::ranges::fill(into, std::byte{kPoison});
    if (offset >= kGuardBytes && offset < kGuardBytes + bytes_)
      commands_.enqueueReadBuffer(buffer_, CL_TRUE, offset - kGuardBytes, into.size(), into.data());
  }

  void write(std::size_t offset, std::span<const std::byte> from) override {
    commands_.enqueueWriteBuffer(buffer_, CL_TRUE, offset - kGuardBytes, from.size(), from.data());
  }

  void poison() override { write(kGuardBytes, std::vector(bytes_, std::byte{kPoison})); }

  [[nodiscard]] void* handle() const override { return buffer_(); }

 private:
  cl::CommandQueue commands_;
  std::size_t bytes_;
  cl::Buffer buffer_;
};

}  // namespace

std::unique_ptr<Buffer> bare_buffer(const Queue& queue, std::size_t bytes) {
  return std::make_unique<BareBuffer>(queue, bytes);
}

cl::Buffer device_buffer(const Queue& queue, std::size_t bytes) {
  if (bytes > static_cast<std::size_t>(queue.info.max_allocation))
    throw CandidateFailure(Status::unsupported, fmt::format("a buffer of {} bytes is too large for the device", bytes));
  return failing_as(Status::launch_failed, [&] { return cl::Buffer(queue.context, CL_MEM_READ_WRITE, bytes); });
}

std::unique_ptr<Buffer> guarded_buffer(const Queue& queue, const cl::Buffer& whole, std::size_t start,
                                       std::size_t bytes) {
  return failing_as(Status::launch_failed, [&] { return std::make_unique<OpenClBuffer>(queue, whole, start, bytes); });
}

}  // namespace gemmtune
