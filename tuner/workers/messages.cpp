#include "tuner/workers/messages.h"

#include <sys/socket.h>

#include <cerrno>
#include <nlohmann/json.hpp>

namespace nlohmann {

template <>
struct adl_serializer<gemmtune::Seconds> {
  static void to_json(json& out, gemmtune::Seconds time) { out = time.count(); }
  static void from_json(const json& in, gemmtune::Seconds& time) { time = gemmtune::Seconds(in.get<double>()); }
};

template <typename Type>
struct adl_serializer<std::optional<Type>> {
  static void to_json(json& out, const std::optional<Type>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<Type>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<Type>());
  }
};

template <typename Type>
struct adl_serializer<std::shared_ptr<const Type>> {
  static void to_json(json& out, const std::shared_ptr<const Type>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::shared_ptr<const Type>& value) {
    value = in.is_null() ? nullptr : std::make_shared<const Type>(in.get<Type>());
  }
};

}  // namespace nlohmann

namespace gemmtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Problem, precision, m, n, k, batch, layout, trans_a, trans_b, lda, ldb, ldc, alpha,
                                   beta, cache, family, sizes, stated_flops, stated_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Device, name, vendor, platform, driver, type, host, instance, index, compute_units,
                                   clock_mhz, max_work_group_size, max_work_item_sizes, local_memory, global_memory,
                                   max_allocation, vector_bytes, compute_capability, has_fp64)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variant, name, kind, manifest, source, path, version, hash, baseline, given, family,
                                   checks_itself, files)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Candidate, variant, configuration)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Limits, launch, build, worthwhile)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Effort, build, check, measure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Measurement, status, reason, log, options, max_error, samples, calls_per_sample,
                                   kernel_time, host_time, build_time, first_call_time, cold_start_time, limits, effort)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Task, action, device, problem, candidate, limits, time_to_beat, iterations,
                                   cold_start)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Probe, kind, subject, method, bytes, work_group, flops, time, failure)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, errand, task, binary, empty_cache, probe)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reply, measurement, binary, devices, library, probes)

namespace {

/// CBOR, unlike JSON, carries logs and binaries that are no valid text.
std::string to_bytes(const nlohmann::json& message) {
  std::string bytes;
  nlohmann::json::to_cbor(message, bytes);
  return bytes;
}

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
