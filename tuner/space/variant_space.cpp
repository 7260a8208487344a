#include "tuner/space/variant_space.h"

#include <algorithm>
#include <memory>

#include "tuner/space/manifest/facts.h"

namespace gemmtune {
namespace {

using Facts = std::shared_ptr<const std::vector<Value>>;

/// More combinations than this are a space to search, no longer a list of wishes.
constexpr std::size_t kMostNamed = 256;

const Expression* first_false(const std::vector<Expression>& conditions, const std::vector<Value>& facts) {
  const auto found = std::ranges::find_if(conditions, [&](const Expression& one) { return !one.holds({facts, {}}); });
  return found == conditions.end() ? nullptr : &*found;
}

bool is_met(const Expression& condition, const Bindings& bindings) {
  try {
    return is_true(condition.evaluate(bindings));
  } catch (const InputError&) {
    return false;  // A division by zero: such a point is outside the space.
  }
}

bool all_hold(const std::vector<Expression>& conditions, const Manifest& manifest, const std::vector<Value>& facts,
              const Configuration& configuration) {
  Point point;
  for (const Parameter& parameter : manifest.parameters) {
    if (!configuration.contains(parameter.name)) return false;
    point.push_back(configuration.at(parameter.name));
  }
  return std::ranges::all_of(conditions, [&](const Expression& one) { return is_met(one, {facts, point}); });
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
    return fmt::format("no configuration meets the constraint `{}`{}", rule->text,
                       Space(parameters, {*rule}).nearest({}) ? " together with those before it" : "");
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

bool passes(const Manifest& manifest, const std::function<bool(const ArgumentForm&)>& is_wanted) {
  return std::ranges::any_of(
      manifest.launches, [&](const LaunchForm& launch) { return std::ranges::any_of(launch.arguments, is_wanted); });
}

/// The part of the problem that the kernel would know nothing of.
std::string why_uninformed(const Manifest& manifest, const Problem& given) {
  if (manifest.launches.empty()) return {};
  const Problem problem = as_row_major(given);
  if (problem.batch > 1 && !takes_batches(manifest)) return "the kernel takes no batch: no launch passes stride_c";
  if (problem.bias != Bias::none && !takes_bias(manifest)) return "the kernel takes no bias: no launch passes it";
  for (const auto& [needed, fact] : {std::pair{problem.activation != Activation::none, "activation"},
                                     {problem.fp32_output, "output_bytes"},
                                     {problem.conj_a, "conj_a"},
                                     {problem.conj_b, "conj_b"},
                                     {problem.stride_a.has_value(), "stride_a"},
                                     {problem.stride_b.has_value(), "stride_b"},
                                     {problem.stride_c.has_value(), "stride_c"}}) {
    if (needed && !takes_fact(manifest, fact))
      return fmt::format("the kernel does not take `{}`: no argument, define or `supports` reads it", fact);
  }
  return {};
}

}  // namespace

bool takes_batches(const Manifest& manifest) {
  const bool is_library = manifest.launches.empty();
  return is_library ||
         passes(manifest, [](const ArgumentForm& form) { return form.text == "stride_c" || form.text == "batch"; });
}

bool takes_bias(const Manifest& manifest) {
  return passes(manifest,
                [](const ArgumentForm& form) { return form.kind == ArgumentKind::operand && form.index == kBias; });
}

bool takes_fact(const Manifest& manifest, std::string_view name) {
  const auto reads = [&](const Expression& one) { return one.term != nullptr && reads_fact(one, name); };
  return std::ranges::any_of(manifest.defines, reads, &NamedExpression::value) ||
         std::ranges::any_of(manifest.supports, reads) ||
         passes(manifest, [&](const ArgumentForm& form) { return reads(form.value); });
}

std::string why_kernel_cannot(const Manifest& manifest, const Problem& problem, const Device& device) {
  const std::vector<Value> facts = facts_of(problem, device);
  if (const auto* unmet = first_false(manifest.requirements, facts)) {
    return fmt::format("requires a device with `{}`", unmet->text);
  }
  if (std::ranges::count(manifest.precisions, problem.precision) == 0) {
    return fmt::format("the manifest does not list {}", name_of(problem.precision));
  }
  if (needs_fp64(problem.precision) && !device.has_fp64) return "the device has no fp64";
  if (std::string why = why_uninformed(manifest, problem); !why.empty()) return why;
  if (const auto* unmet = first_false(manifest.supports, facts)) return fmt::format("supports only `{}`", unmet->text);
  return {};
}

bool suits(const Manifest& manifest, const Problem& problem, const Device& device) {
  return why_kernel_cannot(manifest, problem, device).empty() &&
         first_false(manifest.suits, facts_of(problem, device)) == nullptr;
}

bool allows(const Manifest& manifest, const Problem& problem, const Device& device,
            const Configuration& configuration) {
  return all_hold(manifest.constraints, manifest, facts_of(problem, device), configuration) &&
         why_kernel_cannot(manifest, problem, device).empty();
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
  if (options.starts.empty() && options.refused.empty())
    options.refused.push_back({refusal(options.space, wanted.front()).configuration, why_empty(parameters, rules)});
  return options;
}

}  // namespace gemmtune
