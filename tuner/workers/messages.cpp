#include "tuner/workers/messages.h"

#include <sys/socket.h>

#include <cerrno>

#include "tuner/workers/serialization.h"

namespace gemmtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, kind, subject, method, bytes, work_group, flops, time, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, operation, task, binary, empty_cache, probe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, measurement, binary, devices, library, probes)

namespace {

template <typename Byte, typename Transfer>
bool transfer_all(Byte* bytes, std::size_t count, const Transfer& transfer) {
  while (count > 0) {
    const ssize_t done = transfer(bytes, count);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    bytes += done;
    count -= done;
  }
  return true;
}

}  // namespace

std::string encode(const Order& order) { return to_bytes(order); }
std::string encode(const Reply& reply) { return to_bytes(reply); }
Order decode_order(const std::string& bytes) { return nlohmann::json::from_cbor(bytes).get<Order>(); }
Reply decode_reply(const std::string& bytes) { return nlohmann::json::from_cbor(bytes).get<Reply>(); }

bool send_message(int socket, const std::string& bytes) {
  const auto put = [&](const char* from, std::size_t count) { return send(socket, from, count, MSG_NOSIGNAL); };
  const auto size = static_cast<std::uint32_t>(bytes.size());
  return transfer_all(reinterpret_cast<const char*>(&size), sizeof size, put) && transfer_all(bytes.data(), size, put);
}

std::optional<std::string> receive_message(int socket) {
  const auto get = [&](char* into, std::size_t count) { return recv(socket, into, count, 0); };
  std::uint32_t size = 0;
  if (!transfer_all(reinterpret_cast<char*>(&size), sizeof size, get)) return std::nullopt;
  std::string bytes(size, '\0');
  return transfer_all(bytes.data(), size, get) ? std::optional(std::move(bytes)) : std::nullopt;
}

}  // namespace gemmtune
