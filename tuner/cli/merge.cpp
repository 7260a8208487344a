#include "results/merge.h"
#include "tuner/cli/common.h"

namespace gemmtune {
namespace {

ExitStatus join_databases(const Arguments& arguments) {
  const std::vector<std::string> sources = arguments.list("databases");
  if (sources.empty()) throw InputError("name the databases to merge, like: gemmtune merge a.db b.db --db all.db");
  const std::vector<Merged> counts = merge(sources, arguments.text("--db"));
  for (std::size_t i = 0; i < sources.size(); ++i) {
    tell("{}: {} measurements added, {} already in {}.", sources[i], counts[i].added, counts[i].known,
         arguments.text("--db"));
  }
  return ExitStatus::done;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "Join databases, such as the shards of a sweep",
          "gemmtune merge shard-*.db --db all.db",
          {{"databases", "The databases to read; they stay as they are", Takes::many, "FILE"},
           {"--db", "The database to add them to", Takes::one, "FILE", "gemmtune.db"}},
          join_databases};
}

}  // namespace gemmtune
