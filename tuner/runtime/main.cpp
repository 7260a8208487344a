// The C interface of libgemmtune. No exception leaves it.
#include <gemmtune/gemmtune.h>

#include <set>

#include "tuner/runtime/binaries.h"
#include "tuner/runtime/queue_state.h"

using namespace gemmtune;

struct gemmtune_library {
  struct GuardedState {
    GuardedState(Queue queue, const Chooser& chooser, std::shared_ptr<Programs> programs)
        : state(std::move(queue), chooser, std::move(programs)) {}

    std::mutex mutex;
    QueueState state;
  };

  std::shared_ptr<GuardedState> state_of(cl_command_queue handle) {
    if (handle == nullptr) throw InputError("the queue is null");
    const std::scoped_lock lock(mutex);
    if (const auto found = states.find(handle); found != states.end()) return found->second;
    Queue queue(handle);
    std::weak_ptr<Programs>& known = programs[{queue.context(), queue.device()}];
    std::shared_ptr<Programs> shared = known.lock();
    if (!shared) known = shared = std::make_shared<Programs>(binaries);
    return states[handle] = std::make_shared<GuardedState>(std::move(queue), chooser, shared);
  }

  const char* keep(const std::string& text) {
    const std::scoped_lock lock(mutex);
    return texts.insert(text).first->c_str();
  }

  Chooser chooser;
  std::filesystem::path binaries;
  std::mutex mutex;
  std::map<cl_command_queue, std::shared_ptr<GuardedState>> states;
  std::map<std::pair<cl_context, cl_device_id>, std::weak_ptr<Programs>> programs;
  std::set<std::string> texts;
};

namespace {

thread_local std::string last_error;

template <typename Work>
gemmtune_status guarded(gemmtune_status on_refusal, const Work& work) {
  try {
    work();
    return GEMMTUNE_OK;
  } catch (const gemmtune::Error& error) {
    last_error = error.what();
    return on_refusal;
  } catch (const cl::Error& error) {
    last_error = describe(error);
    return GEMMTUNE_OPENCL_ERROR;
  } catch (const std::exception& error) {
    last_error = error.what();
    return GEMMTUNE_INTERNAL_ERROR;
  }
}

template <typename Type>
Type& required(Type* pointer, const char* name) {
  if (pointer == nullptr) throw InputError("the argument `{}` is null", name);
  return *pointer;
}

/// The enumerator's place after the first one.
int place_of(int value, int first, int last, const char* name) {
  if (value < first || value > last) throw InputError("{} is {}, which is none of its enumerators", name, value);
  return value - first;
}

std::int64_t size_of(size_t value, const char* name) {
  if (!std::in_range<std::int32_t>(value)) throw InputError("{} is {}, too large for an int", name, value);
  return static_cast<std::int64_t>(value);
}

Problem problem_from(const gemmtune_problem& p) {
  Problem problem = with_tight_defaults(
      {static_cast<Precision>(place_of(p.precision, 0, std::ssize(kPrecisions) - 1, "the precision")),
       size_of(p.m, "m"), size_of(p.n, "n"), size_of(p.k, "k"), size_of(std::max<size_t>(p.batch, 1), "batch"),
       static_cast<Layout>(place_of(p.layout, GEMMTUNE_ROW_MAJOR, GEMMTUNE_COL_MAJOR, "the layout")),
       place_of(p.trans_a, GEMMTUNE_NO_TRANS, GEMMTUNE_TRANS, "trans_a") == 1,
       place_of(p.trans_b, GEMMTUNE_NO_TRANS, GEMMTUNE_TRANS, "trans_b") == 1, size_of(p.lda, "lda"),
       size_of(p.ldb, "ldb"), size_of(p.ldc, "ldc"), p.alpha, p.beta});
  if (const auto error = problem_error(problem)) throw InputError("{}: {}", error->column, error->message);
  return problem;
}

}  // namespace

gemmtune_status gemmtune_open(const char* database, const char* binaries, gemmtune_library** library) {
  return guarded(library == nullptr ? GEMMTUNE_BAD_ARGUMENT : GEMMTUNE_BAD_DATABASE, [&] {
    required(library, "library") = nullptr;
    const std::filesystem::path folder = binaries != nullptr   ? binaries
                                         : database != nullptr ? binaries_beside(database)
                                                               : "";
    *library =
        new gemmtune_library{Chooser(database != nullptr ? read_snapshot(database, Extent::leaders) : Snapshot()),
                             folder.empty() ? folder : absolute(folder)};
  });
}

void gemmtune_close(gemmtune_library* library) { delete library; }

gemmtune_status gemmtune_gemm(gemmtune_library* library, const gemmtune_problem* problem, cl_mem a, size_t offset_a,
                              cl_mem b, size_t offset_b, cl_mem c, size_t offset_c, cl_command_queue queue,
                              cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  return guarded(GEMMTUNE_BAD_ARGUMENT, [&] {
    const Problem asked = problem_from(required(problem, "problem"));
    std::vector<cl::Event> after;
    for (cl_uint i = 0; i < wait_count; ++i) after.emplace_back((&required(wait_list, "wait_list"))[i], true);
    const auto held = required(library, "library").state_of(queue);
    const std::scoped_lock lock(held->mutex);
    cl::Event done;
    held->state.run(asked, {{a, offset_a}, {b, offset_b}, {c, offset_c}}, std::move(after),
                    event != nullptr ? &done : nullptr);
    if (event != nullptr) *event = std::exchange(done(), nullptr);
  });
}

gemmtune_status gemmtune_sgemm(gemmtune_library* library, gemmtune_layout layout, gemmtune_transpose trans_a,
                               gemmtune_transpose trans_b, size_t m, size_t n, size_t k, float alpha, cl_mem a,
                               size_t offset_a, size_t lda, cl_mem b, size_t offset_b, size_t ldb, float beta, cl_mem c,
                               size_t offset_c, size_t ldc, cl_command_queue queue, cl_event* event) {
  const gemmtune_problem problem{GEMMTUNE_FP32, layout, trans_a, trans_b, m, n, k, alpha, beta, lda, ldb, ldc, 1};
  return gemmtune_gemm(library, &problem, a, offset_a, b, offset_b, c, offset_c, queue, 0, nullptr, event);
}

gemmtune_status gemmtune_dgemm(gemmtune_library* library, gemmtune_layout layout, gemmtune_transpose trans_a,
                               gemmtune_transpose trans_b, size_t m, size_t n, size_t k, double alpha, cl_mem a,
                               size_t offset_a, size_t lda, cl_mem b, size_t offset_b, size_t ldb, double beta,
                               cl_mem c, size_t offset_c, size_t ldc, cl_command_queue queue, cl_event* event) {
  const gemmtune_problem problem{GEMMTUNE_FP64, layout, trans_a, trans_b, m, n, k, alpha, beta, lda, ldb, ldc, 1};
  return gemmtune_gemm(library, &problem, a, offset_a, b, offset_b, c, offset_c, queue, 0, nullptr, event);
}

gemmtune_status gemmtune_explain(gemmtune_library* library, const gemmtune_problem* problem, cl_command_queue queue,
                                 gemmtune_choice* choice) {
  return guarded(GEMMTUNE_BAD_ARGUMENT, [&] {
    const Problem asked = problem_from(required(problem, "problem"));
    if (flops(asked) == 0) throw InputError("no kernel is chosen for a size of 0");
    const auto held = required(library, "library").state_of(queue);
    const std::scoped_lock lock(held->mutex);
    const Plan& plan = held->state.plan_for(asked);
    const Choice& chosen = plan.choice;
    required(choice, "choice") = {library->keep(chosen.candidate.variant->name),
                                  library->keep(plan.parameters),
                                  library->keep(chosen.reason),
                                  static_cast<gemmtune_origin>(chosen.origin),
                                  chosen.stale,
                                  plan.precompiled,
                                  chosen.origin == Origin::tuned ? milliseconds(chosen.row->time.median) : 0};
  });
}

void gemmtune_forget_queue(gemmtune_library* library, cl_command_queue queue) {
  if (library == nullptr) return;
  const std::scoped_lock lock(library->mutex);
  library->states.erase(queue);
}

const char* gemmtune_error(void) { return last_error.c_str(); }
