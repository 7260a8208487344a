#include <SQLiteCpp/SQLiteCpp.h>
#include <unistd.h>

#include <gemmtune/gemmtune.hpp>

#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace gemmtune {
namespace {

namespace fs = std::filesystem;

/// torn.db and its journal are as a writer left them that was killed after it had written pages of the database.
class KilledWriter : public testing::Test {
 protected:
  KilledWriter() {
    table_from(folder, "run --size 16 --variant naive --evals 1 --device cpu");
    committed = folder.read("gemmtune.db");
    SQLite::Database writer(folder / "gemmtune.db", SQLite::OPEN_READWRITE);
    writer.exec("PRAGMA cache_size = 1; BEGIN; UPDATE measurement SET status = 'torn', log = zeroblob(200000)");
    for (const std::string suffix : {".db", ".db-journal"})
      fs::copy(folder / "gemmtune" + suffix, folder / "torn" + suffix);
  }

  /// What gemmtune_open says to a user who is not root; empty if it succeeds.
  [[nodiscard]] std::string complaint() const {
    constexpr uid_t kNobody = 65534;
    const uid_t user = geteuid();
    EXPECT_EQ(seteuid(user == 0 ? kNobody : user), 0);
    gemmtune_library* library = nullptr;
    const gemmtune_status status = gemmtune_open((folder / "torn.db").c_str(), nullptr, &library);
    gemmtune_close(library);
    EXPECT_EQ(seteuid(user), 0);
    return status == GEMMTUNE_OK ? "" : gemmtune_error();
  }

  void allow(int database, int journal, int directory) const {
    fs::permissions(folder / "torn.db", fs::perms(database));
    if (folder.has("torn.db-journal")) fs::permissions(folder / "torn.db-journal", fs::perms(journal));
    fs::permissions(folder.path(), fs::perms(directory));
  }

  Folder folder;
  std::string committed;
};

TEST_F(KilledWriter, TheLibraryOpensTheLastCommittedState) {
  ASSERT_TRUE(folder.read("torn.db") != committed);
  const Tuned tuned(folder / "torn.db");
  EXPECT_TRUE(folder.read("torn.db") == committed);
}

TEST_F(KilledWriter, WithoutPermissionTheLibraryNamesTheCommandThatRepairs) {
  const std::string repair = "best --db " + folder / "torn.db";
  for (const auto& [database, journal] : {std::pair{0444, 0444}, {0666, 0444}, {0666, 0666}}) {
    allow(database, journal, 0555);
    EXPECT_THAT(complaint(), HasSubstr("gemmtune " + repair));
  }
  allow(0644, 0644, 0755);
  EXPECT_THAT(column(table_from(folder, repair), "variant"), ElementsAre("naive"));
  allow(0444, 0, 0755);
  EXPECT_EQ(complaint(), "");
}

}  // namespace
}  // namespace gemmtune
