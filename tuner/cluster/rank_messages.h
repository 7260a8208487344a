#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/core/task.h"

namespace gemmtune {

/// What a rank finds on its machine.
struct Inventory {
  std::vector<Device> devices;      ///< The host is last.
  std::vector<std::size_t> depths;  ///< For each device, how many tasks keep it busy.
  std::vector<Variant> libraries;
  std::string trouble;  ///< Why it has no OpenCL device, if a driver said.
  std::string refusal;  ///< Why it cannot load a `--backend`.
};

enum class MessageType {
  // From the coordinator.
  inventory,
  tasks,
  withdraw,
  cancel,
  stop,
  // To it.
  findings,
  result,
  alive,
  interrupted,
};

/// One message between the coordinator and a rank. Its type says which members count.
struct RankMessage {
  MessageType type = MessageType::alive;
  int sender = 0;
  std::vector<std::string> backends;  ///< The values of `--backend`, for an inventory.
  std::optional<Inventory> inventory;
  std::vector<Variant> variants;  ///< Those that are new to the rank. The tasks hold only their hashes.
  std::vector<Task> tasks;
  std::uint64_t ticket = 0;
  std::optional<Measurement> measurement;
  int signal = 0;
};

std::string encode(const RankMessage& message);
RankMessage decode_message(const std::string& bytes);

}  // namespace gemmtune
