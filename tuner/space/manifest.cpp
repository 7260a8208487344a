#include "tuner/space/manifest.h"

#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "tuner/space/facts.h"
#include "tuner/space/tokens.h"

namespace gemmtune {
namespace {

/// A TOML value that knows where it stands, so that each mistake names its place.
class Field {
 public:
  Field(const toml::node& node, std::string key) : node_(&node), key_(std::move(key)) {}

  [[noreturn]] void refuse(const std::string& why) const {
    const auto& place = node_->source();
    throw InputError("{}:{}: {}{}", *place.path, place.begin.line, key_.empty() ? "" : "'" + key_ + "': ", why);
  }

  [[nodiscard]] const std::string& key() const { return key_; }

  template <typename Type>
  Type as(const char* expected) const {
    const auto value = node_->value_exact<Type>();
    if (!value) refuse(fmt::format("expected {}", expected));
    return *value;
  }

  [[nodiscard]] std::string text() const { return as<std::string>("a string"); }
  [[nodiscard]] std::int64_t integer() const { return as<std::int64_t>("a whole number"); }

  /// Calls `parse` on the text, and gives this place to its errors.
  template <typename Parse>
  auto parsed(const Parse& parse) const {
    const std::string source = node_->is_integer() ? std::to_string(integer()) : text();
    try {
      return parse(source);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  [[nodiscard]] Expression expression(const Scope& scope) const {
    return parsed([&](const std::string& source) { return parse_expression(source, scope); });
  }

  [[nodiscard]] std::vector<Field> items() const {
    if (!node_->is_array()) refuse("expected a list in [brackets]");
    std::vector<Field> result;
    for (const toml::node& item : *node_->as_array()) result.emplace_back(item, key_);
    return result;
  }

  /// A table's entries in the file's order.
  [[nodiscard]] std::vector<Field> entries() const {
    if (!node_->is_table()) refuse("expected a table");
    std::vector<Field> result;
    for (const auto& [key, value] : *node_->as_table()) result.emplace_back(value, std::string(key.str()));
    std::ranges::sort(result,
                      [](const Field& a, const Field& b) { return a.node_->source().begin < b.node_->source().begin; });
    return result;
  }

  void allow_only(const std::vector<std::string>& keys) const {
    for (const Field& entry : entries()) {
      if (std::ranges::count(keys, entry.key_) == 0) entry.refuse("unknown key; " + suggestion(entry.key_, keys));
    }
  }

  [[nodiscard]] std::optional<Field> find(const std::string& key) const {
    const toml::node* child = node_->as_table()->get(key);
    return child != nullptr ? std::optional(Field(*child, key)) : std::nullopt;
  }

  [[nodiscard]] Field at(const std::string& key) const {
    const auto child = find(key);
    if (!child) refuse(fmt::format("the key '{}' is missing", key));
    return *child;
  }

  [[nodiscard]] std::vector<Field> items(const std::string& key) const {
    return find(key) ? at(key).items() : std::vector<Field>();
  }

  [[nodiscard]] std::vector<Field> entries(const std::string& key) const {
    return find(key) ? at(key).entries() : std::vector<Field>();
  }

  [[nodiscard]] std::vector<Expression> expressions(const std::string& key, const Scope& scope) const {
    std::vector<Expression> result;
    for (const Field& item : items(key)) result.push_back(item.expression(scope));
    return result;
  }

 private:
  const toml::node* node_;
  std::string key_;
};

void declare(const Field& field, Expression meaning, Scope& scope) {
  if (!is_identifier(field.key())) field.refuse("a name is made of letters, digits and _");
  if (!scope.emplace(field.key(), std::move(meaning)).second) field.refuse("this name is already in use");
}

Parameter read_parameter(const Field& field) {
  Parameter parameter{field.key(), {}};
  std::set<std::int64_t> seen;
  for (const Field& item : field.items()) {
    if (seen.insert(item.integer()).second) parameter.values.push_back(item.integer());
  }
  if (parameter.values.empty()) field.refuse("a parameter needs at least one value");
  return parameter;
}

/// An expression that is judged before a configuration is chosen.
Expression read_condition(const Field& field, const Scope& scope) {
  Expression result = field.expression(scope);
  if (result.last_parameter >= 0) field.refuse("this may read the problem and the device, but no parameter");
  return result;
}

std::vector<Expression> read_conditions(const Field& root, const std::string& key, const Scope& scope) {
  std::vector<Expression> result;
  for (const Field& item : root.items(key)) result.push_back(read_condition(item, scope));
  return result;
}

Start read_start(const Field& table, std::vector<std::string> keys, const Scope& scope) {
  keys.emplace_back("when");
  table.allow_only(keys);
  Start start;
  for (const Field& entry : table.entries()) {
    if (entry.key() == "when") {
      start.when = read_condition(entry, scope);
    } else {
      start.values.push_back({entry.key(), read_condition(entry, scope)});
    }
  }
  return start;
}

ArgumentForm read_argument(const Field& field, const Manifest& manifest, const Scope& scope) {
  const std::string text = field.parsed([](const std::string& source) { return source; });
  if (text == "a" || text == "b" || text == "c" ||
      std::ranges::count(manifest.scratch, text, &NamedExpression::name) > 0) {
    return {ArgumentType::buffer, text, {}};
  }
  if (text == "alpha" || text == "beta") return {ArgumentType::real, text, field.expression(scope)};
  const bool stride = text == "stride_a" || text == "stride_b" || text == "stride_c";
  return {stride ? ArgumentType::int64 : ArgumentType::int32, text, field.expression(scope)};
}

LaunchForm read_launch(const Field& table, const Manifest& manifest, const Scope& scope) {
  table.allow_only({"kernel", "when", "arguments", "global", "local"});
  LaunchForm launch;
  launch.kernel = table.at("kernel").text();
  if (const auto when = table.find("when")) launch.when = when->expression(scope);
  for (const Field& item : table.at("arguments").items())
    launch.arguments.push_back(read_argument(item, manifest, scope));
  launch.global = table.expressions("global", scope);
  launch.local = table.expressions("local", scope);
  if (launch.global.empty() || launch.global.size() > 3) table.at("global").refuse("give one to three sizes");
  if (!launch.local.empty() && launch.local.size() != launch.global.size()) {
    table.at("local").refuse("give as many sizes as 'global' has");
  }
  return launch;
}

void read_heading(const Field& root, Manifest& manifest) {
  manifest.name = root.at("name").text();
  if (manifest.name.empty() || manifest.name != trim(manifest.name) || manifest.name.find('|') != std::string::npos) {
    root.at("name").refuse("a name cannot be empty, hold a | or have spaces at its ends");
  }
  if (const auto field = root.find("summary")) manifest.summary = field->text();
  if (const auto field = root.find("options")) manifest.options = field->text();
  if (const auto field = root.find("ptx_target")) manifest.ptx_target = field->text();
  if (const auto field = root.find("baseline")) manifest.baseline = field->as<bool>("true or false");
  if (const auto field = root.find("priority")) manifest.priority = field->integer();
  for (const Field& item : root.items("precisions")) manifest.precisions.push_back(item.parsed(parse_name<Precision>));
  if (manifest.precisions.empty()) manifest.precisions = {Precision::fp32};
}

Manifest read_manifest(const Field& root, bool is_kernel) {
  root.allow_only({"name",       "summary",    "source",      "options",  "ptx_target", "baseline", "priority",
                   "precisions", "parameters", "launch_only", "requires", "supports",   "suits",    "constraints",
                   "focus",      "derived",    "defines",     "scratch",  "start",      "launch"});
  Manifest manifest;
  read_heading(root, manifest);
  Scope scope = fact_scope();
  std::vector<std::string> names;
  for (const Field& entry : root.entries("parameters")) {
    declare(entry, parameter_at(names.size()), scope);
    manifest.parameters.push_back(read_parameter(entry));
    names.push_back(entry.key());
  }
  for (const Field& item : root.items("launch_only")) {
    if (std::ranges::count(names, item.text()) == 0)
      item.refuse("no such parameter; " + suggestion(item.text(), names));
    manifest.launch_only.push_back(item.text());
  }
  for (const Field& entry : root.entries("derived")) declare(entry, entry.expression(scope), scope);
  for (const Field& entry : root.entries("defines")) {
    manifest.defines.push_back({entry.key(), entry.expression(scope)});
    declare(entry, manifest.defines.back().value, scope);
  }
  for (const Field& entry : root.entries("scratch")) manifest.scratch.push_back({entry.key(), entry.expression(scope)});
  manifest.requirements = read_conditions(root, "requires", scope);
  manifest.supports = read_conditions(root, "supports", scope);
  manifest.suits = read_conditions(root, "suits", scope);
  manifest.constraints = root.expressions("constraints", scope);
  manifest.focus = root.expressions("focus", scope);
  for (const Field& table : root.items("start")) manifest.starts.push_back(read_start(table, names, scope));
  if (!is_kernel) return manifest;

  manifest.source = root.at("source").text();
  for (const Field& table : root.at("launch").items()) manifest.launches.push_back(read_launch(table, manifest, scope));
  if (manifest.launches.empty()) root.at("launch").refuse("give at least one [[launch]]");
  return manifest;
}

Manifest parse(const std::string& text, const std::string& file, bool is_kernel) {
  try {
    const toml::table root = toml::parse(text, file);
    return read_manifest(Field(root, ""), is_kernel);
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
