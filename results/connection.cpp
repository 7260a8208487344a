#include "results/connection.h"

#include <SQLiteCpp/Backup.h>
#include <sqlite3.h>

#include <filesystem>

#include "results/schema.h"
#include "tuner/core/errors.h"

namespace gemmtune {

namespace {

/// Whether SQLite found a killed writer's journal, and may not write the database, write the journal or delete it.
bool cannot_roll_back(const SQLite::Exception& error, const std::string& path) {
  std::error_code absent;
  const std::string journal = std::filesystem::canonical(path, absent).string() + "-journal";
  return error.getExtendedErrorCode() == SQLITE_READONLY_ROLLBACK ||
         ((error.getErrorCode() == SQLITE_CANTOPEN || error.getExtendedErrorCode() == SQLITE_IOERR_DELETE) &&
          std::filesystem::is_regular_file(journal, absent));
}

}  // namespace

void check_database_name(const std::string& path) {
  if (path.empty()) throw InputError("a database needs a file name");
  if (path == ":memory:" || path.starts_with("file:")) {
    throw InputError("a database must be a file, and SQLite takes '{0}' for {1}; for a file of that name, write ./{0}",
                     path, path == ":memory:" ? "a database that is lost at once" : "a URI");
  }
  if (std::error_code absent; std::filesystem::is_other(path, absent))
    throw InputError("a database must be a file, and {} is a device or a pipe", path);
}

std::unique_ptr<SQLite::Database> connect(const std::string& path, Access access) {
  constexpr int kBusyMilliseconds = 60'000;
  check_database_name(path);
  if (access != Access::write && !std::filesystem::exists(path)) {
    throw InputError("there is no database {}; `gemmtune run` makes one", path);
  }
  // SQLite takes a file of one byte for an empty one.
  if (std::error_code absent; std::filesystem::file_size(path, absent) == 1) refuse_as_foreign(path);
  // SQLite opens a write-protected file for reading. Elsewhere a reader too may have to undo a killed run's write.
  auto database = std::make_unique<SQLite::Database>(
      path, SQLite::OPEN_READWRITE | (access == Access::write ? SQLite::OPEN_CREATE : 0), kBusyMilliseconds);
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
  if (cannot_roll_back(error, path)) {
    throw EnvironmentError(
        "a writer of the database {0} was killed in a commit, which this process has no permission to undo. As a user "
        "who may write the file, its journal and their folder, repair it with: gemmtune best --db {0}",
        path);
  }
  throw EnvironmentError("cannot {} the database {}: {}", access == Access::write ? "write" : "read", path,
                         error.what());
}

}  // namespace gemmtune
