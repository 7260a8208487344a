#include "tests/support/records.h"

#include <SQLiteCpp/SQLiteCpp.h>

#include <nlohmann/json.hpp>

namespace gemmtune {

Records from_json(const std::string& text, const std::string& pointer) {
  const auto document = nlohmann::json::parse(text);
  Records records;
  for (const auto& object : document.at(nlohmann::json::json_pointer(pointer))) {
    Record& record = records.emplace_back();
    for (const auto& [key, value] : object.items()) {
      record[key] = value.is_string() ? value.get<std::string>() : value.is_null() ? "" : value.dump();
    }
  }
  return records;
}

Records query(const std::string& path, const std::string& sql) {
  constexpr int kBusyMilliseconds = 30'000;
  const SQLite::Database database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds);
  Records records;
  for (SQLite::Statement row(database, sql); row.executeStep();) {
    Record& record = records.emplace_back();
    for (int i = 0; i < row.getColumnCount(); ++i) record[row.getColumnName(i)] = row.getColumn(i).getString();
  }
  return records;
}

std::vector<std::string> column(const Records& records, const std::string& name) {
  std::vector<std::string> values;
  for (const Record& record : records) values.push_back(record.at(name));
  return values;
}

Records where(Records records, const std::string& name, const std::string& value) {
  std::erase_if(records, [&](const Record& record) { return record.at(name) != value; });
  return records;
}

double number(const Record& record, const std::string& name) { return std::stod(record.at(name)); }

}  // namespace gemmtune
