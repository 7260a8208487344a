#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <memory>
#include <string>
#include "results/access.h"

namespace gemmtune {

/// Throws InputError for a name under which SQLite would keep no plain file, such as ":memory:".
void check_database_name(const std::string& path);

/// Opens a gemmtune database in the newest format. A reader leaves an older file as it is, and reads a migrated copy.
std::unique_ptr<SQLite::Database> connect(const std::string& path, Access access);

/// Throws InputError for a file that is no database, and EnvironmentError for the rest.
[[noreturn]] void rethrow(const SQLite::Exception& error, const std::string& path, Access access);

}  // namespace gemmtune
