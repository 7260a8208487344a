// A call of the host's BLAS, as libgemmtune-exec describes it to libgemmtune. Like intercepted_call.h, this is no
// public interface.
#pragma once

#include "tuner/preload/intercepted_call.h"

namespace gemmtune {

/// The elements of C that a routine updates. A triangle includes the diagonal.
enum class Part : std::uint8_t { all, upper, lower };

/// Products of one shape in the host's memory. SYRK and HERK multiply A by its own transpose.
struct HostProducts {
  CallShape shape;
  Factor alpha = 1;
  Factor beta = 0;
  Part part = Part::all;
  std::array<void*, 3> matrices{};  ///< A, B and C.
  bool is_listed = false;           ///< Each of those is then an array of addresses, one for each product.

  [[nodiscard]] double flops() const {
    return (shape.is_complex ? 8 : 2) * (part == Part::all ? 1 : 0.5) * static_cast<double>(shape.m * shape.n) *
           static_cast<double>(shape.k * shape.batch);
  }
};

/// The program's own BLAS, which finishes what a device leaves undone. It takes one whole product in column-major
/// order, with alpha 1 and beta 0.
struct HostGemm {
  void (*multiply)(const void* library, const HostProducts& product);
  const void* library;
};

/// What became of a call of the host's BLAS under `exec`. All but the first were computed by that library.
enum class HostHandling : std::uint8_t {
  served,
  too_small,
  matrix_vector,
  nothing_to_multiply,
  too_early,
  not_ready,
  faster_on_host,
  no_device,
  switched_off,
  forked,
  program_ending,
  failed
};
inline constexpr std::size_t kHostHandlings = static_cast<std::size_t>(HostHandling::failed) + 1;

struct HostOutcome {
  HostHandling handling;
  bool is_done = false;      ///< Otherwise C is untouched, or is not read, and the real routine is to run.
  double seconds_saved = 0;  ///< By the estimate of the host's time, if there is one.
};

struct OffloadSettings {
  const char* device = nullptr;  ///< A selector; null for the strongest.
  bool is_forced = false;        ///< `--host-blas always`.
  bool emulates_fp32 = false;
  /// Each is called with the device's name once it is open, or with the cause of a failure.
  void (*note_device)(const char* name) = nullptr;
  void (*note_failure)(const char* cause) = nullptr;
};

/// Takes products from the host to a device. The program's threads only hand jobs over: the driver is called by the one
/// thread that does those jobs, and by its helpers. Nothing here throws.
class Offload {
 public:
  virtual HostOutcome serve(const HostProducts& products, HostGemm host) = 0;
  /// Gets the device ready for products like these, which have taken the host so long; 0 if that is unknown.
  virtual void expect(const HostProducts& products, double host_seconds) = 0;
  virtual void note_host_time(const HostProducts& products, double seconds) = 0;

  virtual void wait_for_job() = 0;
  virtual void do_job() = 0;
  /// The job under way ends soon, and no later one calls the driver.
  virtual void stop() = 0;

 protected:
  ~Offload() = default;
};

}  // namespace gemmtune

/// In libgemmtune. The result lasts as long as the process, and its first job opens the device. Null after a failure.
extern "C" gemmtune::Offload* gemmtune_private_offload(gemmtune_library* library,
                                                       const gemmtune::OffloadSettings* settings);
