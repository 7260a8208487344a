#include "tuner/app/status_line.h"

#include "tests/support/expect.h"

namespace gemmtune {
namespace {

TEST(StatusLine, HasTheDeviceABarAndTheTimeLeft) {
  EXPECT_EQ(status_text({"GPU", 0.5, Seconds(64.2), "12 tried"}, 70), "GPU [#####-----] 1:05 left, 12 tried");
  EXPECT_EQ(status_text({"GPU", {}, {}, "0 tried"}, 70), "GPU [----------] -:-- left, 0 tried");
}

TEST(StatusLine, ALongNameGivesWayToTheFigures) {
  const std::string figures = "12345 tried, 12.3 TFLOP/s, finals";
  const std::string text = status_text({std::string(200, 'x'), 1, Seconds(3700), figures}, 79);
  EXPECT_THAT(text, AllOf(testing::EndsWith("1:01:40 left, " + figures), SizeIs(testing::Le(79))));
}

}  // namespace
}  // namespace gemmtune
