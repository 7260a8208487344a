#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/cli/tune_work.h"
#include "tuner/cli/winners.h"
#include "tuner/core/interrupt.h"

namespace gemmtune {
namespace {

ExitStatus run(const Arguments& arguments) {
  const Instant start = now();
  const Format format = format_of(arguments);
  const Settings settings = settings_of(arguments);
  catch_interrupts();
  const Work work = work_of(arguments);
  const DeviceLocks locks = lock_devices(devices_in_use(work));
  const RunSummary summary = tune_work(arguments, settings, work, *start_pool(work.devices), start);
  print_best(arguments, work, summary.answered, format);
  return status_of(summary);
}

}  // namespace

Command run_command() {
  return {"run", "Tune the problems of sweep files, and print the winners", "gemmtune run --size 1024 --budget 60s",
          work_options() + search_options() + std::vector{format_option()}, run};
}

}  // namespace gemmtune
