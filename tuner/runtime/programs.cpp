#include "tuner/runtime/programs.h"

#include <algorithm>

#include "tuner/opencl/programs.h"
#include "tuner/runtime/binaries.h"

namespace gemmtune {
namespace {

/// Nothing if there is no binary, or the driver refuses it.
std::optional<cl::Program> from_binary(const Queue& queue, const std::optional<std::string>& binary,
                                       const std::string& options) {
  try {
    return binary ? std::optional(build_binary(queue, *binary, options)) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void Programs::share(const Problem& problem, const Choice& choice) {
  const std::scoped_lock lock(mutex_);
  std::vector<BuiltKernel>& kernels = shared_[kind_of(problem)];
  const bool is_new = std::ranges::none_of(kernels, [&](const BuiltKernel& one) {
    return one.options == choice.call.options && one.candidate.variant->hash == choice.candidate.variant->hash;
  });
  if (is_new) kernels.push_back({choice.candidate, choice.call.options, choice.row});
}

std::vector<BuiltKernel> Programs::shared_by(const Problem& problem) {
  const std::scoped_lock lock(mutex_);
  return shared_[kind_of(problem)];
}

BuiltProgram Programs::obtain(const Queue& queue, const Choice& choice) {
  const std::string key = binary_key(choice, queue.info);
  const std::scoped_lock lock(mutex_);
  if (built_.contains(key)) return built_.at(key);
  if (failed_.contains(key)) throw CandidateFailure(failed_.at(key));
  if (const auto program =
          binaries_.empty() ? std::nullopt : from_binary(queue, load_binary(binaries_, key), choice.call.options)) {
    return built_[key] = {*program, true};
  }
  // Drivers count the compiler's warnings on the application's standard error.
  const std::string quiet = choice.call.options + " -w";
  try {
    return built_[key] = {build_kernel(queue, choice.candidate.variant->source, quiet, choice.ptx_target)};
  } catch (const CandidateFailure& failure) {
    failed_.emplace(key, failure);
    throw;
  }
}

}  // namespace gemmtune
