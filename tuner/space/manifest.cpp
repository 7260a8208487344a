#include "tuner/space/manifest.h"

#include <algorithm>
#include <set>

#include "tuner/space/facts.h"
#include "tuner/space/python_list.h"
#include "tuner/space/tokens.h"
#include "tuner/space/toml_field.h"

namespace gemmtune {
namespace {

Parameter read_parameter(const TomlField& field) {
  Parameter parameter{field.key(), {}};
  std::set<std::int64_t> seen;
  const auto add = [&](std::int64_t value) {
    if (seen.insert(value).second) parameter.values.push_back(value);
  };
  if (field.is_text()) {
    std::ranges::for_each(field.parsed(whole_numbers_of_list), add);
  } else {
    for (const TomlField& item : field.items()) add(item.integer());
  }
  if (parameter.values.empty()) field.refuse("a parameter needs at least one value");
  return parameter;
}

std::vector<Expression> read_conditions(const TomlField& root, const std::string& key, const Scope& scope) {
  std::vector<Expression> result;
  for (const TomlField& item : root.items(key)) result.push_back(read_condition(item, scope));
  return result;
}

Start read_start(const TomlField& table, std::vector<std::string> keys, const Scope& scope) {
  keys.emplace_back("when");
  table.allow_only(keys);
  Start start;
  for (const TomlField& entry : table.entries()) {
    if (entry.key() == "when") {
      start.when = read_condition(entry, scope);
    } else {
      start.values.push_back({entry.key(), read_condition(entry, scope)});
    }
  }
  return start;
}

ArgumentForm read_general_argument(const TomlField& field, const std::string& text, const Manifest& manifest,
                                   Scope scope) {
  const General& general = manifest.general.value();
  for (const BufferForm& buffer : general.buffers) {
    if (buffer.name == text) return {ArgumentType::buffer, text, {}, buffer.type};
  }
  for (const auto& [type, list] :
       {std::pair{ArgumentType::scalar, &general.scalars}, {ArgumentType::local, &general.locals}}) {
    for (const TypedExpression& one : *list) {
      if (one.name == text) return {type, text, one.value, one.type};
    }
  }
  // A misspelt name alone may have meant one of those.
  if (is_identifier(text)) {
    for (const BufferForm& buffer : general.buffers) scope[buffer.name];
    for (const TypedExpression& one : general.scalars) scope[one.name];
    for (const TypedExpression& one : general.locals) scope[one.name];
  }
  return {ArgumentType::int32, text, field.expression(scope)};
}

ArgumentForm read_argument(const TomlField& field, const Manifest& manifest, const Scope& scope) {
  const std::string text = field.parsed([](const std::string& source) { return source; });
  if (std::ranges::count(manifest.scratch, text, &NamedExpression::name) > 0) return {ArgumentType::buffer, text};
  if (manifest.general) return read_general_argument(field, text, manifest, scope);
  if (text == "a" || text == "b" || text == "c") {
    return {ArgumentType::buffer, text, {}};
  }
  if (text == "alpha" || text == "beta") return {ArgumentType::real, text, field.expression(scope)};
  const bool stride = text == "stride_a" || text == "stride_b" || text == "stride_c";
  return {stride ? ArgumentType::int64 : ArgumentType::int32, text, field.expression(scope)};
}

LaunchForm read_launch(const TomlField& table, const Manifest& manifest, const Scope& scope) {
  table.allow_only({"kernel", "when", "arguments", "global", "local"});
  LaunchForm launch;
  launch.kernel = table.at("kernel").text();
  if (const auto when = table.find("when")) launch.when = when->expression(scope);
  for (const TomlField& item : table.at("arguments").items())
    launch.arguments.push_back(read_argument(item, manifest, scope));
  launch.global = table.expressions("global", scope);
  launch.local = table.expressions("local", scope);
  if (launch.global.empty() || launch.global.size() > 3) table.at("global").refuse("give one to three sizes");
  if (!launch.local.empty() && launch.local.size() != launch.global.size()) {
    table.at("local").refuse("give as many sizes as 'global' has");
  }
  return launch;
}

void read_heading(const TomlField& root, Manifest& manifest) {
  manifest.name = root.at("name").text();
  if (manifest.name.empty() || manifest.name != trim(manifest.name) || manifest.name.find('|') != std::string::npos) {
    root.at("name").refuse("a name cannot be empty, hold a | or have spaces at its ends");
  }
  if (const auto field = root.find("summary")) manifest.summary = field->text();
  if (const auto field = root.find("options")) manifest.options = field->text();
  if (const auto field = root.find("ptx_target")) manifest.ptx_target = field->text();
  if (const auto field = root.find("baseline")) manifest.baseline = field->as<bool>("true or false");
  if (const auto field = root.find("priority")) manifest.priority = field->integer();
  for (const TomlField& item : root.items("precisions"))
    manifest.precisions.push_back(item.parsed(parse_name<Precision>));
  if (manifest.precisions.empty()) manifest.precisions = {Precision::fp32};
}

Manifest read_manifest(const TomlField& root, bool is_kernel) {
  std::vector<std::string> keys{"name",     "summary",     "source",     "options",     "ptx_target", "baseline",
                                "priority", "precisions",  "parameters", "launch_only", "requires",   "supports",
                                "suits",    "constraints", "focus",      "derived",     "defines",    "scratch",
                                "start",    "launch",      "buffers"};
  const std::vector<std::string> general_keys{"family", "sizes", "flops", "bytes", "scalars", "locals", "reference"};
  keys.insert(keys.end(), general_keys.begin(), general_keys.end());
  root.allow_only(keys);
  for (const std::string& key : general_keys) {
    if (root.find(key) && !root.find("buffers"))
      root.at(key).refuse("this is for a kernel that is no GEMM, which needs [buffers] too");
  }
  Manifest manifest;
  read_heading(root, manifest);

  Scope scope = root.find("buffers") ? read_sizes(root, manifest.general.emplace()) : fact_scope();
  std::vector<std::string> names;
  for (const TomlField& entry : root.entries("parameters")) {
    declare(entry, parameter_at(names.size()), scope);
    manifest.parameters.push_back(read_parameter(entry));
    names.push_back(entry.key());
  }
  for (const TomlField& item : root.items("launch_only")) {
    if (std::ranges::count(names, item.text()) == 0)
      item.refuse("no such parameter; " + suggestion(item.text(), names));
    manifest.launch_only.push_back(item.text());
  }
  for (const TomlField& entry : root.entries("derived")) declare(entry, entry.expression(scope), scope);
  for (const TomlField& entry : root.entries("defines")) {
    manifest.defines.push_back({entry.key(), entry.expression(scope)});
    declare(entry, manifest.defines.back().value, scope);
  }
  for (const TomlField& entry : root.entries("scratch"))
    manifest.scratch.push_back({entry.key(), entry.expression(scope)});
  manifest.requirements = read_conditions(root, "requires", scope);
  manifest.supports = read_conditions(root, "supports", scope);
  manifest.suits = read_conditions(root, "suits", scope);
  manifest.constraints = root.expressions("constraints", scope);
  manifest.focus = root.expressions("focus", scope);
  for (const TomlField& table : root.items("start")) manifest.starts.push_back(read_start(table, names, scope));
  if (!is_kernel) return manifest;

  if (manifest.general) read_data(root, scope, *manifest.general);
  if (const auto reference = root.find("reference")) {
    reference->allow_only({"source", "launch"});
    if (const auto source = reference->find("source")) manifest.reference_source = source->text();
    for (const TomlField& table : reference->at("launch").items())
      manifest.reference_launches.push_back(read_launch(table, manifest, scope));
  }
  manifest.source = root.at("source").text();
  for (const TomlField& table : root.at("launch").items())
    manifest.launches.push_back(read_launch(table, manifest, scope));
  if (manifest.launches.empty()) root.at("launch").refuse("give at least one [[launch]]");
  return manifest;
}

/// The place of the last byte of the string that starts at `at`.
std::size_t end_of_toml_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string closing(text.substr(at, 3) == std::string(3, quote) ? 3 : 1, quote);
  for (at += closing.size(); at < text.size() && !text.substr(at).starts_with(closing); ++at) {
    if (quote == '"' && text[at] == '\\') ++at;
  }
  return closing.size() == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
}

/// toml++ limits the nesting of values, but recurses over the parts of a dotted key until the stack ends.
void refuse_deep_keys(std::string_view text, const std::string& file) {
  constexpr int kMostKeyParts = 8;
  int parts = 1;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_toml_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (text[at] == '=' || text[at] == ',' || text[at] == '\n') {
      parts = 1;
    } else if (text[at] == '.' && ++parts > kMostKeyParts) {
      throw InputError("{}:{}: a key has more than {} parts", file, std::ranges::count(text.substr(0, at), '\n') + 1,
                       kMostKeyParts);
    }
  }
}

Manifest parse(const std::string& text, const std::string& file, bool is_kernel) {
  refuse_deep_keys(text, file);
  try {
    const toml::table root = toml::parse(text, file);
    return read_manifest(TomlField(root, ""), is_kernel);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: not valid TOML in UTF-8: {}", file, error.source().begin.line, error.description());
  }
}

}  // namespace

Manifest parse_manifest(const std::string& text, const std::string& file) { return parse(text, file, true); }

Manifest manifest_of(const Variant& variant) {
  return parse(variant.manifest, variant.name, variant.kind == VariantKind::kernel);
}

}  // namespace gemmtune
