#include "tuner/opencl/fill.h"

#include "tests/support/run_time.h"

namespace gemmtune {
namespace {

using LargeFill = RunTime;

TEST_F(LargeFill, CopiesWhatLiesPastTheDriversLimit) {
  std::vector<cl_uint> found(50, 1);
  const cl::Buffer buffer(context, found.begin(), found.end(), false);
  cl::Event done;
  enqueue_fill<cl_uint, 16>(queue, buffer, 7, {2 * sizeof(cl_uint), 45 * sizeof(cl_uint)}, nullptr, &done);
  EXPECT_EQ(done.getInfo<CL_EVENT_COMMAND_TYPE>(), CL_COMMAND_COPY_BUFFER);

  std::vector<cl_uint> expected = found;
  std::fill_n(expected.begin() + 2, 45, 7);
  cl::copy(queue, buffer, found.begin(), found.end());
  EXPECT_EQ(found, expected);
}

}  // namespace
}  // namespace gemmtune
