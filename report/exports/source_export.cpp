#include "report/exports/source_export.h"

#include <fmt/format.h>

#include <algorithm>
#include "report/exports/c_expression.h"
#include "report/templates.h"
#include "tuner/space/call.h"
#include "tuner/space/manifest/facts.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

using Lines = std::vector<std::string>;

/// The facts that the header's gt_view holds.
std::map<std::size_t, std::string> problem_variables() {
  const Scope scope = fact_scope();
  std::map<std::size_t, std::string> variables;
  for (const std::string name : {"trans_a", "trans_b", "m", "n", "k", "batch", "lda", "ldb", "ldc", "alpha", "beta",
                                 "stride_a", "stride_b", "stride_c"}) {
    variables[scope.at(name).term->place] = "v." + name;
  }
  return variables;
}

std::string conditions(const Manifest& manifest, const CTranslator& translator) {
  Lines lines;
  if (!takes_batches(manifest)) lines.emplace_back("  if (v.batch > 1) return 0;");
  for (const auto* list : {&manifest.supports, &manifest.constraints}) {
    for (const Expression& condition : *list) {
      const std::string code = translator.code(condition);
      if (code != "1.0") lines.push_back(fmt::format("  if ({} == 0) return 0;", code));
    }
  }
  return join(lines, "\n");
}

/// The arguments of snprintf.
std::string options(const Manifest& manifest, const Configuration& configuration, Precision precision,
                    const CTranslator& translator) {
  std::string format = precision_options(precision) + " -DTRANS_A=%d -DTRANS_B=%d";
  Lines values{"(int)v.trans_a, (int)v.trans_b"};
  for (const auto& [name, value] : configuration) {
    if (std::ranges::count(manifest.launch_only, name) == 0) format += fmt::format(" -D{}={}", name, value);
  }
  for (const auto& [name, value] : manifest.defines) {
    format += fmt::format(" -D{}=%lld", name);
    values.push_back("(long long)" + translator.code(value));
  }
  values.push_back(c_string(manifest.options));
  return fmt::format("{},\n      {}", c_string(format + " %s"), fmt::join(values, ",\n      "));
}

void set_up_launch(const Manifest& manifest, std::size_t index, Precision precision, const CTranslator& translator,
                   Lines& lines) {
  const LaunchForm& form = manifest.launches[index];
  const std::string launch = fmt::format("plan->launch[{}]", index);
  lines.push_back(form.when ? fmt::format("  if ({} != 0) {{", translator.code(*form.when)) : "  {");
  lines.push_back(fmt::format(
      "    const cl_kernel kernel = {}.kernel = clCreateKernel(plan->program, {}, &error);\n    GT_TRY(error);", launch,
      c_string(form.kernel)));
  for (std::size_t place = 0; place < form.arguments.size(); ++place) {
    const ArgumentForm& argument = form.arguments[place];
    if (argument.kind == ArgumentKind::scratch) {
      lines.push_back(fmt::format("    GT_SET(kernel, {}, cl_mem, plan->scratch[{}]);", place, argument.index));
    } else if (argument.type) {
      lines.push_back(fmt::format("    GT_SET(kernel, {}, cl_{}, {});", place,
                                  traits(resolved(*argument.type, precision)).opencl_name,
                                  translator.code(argument.value)));
    }
  }
  for (const auto& [member, sizes] : {std::pair{"global", &form.global}, {"local", &form.local}}) {
    for (std::size_t axis = 0; axis < sizes->size(); ++axis) {
      lines.push_back(
          fmt::format("    {}.{}[{}] = (size_t){};", launch, member, axis, translator.code(sizes->at(axis))));
    }
  }
  lines.emplace_back("  }");
}

std::string set_up(const Manifest& manifest, Precision precision, const CTranslator& translator) {
  Lines lines;
  if (!manifest.ptx_target.empty())
    lines.push_back(
        fmt::format("  GT_TRY(gt_retarget(&plan->program, context, device, {}));", c_string(manifest.ptx_target)));
  for (std::size_t i = 0; i < manifest.scratch.size(); ++i) {
    lines.push_back(
        fmt::format("  plan->scratch[{}] = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)gt_max(1, {}), NULL, "
                    "&error);\n  GT_TRY(error);",
                    i, translator.code(manifest.scratch[i].value)));
  }
  for (std::size_t i = 0; i < manifest.launches.size(); ++i) set_up_launch(manifest, i, precision, translator, lines);
  return join(lines, "\n");
}

std::string enqueue(const Manifest& manifest) {
  Lines lines;
  for (std::size_t i = 0; i < manifest.launches.size(); ++i) {
    const LaunchForm& form = manifest.launches[i];
    const std::string launch = fmt::format("plan->launch[{}]", i);
    lines.push_back(fmt::format("  if ({}.kernel != NULL) {{", launch));
    for (std::size_t place = 0; place < form.arguments.size(); ++place) {
      const ArgumentForm& argument = form.arguments[place];
      if (argument.kind != ArgumentKind::operand) continue;
      lines.push_back(fmt::format("    GT_SET({}.kernel, {}, cl_mem, matrices[{}]);", launch, place, argument.index));
    }
    lines.push_back(
        fmt::format("    GT_TRY(clEnqueueNDRangeKernel(queue, {0}.kernel, {1}, NULL, {0}.global,\n        {2}, 0, "
                    "NULL, NULL));\n  }}",
                    launch, form.global.size(), form.local.empty() ? "NULL" : launch + ".local"));
  }
  return join(lines, "\n");
}

}  // namespace

std::string source_header(const Candidate& candidate, const Problem& p, const Device& device, const std::string& name) {
  const Manifest& manifest = *candidate.variant->manifest;
  const std::vector<Value> facts = facts_of(p, device);
  Point point;
  for (const Parameter& parameter : manifest.parameters) point.push_back(candidate.configuration.at(parameter.name));
  const CTranslator translator({facts, point}, problem_variables());
  const Call tuned = plan_call(manifest, p, device, candidate.configuration);

  Lines launches;
  for (const Launch& launch : tuned.launches) {
    launches.push_back(fmt::format(" *   launch {}: global {}, local {}", launches.size() + 1,
                                   fmt::join(launch.global, " x "),
                                   launch.local.empty() ? "any" : fmt::format("{}", fmt::join(launch.local, " x "))));
  }
  constexpr std::size_t kLongestNumber = 24;
  return fill_template(
      "source_header.mustache",
      {{"name", name},
       {"precision", name_of(p.precision)},
       {"device", c_string(device.name)},
       {"candidate", c_string(describe(candidate))},
       {"tuned", fmt::format("{:d}, {:d}, {:d}, {}, {}, {}, {}, {}, {}, {}, {}, {}", p.layout == Layout::col, p.trans_a,
                             p.trans_b, p.m, p.n, p.k, p.batch, p.lda, p.ldb, p.ldc, p.alpha, p.beta)},
       {"tuned_options", c_string(tuned.options)},
       {"tuned_launches", join(launches, "\n")},
       {"scratch_count", std::to_string(manifest.scratch.size())},
       {"launch_count", std::to_string(manifest.launches.size())},
       {"conditions", conditions(manifest, translator)},
       {"options_bytes", std::to_string(tuned.options.size() + kLongestNumber * (manifest.defines.size() + 3))},
       {"options", options(manifest, candidate.configuration, p.precision, translator)},
       {"set_up", set_up(manifest, p.precision, translator)},
       {"enqueue", enqueue(manifest)}});
}

}  // namespace gemmtune
