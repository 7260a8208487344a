#include "tuner/cluster/mpi_link.h"

#include <thread>

namespace gemmtune {
namespace {

constexpr Seconds kLongestFarewell{30};

bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

}  // namespace

MpiLink::MpiLink(int& argc, char**& argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
}

void MpiLink::send(int to, Channel channel, const RankMessage& message) {
  Sending& one = sending_.emplace_back(Sending{encode(message)});
  MPI_Isend(one.bytes.data(), static_cast<int>(one.bytes.size()), MPI_BYTE, to, static_cast<int>(channel),
            MPI_COMM_WORLD, &one.request);
}

void MpiLink::forget_sent() {
  while (!sending_.empty() && is_done(sending_.front().request)) sending_.pop_front();
}

std::optional<RankMessage> MpiLink::receive(Channel channel) {
  forget_sent();
  int found = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  // A probe that finds nothing takes in what has arrived, and only the next one sees that.
  for (int probe = 0; probe < 2 && found == 0; ++probe) {
    MPI_Improbe(MPI_ANY_SOURCE, static_cast<int>(channel), MPI_COMM_WORLD, &found, &handle, &status);
  }
  if (found == 0) return std::nullopt;
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  std::string bytes(count, '\0');
  MPI_Mrecv(bytes.data(), count, MPI_BYTE, &handle, MPI_STATUS_IGNORE);
  RankMessage message = decode_message(bytes);
  message.sender = status.MPI_SOURCE;
  return message;
}

void MpiLink::finish(int status) {
  const Instant start = now();
  const auto drain_until = [&](const auto& condition) {
    while (!condition()) {
      while (receive(Channel::to_agent) || receive(Channel::to_coordinator)) {
      }
      if (since(start) > kLongestFarewell) MPI_Abort(MPI_COMM_WORLD, status);
      std::this_thread::sleep_for(next_look(start) - now());
    }
  };
  drain_until([&] { return sending_.empty(); });
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
  drain_until([&] { return is_done(barrier); });
  MPI_Finalize();
}

}  // namespace gemmtune
