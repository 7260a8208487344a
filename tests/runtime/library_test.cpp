#include <atomic>
#include <gemmtune/gemmtune.hpp>
#include <thread>
#include "tests/support/expect.h"
#include "tests/support/fake_backend.h"
#include "tests/support/problems.h"
#include "tests/support/process.h"
#include "tests/support/samples.h"
#include "tuner/backends/opencl_target.h"
#include "tuner/measure/gemm_reference.h"
#include "tuner/opencl/api.h"
#include "tuner/workers/kernel_cache.h"

namespace gemmtune {
namespace {

/// Small whole numbers, so that any order of sums gives the same result.
std::vector<float> numbers(std::size_t count, int seed) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>((i * i + 7 * i + seed) % 11) - 5;
  return values;
}

gemmtune_problem as_given(const Problem& p) {
  gemmtune_problem given = product(p.m, p.n, p.k, static_cast<gemmtune_precision>(p.precision));
  given.layout = p.layout == Layout::row ? GEMMTUNE_ROW_MAJOR : GEMMTUNE_COL_MAJOR;
  given.trans_a = p.trans_a ? GEMMTUNE_TRANS : GEMMTUNE_NO_TRANS;
  given.trans_b = p.trans_b ? GEMMTUNE_TRANS : GEMMTUNE_NO_TRANS;
  std::tie(given.alpha, given.beta, given.lda, given.ldb, given.ldc, given.batch) =
      std::tie(p.alpha, p.beta, p.lda, p.ldb, p.ldc, p.batch);
  return given;
}

class RunTime : public testing::Test {
 protected:
  /// Where A, B and C lie: each in a buffer of its own, or all in one.
  struct Arrangement {
    std::size_t offset = 0;
    bool in_sub_buffers = false;
    bool in_one_buffer = false;
  };

  /// Whether the call leaves all memory as the textbook product does. No buffer is longer than BLAS asks for.
  bool multiplies(const Tuned& tuned, const cl::CommandQueue& on, const Problem& p, Arrangement arrangement) {
    constexpr std::size_t kSubBufferStart = 1024;
    const std::size_t skipped = arrangement.in_sub_buffers ? kSubBufferStart : 0;
    const std::array storages{storage_of_a(p), storage_of_b(p), storage_of_c(p)};
    std::array<std::size_t, 3> offsets{};
    std::vector<std::vector<float>> memory(arrangement.in_one_buffer ? 1 : 3, std::vector<float>(skipped));
    const auto home = [&](std::size_t i) { return i % memory.size(); };
    for (std::size_t i = 0; i < 3; ++i) {
      const Storage& s = storages.at(i);
      offsets.at(i) = memory[home(i)].size() - skipped + arrangement.offset;
      memory[home(i)] = numbers(skipped + offsets.at(i) + p.batch * s.stride - s.ld + s.length, static_cast<int>(i));
    }
    std::vector<cl::Buffer> wholes;
    std::vector<cl::Buffer> parts;
    for (std::vector<float>& values : memory) {
      cl::Buffer& whole = wholes.emplace_back(context, CL_MEM_COPY_HOST_PTR, 4 * values.size(), values.data());
      const cl_buffer_region region{4 * skipped, 4 * (values.size() - skipped)};
      parts.push_back(skipped > 0 ? whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region) : whole);
    }
    const auto at = [&](std::size_t i) { return MatrixAt(parts[home(i)](), offsets.at(i)); };
    cl::Event(tuned.gemm(on(), as_given(p), at(0), at(1), at(2))).wait();

    const auto host = [&](std::size_t i) { return &memory[home(i)][skipped + offsets.at(i)]; };
    const bool swapped = p.layout == Layout::col;
    multiply_rightly<float>({as_row_major(p), {host(swapped ? 1 : 0), host(swapped ? 0 : 1), host(2)}});
    std::vector<float> found(memory.back().size());
    on.enqueueReadBuffer(wholes.back(), CL_TRUE, 0, 4 * found.size(), found.data());
    return found == memory.back();
  }

  OpenClTarget& target() {
    return target_ ? *target_ : target_.emplace(select_devices(list_devices(), "pthread").front());
  }

  /// Why the tuner's own check fails after a call on the problem's operands; empty if it passes.
  std::string fault_of(const Problem& problem, const std::function<void(const std::vector<void*>&)>& call) {
    const auto workspace = gemm_workspace(target(), problem);
    workspace->reset();
    call(workspace->data().as_given().handles);
    try {
      workspace->check();
    } catch (const CandidateFailure& failure) {
      return failure.what();
    }
    return {};
  }

  static cl::Context open_context() {
    use_kernel_cache();
    return {CL_DEVICE_TYPE_CPU};
  }

  Folder folder;
  cl::Context context = open_context();
  cl::CommandQueue queue{context};

 private:
  std::optional<OpenClTarget> target_;
};

TEST_F(RunTime, MultipliesAnyShapeAtAnyOffset) {
  const Tuned defaults;
  const cl::CommandQueue unordered(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  EXPECT_TRUE(rc::check([&] {
    const Problem problem = draw_problem_like({.trans_b = true}, 40);
    const Arrangement arrangement{*rc::gen::element<std::size_t>(0, 3, 256), draw(0, 1) == 0, draw(0, 2) == 0};
    RC_ASSERT(multiplies(defaults, draw(0, 1) == 0 ? queue : unordered, problem, arrangement));
  }));
}

TEST_F(RunTime, RunsTheWinnerOfAReadOnlyDatabaseFromSeveralThreads) {
  const Record winner = table_from(folder, "run --size 48 --variant transposed --evals 1 --device cpu").at(0);
  const std::string before = folder.read("gemmtune.db");
  const Tuned tuned(folder / "gemmtune.db");
  const gemmtune_choice choice = tuned.explain(queue(), product(48, 48, 48));
  EXPECT_EQ(choice.origin, GEMMTUNE_TUNED);
  EXPECT_EQ(choice.parameters, winner.at("parameters"));
  EXPECT_NEAR(choice.time_ms / number(winner, "time_ms"), 1, 1e-4);
  EXPECT_STREQ(tuned.explain(queue(), product(50, 41, 48)).reason,
               table_from(folder, "best --size 50x41x48").at(0).at("reason").c_str());

  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([&, own = i < 2 ? queue : cl::CommandQueue(context)] {
      for (int call = 0; call < 20; ++call)
        right += multiplies(tuned, own, with_tight_defaults({Precision::fp32, 48, 40 + call % 3, 48}), {});
    });
  }
  threads.clear();
  EXPECT_EQ(right, 80);
  EXPECT_TRUE(folder.read("gemmtune.db") == before);
}

TEST_F(RunTime, WaitsForItsEventsAndScalesCWhenKIsZero) {
  const Tuned defaults;
  std::vector<float> values{1, 2, 3, 4};
  const cl::Buffer c(context, CL_MEM_COPY_HOST_PTR, 4 * values.size(), values.data());
  gemmtune_problem problem = product(2, 2, 0);
  problem.beta = 3;
  cl::UserEvent gate(context);
  const cl::Event done(defaults.gemm(queue(), problem, nullptr, nullptr, c(), {gate()}));
  queue.flush();
  EXPECT_NE(done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(), CL_COMPLETE);
  gate.setStatus(CL_COMPLETE);
  done.wait();
  cl::Event(defaults.gemm(queue(), product(0, 2, 2), nullptr, nullptr, nullptr)).wait();
  cl::CommandQueue(context).enqueueReadBuffer(c, CL_TRUE, 0, 16, values.data());
  EXPECT_THAT(values, ElementsAre(3, 6, 9, 12));
}

TEST_F(RunTime, NamesWhatIsWrong) {
  const auto refuses = [](const char* cause) { return testing::ThrowsMessage<GemmError>(HasSubstr(cause)); };
  folder.write("text", "no database");
  EXPECT_THAT([&] { Tuned(folder / "absent.db").get(); }, refuses("there is no database"));
  EXPECT_THAT([&] { Tuned(folder / "text").get(); }, refuses("not a gemmtune database"));
  const Tuned defaults;
  const cl::Buffer small(context, CL_MEM_READ_WRITE, 64);
  gemmtune_problem problem = product(4, 4, 4);
  EXPECT_THAT([&] { defaults.gemm(queue(), problem, small(), {small(), 1}, small()); }, refuses("B ends at byte 68"));
  EXPECT_THAT([&] { defaults.gemm(nullptr, problem, small(), small(), small()); }, refuses("queue is null"));
  problem.lda = 3;
  EXPECT_THAT([&] { defaults.gemm(queue(), problem, small(), small(), small()); }, refuses("lda is 3"));
  EXPECT_FALSE(folder.has("absent.db"));
}

TEST_F(RunTime, KeepsTheCompilersWarningsFromTheApplication) {
  save(sample_kernel("mine", "\n#warning unfinished\n"), folder);
  table_from(folder, "run --size 8 --kernel mine.toml --variant mine --device cpu");
  const Ending ending = shell(folder, "POCL_CACHE_DIR=$PWD/empty $BUILD/time_calls gemmtune.db 8 8 8");
  EXPECT_THAT(ending.out, HasSubstr("mine: tuned"));
  EXPECT_EQ(ending.err, "");
}

TEST_F(RunTime, UsesPrecompiledBinariesAndRebuildsADamagedOne) {
  table_from(folder, "run --size 48 --variant naive --evals 1 --device cpu");
  const Records files = table_from(folder, "precompile --trans-b N|T");
  ASSERT_THAT(column(files, "status"), ElementsAre("ok", "ok"));
  const auto is_precompiled = [&](bool trans_b) {
    const Tuned tuned(folder / "gemmtune.db");
    const Problem problem = with_tight_defaults({.m = 48, .n = 48, .k = 48, .trans_b = trans_b});
    EXPECT_TRUE(multiplies(tuned, queue, problem, {}));
    return tuned.explain(queue(), as_given(problem)).precompiled != 0;
  };
  EXPECT_TRUE(is_precompiled(false));
  const std::string file = "gemmtune.db.binaries/" + files[0].at("file");
  folder.write(file, folder.read(file).substr(0, 1000));
  EXPECT_FALSE(is_precompiled(false));
  EXPECT_TRUE(is_precompiled(true));
}

TEST_F(RunTime, MultipliesInEachPrecision) {
  const Tuned defaults;
  for (const Precision precision : every<Precision>()) {
    const Problem problem =
        with_tight_defaults({.precision = precision, .m = 37, .n = 21, .k = 53, .batch = 2, .alpha = -0.5, .beta = 2});
    EXPECT_EQ(
        fault_of(
            problem,
            [&](const std::vector<void*>& handles) {
              const auto at = [&](GemmOperand operand) { return MatrixAt(static_cast<cl_mem>(handles[operand])); };
              cl::Event(defaults.gemm(target().queue().commands(), as_given(problem), at(kA), at(kB), at(kC))).wait();
            }),
        "")
        << name_of(precision);
  }
}

}  // namespace
}  // namespace gemmtune
