#include "tests/support/expect.h"
#include "tests/support/history.h"
#include "tests/support/real_machine.h"

namespace gemmtune {
namespace {

constexpr const char* kProgram = R"cpp(
#include <iostream>
#include "tuned.h"
  int main() {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    using namespace clblast;
    const auto show = [&](const char* kernel, const char* name) {
      std::unordered_map<std::string, size_t> values;
      RetrieveParameters(device, kernel, Precision::kSingle, values);
      std::cout << values.at(name) << ' ';
    };
    std::cout << gemmtune_clblast::apply(device) << ' ';
    show("Xgemm", "MWG");
    show("XgemmDirect", "WGD");
    show("GemmRoutine", "XGEMM_MIN_INDIRECT_SIZE");
    for (size_t size : {1000, 7}) {
      std::cout << gemmtune_clblast::apply(device, Precision::kSingle, Layout::kRowMajor, Transpose::kNo,
                                           Transpose::kNo, size, size, size)
                << ' ';
    }
    show("GemmRoutine", "XGEMM_MIN_INDIRECT_SIZE");
  }
)cpp";

TEST(ClBlastExport, AProgramThatIncludesTheHeaderGetsTheWinners) {
  History history;
  history.device = RealMachine().pocl;
  const auto add = [&](const std::string& tile, double ms) {
    const std::string rest =
        " GEMMK=0 KREG=1 KWI=2 MDIMA=8 MDIMC=8 NDIMB=8 NDIMC=8 SA=1 SB=1 STRM=0 STRN=0 VWM=1 VWN=1";
    history.add(named("clblast-tuned", VariantKind::clblast_tuned, parse_configuration(tile + rest)), ms);
  };
  add("DIRECT=0 MWG=128 NWG=32 KWG=16", 5);
  add("DIRECT=0 MWG=16 NWG=32 KWG=16", 6);
  history.problem = shape(20, 20, 20);
  add("DIRECT=1 MWG=24 NWG=24 KWG=24", 1);
  history.store.commit();
  history.folder.write("user.cpp", kProgram);
  const Ending ending = shell(history.folder,
                              "gemmtune export --as clblast --out tuned.h\n"
                              "c++ -Wall -Werror -DCL_TARGET_OPENCL_VERSION=120 user.cpp -lclblast -lOpenCL\n./a.out");
  EXPECT_THAT(ending.out, testing::MatchesRegex("1 128 24 2[01] 1 0 0 ")) << ending.err;
}

}  // namespace
}  // namespace gemmtune
