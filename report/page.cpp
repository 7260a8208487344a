#include "report/page.h"

#include <kainjow/mustache.hpp>

#include "embedded/report_files.h"
#include "report/tables.h"
#include "tuner/space/files.h"

namespace gemmtune {
namespace {

/// Lets a spreadsheet see that the file is UTF-8.
constexpr const char* kByteOrderMark = "\xef\xbb\xbf";

/// JSON that cannot end the script element around it.
std::string script_data(const Table& table) {
  std::string text;
  for (const char letter : render(table, Format::json)) text += letter == '<' ? "\\u003c" : std::string(1, letter);
  return text;
}

}  // namespace

void write_report(const std::vector<Standing>& standings, const std::filesystem::path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) throw EnvironmentError("cannot make the folder {}: {}", folder.string(), error.message());
  const Table best = best_table(standings, false);
  write_file(folder / "best.csv", kByteOrderMark + render(best, Format::csv));
  write_file(folder / "results.csv", kByteOrderMark + render(results_table(latest_rows(standings)), Format::csv));

  const auto file = [](const char* name) { return std::string(report_files().at(name)); };
  kainjow::mustache::data parts;
  parts.set("style", file("page.css"));
  parts.set("chart_library", file("chart.min.js"));
  parts.set("script", file("page.js"));
  parts.set("best", script_data(best));
  parts.set("leaders", script_data(best_table(standings, true)));
  write_file(folder / "index.html", kainjow::mustache::mustache(file("page.html")).render(parts));
}

}  // namespace gemmtune
