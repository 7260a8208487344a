#pragma once

#include <deque>
#include <memory>

#include "tuner/offload/device_link.h"
#include "tuner/offload/dispatch.h"
#include "tuner/runtime/queue_table.h"

namespace gemmtune {

/// Serves the calls that libgemmtune-exec has taken from the host's BLAS. Threads may share it, and it is never
/// destroyed.
class Offloader final : public Offload {
 public:
  Offloader(const Chooser& chooser, QueueTable& queues, const OffloadSettings& settings);

  HostOutcome serve(const HostProducts& products, HostGemm host) override;
  void expect(const HostProducts& products, double host_seconds) override;
  void note_host_time(const HostProducts& products, double seconds) override;
  void wait_for_job() override;
  void do_job() override;
  void stop() override { must_stop_ = true; }

 private:
  using Lock = std::unique_lock<std::mutex>;

  /// How the device would run each of a call's products.
  struct Route {
    Gemm problem;  ///< What the kernel sees: a tile, or the whole product if it stays in place.
    bool is_in_place = false;
    TileCounts counts;
  };

  /// A kernel is first predicted, and built only if it still promises a gain.
  enum class Stage { unknown, predicted, built, failed };
  struct Kernel {
    Stage stage = Stage::unknown;
    Seconds time{};
  };

  /// A call that the device has been given. Its job shares it, because a signal's handler may jump out of the caller.
  struct Order {
    HostProducts products;
    Route route;
    std::int64_t products_done = 0;
    std::vector<Block> undone;  ///< Of the next product's C.
    bool has_ended = false;
  };

  [[nodiscard]] HostProduct product_at(const HostProducts& products, std::int64_t index) const;
  [[nodiscard]] Route route_for(const HostProducts& products) const;
  [[nodiscard]] Seconds modelled_time(const Order& order) const;

  /// Sets the order's route, and waits a little for its kernel. Says why the device is not to have it, or nothing.
  std::optional<HostHandling> admit(Lock& lock, Order& order, const Dispatch::Work& work);
  /// Returns when the order's job has ended.
  void place(Lock& lock, const std::shared_ptr<Order>& order, const Dispatch::Work& work);

  /// Adds a job during which no product is admitted. The mutex must be held.
  void prepare(std::function<void()> work);
  /// Does a job's work, unless the driver may no longer be called. After a failure it is not.
  void use_device(const std::function<void()>& work);
  void open_device();
  void advance(const Gemm& problem, Stage wanted);
  void multiply(Order& order);

  const Chooser& chooser_;
  QueueTable& queues_;
  const OffloadSettings settings_;
  const std::string selector_;
  std::atomic<bool> must_stop_ = false;

  std::mutex mutex_;
  std::condition_variable job_added_;
  std::condition_variable job_ended_;
  std::deque<std::function<void()>> jobs_;
  int preparations_ = 0;
  Seconds backlog_{};  ///< What the orders that have not ended are expected to take.
  std::unique_ptr<DeviceLink> link_;
  std::optional<HostHandling> hindrance_;  ///< Why no more products go to the device.
  std::map<Gemm, Kernel> kernels_;
  Dispatch dispatch_;
};

}  // namespace gemmtune
