#include "tuner/opencl/api.h"

#include <fmt/core.h>

#include <map>

namespace gemmtune {

std::string describe(const cl::Error& error) {
#define NAMED(code) \
  { code, #code }
  static const std::map<cl_int, const char*> names{
      NAMED(CL_DEVICE_NOT_AVAILABLE),
      NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      NAMED(CL_OUT_OF_RESOURCES),
      NAMED(CL_OUT_OF_HOST_MEMORY),
      NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      NAMED(CL_BUILD_PROGRAM_FAILURE),
      NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      NAMED(CL_INVALID_VALUE),
      NAMED(CL_INVALID_COMMAND_QUEUE),
      NAMED(CL_INVALID_MEM_OBJECT),
      NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
      NAMED(CL_INVALID_IMAGE_SIZE),
      NAMED(CL_INVALID_BINARY),
      NAMED(CL_INVALID_BUILD_OPTIONS),
      NAMED(CL_INVALID_KERNEL_NAME),
      NAMED(CL_INVALID_ARG_VALUE),
      NAMED(CL_INVALID_ARG_SIZE),
      NAMED(CL_INVALID_KERNEL_ARGS),
      NAMED(CL_INVALID_WORK_GROUP_SIZE),
      NAMED(CL_INVALID_WORK_ITEM_SIZE),
      NAMED(CL_INVALID_BUFFER_SIZE),
      NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
      {-9999, "a fault on the GPU, such as an access out of bounds"},
  };
#undef NAMED
  const auto name = names.find(error.err());
  return fmt::format("{} gave {} ({})", error.what(), name != names.end() ? name->second : "an error", error.err());
}

}  // namespace gemmtune
