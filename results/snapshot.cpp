#include "results/snapshot.h"

#include <algorithm>

#include <nlohmann/json.hpp>
#include "results/connection.h"
#include "results/leaderboard.h"
#include "tuner/space/manifest/manifest.h"

namespace gemmtune {
namespace {

/// Steps through a query's rows, and reads each row's columns from left to right.
class Cursor {
 public:
  /// The argument is the query's ?1, if it has one.
  Cursor(SQLite::Database& database, const std::string& sql, const std::string& argument = {})
      : statement_(database, sql) {
    if (statement_.getBindParameterCount() > 0) statement_.bind(1, argument);
  }

  bool step() {
    column_ = 0;
    return statement_.executeStep();
  }

  std::string text() { return next().getString(); }
  std::int64_t integer() { return next().getInt64(); }
  double real() { return next().getDouble(); }

  std::optional<std::int64_t> integer_or_null() {
    const SQLite::Column column = next();
    return column.isNull() ? std::nullopt : std::optional(column.getInt64());
  }

  std::optional<double> real_or_null() {
    const SQLite::Column column = next();
    return column.isNull() ? std::nullopt : std::optional(column.getDouble());
  }

  std::optional<Seconds> time() {
    const auto value = real_or_null();
    return value ? std::optional(Seconds(*value / 1e3)) : std::nullopt;
  }

 private:
  SQLite::Column next() { return statement_.getColumn(column_++); }

  SQLite::Statement statement_;
  int column_ = 0;
};

void label_devices(std::map<std::string, StoredDevice>& devices) {
  for (auto& [id, stored] : devices) {
    const Device& device = stored.device;
    bool other_host = false;
    bool twin = false;
    for (const auto& [other_id, other] : devices) {
      if (other_id == id || model_of(other.device) != model_of(device)) continue;
      (other.device.host == device.host ? twin : other_host) = true;
    }
    const std::string which =
        is_pooled(device) ? fmt::format(" ({})", device.instance) : fmt::format(" #{}", device.index);
    stored.label = model_of(device) + (twin ? which : "") + (other_host ? " @" + device.host : "");
  }
}

void read_devices(SQLite::Database& database, Snapshot& snapshot) {
  for (Cursor row(database,
                  "SELECT id, name, vendor, platform, driver, type, host, instance, position, compute_units, clock_mhz,"
                  " max_work_group_size, local_memory, global_memory, vector_bytes, compute_capability,"
                  " bus_address, board, sub_group_size, local_memory_type, unified_memory, opencl_c, extensions, clock "
                  "FROM device");
       row.step();) {
    const std::string id = row.text();
    snapshot.devices[id] = {id, "",
                            Device{.name = row.text(),
                                   .vendor = row.text(),
                                   .platform = row.text(),
                                   .driver = row.text(),
                                   .type = parse_name<DeviceType>(row.text()),
                                   .host = row.text(),
                                   .instance = row.text(),
                                   .index = static_cast<int>(row.integer()),
                                   .compute_units = row.integer(),
                                   .clock_mhz = row.integer(),
                                   .max_work_group_size = row.integer(),
                                   .local_memory = row.integer(),
                                   .global_memory = row.integer(),
                                   .vector_bytes = row.integer(),
                                   .compute_capability = row.integer(),
                                   .bus_address = row.text(),
                                   .board = row.text(),
                                   .sub_group_size = row.integer(),
                                   .has_own_local_memory = row.text() == "local",
                                   .unified_memory = row.integer() != 0,
                                   .opencl_c = row.integer(),
                                   .extensions = row.text()}};
    if (const std::string clock = row.text(); !clock.empty())
      snapshot.devices[id].device.clock = parse_name<DeviceClock>(clock);
  }
  label_devices(snapshot.devices);
}

/// `ids` is a JSON list of the problems to read, or empty for all.
void read_problems(SQLite::Database& database, const std::string& ids, Snapshot& snapshot) {
  const std::string chosen = ids.empty() ? "" : " WHERE id IN (SELECT value FROM json_each(?1))";
  for (Cursor row(database,
                  "SELECT id, precision, m, n, k, batch, layout, trans_a <> 'N', trans_b <> 'N', lda, ldb, ldc,"
                  " alpha, alpha_imag, beta, beta_imag, cache, bias, activation, stride_a, stride_b, stride_c, output,"
                  " trans_a = 'C', trans_b = 'C',"
                  " family, sizes, flops, bytes, name, weight FROM problem" +
                      chosen,
                  ids);
       row.step();) {
    StoredProblem& stored = snapshot.problems[row.text()];
    stored = {Problem{parse_name<Precision>(row.text()),
                      row.integer(),
                      row.integer(),
                      row.integer(),
                      row.integer(),
                      parse_name<Layout>(row.text()),
                      row.integer() != 0,
                      row.integer() != 0,
                      row.integer(),
                      row.integer(),
                      row.integer(),
                      Factor{row.real(), row.real()},
                      Factor{row.real(), row.real()},
                      parse_name<Cache>(row.text()),
                      parse_name<Bias>(row.text()),
                      parse_name<Activation>(row.text()),
                      row.integer_or_null(),
                      row.integer_or_null(),
                      row.integer_or_null(),
                      !row.text().empty(),
                      row.integer() != 0,
                      row.integer() != 0,
                      row.text(),
                      parse_configuration(row.text()),
                      row.real(),
                      row.real()},
              row.text(), row.real()};
  }
}

void read_variants(SQLite::Database& database, Snapshot& snapshot) {
  std::map<std::string, std::map<std::string, std::string>> files;
  for (Cursor row(database, "SELECT hash, name, contents FROM variant_file"); row.step();) {
    auto& of_variant = files[row.text()];
    std::string& contents = of_variant[row.text()];
    contents = row.text();
  }
  for (Cursor row(database,
                  "SELECT name, kind, manifest, source, path, version, hash, baseline, given, family, checks_itself "
                  "FROM variant");
       row.step();) {
    Variant variant{row.text(),         parse_name<VariantKind>(row.text()),
                    row.text(),         row.text(),
                    row.text(),         row.text(),
                    row.text(),         row.integer() != 0,
                    row.integer() != 0, row.text(),
                    row.integer() != 0};
    variant.files = std::move(files[variant.hash]);
    const auto stored = std::make_shared<const Variant>(with_manifest(std::move(variant)));
    snapshot.variants[stored->hash] = stored;
  }
}

constexpr const char* kOnlyRanked =
    "(SELECT run_id, number FROM {} l CROSS JOIN standing ON lineup = l.id) CROSS JOIN measurement USING (run_id, "
    "number)";

/// Naming every device lets the search use the index, which starts with the device.
constexpr const char* kChosenLineups =
    "(SELECT * FROM lineup WHERE device_id IN (SELECT id FROM device) AND problem_id IN (SELECT value FROM "
    "json_each(?1)))";

std::vector<Seconds> parse_samples(const std::string& list) {
  std::vector<Seconds> samples;
  for (const double time : nlohmann::json::parse(list)) samples.emplace_back(time / 1e3);
  return samples;
}

void read_rows(SQLite::Database& database, Extent extent, const std::string& ids, Snapshot& snapshot) {
  std::map<std::pair<std::string, std::string>, std::string> current;
  for (Cursor row(database, "SELECT device_id, name, hash FROM current_variant"); row.step();) {
    std::string& hash = current[{row.text(), row.text()}];
    hash = row.text();
  }
  const char* const source = extent == Extent::leaders  ? kOnlyLeaders
                             : extent == Extent::ranked ? kOnlyRanked
                                                        : "measurement";
  const std::string sql = fmt::format(
      "SELECT device_id, problem_id, variant_hash, parameters, measured_at, stage, status, driver, reason,"
      " log, max_error, time_ms, low_ms, high_ms, sample_count, kernel_ms, host_ms, build_ms, first_call_ms,"
      " timeout_s, build_timeout_s, worthwhile_s, run.rowid,"
      " 86400 * (julianday(measured_at) - julianday(started_at)), clock, argument_types, samples_ms"
      " FROM {} CROSS JOIN run ON run.id = run_id",
      fmt::format(fmt::runtime(source), ids.empty() ? "lineup" : kChosenLineups));
  for (Cursor row(database, sql, ids); row.step();) {
    Row& added = snapshot.rows.emplace_back(
        Row{.device = &snapshot.devices.at(row.text()),
            .problem = &snapshot.problems.at(row.text()),
            .variant = snapshot.variants.at(row.text()),
            .parameters = row.text(),
            .measured_at = row.text(),
            .stage = parse_name<Stage>(row.text()),
            .status = parse_name<Status>(row.text()),
            .driver = row.text(),
            .reason = row.text(),
            .log = row.text(),
            .max_error = row.real_or_null(),
            .time = {Seconds(row.real() / 1e3), Seconds(row.real() / 1e3), Seconds(row.real() / 1e3)},
            .sample_count = row.integer(),
            .kernel_time = row.time(),
            .host_time = row.time(),
            .build_time = row.time(),
            .first_call_time = row.time(),
            .limits = {Seconds(row.real()), Seconds(row.real()), Seconds(row.real())},
            .run = row.integer(),
            .into_run = Seconds(row.real()),
            .clock = parse_name<DeviceClock>(row.text()),
            .argument_types = row.text()});
    if (extent == Extent::samples) added.samples = parse_samples(row.text());
    added.stale = added.driver != added.device->device.driver || added.clock != clock_of(added.device->device) ||
                  added.variant->hash != current[{added.device->id, added.variant->name}];
  }
  std::ranges::stable_sort(snapshot.rows, {}, &Row::measured_at);
}

/// Gives every row of a candidate the last value that the source has for it. `read` makes one from the columns.
template <typename Value, typename Read>
void attach(SQLite::Database& database, const char* columns_and_source, std::optional<Value> Row::*member,
            const Read& read, Snapshot& snapshot) {
  using Key = std::tuple<const StoredDevice*, const StoredProblem*, const Variant*, std::string, std::string>;
  std::map<Key, std::optional<Value>> values;
  for (Cursor row(database,
                  fmt::format("SELECT device_id, problem_id, variant_hash, parameters, driver, {} ORDER BY measured_at",
                              columns_and_source));
       row.step();) {
    const StoredDevice& device = snapshot.devices.at(row.text());
    const auto problem = snapshot.problems.find(row.text());
    if (problem == snapshot.problems.end()) continue;
    const Key key{&device, &problem->second, snapshot.variants.at(row.text()).get(), row.text(), row.text()};
    values[key] = read(row);
  }
  if (values.empty()) return;
  for (Row& row : snapshot.rows) {
    const auto found = values.find({row.device, row.problem, row.variant.get(), row.parameters, row.driver});
    if (found != values.end()) row.*member = found->second;
  }
}

void read_probes(SQLite::Database& database, Snapshot& snapshot) {
  for (Cursor row(database,
                  "SELECT device_id, kind, subject, method, bytes, work_group, flops, time_ms, failure FROM probe"
                  " WHERE (device_id, measured_at) IN (SELECT device_id, max(measured_at) FROM probe GROUP BY 1)"
                  " ORDER BY number");
       row.step();) {
    std::vector<Probe>& probes = snapshot.devices.at(row.text()).probes;
    probes.push_back({parse_name<ProbeKind>(row.text()), row.text(), row.text(), row.integer(), row.integer(),
                      row.real(), row.time().value_or(Seconds(0)), row.text()});
  }
}

/// Returns what `read` makes of the database at one moment.
template <typename Read>
auto reading(const std::string& path, const Read& read) {
  try {
    const auto database = connect(path, Access::read);
    const SQLite::Transaction one_moment(*database);
    return read(*database);
  } catch (const SQLite::Exception& error) {
    rethrow(error, path, Access::read);
  }
}

Snapshot snapshot_of(SQLite::Database& database, Extent extent, const std::string& ids) {
  Snapshot snapshot;
  read_devices(database, snapshot);
  read_problems(database, ids, snapshot);
  read_variants(database, snapshot);
  read_rows(database, extent, ids, snapshot);
  attach(
      database, "cold_start_ms FROM measurement WHERE cold_start_ms IS NOT NULL", &Row::cold_start_time,
      [](Cursor& row) { return row.time(); }, snapshot);
  attach(
      database, "joules, low_joules, high_joules, watts FROM energy", &Row::energy,
      [](Cursor& row) {
        return Energy{row.real(), row.real(), row.real(), row.real()};
      },
      snapshot);
  read_probes(database, snapshot);
  return snapshot;
}

}  // namespace

Snapshot read_snapshot(const std::string& path, Extent extent) {
  return reading(path, [&](SQLite::Database& database) { return snapshot_of(database, extent, ""); });
}

Snapshot read_snapshot(const std::string& path, Extent extent, const std::vector<std::string>& problem_ids) {
  return reading(path, [&](SQLite::Database& database) {
    return snapshot_of(database, extent, nlohmann::json(problem_ids).dump());
  });
}

std::unordered_set<std::string> read_answered_problems(const std::string& path, const Device& device) {
  return reading(path, [&](SQLite::Database& database) {
    std::unordered_set<std::string> ids;
    for (Cursor row(database,
                    "SELECT problem_id FROM lineup l WHERE device_id = ?1 "
                    " AND (driver, clock) = (SELECT driver, coalesce(clock, 'events') FROM device WHERE id = ?1)"
                    " AND +variant_hash IN (SELECT hash FROM current_variant WHERE device_id = ?1)"
                    " AND EXISTS (SELECT 1 FROM standing WHERE lineup = l.id AND time_ms < 9e999)",
                    device_id(device));
         row.step();) {
      ids.insert(row.text());
    }
    return ids;
  });
}

std::vector<std::string> read_recent_problems(const std::string& path, int count) {
  return reading(path, [&](SQLite::Database& database) {
    std::vector<std::string> ids;
    for (Cursor row(database, "SELECT DISTINCT problem_id FROM lineup NOT INDEXED ORDER BY id DESC LIMIT ?1",
                    std::to_string(count));
         row.step();)
      ids.push_back(row.text());
    return ids;
  });
}

std::vector<Variant> read_libraries(const std::string& path, const std::vector<std::string>& device_ids) {
  return reading(path, [&](SQLite::Database& database) {
    std::vector<Variant> libraries;
    for (Cursor row(database,
                    "SELECT device_id, v.name, kind, path FROM current_variant JOIN variant v USING (hash)"
                    " WHERE kind <> 'kernel' AND given ORDER BY seen_at DESC");
         row.step();) {
      if (std::ranges::count(device_ids, row.text()) == 0) continue;
      libraries.push_back(
          {.name = row.text(), .kind = parse_name<VariantKind>(row.text()), .path = row.text(), .given = true});
    }
    return libraries;
  });
}

}  // namespace gemmtune
