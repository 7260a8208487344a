#include <nlohmann/json.hpp>
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tuner/space/expression/python_list.h"

namespace gemmtune {
namespace {

using Json = nlohmann::json;

class T1Files : public testing::Test {
 protected:
  T1Files() {
    folder.write("scale.cl", R"(__kernel void scale(__global const float* x, __global float* y, float by, uint n) {
      for (uint i = get_global_id(0) * EACH; i < min(n, (uint)(get_global_id(0) + 1) * EACH); ++i) y[i] = by * x[i] + (EACH == 4);
    })");
  }

  Ending run(const std::string& command = "run") {
    folder.write("scale.json", file.dump(2));
    return gemmtune(folder, command + " scale.json");
  }

  Folder folder;
  Json file = Json::parse(R"json({
    "ConfigurationSpace": {
      "TuningParameters": [{"Name": "EACH", "Type": "uint", "Values": "[2**i for i in range(0, 3)]"},
                           {"Name": "GROUP", "Type": "int", "Values": "[8] + list(range(16, 32+1, 16))"}],
      "Conditions": [{"Parameters": ["EACH", "GROUP"], "Expression": "32 <= EACH * GROUP < 64"}]},
    "KernelSpecification": {
      "Language": "OpenCL", "KernelName": "scale", "KernelFile": "scale.cl",
      "GlobalSize": {"X": "256 // EACH"}, "LocalSize": {"X": "GROUP"},
      "Arguments": [
        {"Name": "x", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly", "Size": 256, "FillType": "Generator", "DataSource": "i"},
        {"Name": "y", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly", "Size": 256, "FillType": "Constant", "FillValue": 0.0},
        {"Type": "float", "MemoryType": "Scalar", "FillValue": 0.5},
        {"Type": "uint32", "MemoryType": "Scalar", "FillValue": 256}],
      "ReferenceArguments": [{"Name": "r", "TargetName": "y", "FillType": "Generator", "DataSource": "i / 2",
                              "ValidationMethod": "SideBySideComparison", "ValidationThreshold": 0.01}]}})json");
  Json& kernel = file["KernelSpecification"];
};

TEST_F(T1Files, AreReadAsKernelTunersUsersSaveThem) {
  Json& parameters = file["ConfigurationSpace"]["TuningParameters"];
  parameters[0]["Values"] = "[1]";
  parameters[1]["Values"] = "[32]";
  parameters.push_back({{"Name", "NUMBER"}, {"Type", "int"}, {"Values", "[1, 0]"}, {"Default", {0}}});
  parameters.push_back({{"Name", "WORD"}, {"Type", "string"}, {"Values", "['one', 'other']"}, {"Default", "other"}});
  parameters.push_back({{"Name", "RATE"}, {"Type", "float"}, {"Values", "[0.5, 2.0]"}, {"Default", 2}});
  kernel["ProblemSize"] = {256};
  kernel["GridDivX"] = Json::array();
  kernel["SimulationInput"] = "recorded.json";
  const Ending ending = run("run --evals 1 --format json");
  ASSERT_EQ(ending.status, 0) << ending.err;
  EXPECT_THAT(ending.err, HasSubstr("SimulationInput is not read"));
  EXPECT_THAT(column(from_json(ending.out), "parameters"), ElementsAre("EACH=1 GROUP=32 NUMBER=0 RATE=2.0 WORD=other"));
  ASSERT_EQ(gemmtune(folder, "export --as json --out out.json").status, 0);
  EXPECT_THAT(column(from_json(folder.read("out.json"), "/0/kernel/launches"), "global"), ElementsAre("[256,1,1]"));
}

TEST_F(T1Files, KttsDialectTunesAndExportsAsT4) {
  const Ending ending = run();
  ASSERT_EQ(ending.status, 0) << ending.err;
  ASSERT_EQ(gemmtune(folder, "export --as t4 --out t4.json").status, 0);
  const Records results = from_json(folder.read("t4.json"), "/results");
  EXPECT_THAT(column(results, "invalidity"), UnorderedElementsAre("correct", "correct", "correctness"));
  EXPECT_THAT(where(results, "correctness", "0"),
              ElementsAre(Contains(Record::value_type{"configuration", R"({"EACH":4,"GROUP":8})"})));
  for (const Record& result : where(results, "correctness", "1"))
    EXPECT_GE(Json::parse(result.at("times")).at("runtimes").size(), 1U);
}

TEST_F(T1Files, KernelTunersDialectDividesTheProblemAndKeepsToTheBudget) {
  kernel.update({{"ProblemSize", {250}},
                 {"GridDivX", {"GROUP", "EACH"}},
                 {"GlobalSizeType", "CUDA"},
                 {"GlobalSize", {{"X", "1"}}}});
  kernel["Arguments"][0]["Size"] = "ProblemSize[0] + max(EACH)";
  kernel["Arguments"][1]["Size"] = kernel["Arguments"][3]["FillValue"] = "ProblemSize[0]";
  file["ConfigurationSpace"]["TuningParameters"][0]["Default"] = 2;
  file["Budget"] = Json::array({{{"Type", "ConfigurationCount"}, {"BudgetValue", 1}}});
  const Ending ending = run();
  ASSERT_EQ(ending.status, 0) << ending.err;
  EXPECT_THAT(table_from(folder, "results"),
              ElementsAre(IsSupersetOf(Record{{"parameters", "EACH=2 GROUP=16"}, {"sizes", "problem_size_x=250"}})));
}

TEST_F(T1Files, WhatCannotBeHonouredIsRefusedByName) {
  for (const auto& [place, value, cause] :
       {std::tuple{"/KernelSpecification/Language", "CUDA", "KernelSpecification.Language: 'CUDA' is not supported"},
        {"/KernelSpecification/Arguments/0/FillType", "Script", "Arguments[0].FillType: 'Script'"},
        {"/KernelSpecification/LocalSize/X", "GRUOP", "LocalSize.X: unknown name 'GRUOP'; did you mean 'GROUP'?"},
        {"/KernelSpecification/ReferenceArguments/0/TargetName", "z", "no argument has this name"},
        {"/ConfigurationSpace/TuningParameters/0/Values", "['a b', 'c']",
         "Values: 'a b' cannot be a parameter's value"},
        {"/ConfigurationSpace/TuningParameters/0/Values", "numpy.arange(4)", "is no list"}}) {
    Json& slot = file[Json::json_pointer(place)];
    const Json before = std::exchange(slot, value);
    const Ending ending = run("plan");
    EXPECT_EQ(ending.status, 2);
    EXPECT_THAT(ending.err, HasSubstr(cause));
    slot = before;
  }
}

TEST(PythonLists, FollowPython) {
  EXPECT_THAT(parameter_values_of_list("[1, 2,] + list(range(9, 0, -4)) + [x * x for x in [1, 2] + [3] if x != 2]"),
              ElementsAre(1, 2, 9, 5, 1, 1, 9));
  EXPECT_THAT(parameter_values_of_list("[True, False, min(4, 3)]"), ElementsAre(1, 0, 3));
  for (const char* endless : {"range(10**12)", "range(0, 5, 0)"})
    EXPECT_THAT(refusal_of([&] { values_of_list(endless); }), HasSubstr("at most"));
}

}  // namespace
}  // namespace gemmtune
