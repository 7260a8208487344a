#include <regex>
#include "embedded/starter_files.h"
#include "tuner/cli/common.h"
#include "tuner/core/files.h"
#include "tuner/core/outputs.h"
#include "tuner/space/expression/tokens.h"

namespace gemmtune {
namespace {

ExitStatus write_starter(const Arguments& arguments) {
  const std::filesystem::path stem = arguments.text("name");
  const std::string name = stem.filename();
  std::string function = name;
  std::ranges::replace(function, '-', '_');
  if (!is_identifier(function))
    throw InputError("give the kernel a name of letters, digits, - and _, as in: gemmtune new blur");
  const auto path_for = [&](const std::filesystem::path& starter) {
    return stem.string() + starter.extension().string();
  };
  for (const auto& file : starter_files()) {
    if (std::filesystem::exists(path_for(file.first)))
      throw InputError("{} exists already; choose another name", path_for(file.first));
  }
  if (stem.has_parent_path()) make_folder(stem.parent_path());
  std::vector<Output> outputs;
  for (const auto& [file, text] : starter_files()) {
    // With a suffix, no name can clash with one of OpenCL's, such as `min` or `dot`.
    const std::string named = std::regex_replace(std::string(text), std::regex("STARTER_"), function + "_");
    outputs.push_back({.path = path_for(file), .bytes = std::regex_replace(named, std::regex("STARTER"), name)});
  }
  write_outputs(outputs, {});
  tell("Wrote {0}.cl, {0}.toml and {0}.csv. Tune them with: gemmtune run {0}.toml {0}.csv", stem.string());
  return ExitStatus::done;
}

}  // namespace

Command new_command() {
  return {"new",
          "Write a kernel, a manifest and a sweep to start your own from",
          "gemmtune new blur",
          {{"name", "The kernel's name, with a folder before it if you like", Takes::one, "NAME"}},
          write_starter};
}

}  // namespace gemmtune
