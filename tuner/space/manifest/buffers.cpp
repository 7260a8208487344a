#include "tuner/space/manifest/buffers.h"

#include "tuner/space/manifest/facts.h"
#include "tuner/space/manifest/manifest.h"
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
                    "tolerance", "absolute_tolerance", "total_tolerance", "reduce", "used"});
  const auto role = table.find("role");
  const Expression count = table.at("count").expression(scope);
  if (count.last_parameter >= 0)
    table.at("count").refuse(
        "this may read no parameter; give the largest count, and use 'reduce' and 'used' or [scratch]");
  BufferForm form{table.key(),
                  table.at("type").parsed(parse_type),
                  role ? role->parsed(parse_name<Role>) : Role::input,
                  count,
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
  if (const auto reduce = table.find("reduce")) {
    if (form.role != Role::output) reduce->refuse("only an output can be checked through a reduction");
    form.reduce = reduce->parsed(parse_name<Reduction>);
  }
  if (const auto used = table.find("used")) {
    if (!form.reduce) used->refuse("this needs 'reduce'");
    form.used = used->expression(scope);
  }
  return form;
}

void read_further_buffer(const TomlField& table, const Scope& scope, const Scope& with_index, Manifest& manifest) {
  table.allow_only({"type", "count", "role", "fill"});
  const auto role = table.find("role");
  FilledScratch buffer{manifest.scratch.size(), table.at("type").parsed(parse_type),
                       role ? role->parsed(parse_name<Role>) : Role::input, table.at("count").expression(scope)};
  const auto* const fixed = std::get_if<ElementType>(&buffer.type);
  const std::string bytes = fixed != nullptr ? std::to_string(traits(*fixed).bytes) : "element_bytes";
  manifest.scratch.push_back(
      {table.key(), parse_expression(fmt::format("({}) * {}", buffer.count.text, bytes), scope)});
  if (buffer.role == Role::work && !table.find("fill")) return;
  const TomlField fill = table.at("fill");
  if (fill.is_text() && fill.text() == "random")
    fill.refuse("a GEMM's result cannot be checked with a random buffer; give a formula");
  buffer.fill = fill.expression(with_index);
  if (reads_fact(buffer.fill, "alpha") || reads_fact(buffer.fill, "beta"))
    fill.refuse("alpha and beta change from call to call; pass them as scalars");
  manifest.filled.push_back(std::move(buffer));
}

TypedExpression read_scalar(const TomlField& entry, const Scope& scope, bool of_gemm) {
  if (!entry.is_table()) return {entry.key(), std::nullopt, entry.expression(scope)};
  entry.allow_only({"type", "value"});
  TypedExpression scalar{entry.key(), std::nullopt, entry.at("value").expression(scope)};
  if (const auto type = entry.find("type")) scalar.type = type->parsed(parse_type);
  if (of_gemm && scalar.type == TypeForm(&PrecisionTraits::a)) scalar.type = &PrecisionTraits::accumulator;
  if (scalar.type == TypeForm(ElementType::float16)) entry.refuse("OpenCL has no scalar argument of the type half");
  return scalar;
}

void read_custom(const TomlField& root, const Scope& scope, const Scope& with_index, CustomKernel& custom) {
  if (const auto field = root.find("flops")) custom.flops = read_condition(*field, scope);
  if (const auto field = root.find("bytes")) custom.bytes = read_condition(*field, scope);
  for (const TomlField& word : root.items("check_command")) custom.check_command.push_back(word.text());
  if (root.find("check_command") && custom.check_command.empty()) root.at("check_command").refuse("name a program");
  for (const TomlField& entry : root.entries("buffers")) {
    custom.buffers.push_back(read_buffer(entry, scope, with_index, custom.buffers.size()));
  }
  if (std::ranges::count(custom.buffers, Role::output, &BufferForm::role) == 0) {
    root.at("buffers").refuse("nothing could be checked; give a buffer role = \"output\"");
  }
}

}  // namespace

bool CustomKernel::has_sizes(const std::map<std::string, std::int64_t>& others) const {
  return std::ranges::equal(sizes, others, [](const auto& a, const auto& b) { return a.first == b.first; });
}

bool describes_gemm(const TomlField& root) {
  if (!root.find("buffers")) return true;
  if (root.find("sizes") || root.find("family")) return false;
  const auto is_result = [](const TomlField& buffer) {
    const auto role = buffer.is_table() ? buffer.find("role") : std::nullopt;
    return buffer.key() == "c" || (role && role->text() == "output");
  };
  const auto passes_c = [](const TomlField& launch) {
    return launch.is_table() && std::ranges::any_of(launch.items("arguments"), [](const TomlField& argument) {
             return argument.is_text() && (argument.text() == "c" || argument.text() == "GEMM_ARGUMENTS");
           });
  };
  return std::ranges::none_of(root.entries("buffers"), is_result) &&
         std::ranges::any_of(root.items("launch"), passes_c);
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

void read_data(const TomlField& root, const Scope& scope, Manifest& manifest) {
  Scope names = scope;
  if (!manifest.custom) {
    for (const Operand& operand : operands_of(Problem())) names[operand.name];
  }
  for (const char* table : {"scratch", "buffers", "scalars", "locals"}) {
    // A GEMM's scratch buffer may have the name of an expression.
    if (!manifest.custom && table == std::string_view("scratch")) continue;
    for (const TomlField& entry : root.entries(table)) declare(entry, {}, names);
  }
  Scope with_index = scope;
  with_index["i"] = fact_at(fact_scope().size() + (manifest.custom ? manifest.custom->sizes.size() : 0));
  if (manifest.custom) {
    read_custom(root, scope, with_index, *manifest.custom);
  } else {
    for (const TomlField& entry : root.entries("buffers")) read_further_buffer(entry, scope, with_index, manifest);
  }
  for (const TomlField& entry : root.entries("scalars"))
    manifest.scalars.push_back(read_scalar(entry, scope, !manifest.custom));
  for (const TomlField& entry : root.entries("locals")) {
    entry.allow_only({"type", "count"});
    manifest.locals.push_back({entry.key(), entry.at("type").parsed(parse_type), entry.at("count").expression(scope)});
  }
}

}  // namespace gemmtune
