#include "results/connection.h"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

#include <filesystem>

#include "results/schema.h"
#include "tuner/core/errors.h"

namespace gemmtune {

std::unique_ptr<SQLite::Database> connect(const std::string& path, Access access) {
  constexpr int kBusyMilliseconds = 60'000;
  if (path.empty()) throw InputError("--db needs a file name");
  if (access != Access::write && !std::filesystem::exists(path)) {
    throw InputError("there is no database {}; `gemmtune run` makes one", path);
  }
  // SQLite takes a file of one byte for an empty one.
  if (std::error_code absent; std::filesystem::file_size(path, absent) == 1) refuse_as_foreign(path);
  // SQLite opens a write-protected file for reading. Elsewhere a reader too may have to undo a killed run's write.
  auto database = std::make_unique<SQLite::Database>(
      path,
      access == Access::read_only ? SQLite::OPEN_READONLY
                                  : SQLite::OPEN_READWRITE | (access == Access::write ? SQLite::OPEN_CREATE : 0),
      kBusyMilliseconds);
  if (access != Access::write && format_version(*database, migrations().size()) < migrations().size()) {
    auto copy = std::make_unique<SQLite::Database>(":memory:", SQLite::OPEN_READWRITE);
    SQLite::Backup(*copy, *database).executeStep();
    database = std::move(copy);
  }
  migrate(*database, migrations());
  return database;
}

void rethrow(const SQLite::Exception& error, const std::string& path, Access access) {
  if (error.getErrorCode() == SQLITE_NOTADB) refuse_as_foreign(path);
  if (error.getErrorCode() == SQLITE_CORRUPT) throw InputError("the database {} is damaged: {}", path, error.what());
  throw EnvironmentError("cannot {} the database {}: {}", access == Access::write ? "write" : "read", path,
                         error.what());
}

}  // namespace gemmtune
