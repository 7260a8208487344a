#include "tuner/cluster/fleet.h"

#include "tests/support/expect.h"
#include "tests/support/machines.h"

namespace gemmtune {
namespace {

/// For each team of OpenCL devices, "RANK:INSTANCE" of its posts.
std::vector<std::string> posts_of(const Fleet& fleet) {
  std::vector<std::string> teams;
  for (const Team& team : fleet.teams) {
    std::vector<std::string> posts;
    for (const Post& post : team.posts) posts.push_back(fmt::format("{}:{}", post.rank, post.device.instance));
    if (team.device.type != DeviceType::host) teams.push_back(join(posts, " "));
  }
  return teams;
}

Device under(const std::string& platform, const std::string& bus_address) {
  Device device = card(platform + bus_address, platform + "'s name for it");
  device.platform = platform;
  device.bus_address = bus_address;
  return device;
}

std::vector<Assignment> all_of(const Assignments& assignments) {
  std::vector<Assignment> all;
  for (const Request& request : assignments.requests())
    std::ranges::move(assignments.of(request), std::back_inserter(all));
  return all;
}

TEST(Hardware, IsSharedByProcessorsAndByOneCardUnderTwoPlatforms) {
  const Survey box = survey_of("a", {processor("0"), processor("1"), card("x"), card("y")});
  EXPECT_TRUE(share_hardware(box.devices[0], box.devices[1]));
  EXPECT_TRUE(share_hardware(box.devices[0], box.devices.back()));
  EXPECT_FALSE(share_hardware(box.devices[0], box.devices[2]));
  EXPECT_FALSE(share_hardware(box.devices[2], box.devices[3]));
  EXPECT_FALSE(share_hardware(box.devices.back(), survey_of("b", {}).devices.back()));
  EXPECT_TRUE(share_hardware(under("one", "01"), under("two", "01")));
  EXPECT_TRUE(share_hardware(under("one", "01"), under("two", "")));
  EXPECT_FALSE(share_hardware(under("one", "01"), under("two", "02")));
}

TEST(Fleet, RanksTakeDistinctCardsInTheirOrder) {
  const Survey box = survey_of("a", {processor("0"), card("x"), card("y")});
  const Fleet fleet = form_fleet({box, box, box}, {""});
  EXPECT_THAT(posts_of(fleet), ElementsAre("0:x 1:y"));
  EXPECT_THAT(fleet.remarks, ElementsAre(HasSubstr("only 2 of its 3 ranks")));
  EXPECT_THAT(posts_of(form_fleet({box}, {"all"})), UnorderedElementsAre("0:0", "0:x 0:y"));
  EXPECT_THAT(posts_of(form_fleet({box, box}, {"cpu"})), ElementsAre("0:0"));
  EXPECT_THROW(form_fleet({box}, {"tpu"}), EnvironmentError);
}

TEST(Fleet, ARankKeepsToTheCardsThatItsEnvironmentShows) {
  const Fleet fleet =
      form_fleet({survey_of("a", {card("z")}), survey_of("a", {card("x")}), survey_of("a", {processor("0")})}, {""});
  EXPECT_THAT(posts_of(fleet), ElementsAre("0:z 1:x"));
}

TEST(Fleet, AFreeCardGoesBeforeASecondPlatformsViewOfATakenOne) {
  const Survey box = survey_of("a", {under("one", "01"), under("two", "01"), under("two", "02")});
  EXPECT_THAT(posts_of(form_fleet({box, box}, {""})), UnorderedElementsAre("0:one01", "1:two02"));
}

TEST(Fleet, EachModelAndDriverHasItsOwnTeam) {
  Device newer = card("w");
  newer.driver = "2.0";
  const Fleet fleet = form_fleet({survey_of("a", {card("x")}), survey_of("b", {card("y", "Other GPU")}),
                                  survey_of("c", {card("z")}), survey_of("d", {newer})},
                                 {""});
  EXPECT_THAT(posts_of(fleet), UnorderedElementsAre("0:x 2:z", "1:y", "3:w"));
  std::set<std::string> ids;
  for (const Team& team : fleet.teams) ids.insert(device_id(team.device));
  EXPECT_THAT(ids, SizeIs(fleet.teams.size()));
}

TEST(Fleet, ATeamIsTheSameDeviceOnOtherMachines) {
  const auto id_on = [](const Survey& survey) { return device_id(form_fleet({survey}, {""}).teams.at(0).device); };
  EXPECT_EQ(id_on(survey_of("a", {card("x")})), id_on(survey_of("b", {card("y")})));
}

TEST(Fleet, AMachineWithoutADeviceSaysSoAndRunsItsOwnLibraries) {
  const Variant blas{.name = "openblas", .kind = VariantKind::cblas, .hash = "blas"};
  const Fleet fleet = form_fleet({survey_of("a", {card("x")}), survey_of("bare", {}, {blas})}, {""});
  EXPECT_THAT(fleet.remarks, ElementsAre(HasSubstr("bare has no usable OpenCL device")));
  const auto requests = expand(parse_sweep("size,variant\n64,naive|openblas\n", "s.csv"));
  std::vector<std::string> work;
  for (const Assignment& one : all_of(assign(requests, fleet, Catalog()))) {
    for (const Entry& entry : one.entries) work.push_back(one.device.name + " " + entry.variant->name);
  }
  EXPECT_THAT(work, ElementsAre("Fake GPU naive", "host openblas"));
}

}  // namespace
}  // namespace gemmtune
