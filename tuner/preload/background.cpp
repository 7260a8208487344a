#include "tuner/preload/background.h"

#include <pthread.h>
#include <semaphore.h>

#include <csignal>

#include "tuner/preload/intercept.h"
#include "tuner/preload/server.h"

/// What a compiler calls to register the destructor of a thread_local object.
extern "C" int __cxa_thread_atexit_impl(void (*destroy)(void*), void* object, void* library);

/// The C library's second name for sigaction. A signal's handler could not look for the first.
extern "C" int __sigaction(int number, const struct sigaction* wanted, struct sigaction* before);

namespace gemmtune {
namespace {

/// A driver may fork on a thread of its own, and the job then waits for it.
constexpr time_t kSecondsThatForkWaits = 20;

/// Drivers compile on the calling thread, and a program may have made the default stack small.
constexpr std::size_t kBackgroundStackBytes = 16 << 20;

constinit std::atomic<bool> has_started = false;
constinit std::atomic<HostHandling> hindrance = HostHandling::served;  ///< That value stands for none.
constinit std::atomic<Offload*> the_offload = nullptr;
constinit HostProducts first_call;
constinit double first_calls_seconds = 0;
constinit bool is_forced_offload = false;
constinit sem_t has_loaded{};

/// Held while the thread is in libgemmtune, the dynamic linker or a driver.
constinit pthread_mutex_t at_work = PTHREAD_MUTEX_INITIALIZER;
constinit thread_local bool is_background = false;
constinit thread_local bool holds_up_work = false;

void note_device(const char* name) {
  if (HandledCalls* handled = handled_calls()) handled->device.set(name);
}

Offload* load_offload() {
  const Server* library = why_no_background() ? nullptr : server();
  if (library == nullptr) return nullptr;
  const OffloadSettings settings{setting("GEMMTUNE_DEVICE"), is_forced_offload, library->emulates_fp32, note_device,
                                 note_failure};
  Offload* offload = library->offload(library->library, &settings);
  if (offload == nullptr) note_failure(library->error());
  return offload;
}

void* work_in_background(void* /*argument*/) {
  is_background = true;
  pthread_mutex_lock(&at_work);
  Offload* offload = the_offload = load_offload();
  if (offload == nullptr) hindrance = HostHandling::failed;
  if (offload != nullptr && !is_forced_offload) offload->expect(first_call, first_calls_seconds);
  sem_post(&has_loaded);
  while (offload != nullptr) {
    if (why_no_background()) offload->stop();
    pthread_mutex_unlock(&at_work);
    offload->wait_for_job();
    pthread_mutex_lock(&at_work);
    offload->do_job();
  }
  pthread_mutex_unlock(&at_work);
  return nullptr;
}

/// A driver's destructors must not run while the thread is inside it. They are registered late and so run early, before
/// any handler that could be registered here.
void before_exit() {
  if (hindrance == HostHandling::forked || is_background) return;
  hindrance = HostHandling::program_ending;
  if (Offload* offload = the_offload) offload->stop();
  pthread_mutex_lock(&at_work);
  pthread_mutex_unlock(&at_work);
}

/// A child that inherits a library which is half loaded can load no other.
void before_fork() {
  if (is_background || hindrance == HostHandling::forked) return;
  timespec deadline{};
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += kSecondsThatForkWaits;
  holds_up_work = pthread_mutex_clocklock(&at_work, CLOCK_MONOTONIC, &deadline) == 0;
}

void after_fork_in_parent() {
  if (holds_up_work) pthread_mutex_unlock(&at_work);
  holds_up_work = false;
}

/// Drivers do not survive a fork.
void after_fork_in_child() { hindrance = HostHandling::forked; }

[[gnu::constructor]] void watch_process() {
  sem_init(&has_loaded, 0, 0);
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
  // When main returns, the destructors of its thread run before all others.
  __cxa_thread_atexit_impl([](void* /*object*/) { before_exit(); }, nullptr, &has_loaded);
}

}  // namespace

void start_background(const HostProducts& first, double host_seconds, bool is_forced) {
  if (has_started.exchange(true)) return;
  first_call = first;
  first_calls_seconds = host_seconds;
  is_forced_offload = is_forced;
  // Signals must reach the program's own threads. All that the new one starts inherit its mask.
  sigset_t all;
  sigfillset(&all);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &all);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kBackgroundStackBytes);
  if (pthread_t thread{}; pthread_create(&thread, &attributes, work_in_background, nullptr) != 0) {
    note_failure("no thread could be started");
    hindrance = HostHandling::failed;
    sem_post(&has_loaded);
  }
  pthread_attr_destroy(&attributes);
}

Offload* loaded_offload() { return the_offload; }

Offload* awaited_offload() {
  if (the_offload != nullptr) return the_offload;
  while (sem_wait(&has_loaded) != 0) {
  }
  sem_post(&has_loaded);
  return the_offload;
}

void note_no_device() {
  HostHandling none = HostHandling::served;
  hindrance.compare_exchange_strong(none, HostHandling::no_device);
}

std::optional<HostHandling> why_no_background() {
  const HostHandling reason = hindrance;
  return reason == HostHandling::served ? std::nullopt : std::optional(reason);
}

}  // namespace gemmtune

/// Any thread may end the process.
extern "C" void exit(int status) noexcept {
  gemmtune::before_exit();
  gemmtune::original(exit, __builtin_return_address(0))(status);
  __builtin_unreachable();
}

/// The compiler within a driver sets handlers of its own for a dozen signals, which would replace the program's.
extern "C" int sigaction(int number, const struct sigaction* wanted, struct sigaction* before) noexcept {
  return __sigaction(number, gemmtune::is_background ? nullptr : wanted, before);
}
