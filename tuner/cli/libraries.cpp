#include "tuner/cli/libraries.h"

#include <algorithm>
#include <filesystem>

#include "results/machines.h"
#include "results/snapshot.h"
#include "tuner/cli/common.h"
#include "tuner/cli/machine.h"
#include "tuner/workers/worker.h"

namespace gemmtune {
namespace {

/// Has a worker load the library. Returns why it could not; empty once it is in the catalog.
std::string try_to_add(Catalog& catalog, const Variant& library) {
  Order order{Operation::inspect_library};
  order.task.candidate.variant = std::make_shared<const Variant>(library);
  const Reply reply = ask_once(own_program(), order);
  if (reply.measurement.status != Status::ok) return reply.measurement.reason;
  catalog.add(reply.library);
  if (library.kind == VariantKind::clblast) catalog.add(tuned_variant(reply.library));
  return {};
}

void add_installed(Catalog& catalog, const std::vector<Device>& devices) {
  for (const KnownLibrary& library : known_libraries()) {
    const auto runs_on = [&](const Device& device) {
      return belongs_to(library.kind, device) && why_library_cannot(library.kind, {}, device).empty();
    };
    if (catalog.find(library.name) != nullptr || std::ranges::none_of(devices, runs_on)) continue;
    for (const char* file : library.files) {
      if (try_to_add(catalog, {.name = library.name, .kind = library.kind, .path = file}).empty()) break;
    }
  }
}

Variant parse_backend(const std::string& text) {
  const auto equals = text.find('=');
  const auto colon = text.find(':', equals);
  if (colon == std::string::npos || colon + 1 == text.size()) {
    throw InputError("write NAME=KIND:LIBRARY, like blis=cblas:/usr/lib/libblis.so");
  }
  Variant library{.name = std::string(trim(text.substr(0, equals))), .path = text.substr(colon + 1), .given = true};
  if (library.name.empty() || library.name.find('|') != std::string::npos)
    throw InputError("a name cannot be empty or hold a |");
  std::vector<std::string> kinds(Names<VariantKind>::kNames.begin(), Names<VariantKind>::kNames.end());
  for (const VariantKind other : {VariantKind::kernel, VariantKind::clblast_tuned}) std::erase(kinds, name_of(other));
  const std::string kind = text.substr(equals + 1, colon - equals - 1);
  if (std::ranges::count(kinds, kind) == 0) throw InputError("unknown kind '{}'; {}", kind, suggestion(kind, kinds));
  library.kind = parse_name<VariantKind>(kind);
  // The loader would not look for a bare name in the working folder.
  if (std::filesystem::exists(library.path)) library.path = std::filesystem::absolute(library.path);
  return library;
}

void add_given(Catalog& catalog, const Arguments& arguments) {
  for (const std::string& text : arguments.list("--backend")) {
    try {
      const Variant library = parse_backend(text);
      if (catalog.find(library.name) != nullptr || library.name.ends_with(kTunedSuffix))
        throw InputError("the name '{}' is taken", library.name);
      if (const std::string why = try_to_add(catalog, library); !why.empty()) throw InputError("{}", why);
    } catch (const InputError& error) {
      throw InputError("--backend {}: {}", text, error.what());
    }
  }
}

/// Only this machine's own entries count, so a database from elsewhere loads no library here.
void add_remembered(Catalog& catalog, const std::vector<Device>& devices, const std::string& database) {
  if (!std::filesystem::exists(database)) return;
  std::vector<std::string> ids;
  std::ranges::transform(as_named_in(database, devices), std::back_inserter(ids), device_id);
  for (const Variant& library : read_libraries(database, ids)) {
    if (catalog.find(library.name) != nullptr) continue;
    const std::string why = try_to_add(catalog, library);
    if (!why.empty()) tell("warning: the back end '{}' of an earlier run is left out: {}", library.name, why);
  }
}

}  // namespace

Option backend_option() {
  return {"--backend", "Add a library of the kind cblas, clblast, clblas or cublas; may be repeated", Takes::many,
          "NAME=KIND:LIBRARY"};
}

void add_libraries(Catalog& catalog, const std::vector<Device>& devices, const Arguments& arguments) {
  add_given(catalog, arguments);
  for (const char* option : {"--from", "--db"}) {
    if (arguments.has(option)) add_remembered(catalog, devices, arguments.text(option));
  }
  add_installed(catalog, devices);
}

}  // namespace gemmtune
