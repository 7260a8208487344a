#include "tuner/space/clblast_settings.h"

namespace gemmtune {
namespace {

Configuration under_direct_names(const Configuration& values) {
  Configuration result{{"WGD", values.at("MWG")}, {"PADA", values.at("SA")}, {"PADB", values.at("SB")}};
  for (const std::string name : {"MDIMC", "NDIMC", "MDIMA", "NDIMB", "KWI", "VWM", "VWN"}) {
    result[name + "D"] = values.at(name);
  }
  return result;
}

}  // namespace

ClBlastSettings clblast_settings(const Configuration& configuration) {
  // Both kernels are compiled together. The unused one gets small fixed values, so no earlier override lingers.
  static const Configuration plain = parse_configuration(
      "GEMMK=0 KREG=1 KWG=16 KWI=2 MDIMA=4 MDIMC=4 MWG=16 NDIMB=4 NDIMC=4 NWG=16 SA=0 SB=0 STRM=0 STRN=0 VWM=1 VWN=1");
  const bool direct = configuration.at("DIRECT") != 0;
  Configuration indirect = direct ? plain : configuration;
  indirect.erase("DIRECT");
  return {{"Xgemm", indirect},
          {"XgemmDirect", under_direct_names(direct ? configuration : plain)},
          {"GemmRoutine", {{kClBlastSwitch, direct ? kAlwaysDirect : 0}}}};
}

}  // namespace gemmtune
