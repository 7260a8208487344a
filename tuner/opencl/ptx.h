#pragma once

#include <string>

namespace gemmtune {

/// NVIDIA's OpenCL compiler cannot aim at targets such as sm_90a, and refuses their instructions. A kernel hides each
/// such line of inline PTX behind the comment mark `//@`. This takes the marks out of the compiled PTX, and gives it
/// the new target. Throws CandidateFailure if the binary is not PTX.
std::string retarget(std::string ptx, const std::string& target);

}  // namespace gemmtune
