#include <set>
#include "report/tables/fields.h"
#include "tuner/cli/common.h"
#include "tuner/cli/inputs.h"
#include "tuner/cli/machine.h"
#include "tuner/core/files.h"
#include "tuner/runtime/binaries.h"
#include "tuner/sweep/cells.h"
#include "tuner/sweep/requests.h"
#include "tuner/workers/worker.h"

namespace gemmtune {
namespace {

template <typename Parse>
auto values_of(const Arguments& arguments, const std::string& option, const Parse& parse,
               decltype(parse("")) fallback) {
  if (!arguments.has(option)) return std::set{fallback};
  return parsed(arguments, option, [&](const std::string& cell) {
    std::set<decltype(fallback)> values;
    for (const std::string& item : parse_list(cell)) values.insert(parse(item));
    return values;
  });
}

std::set<Problem> problems_for(const Arguments& arguments, const Chooser& chooser, const Device& device) {
  std::vector<Problem> shapes;
  if (arguments.has("--sweep")) {
    for (const Request& request : expand(read_sweeps(arguments.list("--sweep"), {}))) shapes.push_back(request.problem);
  } else {
    for (const Leaderboard& one : chooser.leaderboards()) {
      if (one.device->device.name == device.name && one.winner() != nullptr && one.problem->problem.is_gemm())
        shapes.push_back(one.problem->problem);
    }
  }
  std::set<Problem> problems;
  for (const Problem& shape : shapes) {
    if (!values_of(arguments, "--precision", parse_precision, shape.precision).contains(shape.precision)) continue;
    for (const bool trans_a : values_of(arguments, "--trans-a", parse_transpose, shape.trans_a)) {
      for (const bool trans_b : values_of(arguments, "--trans-b", parse_transpose, shape.trans_b)) {
        Problem problem = with_plain_factors(shape);
        if (std::exchange(problem.trans_a, trans_a) != trans_a) problem.lda = 0;
        if (std::exchange(problem.trans_b, trans_b) != trans_b) problem.ldb = 0;
        problems.insert(with_tight_defaults(problem));
      }
    }
  }
  return problems;
}

/// A task that runs the library's choice once, and the key of its binary.
struct Trial {
  Task task;
  std::string key;
};

std::vector<Trial> trials_of(const Arguments& arguments, const Chooser& chooser, const std::vector<Device>& machine) {
  std::vector<Trial> trials;
  for (const Device& device : select_devices(machine, arguments.has("--device") ? arguments.text("--device") : "all")) {
    if (device.type == DeviceType::host) continue;
    for (const Problem& problem : problems_for(arguments, chooser, device)) {
      const Choice choice = chooser.choose(problem, device);
      trials.push_back({{Action::measure, device, problem, choice.candidate, limits_of(arguments), std::nullopt, 1},
                        binary_key(choice, device)});
    }
  }
  if (trials.empty()) throw InputError("no such problem is tuned on this machine's devices; name some with --sweep");
  return trials;
}

/// Each kernel runs once first. That checks it, and has PoCL generate the code of its launches.
std::vector<std::pair<Outcome, std::string>> try_choices(const std::vector<Trial>& trials,
                                                         const std::vector<Device>& machine) {
  const auto executor = start_pool(machine);
  std::vector<std::pair<Outcome, std::string>> tried;
  for (auto trial = trials.begin(); trial != trials.end();) {
    std::map<Problem, std::string> keys;
    // One device at a time.
    for (const std::string device = device_id(trial->task.device);
         trial != trials.end() && device_id(trial->task.device) == device; ++trial) {
      keys[trial->task.problem] = trial->key;
      executor->submit(trial->task);
    }
    while (const auto outcome = executor->wait(now() + kForever))
      tried.emplace_back(*outcome, keys.at(outcome->task.problem));
  }
  return tried;
}

void check_binaries(const std::vector<Trial>& trials, const std::filesystem::path& folder,
                    const std::vector<Input>& inputs) {
  std::set<std::string> keys;
  std::vector<Output> outputs;
  for (const Trial& trial : trials) {
    if (keys.insert(trial.key).second) outputs.push_back(binary_output(folder, trial.key, ""));
  }
  check_outputs(outputs, inputs);
}

ExitStatus precompile(const Arguments& arguments) {
  const Format format = format_of(arguments);
  Snapshot snapshot = read_snapshot(arguments.text("--db"), Extent::leaders);
  const std::vector<Input> inputs = inputs_of(arguments, {&snapshot});
  const Chooser chooser(std::move(snapshot));
  const std::filesystem::path folder =
      arguments.has("--out") ? std::filesystem::path(arguments.text("--out")) : binaries_beside(arguments.text("--db"));
  const std::vector<Device> machine = find_devices();
  const std::vector<Trial> trials = trials_of(arguments, chooser, machine);
  make_folder(folder);
  check_binaries(trials, folder, inputs);
  auto tried = try_choices(trials, machine);
  Table table;
  std::set<std::string> written;
  bool all = true;
  for (auto& [outcome, key] : tried) {
    auto& [task, result] = outcome;
    if (result.status == Status::ok && !written.contains(key)) {
      const Reply reply = ask_once(own_program(), {Operation::binary, task});
      result = reply.measurement;
      if (result.status == Status::ok)
        write_outputs({binary_output(folder, *written.insert(key).first, reply.binary)}, inputs);
    }
    const bool ok = result.status == Status::ok;
    all = all && ok;
    table.rows.push_back(Fields{{"device", task.device.name}} + problem_fields(task.problem, "") +
                         Fields{{"variant", task.candidate.variant->name},
                                {"parameters", describe(task.candidate.configuration), kHidden},
                                {"file", ok ? key + ".bin" : ""},
                                {"status", name_of(result.status)},
                                {"reason", result.reason}});
  }
  table.heading = table.rows.front();
  print(table, format);
  tell("Binaries written to {}: {}.", folder.string(), written.size());
  return all ? ExitStatus::done : ExitStatus::no_answer;
}

}  // namespace

Command precompile_command() {
  const std::vector<Option> own{
      database_option(),
      {"--out", "The folder for the binaries (the database's path with .binaries after it)", Takes::one, "DIR"},
      {"--device", "An index, part of a name, cpu, gpu or all (those that have been tuned)"},
      {"--sweep", "These problems, in place of the tuned ones; may be repeated", Takes::many, "FILE"},
      {"--precision", "Only the problems of these precisions", Takes::one, "A|B"},
      {"--trans-a", "The transposes of A to prepare each shape for (as tuned)", Takes::one, "N|T"},
      {"--trans-b", "The same for B", Takes::one, "N|T"},
      format_option()};
  return {"precompile", "Build the binaries that the library would build at its first calls",
          "gemmtune precompile --precision fp32 --trans-b 'N|T'", own + limit_options(), precompile};
}

}  // namespace gemmtune
