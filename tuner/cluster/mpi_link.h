#pragma once

#include <mpi.h>

#include <list>

#include "tuner/cluster/link.h"

namespace gemmtune {

/// The ranks of the MPI job. A program makes one, and ends it with `finish`.
class MpiLink : public Link {
 public:
  MpiLink(int& argc, char**& argv);

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  void send(int to, Channel channel, const RankMessage& message) override;
  std::optional<RankMessage> receive(Channel channel) override;

  /// Waits for all ranks to finish. If one is lost, it ends the whole job with the status.
  void finish(int status);

 private:
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void forget_sent();

  int rank_ = 0;
  int size_ = 1;
  std::list<Sending> sending_;
};

}  // namespace gemmtune
