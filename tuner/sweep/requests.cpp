#include "tuner/sweep/requests.h"

#include <algorithm>
#include <functional>
#include <map>

#include "tuner/sweep/cells.h"

namespace gemmtune {
namespace {

/// One way to fill in a part of a problem.
using Choice = std::function<void(Problem&)>;
using Choices = std::vector<Choice>;

/// Parses a cell and gives its place to any error. An absent cell gives an empty result.
template <typename Parse>
auto read(const SweepRow& row, const std::string& column, const Parse& parse) {
  const auto cell = row.cells.find(column);
  try {
    return cell == row.cells.end() ? decltype(parse(cell->second))() : parse(cell->second);
  } catch (const InputError& error) {
    throw InputError("{}: {}", cell->second.place, error.what());
  }
}

template <typename Type>
Choices choices(const std::vector<Type>& values, Type Problem::*member) {
  Choices result;
  for (const Type value : values) result.emplace_back([=](Problem& problem) { problem.*member = value; });
  return result;
}

template <typename Parse>
auto each_of(const Cell& cell, const Parse& parse) {
  std::vector<decltype(parse(cell.text))> values;
  for (const std::string& item : parse_list(cell.text)) values.push_back(parse(item));
  return values;
}

Choices size_choices(const Cell& cell) {
  Choices result;
  for (const std::string& item : parse_list(lower_case(cell.text))) {
    const auto sides = split(item, 'x');
    if (sides.size() == 1) {
      for (const std::int64_t size : parse_integers(item, 1)) {
        result.emplace_back([=](Problem& problem) { problem.m = problem.n = problem.k = size; });
      }
    } else {
      std::vector<std::int64_t> sizes;
      for (const std::string& side : sides) std::ranges::copy(parse_integers(side, 1), std::back_inserter(sizes));
      if (sides.size() != 3 || sizes.size() != 3) throw InputError("'{}' is no size; write 1024 or MxNxK", item);
      result.emplace_back([=](Problem& p) { std::tie(p.m, p.n, p.k) = std::tie(sizes[0], sizes[1], sizes[2]); });
    }
    if (result.size() > kMostProblems) throw InputError("too many values; the limit is {}", kMostProblems);
  }
  return result;
}

/// The choices of each cell that describes the problem. `m`, `n` and `k` follow `size`, and so replace it.
std::vector<Choices> axes_of(const SweepRow& row) {
  for (const char* column : {"m", "n", "k"}) {
    if (!row.cells.contains("size") && !row.cells.contains(column)) {
      throw InputError("{}: {} is missing; give a size, or m, n and k", row.place, column);
    }
  }
  std::vector<Choices> axes{read(row, "size", size_choices)};
  const auto integers = [&](const char* column, std::int64_t Problem::*member) {
    axes.push_back(read(row, column, [&](const Cell& cell) { return choices(parse_integers(cell.text, 1), member); }));
  };
  const auto words = [&](const char* column, auto member, const auto& parse) {
    axes.push_back(read(row, column, [&](const Cell& cell) { return choices(each_of(cell, parse), member); }));
  };
  const auto reals = [&](const char* column, double Problem::*member) {
    words(column, member,
          [&](const std::string& text) { return parse_real(text, row.cells.at(column).decimal_comma); });
  };
  integers("m", &Problem::m);
  integers("n", &Problem::n);
  integers("k", &Problem::k);
  integers("batch", &Problem::batch);
  words("precision", &Problem::precision, parse_precision);
  words("layout", &Problem::layout, parse_layout);
  words("trans_a", &Problem::trans_a, parse_transpose);
  words("trans_b", &Problem::trans_b, parse_transpose);
  integers("lda", &Problem::lda);
  integers("ldb", &Problem::ldb);
  integers("ldc", &Problem::ldc);
  reals("alpha", &Problem::alpha);
  reals("beta", &Problem::beta);
  words("cache", &Problem::cache, [](const std::string& text) { return parse_name<Cache>(lower_case(text)); });
  std::erase_if(axes, [](const Choices& axis) { return axis.empty(); });
  return axes;
}

std::vector<Problem> problems_of(const SweepRow& row, std::size_t room) {
  const std::vector<Choices> axes = axes_of(row);
  double count = 1;
  for (const Choices& axis : axes) count *= static_cast<double>(axis.size());
  if (count > static_cast<double>(room)) {
    throw InputError("{}: too many problems: this row stands for {:.0f}, and a sweep's limit is {}; use wider steps",
                     row.place, count, kMostProblems);
  }
  std::vector<Problem> problems(1);
  for (const Choices& axis : axes) {
    std::vector<Problem> combined;
    for (const Problem& partial : problems) {
      for (const Choice& choice : axis) choice(combined.emplace_back(partial));
    }
    problems = std::move(combined);
  }
  for (Problem& problem : problems) {
    problem = with_tight_defaults(problem);
    for (const auto& [column, matrix] :
         {std::pair{"lda", storage_of_a(problem)}, {"ldb", storage_of_b(problem)}, {"ldc", storage_of_c(problem)}}) {
      if (matrix.ld >= matrix.length) continue;
      throw InputError("{}: {} is too small for {}; it must be at least {}", row.cells.at(column).place, matrix.ld,
                       describe(problem), matrix.length);
    }
  }
  return problems;
}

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

std::vector<Request> expand(const std::vector<SweepRow>& rows) {
  std::vector<Request> requests;
  std::map<Problem, std::size_t> places;
  std::size_t room = kMostProblems;
  for (const SweepRow& row : rows) {
    const std::vector<Problem> problems = problems_of(row, room);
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
