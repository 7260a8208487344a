#include "tests/support/expect.h"
#include "tests/support/process.h"

namespace gemmtune {
namespace {

class Backends : public testing::Test {
 protected:
  Backends() {
    folder.write("right/libtiny.so", read_file(TINY_BLAS_1));
    folder.write("wrong/libtiny.so", read_file(TINY_BLAS_2));
  }

  Folder folder;
};

TEST_F(Backends, TwoBuildsOfOneLibraryEachRunTheirOwnCode) {
  table_from(
      folder,
      "run --size 24 --backend one=cblas:right/libtiny.so --backend two=cblas:wrong/libtiny.so --variant one|two");
  const Records rows = table_from(folder, "results");
  EXPECT_THAT(column(where(rows, "status", "ok"), "variant"), ElementsAre("one"));
  EXPECT_THAT(column(where(rows, "status", "wrong"), "variant"), ElementsAre("two"));
}

TEST_F(Backends, TheDatabaseRemembersOneAndSeesItChange) {
  table_from(folder, "run --size 24 --backend one=cblas:right/libtiny.so --variant one");
  EXPECT_THAT(column(table_from(folder, "bench --repetitions 3"), "variant"), ElementsAre("one"));
  EXPECT_THAT(column(table_from(folder, "run --size 32 --variant one"), "m"), ElementsAre("32"));

  folder.write("right/libtiny.so", read_file(TINY_BLAS_2));
  EXPECT_EQ(gemmtune(folder, "run --size 24 --variant one").status, 1);
  EXPECT_THAT(column(where(table_from(folder, "results"), "m", "32"), "stale"), ElementsAre("1"));
}

TEST_F(Backends, AMistakeIsNamedBeforeAnythingIsStored) {
  for (const auto& [option, cause] : {std::pair{"x=cblas:missing/libtiny.so", "missing/libtiny.so"},
                                      {"x=clblast:right/libtiny.so", "no symbol CLBlast"},
                                      {"x=cblass:right/libtiny.so", "did you mean 'cblas'"},
                                      {"naive=cblas:right/libtiny.so", "is taken"},
                                      {"right/libtiny.so", "NAME=KIND:LIBRARY"}}) {
    const Ending ending = gemmtune(folder, std::string("run --size 24 --backend ") + option);
    EXPECT_EQ(ending.status, 2) << option;
    EXPECT_THAT(ending.err, HasSubstr(cause));
  }
  EXPECT_FALSE(folder.has("gemmtune.db"));
}

}  // namespace
}  // namespace gemmtune
