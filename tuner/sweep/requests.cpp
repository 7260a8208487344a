#include "tuner/sweep/requests.h"

#include <algorithm>
#include <functional>
#include <map>

#include "tuner/sweep/cells.h"
#include "tuner/sweep/row_problems.h"

namespace gemmtune {
namespace {

std::shared_ptr<const Selection> selection_of(const SweepRow& row) {
  const auto list = [](const Cell& cell) { return parse_list(cell.text); };
  Selection selection;
  selection.row = row;
  selection.variants = read(row, "variant", list);
  selection.devices = read(row, "device", list);
  if (selection.devices.empty()) selection.devices.emplace_back();
  selection.iterations = read(row, "iterations", [](const Cell& cell) {
    const auto values = parse_integers(cell.text, 1);
    if (values.size() > 1) throw InputError("give one number");
    return static_cast<int>(values[0]);
  });
  selection.overrides = read(row, "workgroup", [](const Cell& cell) { return each_of(cell, parse_workgroup); });
  if (selection.overrides.empty()) selection.overrides.emplace_back();
  for (const auto& setting : read(row, "params", [](const Cell& cell) { return parse_overrides(cell.text); })) {
    for (Overrides& overrides : selection.overrides) {
      if (overrides.insert(setting).second) continue;
      throw InputError("{}: {} is set by workgroup too; keep one", row.cells.at("params").place, setting.first);
    }
  }
  return std::make_shared<const Selection>(std::move(selection));
}

double weight_of(const Cell& cell) {
  const double weight = parse_real(cell.text, cell.decimal_comma);
  if (weight <= 0) throw InputError("a weight must be above 0; leave the row out instead");
  return weight;
}

}  // namespace

std::vector<Request> expand(const std::vector<SweepRow>& rows, const Families& families) {
  std::vector<Request> requests;
  std::map<Problem, std::size_t> places;
  std::size_t room = kMostProblems;
  for (const SweepRow& row : rows) {
    const std::vector<Problem> problems = problems_of(row, families, room);
    room -= problems.size();
    const auto selection = selection_of(row);
    const std::string name = read(row, "name", [](const Cell& cell) { return cell.text; });
    const double weight = read(row, "weight", weight_of);
    for (const Problem& problem : problems) {
      const auto [place, added] = places.emplace(problem, requests.size());
      if (added) requests.push_back({problem, name, 0, {}});
      Request& request = requests[place->second];
      if (!added && request.selections.back() == selection) continue;
      if (!name.empty() && (" + " + request.name + " + ").find(" + " + name + " + ") == std::string::npos) {
        request.name += (request.name.empty() ? "" : " + ") + name;
      }
      request.weight += weight;
      request.selections.push_back(selection);
    }
  }
  for (Request& request : requests) {
    if (request.weight == 0) request.weight = 1;
  }
  return requests;
}

}  // namespace gemmtune
