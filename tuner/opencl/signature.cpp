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
  return std::string(slot.kind) + (slot.element ? " of " + std::string(traits(*slot.element).opencl_name) : "");
}

Slot slot_of(const Argument& argument) {
  const bool is_buffer = argument.kind == ArgumentKind::operand || argument.kind == ArgumentKind::scratch;
  return {is_buffer ? kBuffer : argument.kind == ArgumentKind::local ? kLocal : kScalar, argument.type};
}

Slot slot_of(cl_kernel_arg_address_qualifier address, const std::string& type) {
  Slot slot{address == CL_KERNEL_ARG_ADDRESS_PRIVATE ? kScalar
            : address == CL_KERNEL_ARG_ADDRESS_LOCAL ? kLocal
                                                     : kBuffer};
  // Memory may be read as vectors of its elements.
  const std::string name = slot.kind == kScalar ? type : type.substr(0, type.find_last_not_of("0123456789* ") + 1);
  const auto found = std::ranges::find(kElementTypes, name, &ElementTraits::opencl_name);
  if (found != kElementTypes.end()) slot.element = static_cast<ElementType>(found - kElementTypes.begin());
  return slot;
}

/// The sign does not matter, and a pointer to bytes may point to anything.
bool are_alike(const Slot& given, const Slot& taken) {
  if (!given.element || !taken.element || (taken.kind != kScalar && traits(*taken.element).bytes == 1)) return true;
  return traits(*given.element).bytes == traits(*taken.element).bytes &&
         traits(*given.element).is_floating == traits(*taken.element).is_floating;
}

/// Nothing if the driver does not tell.
std::optional<Slot> slot_of(const cl::Kernel& kernel, cl_uint place) {
  cl_kernel_arg_address_qualifier address = 0;
  if (clGetKernelArgInfo(kernel(), place, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof address, &address, nullptr) !=
      CL_SUCCESS)
    return std::nullopt;
  return slot_of(address, kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(place));
}

}  // namespace

std::string scalar_signatures(const cl::Program& program) {
  std::string text;
  for (const std::string& name : split(program.getInfo<CL_PROGRAM_KERNEL_NAMES>(), ';')) {
    if (name.empty()) continue;
    const cl::Kernel kernel(program, name.c_str());
    for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
      const std::optional<Slot> slot = slot_of(kernel, i);
      if (slot && slot->kind == kScalar && slot->element && is_scalar_type(*slot->element))
        text += fmt::format(" {}/{}={}", name, i, traits(*slot->element).opencl_name);
    }
  }
  return text;
}

std::string argument_types_of(const Call& call, const std::string& signatures) {
  std::vector<std::string> types;
  for (const Launch& launch : call.launches) {
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      const std::string key = fmt::format(" {}/{}=", launch.kernel, i);
      const std::size_t at = signatures.find(key);
      if (!argument.untyped || !argument.type || at == std::string::npos) continue;
      const std::string type = split(signatures.substr(at + key.size()), ' ').front();
      // A real alpha or beta may change only between float and double.
      const bool may_change = argument.kind == ArgumentKind::scalar ||
                              (traits(*argument.type).parts == 1 && (type == "float" || type == "double"));
      if (may_change && type != traits(*argument.type).opencl_name)
        types.push_back(fmt::format("{}={}", *argument.untyped, type));
    }
  }
  return join(types, " ");
}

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
    const std::optional<Slot> taken = slot_of(kernel, i);
    const Argument& argument = launch.arguments[i];
    const Slot given = slot_of(argument);
    if (!taken || (given.kind == taken->kind &&
                   (are_alike(given, *taken) || (argument.untyped && argument.kind == ArgumentKind::scalar))))
      continue;
    throw CandidateFailure(Status::launch_failed,
                           fmt::format("argument {} does not fit the kernel '{}': it takes {}, and `{}` is {}", i + 1,
                                       launch.kernel, describe(*taken), argument.text, describe(given)));
  }
  return kernel;
}

}  // namespace gemmtune
