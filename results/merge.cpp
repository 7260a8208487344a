#include "results/merge.h"

#include <array>
#include <filesystem>

#include "results/connection.h"
#include "tuner/core/errors.h"
#include "tuner/core/text.h"

namespace gemmtune {
namespace {

struct TableRule {
  std::string_view name;
  /// Of two rows with one key, the greater by these stays; {0} stands before a column. Empty where rows never change.
  std::string_view precedence;
};

/// A table comes after those that it refers to. A trigger fills the two that are left out.
constexpr std::array<TableRule, 8> kTables{{
    {"device", "{0}seen_at, {0}driver"},
    // As in a run, a problem without labels does not take an earlier one's away.
    {"problem", "{0}name <> '', {0}weight <> 1, {0}seen_at, {0}name, {0}weight"},
    {"variant", "{0}given, {0}path, {0}name, {0}manifest"},
    {"variant_file", ""},
    {"current_variant", "{0}seen_at, {0}hash"},
    {"run", ""},
    {"measurement", ""},
    {"probe", ""},
}};

std::string insertion(const TableRule& table, SQLite::Database& into) {
  const SQLite::Statement columns(into, fmt::format("SELECT * FROM {}", table.name));
  const std::vector<std::string> marks(columns.getColumnCount(), "?");
  std::vector<std::string> settings(marks.size());
  for (int i = 0; i < std::ssize(marks); ++i) settings[i] = fmt::format("{0} = excluded.{0}", columns.getColumnName(i));
  const auto rank = [&](const char* of) { return fmt::format(fmt::runtime(table.precedence), of); };
  const std::string action = table.precedence.empty() ? "NOTHING"
                                                      : fmt::format("UPDATE SET {} WHERE ({}) > ({})",
                                                                    join(settings, ", "), rank("excluded."), rank(""));
  return fmt::format("INSERT INTO {} VALUES ({}) ON CONFLICT DO {}", table.name, join(marks, ", "), action);
}

void bind_value(SQLite::Statement& statement, int place, const SQLite::Column& value) {
  if (value.isNull()) return statement.bind(place);
  if (value.isInteger()) return statement.bind(place, value.getInt64());
  if (value.isFloat()) return statement.bind(place, value.getDouble());
  const std::string bytes = value.getString();
  value.isText() ? statement.bind(place, bytes) : statement.bind(place, bytes.data(), static_cast<int>(bytes.size()));
}

Merged copy(const TableRule& table, SQLite::Database& from, SQLite::Database& into) {
  SQLite::Statement rows(from, fmt::format("SELECT * FROM {}", table.name));
  SQLite::Statement insert(into, insertion(table, into));
  Merged count;
  while (rows.executeStep()) {
    for (int column = 0; column < rows.getColumnCount(); ++column)
      bind_value(insert, column + 1, rows.getColumn(column));
    ++(insert.exec() > 0 ? count.added : count.known);
    insert.reset();
  }
  return count;
}

Merged copy_all(const std::string& source, SQLite::Database& into) {
  const auto from = connect(source, Access::read);
  const SQLite::Transaction one_moment(*from);
  Merged measurements;
  for (const TableRule& table : kTables) {
    const Merged count = copy(table, *from, into);
    if (table.name == "measurement") measurements = count;
  }
  return measurements;
}

/// Finds a bad source before the target is made, and blames the right file.
void check(const std::string& source) {
  try {
    const std::string verdict = connect(source, Access::read)->execAndGet("PRAGMA quick_check(1)");
    if (verdict != "ok") throw InputError("the database {} is damaged: {}", source, verdict);
  } catch (const SQLite::Exception& error) {
    rethrow(error, source, Access::read);
  }
}

}  // namespace

std::vector<Merged> merge(const std::vector<std::string>& sources, const std::string& target) {
  for (const std::string& source : sources) check(source);
  try {
    const auto database = connect(target, Access::write);
    SQLite::Transaction transaction(*database, SQLite::TransactionBehavior::IMMEDIATE);
    std::vector<Merged> counts;
    counts.reserve(sources.size());
    for (const std::string& source : sources) {
      if (std::filesystem::equivalent(source, target)) {
        counts.push_back({0, database->execAndGet("SELECT count(*) FROM measurement").getInt64()});
      } else {
        counts.push_back(copy_all(source, *database));
      }
    }
    transaction.commit();
    return counts;
  } catch (const SQLite::Exception& error) {
    rethrow(error, target, Access::write);
  }
}

}  // namespace gemmtune
