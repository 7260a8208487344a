#include "tuner/cluster/rank_messages.h"
#include "tuner/workers/serialization.h"

namespace gemmtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inventory, devices, depths, libraries, trouble, refusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankMessage, type, sender, backends, inventory, variants, tasks, ticket, measurement,
                                   signal)

std::string encode(const RankMessage& message) { return to_bytes(message); }
RankMessage decode_message(const std::string& bytes) { return nlohmann::json::from_cbor(bytes).get<RankMessage>(); }

}  // namespace gemmtune
