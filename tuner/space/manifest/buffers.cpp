#include "tuner/space/manifest/buffers.h"

#include "tuner/space/manifest/facts.h"
#include "tuner/space/manifest/toml_field.h"

namespace gemmtune {
namespace {

/// OpenCL's own types, and `real` for the storage of the problem's precision.
TypeForm parse_type(const std::string& name) {
  if (name == "real") return &PrecisionTraits::a;
  std::vector<std::string> names;
  for (const ElementTraits& type : std::span(kElementTypes).first(static_cast<std::size_t>(ElementType::bfloat16))) {
    if (name == type.opencl_name) return static_cast<ElementType>(names.size());
    names.emplace_back(type.opencl_name);
  }
  names.emplace_back("real");
  throw InputError("unknown type '{}'; {}", name, suggestion(name, names));
}

std::optional<double> optional_number(const TomlField& table, const std::string& key) {
  const auto field = table.find(key);
  return field ? std::optional(field->number()) : std::nullopt;
}

Contents read_contents(const TomlField& table, const std::string& formula_key, const std::string& file_key,
                       const Scope& scope) {
  const auto formula = table.find(formula_key);
  if (const auto file = table.find(file_key)) {
    if (formula) file->refuse(fmt::format("give this or '{}', not both", formula_key));
    return {.kind = Contents::Kind::file, .file = file->text()};
  }
  if (!formula) return {};
  if (formula_key == "fill" && formula->is_text() && formula->text() == "random") return {Contents::Kind::random};
  return {Contents::Kind::formula, read_condition(*formula, scope)};
}

BufferForm read_buffer(const TomlField& table, const Scope& scope, const Scope& with_index, std::size_t place) {
  table.allow_only({"type", "count", "role", "fill", "file", "low", "high", "seed", "expected", "expected_file",
                    "tolerance", "absolute_tolerance", "total_tolerance"});
  const auto role = table.find("role");
  BufferForm form{table.key(),
                  table.at("type").parsed(parse_type),
                  role ? role->parsed(parse_name<Role>) : Role::input,
                  read_condition(table.at("count"), scope),
                  read_contents(table, "fill", "file", with_index),
                  read_contents(table, "expected", "expected_file", with_index),
                  optional_number(table, "tolerance"),
                  optional_number(table, "absolute_tolerance"),
                  optional_number(table, "total_tolerance")};
  constexpr double kWholeNumbersBelow = 100;
  form.initial.low = optional_number(table, "low").value_or(0);
  form.initial.high = optional_number(table, "high")
                          .value_or(traits(resolved(form.type, Precision::fp32)).is_floating ? 1 : kWholeNumbersBelow);
  form.initial.seed = table.find("seed") ? table.at("seed").integer() : ~place;
  if (form.role == Role::input && form.initial.kind == Contents::Kind::none)
    table.refuse("an input needs a 'fill' or a 'file'; an output needs role = \"output\"");
  if (form.role != Role::output && form.expected.kind != Contents::Kind::none)
    table.refuse("only an output has expected values");
  return form;
}

std::vector<TypedExpression> read_typed(const TomlField& root, const std::string& table, const std::string& key,
                                        const Scope& scope) {
  std::vector<TypedExpression> result;
  for (const TomlField& entry : root.entries(table)) {
    entry.allow_only({"type", key});
    result.push_back({entry.key(), entry.at("type").parsed(parse_type), entry.at(key).expression(scope)});
    if (key == "value" && result.back().type == TypeForm(ElementType::float16))
      entry.refuse("OpenCL has no scalar argument of the type half");
  }
  return result;
}

}  // namespace

bool CustomKernel::has_sizes(const std::map<std::string, std::int64_t>& others) const {
  return std::ranges::equal(sizes, others, [](const auto& a, const auto& b) { return a.first == b.first; });
}

Scope read_sizes(const TomlField& root, CustomKernel& custom) {
  custom.family = root.find("family").value_or(root.at("name")).text();
  if (custom.family.empty()) root.at("family").refuse("a name cannot be empty");
  custom.has_precisions = root.find("precisions").has_value();
  for (const TomlField& item : root.items("precisions")) {
    const PrecisionTraits& precision = traits(item.parsed(parse_name<Precision>));
    if (precision.b >= ElementType::bfloat16 || precision.b != precision.c || precision.emulates)
      item.refuse("only a GEMM can be in " + item.text());
  }
  for (const TomlField& entry : root.entries("sizes")) {
    custom.sizes[entry.key()] = entry.integer();
    if (entry.integer() < 0) entry.refuse("a size cannot be negative");
  }
  Scope scope = device_fact_scope();
  std::size_t place = fact_scope().size();
  for (const auto& size : custom.sizes) declare(root.at("sizes").at(size.first), fact_at(place++), scope);
  return scope;
}

void read_data(const TomlField& root, const Scope& scope, CustomKernel& custom) {
  if (const auto field = root.find("flops")) custom.flops = read_condition(*field, scope);
  if (const auto field = root.find("bytes")) custom.bytes = read_condition(*field, scope);
  Scope names = scope;
  for (const char* table : {"scratch", "buffers", "scalars", "locals"}) {
    for (const TomlField& entry : root.entries(table)) declare(entry, {}, names);
  }
  Scope with_index = scope;
  with_index["i"] = fact_at(fact_scope().size() + custom.sizes.size());
  for (const TomlField& entry : root.entries("buffers")) {
    custom.buffers.push_back(read_buffer(entry, scope, with_index, custom.buffers.size()));
  }
  if (std::ranges::count(custom.buffers, Role::output, &BufferForm::role) == 0) {
    root.at("buffers").refuse("nothing could be checked; give a buffer role = \"output\"");
  }
  custom.scalars = read_typed(root, "scalars", "value", scope);
  custom.locals = read_typed(root, "locals", "count", scope);
}

}  // namespace gemmtune
