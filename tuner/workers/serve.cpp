#include "tuner/workers/serve.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <csignal>
#include <cstdio>

#include "tuner/measure/probes.h"
#include "tuner/measure/rig.h"
#include "tuner/opencl/devices.h"
#include "tuner/workers/kernel_cache.h"
#include "tuner/workers/messages.h"
#include "tuner/workers/pulse.h"

namespace gemmtune {
namespace {

/// The kernel ends this process with the tuner, even in the middle of an endless launch.
void die_with_tuner() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  ucred tuner{};
  socklen_t size = sizeof tuner;
  if (getsockopt(kWorkerSocket, SOL_SOCKET, SO_PEERCRED, &tuner, &size) != 0 || tuner.pid != getppid()) _exit(1);
}

class Server {
 public:
  Reply answer(const Order& order) {
    Reply reply;
    try {
      if (order.errand == Errand::list_devices) reply.devices = list_devices();
      if (order.errand == Errand::inspect_library) reply.library = inspect_library(*order.task.candidate.variant);
      if (order.errand == Errand::compile) reply.measurement = rig(order.task).compile(order.task, reply.binary);
      if (order.errand == Errand::run) reply.measurement = run(order);
      if (order.errand == Errand::binary) {
        const Task& task = order.task;
        reply.binary = open_backend(*task.candidate.variant, task.device)->binary(task.candidate, task.problem);
      }
      if (order.errand == Errand::probe) reply.probes = run_probes(order.probe, order.task.device);
    } catch (const cl::Error& error) {
      reply.measurement = failed(Status::launch_failed, describe(error));
    } catch (const std::exception& error) {
      reply.measurement = failed(Status::launch_failed, error.what());
    }
    return reply;
  }

 private:
  Measurement run(const Order& order) {
    if (!order.task.cold_start) return rig(order.task).run(order.task, order.binary);
    point_drivers_at(order.empty_cache);
    const Instant start = now();
    Rig& fresh = rig(order.task);
    const Seconds opening = since(start);
    Measurement result = fresh.run(order.task, "");
    if (result.build_time && result.first_call_time) {
      result.cold_start_time = opening + *result.build_time + *result.first_call_time;
    }
    return result;
  }

  /// All of a worker's tasks have one device and one back end.
  Rig& rig(const Task& task) {
    if (!rig_) {
      rig_.emplace(open_backend(*task.candidate.variant, task.device), task.device,
                   [this](Phase phase) { pulse_.enter(phase); });
    }
    return *rig_;
  }

  Pulse pulse_{kWorkerPulse};
  std::optional<Rig> rig_;
};

}  // namespace

void serve() {
  die_with_tuner();
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  // PoCL runs the linker, which must not hold these open.
  for (const int number : {kWorkerSocket, kWorkerPulse}) fcntl(number, F_SETFD, FD_CLOEXEC);
  Server server;
  while (const auto bytes = receive_message(kWorkerSocket)) {
    const Reply reply = server.answer(decode_order(*bytes));
    std::fflush(nullptr);
    send_message(kWorkerSocket, encode(reply));
  }
  _exit(0);
}

}  // namespace gemmtune
