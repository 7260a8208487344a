#include "report/page.h"

#include "embedded/report_files.h"
#include "report/code.h"
#include "report/tables.h"
#include "tuner/space/files.h"

namespace gemmtune {
namespace {

/// Lets a spreadsheet see that the file is UTF-8.
constexpr const char* kByteOrderMark = "\xef\xbb\xbf";

/// JSON that cannot end the script element around it.
std::string inert(const std::string& json) {
  std::string text;
  for (const char letter : json) letter == '<' ? text += "\\u003c" : text += letter;
  return text;
}

}  // namespace

void write_report(const ReportContents& contents, const std::filesystem::path& folder) {
  make_folder(folder);
  write_file(folder / "best.csv", kByteOrderMark + render(best_table(contents.standings, false), Format::csv));
  write_file(folder / "results.csv",
             kByteOrderMark + render(results_table(latest_rows(contents.standings)), Format::csv));
  std::string script;
  for (const char* name :
       {"data.js", "elements.js", "answers.js", "tables.js", "charts.js", "search_charts.js", "page.js"}) {
    script += report_files().at(name);
  }
  write_file(folder / "index.html",
             fill_template("page.html", {{"style", std::string(report_files().at("page.css"))},
                                         {"chart_library", std::string(report_files().at("chart.min.js"))},
                                         {"script", script},
                                         {"data", inert(page_data(contents))}}));
}

}  // namespace gemmtune
