#include "tuner/space/call.h"

#include <algorithm>
#include <utility>

#include "tuner/space/manifest/facts.h"

namespace gemmtune {
namespace {

const char* storage_type(Precision precision) {
  if (precision == Precision::fp16) return "half";
  if (precision == Precision::bf16) return "ushort";
  return precision == Precision::fp64 ? "double" : "float";
}

std::string build_options(const Manifest& manifest, const Problem& problem, const Bindings& bindings) {
  const Problem seen = as_row_major(problem);
  std::string options =
      fmt::format("{} -DTRANS_A={:d} -DTRANS_B={:d}", precision_options(seen.precision), seen.trans_a, seen.trans_b);
  if (manifest.custom) {
    // The types of the arguments can then be checked. Macros that were not asked for could clash with the kernel's
    // names.
    options = "-cl-kernel-arg-info" + (manifest.custom->has_precisions ? " " + precision_options(seen.precision) : "");
  }
  for (std::size_t i = 0; i < manifest.parameters.size(); ++i) {
    const std::string& name = manifest.parameters[i].name;
    if (std::ranges::count(manifest.launch_only, name) == 0)
      options += fmt::format(" -D{}={}", name, bindings.parameters[i]);
  }
  for (const auto& [name, value] : manifest.defines) options += fmt::format(" -D{}={}", name, value.integer(bindings));
  return manifest.options.empty() ? options : options + " " + manifest.options;
}

Argument scalar(const ArgumentForm& form, ElementType type, const Bindings& bindings) {
  if (type == ElementType::float64) return real_number(form.value.evaluate(bindings));
  if (is_floating(type)) return static_cast<float>(real_number(form.value.evaluate(bindings)));
  const std::int64_t value = form.value.integer(bindings);
  const auto as = [&]<typename Signed>(Signed) -> Argument {
    const bool fits = name_of(type).starts_with('u') ? std::in_range<std::make_unsigned_t<Signed>>(value)
                                                     : std::in_range<Signed>(value);
    if (!fits) throw InputError("`{}` is {}, which the type {} cannot hold", form.text, value, name_of(type));
    return static_cast<Signed>(value);
  };
  if (bytes_of(type) <= 2) return bytes_of(type) == 1 ? as(std::int8_t{}) : as(std::int16_t{});
  return bytes_of(type) == 4 ? as(std::int32_t{}) : as(std::int64_t{});
}

Argument argument(const ArgumentForm& form, Precision precision, const Bindings& bindings) {
  if (form.element && form.type != ArgumentType::buffer) {
    const ElementType type = resolved(*form.element, precision);
    if (form.type == ArgumentType::scalar) return scalar(form, type, bindings);
    return LocalMemory{std::max<std::int64_t>(
        whole_number(apply(Operator::multiply, form.value.integer(bindings), bytes_of(type))), 1)};
  }
  if (form.type == ArgumentType::buffer) return form.text;
  if (form.type == ArgumentType::real) {
    const double value = std::get<double>(form.value.evaluate(bindings));
    return precision == Precision::fp64 ? Argument(value) : Argument(static_cast<float>(value));
  }
  const std::int64_t value = form.value.integer(bindings);
  if (form.type == ArgumentType::int64) return value;
  if (!std::in_range<std::int32_t>(value)) throw InputError("`{}` is {}, too large for an int", form.text, value);
  return static_cast<std::int32_t>(value);
}

std::vector<std::int64_t> sizes(const std::vector<Expression>& forms, const Bindings& bindings) {
  std::vector<std::int64_t> result;
  for (const Expression& form : forms) {
    result.push_back(form.integer(bindings));
    if (result.back() < 1) throw InputError("the launch size `{}` is {}", form.text, result.back());
  }
  return result;
}

bool is_meant_for(const Manifest& manifest, const Problem& problem) {
  if (!manifest.custom) return problem.is_gemm();
  return manifest.custom->family == problem.family && manifest.custom->has_sizes(problem.sizes);
}

}  // namespace

std::string precision_options(Precision precision) {
  return fmt::format("-DREAL={} -DSTORAGE={} -DPRECISION_{}=1", precision == Precision::fp64 ? "double" : "float",
                     storage_type(precision), name_of(precision));
}

Call plan_call(const Manifest& manifest, const Problem& problem, const Device& device,
               const Configuration& configuration, bool reference) {
  if (!is_meant_for(manifest, problem)) throw InputError("the manifest does not describe {}", describe(problem));
  const std::vector<Value> facts = facts_of(problem, device);
  Point point;
  for (const Parameter& parameter : manifest.parameters) point.push_back(configuration.at(parameter.name));
  const Bindings bindings{facts, point};

  Call call;
  call.options = build_options(manifest, problem, bindings);
  for (const auto& [name, bytes] : manifest.scratch) {
    call.scratch_bytes[name] = std::max<std::int64_t>(bytes.integer(bindings), 1);
  }
  for (const LaunchForm& form : reference ? manifest.reference_launches : manifest.launches) {
    if (form.when && !form.when->holds(bindings)) continue;
    Launch launch{form.kernel, {}, sizes(form.global, bindings), sizes(form.local, bindings)};
    for (const ArgumentForm& each : form.arguments) {
      launch.arguments.push_back(argument(each, problem.precision, bindings));
      launch.texts.push_back(each.text);
      launch.elements.push_back(each.element ? std::optional(resolved(*each.element, problem.precision))
                                             : std::nullopt);
    }
    call.launches.push_back(std::move(launch));
  }
  return call;
}

}  // namespace gemmtune
