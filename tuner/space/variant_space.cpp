#include "tuner/space/variant_space.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "tuner/space/manifest/facts.h"

namespace gemmtune {
namespace {

using Facts = std::shared_ptr<const std::vector<Value>>;

/// More combinations than this are a space to search, no longer a list of wishes.
constexpr std::size_t kMostNamed = 256;

bool is_met(const Expression& condition, const Bindings& bindings) {
  try {
    return is_true(condition.evaluate(bindings));
  } catch (const InputError&) {
    return false;  // A division by zero: such a point is outside the space.
  }
}

void add_rules(const std::vector<Expression>& conditions, const Facts& facts, std::vector<Rule>& rules) {
  for (const Expression& condition : conditions) {
    const auto holds = [facts, condition](std::span<const std::int64_t> point) {
      return is_met(condition, {*facts, point});
    };
    rules.push_back({holds, condition.last_parameter, condition.text, condition.first_parameter});
  }
}

/// The starts that apply, or else the first value of each parameter.
std::vector<Configuration> preferred_starts(const Manifest& manifest, const std::vector<Value>& facts) {
  std::vector<Configuration> result;
  for (const Start& start : manifest.starts) {
    if (start.when && !start.when->holds({facts, {}})) continue;
    Configuration& preferred = result.emplace_back();
    for (const auto& [name, value] : start.values) {
      const std::vector<std::int64_t>& listed = std::ranges::find(manifest.parameters, name, &Parameter::name)->values;
      const auto found = std::ranges::find(listed, value.evaluate({facts, {}}), value_of_parameter);
      preferred[name] = found != listed.end() ? *found : value.integer({facts, {}});
    }
  }
  if (result.empty()) result.emplace_back();
  return result;
}

/// The space's values closest to the wish, whatever its rules say, with the rule that they break.
Refusal refusal(const Space& space, const Configuration& preferred) {
  const Point point = Space(space.parameters(), {}).nearest(preferred).value();
  const Rule* rule = space.broken_rule(point);
  return {space.configuration(point), fmt::format("breaks the constraint `{}`", rule != nullptr ? rule->text : "")};
}

/// The first rule that leaves no point once it is added to those before it.
std::string why_empty(const std::vector<Parameter>& parameters, const std::vector<Rule>& rules) {
  for (auto rule = rules.begin(); rule != rules.end(); ++rule) {
    if (Space(parameters, {rules.begin(), rule + 1}).nearest({})) continue;
    const char* others = Space(parameters, {*rule}).nearest({}) ? " together with those before it" : "";
    if (Space(parameters, {rules.begin(), rule + 1}).is_known_to_be_empty())
      return fmt::format("no configuration meets the constraint `{}`{}", rule->text, others);
    return fmt::format(
        "none of the configurations that were tried meets the constraint `{}`{}, but there are too many to try all; if "
        "you know one that does, make it a [[start]] of the manifest",
        rule->text, others);
  }
  return "no configuration was found that meets the constraints";
}

void add_named(const std::vector<Parameter>& named, const std::vector<Rule>& rules, const Configuration& preferred,
               VariantSpace& options) {
  const Space combinations(named, {});
  double count = 1;
  for (const Parameter& parameter : named) count *= static_cast<double>(parameter.values.size());
  if (count > kMostNamed) return;
  for (auto values = combinations.next(std::nullopt); values; values = combinations.next(values)) {
    const Configuration fixed = combinations.configuration(*values);
    std::vector<Parameter> parameters = options.allowed.parameters();
    for (Parameter& parameter : parameters) {
      if (fixed.contains(parameter.name)) parameter.values = {fixed.at(parameter.name)};
    }
    const Space narrowed(parameters, rules);
    if (const auto point = narrowed.nearest(preferred)) {
      options.named.push_back(*point);
    } else {
      options.refused.push_back(refusal(narrowed, preferred));
    }
  }
}

}  // namespace

bool suits(const Manifest& manifest, const Problem& problem, const Device& device) {
  if (!why_kernel_cannot(manifest, problem, device).empty()) return false;
  const std::vector<Value> facts = facts_of(problem, device);
  return std::ranges::all_of(manifest.suits, [&](const Expression& one) { return one.holds({facts, {}}); });
}

VariantSpace variant_space(const Manifest& manifest, const Problem& problem, const Device& device,
                           const Overrides& overrides) {
  const Facts facts = std::make_shared<const std::vector<Value>>(facts_of(problem, device));
  std::vector<Parameter> parameters = manifest.parameters;
  std::vector<Parameter> named;
  for (Parameter& parameter : parameters) {
    if (!overrides.contains(parameter.name)) continue;
    parameter.values = overrides.at(parameter.name);
    named.push_back(parameter);
  }
  std::vector<Rule> rules;
  add_rules(manifest.constraints, facts, rules);
  const std::vector<Configuration> wanted = preferred_starts(manifest, *facts);

  VariantSpace options;
  options.allowed = options.space = Space(parameters, rules);
  if (const std::string why = why_kernel_cannot(manifest, problem, device); !why.empty()) {
    options.refused.push_back({refusal(options.space, wanted.front()).configuration, why});
    return options;
  }
  if (named.empty()) {
    add_rules(manifest.focus, facts, rules);
    if (const Space focused(parameters, rules); focused.nearest(wanted.front())) options.space = focused;
  } else {
    add_named(named, rules, wanted.front(), options);
  }
  for (const Configuration& preferred : wanted) {
    const auto point = options.space.nearest(preferred);
    if (point && std::ranges::count(options.starts, *point) == 0) options.starts.push_back(*point);
  }
  if (options.starts.empty() && options.refused.empty()) {
    options.refused.push_back({refusal(options.space, wanted.front()).configuration, why_empty(parameters, rules)});
    options.may_hide_starts = !options.allowed.is_known_to_be_empty();
  }
  return options;
}

std::vector<Point> adapted_programs(const Manifest& manifest, const Space& space, const Configuration& configuration) {
  // Each costs a shape's first call a few predictions.
  constexpr std::size_t kMostCombinations = 256;
  std::vector<Configuration> combinations(1);
  for (const auto& [name, values] : space.parameters()) {
    if (std::ranges::count(manifest.adaptable, name) == 0 || std::ranges::count(manifest.launch_only, name) > 0 ||
        combinations.size() * values.size() > kMostCombinations)
      continue;
    for (Configuration combination : std::exchange(combinations, {})) {
      for (const std::int64_t value : values) {
        combination[name] = value;
        combinations.push_back(combination);
      }
    }
  }
  std::vector<Point> points;
  for (const Configuration& combination : combinations) {
    if (combination.empty()) break;
    if (const auto point = space.nearest_with(combination, configuration)) points.push_back(*point);
  }
  return points;
}

}  // namespace gemmtune
