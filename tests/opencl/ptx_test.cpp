#include "tuner/opencl/ptx.h"

#include "tests/support/expect.h"
#include "tuner/core/measurement.h"

namespace gemmtune {
namespace {

TEST(Retarget, ChangesTheTargetAndUncoversMarkedLines) {
  EXPECT_EQ(
      retarget("// made by a compiler\n.target sm_90, texmode_independent\n//@first;\n\t//@second; // why\n", "sm_90a"),
      "// made by a compiler\n.target sm_90a, texmode_independent\n   first;\n\t   second; // why\n");
  EXPECT_EQ(retarget("\n.target sm_90\n.address_size 64\n", "sm_90a"), "\n.target sm_90a\n.address_size 64\n");
}

TEST(Retarget, CallsAnyOtherBinaryUnsupported) {
  try {
    retarget("\177ELF", "sm_90a");
    FAIL() << "not refused";
  } catch (const CandidateFailure& failure) {
    EXPECT_EQ(failure.status, Status::unsupported);
  }
}

}  // namespace
}  // namespace gemmtune
