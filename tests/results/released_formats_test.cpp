// Each released format has a dump of a real database here, which every later version must open whole.

#include <SQLiteCpp/SQLiteCpp.h>

#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace gemmtune {
namespace {

TEST(ReleasedFormats, TheFirstIsReadAndExtended) {
  const Folder folder;
  SQLite::Database(folder / "gemmtune.db", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec(read_file(SOURCE_FOLDER "/tests/results/format_1.sql"));
  const Records rows = table_from(folder, "results --history");
  EXPECT_THAT(column(rows, "status"), ElementsAre("unsupported", "ok", "ok"));
  EXPECT_THAT(column(rows, "samples"), ElementsAre("0", "40", "15"));
  const Record winner = table_from(folder, "best").at(0);
  EXPECT_EQ(winner.at("parameters"), "WG_X=4 WG_Y=4");
  EXPECT_NEAR(number(winner, "time_ms"), 0.0110771, 1e-7);

  table_from(folder, "run --size 12 --variant openblas");
  const Records extended = table_from(folder, "results --history");
  EXPECT_EQ(column(where(extended, "m", "8"), "time_ms"), column(rows, "time_ms"));
  EXPECT_THAT(column(where(extended, "m", "12"), "status"), Contains("ok"));
}

}  // namespace
}  // namespace gemmtune
