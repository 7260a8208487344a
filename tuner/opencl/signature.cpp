#include "tuner/opencl/signature.h"

#include <algorithm>
#include "tuner/core/measurement.h"

namespace gemmtune {
namespace {

struct Slot {
  std::string_view kind;
  std::optional<ElementType> element;  ///< Unknown for a struct or a typedef.
};

constexpr std::string_view kBuffer = "a buffer";
constexpr std::string_view kLocal = "local memory";
constexpr std::string_view kScalar = "a scalar";

std::string describe(const Slot& slot) {
  return std::string(slot.kind) + (slot.element ? " of " + name_of(*slot.element) : "");
}

Slot slot_of(const Argument& argument, std::optional<ElementType> declared) {
  if (std::holds_alternative<std::string>(argument)) return {kBuffer, declared};
  if (std::holds_alternative<LocalMemory>(argument)) return {kLocal, declared};
  if (std::holds_alternative<float>(argument)) return {kScalar, ElementType::float32};
  if (std::holds_alternative<double>(argument)) return {kScalar, ElementType::float64};
  return {kScalar,
          declared.value_or(std::holds_alternative<std::int64_t>(argument) ? ElementType::int64 : ElementType::int32)};
}

Slot slot_of(cl_kernel_arg_address_qualifier address, const std::string& type) {
  Slot slot{address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? kScalar
            : address == CL_KERNEL_ARG_ADDRESS_LOCAL ? kLocal
                                                     : kBuffer};
  const std::string name = type.substr(0, type.find_last_not_of("0123456789* ") + 1);
  if (name != "real" && std::ranges::count(Names<ElementType>::kNames, name) > 0)
    slot.element = parse_name<ElementType>(name);
  return slot;
}

/// The sign does not matter, and a pointer to bytes may point to anything.
bool are_alike(const Slot& given, const Slot& taken) {
  if (!given.element || !taken.element || (taken.kind != kScalar && bytes_of(*taken.element) == 1)) return true;
  return bytes_of(*given.element) == bytes_of(*taken.element) &&
         is_floating(*given.element) == is_floating(*taken.element);
}

}  // namespace

cl::Kernel matching_kernel(const cl::Program& program, const Launch& launch) {
  const auto names = split(program.getInfo<CL_PROGRAM_KERNEL_NAMES>(), ';');
  if (std::ranges::count(names, launch.kernel) == 0) {
    throw CandidateFailure(Status::build_failed, fmt::format("the source has no kernel '{}'; {}", launch.kernel,
                                                             suggestion(launch.kernel, names)));
  }
  cl::Kernel kernel(program, launch.kernel.c_str());
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (count != launch.arguments.size()) {
    throw CandidateFailure(Status::launch_failed,
                           fmt::format("the kernel '{}' takes {} arguments, and the manifest lists {}", launch.kernel,
                                       count, launch.arguments.size()));
  }
  for (cl_uint i = 0; i < count; ++i) {
    cl_kernel_arg_address_qualifier address = 0;
    if (clGetKernelArgInfo(kernel(), i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address, &address, nullptr) !=
        CL_SUCCESS)
      break;
    const std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i);
    const Slot given = slot_of(launch.arguments[i], launch.elements.at(i));
    const Slot taken = slot_of(address, type);
    if (given.kind == taken.kind && are_alike(given, taken)) continue;
    throw CandidateFailure(Status::launch_failed,
                           fmt::format("argument {} does not fit the kernel '{}': it takes {}, and `{}` is {}", i + 1,
                                       launch.kernel, describe(taken), launch.texts.at(i), describe(given)));
  }
  return kernel;
}

}  // namespace gemmtune
