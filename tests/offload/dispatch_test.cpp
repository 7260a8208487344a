#include "tuner/offload/dispatch.h"

#include "tests/support/expect.h"

namespace gemmtune {
namespace {

Dispatch::Work cube(std::int64_t size, Precision precision = Precision::fp32) {
  const Gemm gemm{.precision = precision, .m = size, .n = size, .k = size};
  return {{gemm}, flops(gemm)};
}

/// The time that the calls take in all, if each side always takes its true time.
double time_of_calls(Dispatch& dispatch, int calls, double host, double device, double modelled) {
  const Dispatch::Work work = cube(1000);
  double total = 0;
  for (int call = 0; call < calls; ++call) {
    const std::optional<Seconds> expected = dispatch.host_time(work);
    if (expected && dispatch.choose(*expected, dispatch.device_time(work, Seconds(modelled)), {}) == Side::device) {
      dispatch.note_device_time(work, Seconds(modelled), Seconds(device));
      total += device;
    } else {
      dispatch.note_host_time(work, Seconds(host));
      total += host;
    }
  }
  return total;
}

TEST(Dispatch, EndsUpOnTheFasterSideWhateverTheModelSays) {
  for (const double device : {0.05, 0.5, 2.0, 10.0}) {
    for (const double modelled : {device / 20, device, device * 3}) {
      Dispatch dispatch;
      time_of_calls(dispatch, 1000, 1, device, modelled);
      EXPECT_LT(time_of_calls(dispatch, 5000, 1, device, modelled), 1.02 * 5000 * std::min(1.0, device))
          << device << " modelled as " << modelled;
    }
  }
}

TEST(Dispatch, ADeviceThatProvesSlowerCostsTwoCalls) {
  Dispatch dispatch;
  EXPECT_DOUBLE_EQ(time_of_calls(dispatch, 20, 1, 5, 0.1), 18 * 1 + 2 * 5);
}

TEST(Dispatch, ASlowFirstCallDoesNotCondemnTheDevice) {
  Dispatch dispatch;
  time_of_calls(dispatch, 2, 1, 30, 0.1);
  EXPECT_NEAR(time_of_calls(dispatch, 10, 1, 0.1, 0.1), 1, 1e-9);
}

TEST(Dispatch, TriesADeviceAtOnceThatWasMeasuredOnABusyHost) {
  Dispatch dispatch;
  EXPECT_NEAR(time_of_calls(dispatch, 20, 0.008, 0.002, 0.03), 0.008 + 19 * 0.002, 1e-9);
}

TEST(Dispatch, SoonStopsTryingADeviceThatIsAsSlowAsItSeems) {
  Dispatch dispatch;
  EXPECT_LT(time_of_calls(dispatch, 1000, 0.008, 0.03, 0.03), 1.01 * 1000 * 0.008 + 0.25);
}

TEST(Dispatch, FindsAndKeepsADeviceThatIsSlowWhileTheHostsThreadsSpin) {
  const Dispatch::Work work = cube(1000);
  const Seconds host(0.002);
  const Seconds modelled(0.005);
  Dispatch dispatch;
  dispatch.note_host_time(work, host);
  Seconds total{};
  Seconds since_host{};
  for (int call = 0; call < 50'000; ++call) {
    if (dispatch.choose(*dispatch.host_time(work), dispatch.device_time(work, modelled), {}) == Side::device) {
      const Seconds time(since_host < Seconds(0.15) ? 0.01 : 0.001);
      dispatch.note_device_time(work, modelled, time);
      total += time;
      since_host += time;
    } else {
      dispatch.note_host_time(work, host);
      total += host;
      since_host = {};
    }
  }
  EXPECT_LT(total.count(), 1.03 * 50'000 * 0.001);
}

TEST(Dispatch, ReturnsToADeviceThatWasBusyForAWhile) {
  Dispatch dispatch;
  time_of_calls(dispatch, 10, 1, 2, 0.1);
  time_of_calls(dispatch, 200, 1, 0.1, 0.1);
  EXPECT_LT(time_of_calls(dispatch, 100, 1, 0.1, 0.1), 12);
}

TEST(Dispatch, JudgesNewShapesByWhatItHasSeenOfTheirPrecision) {
  Dispatch dispatch;
  dispatch.note_host_time(cube(1000), Seconds(1));
  dispatch.note_host_time(cube(100), Seconds(0.1));
  EXPECT_DOUBLE_EQ(dispatch.host_time(cube(2000)).value().count(), 8);
  EXPECT_DOUBLE_EQ(dispatch.host_time(cube(100)).value().count(), 0.1);
  EXPECT_FALSE(dispatch.host_time(cube(1000, Precision::fp64)));

  dispatch.note_device_time(cube(500), Seconds(1), Seconds(4));
  dispatch.note_device_time(cube(1000), Seconds(1), Seconds(4));
  EXPECT_DOUBLE_EQ(dispatch.device_time(cube(2000), Seconds(1)).count(), 4);
}

TEST(Dispatch, TriesADeviceThatSeemsSlowerOnlyOnceItsBuildIsPaidFor) {
  Dispatch dispatch;
  dispatch.note_host_time(cube(1000), Seconds(50));
  EXPECT_EQ(dispatch.choose(Seconds(0.1), Seconds(0.2), Seconds(1)), Side::host);
  EXPECT_EQ(dispatch.choose(Seconds(0.1), Seconds(0.2), Seconds(0)), Side::device);
}

}  // namespace
}  // namespace gemmtune
