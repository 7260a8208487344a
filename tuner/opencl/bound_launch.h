#pragma once

#include <map>
#include <string>

#include "tuner/opencl/devices.h"
#include "tuner/space/call.h"

namespace gemmtune {

using NamedBuffers = std::map<std::string, cl::Buffer>;

/// A kernel with its arguments set, ready to be enqueued any number of times.
class BoundLaunch {
 public:
  /// Throws CandidateFailure for whatever can be seen to fail before a launch. The buffers must outlive this.
  BoundLaunch(const Queue& queue, const cl::Program& program, const Launch& launch, const NamedBuffers& buffers);

  void enqueue(const cl::CommandQueue& commands, cl::Event* event = nullptr,
               const std::vector<cl::Event>* after = nullptr) const;

  /// Changes an argument for the launches that follow.
  template <typename Type>
  void rebind(cl_uint place, const Type& value) {
    kernel_.setArg(place, value);
  }

 private:
  cl::Kernel kernel_;
  cl::NDRange global_;
  cl::NDRange local_;
};

}  // namespace gemmtune
