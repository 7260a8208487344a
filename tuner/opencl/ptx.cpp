#include "tuner/opencl/ptx.h"

#include <string_view>

#include "tuner/core/measurement.h"

namespace gemmtune {

std::string retarget(std::string ptx, const std::string& target) {
  constexpr std::string_view kDirective = "\n.target ";
  constexpr std::string_view kMark = "//@";
  const auto directive = ptx.find(kDirective);
  if (directive == std::string::npos) {
    throw CandidateFailure(Status::unsupported, "ptx_target needs a driver whose binaries are PTX, as NVIDIA's are");
  }
  const auto name = directive + kDirective.size();
  ptx.replace(name, ptx.find_first_of(", \n", name) - name, target);
  for (auto mark = ptx.find(kMark); mark != std::string::npos; mark = ptx.find(kMark, mark)) {
    ptx.replace(mark, kMark.size(), kMark.size(), ' ');
  }
  return ptx;
}

}  // namespace gemmtune
