#include "tuner/app/exec.h"

#include <array>
#include <filesystem>
#include <utility>

#include "results/snapshot.h"
#include "tuner/core/text.h"
#include "tuner/core/warn.h"
#include "tuner/preload/shared_memory.h"

namespace gemmtune {
namespace {

constexpr auto kReasonsToPassOn = std::to_array<std::pair<Handling, const char*>>({
    {Handling::library_is_faster, "faster there by the database"},
    {Handling::irregular_batch, "long, irregular batches of small matrices"},
    {Handling::bad_arguments, "with bad or unsupported arguments"},
    {Handling::failed, "that gemmtune failed to run"},
});

void tell_handling(const HandledCalls& handled, const std::string& database) {
  const auto count = [&](Handling handling) { return handled.calls.at(static_cast<std::size_t>(handling)).load(); };
  std::int64_t passed_on = 0;
  std::vector<std::string> reasons;
  for (const auto& [handling, reason] : kReasonsToPassOn) {
    passed_on += count(handling);
    if (count(handling) > 0) reasons.push_back(fmt::format("{} {}", count(handling), reason));
  }
  const std::int64_t broken = count(Handling::failed_after_launch);
  if (count(Handling::served) + passed_on + broken == 0) {
    tell(
        "gemmtune: the program made no GEMM call to CLBlast or clBLAS. A statically linked library cannot be reached.");
    return;
  }
  tell("gemmtune: GEMM calls: {} served {}, {} passed on{}.", count(Handling::served),
       database.empty() ? "with no database" : "from " + database, passed_on,
       reasons.empty() ? "" : " (" + join(reasons, "; ") + ")");
  if (broken > 0) tell("gemmtune: calls that failed after a launch, and gave the program an error: {}.", broken);
  if (handled.has_failure) tell("gemmtune: the first failure: {}", printable(handled.first_failure.data()));
}

}  // namespace

ProgramEnd exec_program(const std::vector<std::string>& command, const std::string& database, bool fp32e) {
  // A bad database is refused now, and not at the program's first call.
  if (!database.empty()) read_snapshot(database, Extent::leaders, {});
  const SharedMemory memory(sizeof(HandledCalls));
  auto& handled = *static_cast<HandledCalls*>(memory.data());
  handled.signature = HandledCalls::kSignature;

  const ProgramEnd end =
      run_preloaded(command, "libgemmtune-exec.so",
                    {{HandledCalls::kVariable, memory.path()},
                     {"GEMMTUNE_FP32E", fp32e ? "1" : "0"},
                     {"GEMMTUNE_DB", database.empty() ? "" : std::filesystem::absolute(database).string()}});
  if (end.started) tell_handling(handled, database);
  return end;
}

}  // namespace gemmtune
