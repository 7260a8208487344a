#include "tuner/cluster/notes.h"
#include "tuner/workers/wire.h"

namespace gemmtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, devices, depths, libraries, trouble, refusal)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, topic, sender, backends, survey, variants, tasks, ticket, measurement, signal)

std::string encode(const Note& note) { return to_bytes(note); }
Note decode_note(const std::string& bytes) { return nlohmann::json::from_cbor(bytes).get<Note>(); }

}  // namespace gemmtune
