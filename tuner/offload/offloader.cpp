#include "tuner/offload/offloader.h"

#include "tuner/offload/in_place.h"
#include "tuner/offload/pipeline.h"
#include "tuner/runtime/in_process_executor.h"

namespace gemmtune {
namespace {

/// A new shape often needs no new program, and is ready in milliseconds. So a call waits for this share of what it
/// would take on the host, unless that is less than a timer can keep to.
constexpr double kShareForWaiting = 0.02;
constexpr Seconds kShortestWait{200e-6};

/// A program whose shapes never repeat must not grow without end.
constexpr std::size_t kMostKernels = 4096;

Block whole_c(const HostProduct& product) { return {0, product.gemm.m, 0, product.gemm.n}; }

/// The cause of a failure; nothing if there was none.
std::optional<std::string> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const cl::Error& error) {
    return describe(error);
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

Offloader::Offloader(const Chooser& chooser, QueueTable& queues, const OffloadSettings& settings)
    : chooser_(chooser),
      queues_(queues),
      settings_(settings),
      selector_(settings.device != nullptr ? settings.device : "") {
  prepare([this] { open_device(); });
}

HostProduct Offloader::product_at(const HostProducts& products, std::int64_t index) const {
  HostProduct product = product_in(products, index);
  if (settings_.emulates_fp32 && product.gemm.precision == Precision::fp32) product.gemm.precision = Precision::fp32e;
  return product;
}

Offloader::Route Offloader::route_for(const HostProducts& products) const {
  const HostProduct product = product_at(products, 0);
  if (products.shape.batch == 1 && can_multiply_in_place(product, *link_))
    return {with_plain_factors(product.gemm), true, {.steps = 1}};
  const Gemm tile = tile_for(product.gemm, link_->memory());
  return {tile, false, count_tiles(product, tile)};
}

Seconds Offloader::modelled_time(const Order& order) const {
  const TileCounts& counts = order.route.counts;
  return order.products.shape.batch *
         (link_->travel_time(counts) + counts.steps * kernels_.at(order.route.problem).time);
}

std::optional<HostHandling> Offloader::admit(Lock& lock, Order& order, const Dispatch::Work& work) {
  if (settings_.is_forced) job_ended_.wait(lock, [&] { return link_ || hindrance_; });
  const std::optional<Seconds> host = dispatch_.host_time(work);
  if (hindrance_) return hindrance_;
  if (!link_ || (!settings_.is_forced && !host)) return HostHandling::not_ready;
  const Seconds patience = settings_.is_forced ? kForever : kShareForWaiting * *host;
  const Instant deadline = Clock::now() + patience;
  order.route = route_for(order.products);
  if (kernels_.size() >= kMostKernels) kernels_.clear();
  while (!hindrance_) {
    const Stage stage = kernels_[order.route.problem].stage;
    if (stage == Stage::failed) return HostHandling::failed;
    if (!settings_.is_forced) {
      const Seconds device = backlog_ + dispatch_.device_time(work, modelled_time(order));
      const Seconds build =
          stage == Stage::built ? Seconds::zero() : InProcessExecutor::usual_build_time(link_->queue().info);
      if (dispatch_.choose(*host, device, build) == Side::host) return HostHandling::faster_on_host;
    }
    if (preparations_ == 0) {
      if (stage == Stage::built) return std::nullopt;
      const Stage wanted = stage == Stage::unknown && !settings_.is_forced ? Stage::predicted : Stage::built;
      prepare([this, problem = order.route.problem, wanted] { advance(problem, wanted); });
    }
    if (patience < kShortestWait || !job_ended_.wait_until(lock, deadline, [&] { return preparations_ == 0; }))
      return HostHandling::not_ready;
  }
  return hindrance_;
}

void Offloader::place(Lock& lock, const std::shared_ptr<Order>& order, const Dispatch::Work& work) {
  const Seconds modelled = modelled_time(*order);
  const Seconds expected = dispatch_.device_time(work, modelled);
  jobs_.emplace_back([this, order, work, modelled, expected] {
    use_device([&] {
      const Instant start = now();
      multiply(*order);
      const std::scoped_lock noting(mutex_);
      dispatch_.note_device_time(work, modelled, since(start));
    });
    const std::scoped_lock ending(mutex_);
    backlog_ -= expected;
    order->has_ended = true;
  });
  backlog_ += expected;
  job_added_.notify_one();
  job_ended_.wait(lock, [&] { return order->has_ended; });
}

HostOutcome Offloader::serve(const HostProducts& products, HostGemm host) {
  const Instant start = now();
  std::shared_ptr<Order> order;
  std::unique_ptr<std::array<std::byte, DeviceLink::kPieceBytes>> room;
  std::optional<HostHandling> refusal;
  std::optional<Seconds> host_time;
  const std::optional<std::string> failure = failure_of([&] {
    const HostProduct first = product_at(products, 0);
    const Dispatch::Work work(first, products.flops());
    order = std::make_shared<Order>(Order{.products = products, .undone = {whole_c(first)}});
    Lock lock(mutex_);
    refusal = admit(lock, *order, work);
    if (refusal) return;
    host_time = dispatch_.host_time(work);
    // Once C has changed, nothing may fail for want of memory.
    room = std::make_unique_for_overwrite<decltype(room)::element_type>();
    place(lock, order, work);
  });
  if (failure) settings_.note_failure(failure->c_str());
  if (failure || refusal) return {refusal.value_or(HostHandling::failed)};
  if (order->products_done == products.shape.batch)
    return {HostHandling::served, true, host_time ? (*host_time - since(start)).count() : 0};

  const HostHandling handling = must_stop_ ? HostHandling::program_ending : HostHandling::failed;
  if (products.beta == 0) return {handling};
  for (const Block& block : order->undone)
    multiply_on_host(product_at(products, order->products_done), block, host, *room);
  for (std::int64_t index = order->products_done + 1; index < products.shape.batch; ++index) {
    const HostProduct product = product_at(products, index);
    multiply_on_host(product, whole_c(product), host, *room);
  }
  return {handling, true};
}

void Offloader::expect(const HostProducts& products, double host_seconds) {
  failure_of([&] {
    // By the job's time the call has returned, and its lists of addresses may be gone.
    HostProducts like = products;
    like.is_listed = false;
    const std::scoped_lock lock(mutex_);
    if (host_seconds > 0) dispatch_.note_host_time({product_at(like, 0), like.flops()}, Seconds(host_seconds));
    prepare([this, like] { advance(route_for(like).problem, Stage::built); });
  });
}

void Offloader::note_host_time(const HostProducts& products, double seconds) {
  failure_of([&] {
    const Dispatch::Work work(product_at(products, 0), products.flops());
    const std::scoped_lock lock(mutex_);
    // Opening a device or building a kernel takes a core from the host's threads, which can halve their speed.
    if (preparations_ == 0 || !dispatch_.host_time(work)) dispatch_.note_host_time(work, Seconds(seconds));
  });
}

void Offloader::wait_for_job() {
  Lock lock(mutex_);
  job_added_.wait(lock, [&] { return !jobs_.empty(); });
}

void Offloader::do_job() {
  Lock lock(mutex_);
  const std::function<void()> job = std::move(jobs_.front());
  jobs_.pop_front();
  lock.unlock();
  job();
  job_ended_.notify_all();
}

void Offloader::prepare(std::function<void()> work) {
  jobs_.emplace_back([this, work = std::move(work)] {
    use_device(work);
    const std::scoped_lock lock(mutex_);
    --preparations_;
  });
  ++preparations_;
  job_added_.notify_one();
}

void Offloader::use_device(const std::function<void()>& work) {
  Lock lock(mutex_);
  if (must_stop_ && !hindrance_) hindrance_ = HostHandling::program_ending;
  if (hindrance_) return;
  lock.unlock();
  const std::optional<std::string> failure = failure_of(work);
  if (!failure) return;
  settings_.note_failure(failure->c_str());
  if (link_) {
    failure_of([&] {
      link_->release_slots();
      queues_.forget(link_->queue().commands());
    });
  }
  lock.lock();
  hindrance_ = HostHandling::failed;
}

void Offloader::open_device() {
  const Device device = select_devices(list_devices(), selector_).front();
  if (device.type == DeviceType::host && settings_.is_forced)
    throw EnvironmentError("there is no OpenCL device for the host's calls; `gemmtune doctor` looks for one");
  const bool is_wanted = (settings_.is_forced || !runs_on_host_cores(device)) && !must_stop_;
  std::unique_ptr<DeviceLink> link = is_wanted ? std::make_unique<DeviceLink>(device) : nullptr;
  if (link) settings_.note_device(model_of(device).c_str());
  const std::scoped_lock lock(mutex_);
  link_ = std::move(link);
  if (!link_) hindrance_ = must_stop_ ? HostHandling::program_ending : HostHandling::no_device;
}

void Offloader::advance(const Gemm& problem, Stage wanted) {
  Kernel kernel{wanted};
  try {
    const Queue& queue = link_->queue();
    kernel.time = wanted == Stage::built ? queues_.hold(queue.commands()).state.plan_for(problem).choice.time
                                         : chooser_.choose(problem, queue.info).time;
  } catch (const InputError& error) {
    // A device without fp64 can still have the other products.
    settings_.note_failure(error.what());
    kernel.stage = Stage::failed;
  }
  const std::scoped_lock lock(mutex_);
  kernels_[problem] = kernel;
}

void Offloader::multiply(Order& order) {
  const QueueTable::Held held = queues_.hold(link_->queue().commands());
  for (; order.products_done < order.products.shape.batch; ++order.products_done) {
    const HostProduct product = product_at(order.products, order.products_done);
    order.undone = {whole_c(product)};
    if (order.route.is_in_place) {
      multiply_in_place(product, *link_, held.state);
    } else {
      multiply_in_tiles(product, order.route.problem, *link_, held.state, must_stop_, order.undone);
      if (!order.undone.empty()) return;
    }
  }
}

}  // namespace gemmtune
