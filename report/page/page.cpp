#include "report/page/page.h"

#include "embedded/report_files.h"
#include "report/tables/tables.h"
#include "report/templates.h"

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

/// The page and the tables of every release begin like this.
bool is_report_page(std::string_view text) {
  constexpr std::size_t kLongestPreamble = 400;
  return text.starts_with("<!doctype html>") && text.find("<title>gemmtune report</title>") < kLongestPreamble;
}

bool is_report_table(std::string_view text) {
  return text.starts_with(std::string(kByteOrderMark) + "device,name,m,n,k,batch,precision,layout,trans_a,trans_b,");
}

std::string page_of(const ReportContents& contents) {
  std::string script;
  for (const char* name :
       {"data.js", "elements.js", "answers.js", "tables.js", "charts.js", "search_charts.js", "page.js"}) {
    script += report_files().at(name);
  }
  return fill_template("page.html", {{"style", std::string(report_files().at("page.css"))},
                                     {"chart_library", std::string(report_files().at("chart.min.js"))},
                                     {"script", script},
                                     {"data", inert(page_data(contents))}});
}

}  // namespace

std::vector<Output> report_outputs(const ReportContents& contents, const std::filesystem::path& folder) {
  const auto csv = [](const Table& table) { return kByteOrderMark + render(table, Format::csv); };
  std::vector<Output> outputs;
  outputs.push_back({folder / "best.csv", is_report_table, csv(best_table(contents.leaderboards, false))});
  outputs.push_back({folder / "results.csv", is_report_table, csv(results_table(latest_rows(contents.leaderboards)))});
  outputs.push_back({folder / "index.html", is_report_page, page_of(contents)});
  return outputs;
}

}  // namespace gemmtune
