#include "tuner/opencl/api.h"

#include "tests/support/expect.h"

namespace gemmtune {
namespace {

TEST(FillablePieces, CoverARegionAndStayBelowTheLimitOfNvidiasDriver) {
  const cl_buffer_region whole{4096, 13'000'000'000};
  std::size_t end = whole.origin;
  for (const cl_buffer_region& piece : fillable_pieces(whole)) {
    EXPECT_EQ(piece.origin, end);
    EXPECT_LT(piece.size, std::size_t{1} << 31);
    EXPECT_EQ(piece.size % sizeof(cl_uint), 0);
    end += piece.size;
  }
  EXPECT_EQ(end, whole.origin + whole.size);
  EXPECT_THAT(fillable_pieces({0, 100}), SizeIs(1));
}

}  // namespace
}  // namespace gemmtune
