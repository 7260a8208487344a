#include "results/store.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <random>

#include "results/connection.h"
#include "tuner/core/statistics.h"
#include "tuner/core/text.h"

namespace gemmtune {
namespace {

/// UTC to the microsecond, so that text order is time order.
std::string time_stamp() {
  const auto time = std::chrono::system_clock::now();
  const auto micro = std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count() % 1'000'000;
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)), micro);
}

template <typename Value>
void bind(SQLite::Statement& statement, int place, const Value& value) {
  statement.bind(place, value);
}

void bind(SQLite::Statement& statement, int place, const std::optional<double>& value) {
  value ? statement.bind(place, *value) : statement.bind(place);
}

void bind(SQLite::Statement& statement, int place, const std::optional<Seconds>& time) {
  time ? statement.bind(place, milliseconds(*time)) : statement.bind(place);
}

struct Blob {
  std::string bytes;
};

void bind(SQLite::Statement& statement, int place, const Blob& blob) {
  statement.bind(place, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
}

std::string as_json(const std::vector<Seconds>& samples) {
  std::vector<double> values;
  std::ranges::transform(samples, std::back_inserter(values), milliseconds);
  return fmt::format("[{}]", fmt::join(values, ","));
}

}  // namespace

SQLite::Statement& Store::prepared(const char* sql, std::size_t values) {
  auto& statement = statements_[sql];
  if (!statement) {
    const std::string marks = join(std::vector<std::string>(values, "?"), ", ");
    statement = std::make_unique<SQLite::Statement>(*database_, fmt::format(fmt::runtime(sql), marks));
  }
  statement->tryReset();
  return *statement;
}

template <typename... Values>
void Store::write(const char* sql, Values... values) {
  if (writes_.empty()) first_write_ = now();
  writes_.emplace_back([this, sql, values...] {
    SQLite::Statement& statement = prepared(sql, sizeof...(values));
    int place = 0;
    (gemmtune::bind(statement, ++place, values), ...);
    statement.exec();
  });
}

Store::Store(const std::string& path, const RunInfo& run) : path_(path), started_at_(time_stamp()) {
  try {
    database_ = connect(path, Access::write);
  } catch (const SQLite::Exception& error) {
    rethrow(error, path, Access::write);
  }
  std::random_device entropy;
  run_id_ = fmt::format("{:08x}{:08x}", entropy(), entropy());
  write("INSERT INTO run VALUES ({})", run_id_, started_at_, run.host, run.command, run.version);
  commit();
}

Store::~Store() = default;

void Store::remember(const Device& d) {
  write("INSERT OR REPLACE INTO device VALUES ({})", device_id(d), d.name, d.host, d.instance, name_of(d.type),
        d.vendor, d.platform, d.driver, d.index, d.compute_units, d.clock_mhz, d.max_work_group_size, d.local_memory,
        d.global_memory, d.vector_bytes, d.compute_capability, time_stamp());
}

void Store::remember(const Variant& v, const Device& device) {
  write("INSERT OR REPLACE INTO variant VALUES ({})", v.hash, v.name, name_of(v.kind), v.manifest_text, v.source,
        v.path, v.version, int{v.baseline}, int{v.given}, v.family, int{v.checks_itself});
  for (const auto& [name, contents] : v.files)
    write("INSERT OR IGNORE INTO variant_file VALUES ({})", v.hash, name, Blob{contents});
  write("INSERT OR REPLACE INTO current_variant VALUES ({})", device_id(device), v.name, v.hash, time_stamp());
}

void Store::remember(const Problem& p, const std::string& name, double weight) {
  write(
      "INSERT INTO problem VALUES ({}) ON CONFLICT DO UPDATE SET"
      " name = iif(excluded.name = '', name, excluded.name), seen_at = excluded.seen_at,"
      " flops = excluded.flops, bytes = excluded.bytes,"
      " weight = iif(excluded.name = '' AND excluded.weight = 1, weight, excluded.weight)",
      problem_id(p), name, weight, p.m, p.n, p.k, p.batch, name_of(p.precision), name_of(p.layout),
      p.trans_a ? "T" : "N", p.trans_b ? "T" : "N", p.lda, p.ldb, p.ldc, p.alpha, p.beta, name_of(p.cache), p.family,
      describe(p.sizes), flops(p), moved_bytes(p), time_stamp());
}

void Store::add(const std::vector<Outcome>& outcomes, Stage stage) {
  const std::string measured_at = time_stamp();
  for (const auto& [task, m] : outcomes) {
    const Estimate time = estimate(m.samples);
    const auto if_ok = [ok = m.status == Status::ok](Seconds value) {
      return ok ? std::optional(value) : std::nullopt;
    };
    write("INSERT INTO measurement VALUES ({})", run_id_, ++measurements_, measured_at, device_id(task.device),
          task.device.driver, problem_id(task.problem), task.candidate.variant->hash,
          describe(task.candidate.configuration), name_of(stage), name_of(m.status), m.reason, m.max_error,
          if_ok(time.median), if_ok(time.low), if_ok(time.high), static_cast<std::int64_t>(m.samples.size()),
          m.calls_per_sample, m.kernel_time, m.host_time, m.build_time, m.first_call_time, m.cold_start_time,
          m.limits.launch.count(), m.limits.build.count(), m.limits.worthwhile.count(), m.options, as_json(m.samples),
          m.log, m.measured_on);
  }
}

void Store::add(const std::vector<Probe>& probes, const Device& device) {
  const std::string measured_at = time_stamp();
  for (const Probe& p : probes) {
    write("INSERT INTO probe VALUES ({})", run_id_, ++measurements_, measured_at, device_id(device), device.driver,
          name_of(p.kind), p.subject, p.method, p.bytes, p.work_group, p.flops,
          p.failure.empty() ? std::optional(p.time) : std::nullopt, p.failure);
  }
}

void Store::commit() {
  if (writes_.empty()) return;
  try {
    SQLite::Transaction transaction(*database_, SQLite::TransactionBehavior::IMMEDIATE);
    for (const auto& apply : std::exchange(writes_, {})) apply();
    transaction.commit();
  } catch (const SQLite::Exception& error) {
    rethrow(error, path_, Access::write);
  }
}

void Store::commit_if_due() {
  if (since(first_write_) >= Seconds(0.25)) commit();
}

}  // namespace gemmtune
