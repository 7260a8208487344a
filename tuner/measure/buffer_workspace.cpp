#include "tuner/measure/buffer_workspace.h"

#include <algorithm>
#include "tuner/opencl/devices.h"
#include "tuner/space/manifest/facts.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

const CustomKernel& custom_of(const Manifest& manifest) {
  if (!manifest.custom) throw InputError("the manifest has no [buffers]");
  return *manifest.custom;
}

std::int64_t count_of(const BufferForm& form, const Task& task) {
  const std::int64_t count = form.count.integer({facts_of(task.problem, task.device), {}});
  if (count < 1) throw InputError("the count of {} is {}", form.name, count);
  return count;
}

}  // namespace

double BufferWorkspace::bytes_for(const Task& task) {
  // Beside the buffer itself: its first contents, the expected ones, and what is read back.
  constexpr double kCopies = 4;
  return naming_mistakes([&] {
    const Manifest& manifest = *task.candidate.variant->manifest;
    double bytes = 0;
    for (const BufferForm& form : custom_of(manifest).buffers) {
      bytes += kCopies * static_cast<double>(count_of(form, task)) *
               static_cast<double>(bytes_of(resolved(form.type, task.problem.precision)));
    }
    return bytes;
  });
}

BufferWorkspace::BufferWorkspace(Backend& backend, const Task& task, const Announce& announce)
    : problem_(task.problem) {
  if (const double bytes = bytes_for(task);
      bytes > static_cast<double>(std::min(task.device.global_memory, host_device().global_memory))) {
    throw CandidateFailure(
        Status::unsupported,
        fmt::format("too large: the buffers and their copies for checking need {:.1f} GiB", bytes / (1U << 30U)));
  }
  const Variant& variant = *task.candidate.variant;
  const Manifest& manifest = *variant.manifest;
  for (const BufferForm& form : custom_of(manifest).buffers) {
    const auto make = [&](const Contents& contents) {
      return naming_mistakes([&] {
        return make_elements(contents, resolved(form.type, problem_.precision), count_of(form, task),
                             facts_of(problem_, task.device), variant);
      });
    };
    Held& held = buffers_.emplace_back(Held{form, nullptr, make(form.initial)});
    held.buffer = backend.target().allocate(held.initial.bytes.size());
    if (form.expected.kind != Contents::Kind::none) held.expected = make(form.expected);
  }
  if (!variant.checks_itself && manifest.reference_launches.empty()) return;
  try {
    run_reference(backend, task, manifest, announce);
  } catch (const CandidateFailure& failure) {
    throw CandidateFailure(
        failure.status,
        fmt::format("in the {}: {}", variant.checks_itself ? "default configuration" : "reference", failure.what()),
        failure.log);
  }
}

void BufferWorkspace::run_reference(Backend& backend, const Task& task, const Manifest& manifest,
                                    const Announce& announce) {
  const VariantSpace options = variant_space(manifest, problem_, task.device, {});
  const Configuration usual = options.starts.empty() ? options.refused.front().configuration
                                                     : options.space.configuration(options.starts.front());
  Operands data = BufferWorkspace::operands();
  data.for_reference = !manifest.reference_launches.empty();
  BufferWorkspace::reset();
  announce(Phase::building);
  const auto solver = backend.prepare({task.candidate.variant, usual}, data);
  backend.target().time([&] { solver->first_call(announce); });
  announce(Phase::preparing);
  check_surroundings();
  for (Held& held : buffers_) {
    if (held.form.role == Role::output && held.expected.bytes.empty()) held.expected = download(held);
  }
}

Operands BufferWorkspace::operands() const {
  Operands result{problem_};
  for (const Held& held : buffers_) result.buffers[held.form.name] = held.buffer->handle();
  return result;
}

void BufferWorkspace::reset() {
  for (const Held& held : buffers_) {
    held.buffer->poison();
    if (held.form.initial.kind != Contents::Kind::none) held.buffer->write(kGuardBytes, held.initial.bytes);
  }
}

Elements BufferWorkspace::download(const Held& held) {
  Elements found{held.initial.type, std::vector<std::byte>(held.initial.bytes.size())};
  held.buffer->read(kGuardBytes, found.bytes);
  return found;
}

void BufferWorkspace::check_surroundings() {
  for (const Held& held : buffers_) {
    check_guards(*held.buffer, held.initial.bytes.size(), held.form.name);
    if (held.form.role == Role::input && download(held).bytes != held.initial.bytes) {
      throw CandidateFailure(Status::wrong, "changed its input " + held.form.name);
    }
  }
}

double BufferWorkspace::check() {
  check_surroundings();
  double largest = 0;
  for (const Held& held : buffers_) {
    if (held.form.role == Role::output)
      largest = std::max(largest, compare_elements(held.form, download(held), held.expected));
  }
  return largest;
}

}  // namespace gemmtune
