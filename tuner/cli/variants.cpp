#include <fmt/format.h>

#include "report/tables/fields.h"
#include "tuner/cli/common.h"
#include "tuner/cli/libraries.h"
#include "tuner/cli/machine.h"

namespace gemmtune {
namespace {

Fields fields_of(const SharedVariant& entry, const std::vector<Device>& devices) {
  const Variant& variant = *entry;
  std::vector<std::string> precisions;
  std::vector<std::string> parameters;
  if (entry->manifest) {
    for (const Precision precision : entry->manifest->precisions) precisions.push_back(name_of(precision));
    for (const auto& [name, values] : entry->manifest->parameters)
      parameters.push_back(fmt::format("{}={}", name, fmt::join(values, "|")));
  } else {
    for (const char* name : Names<Precision>::kNames) {
      const auto runs = [&](const Device& device) {
        return why_library_cannot(variant.kind, {parse_name<Precision>(name)}, device).empty();
      };
      if (std::ranges::any_of(devices, runs)) precisions.emplace_back(name);
    }
  }
  return {{"variant", variant.name},
          {"kind", name_of(variant.kind)},
          {"precisions", join(precisions, " ")},
          {"summary", entry->manifest ? entry->manifest->summary : variant.version},
          {"parameters", join(parameters, " "), true},
          {"path", variant.path, variant.kind == VariantKind::kernel},
          {"hash", variant.hash, true},
          {"family", variant.family},
          check_field(variant.checks_itself)};
}

ExitStatus list_variants(const Arguments& arguments) {
  const Format format = format_of(arguments);
  Catalog catalog = kernel_catalog(arguments);
  const std::vector<Device> devices = find_devices();
  add_libraries(catalog, devices, arguments);
  Table table;
  for (const SharedVariant& entry : catalog.variants()) table.rows.push_back(fields_of(entry, devices));
  table.heading = table.rows.front();
  print(table, format);
  if (format == Format::table) tell("With --format json, each kernel's parameters and their values are listed too.");
  return ExitStatus::done;
}

}  // namespace

Command variants_command() {
  return {"variants",
          "List the kernels and the installed back ends",
          "gemmtune variants --kernel mine.toml",
          {kernel_option(), backend_option(), database_option(), format_option()},
          list_variants};
}

}  // namespace gemmtune
