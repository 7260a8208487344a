#pragma once

#include <map>
#include <string>
#include <vector>

namespace gemmtune {

/// A table's row as text by column. A null is empty.
using Record = std::map<std::string, std::string>;
using Records = std::vector<Record>;

/// A JSON list of objects: the whole text, or the member that a JSON pointer names.
Records from_json(const std::string& text, const std::string& pointer = "");

/// Runs SQL on a database, which it makes if there is none.
Records query(const std::string& path, const std::string& sql);

std::vector<std::string> column(const Records& records, const std::string& name);

/// The records with that value in the column.
Records where(Records records, const std::string& name, const std::string& value);

double number(const Record& record, const std::string& name);

}  // namespace gemmtune
