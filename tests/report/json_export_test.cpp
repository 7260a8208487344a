#include <nlohmann/json.hpp>
#include "tests/support/expect.h"
#include "tests/support/process.h"
#include "tuner/opencl/api.h"
#include "tuner/workers/kernel_cache.h"

namespace gemmtune {
namespace {

using HostOperands = std::map<std::string, std::vector<float>>;

void set_from_json(cl::Kernel& kernel, cl_uint place, const std::string& type, const nlohmann::json& value,
                   const std::map<std::string, cl::Buffer>& buffers) {
  if (type == "buffer") kernel.setArg(place, buffers.at(value));
  if (type == "null") kernel.setArg(place, cl::Buffer());
  if (type == "int") kernel.setArg(place, value.get<cl_int>());
  if (type == "long") kernel.setArg(place, value.get<cl_long>());
  if (type == "float") kernel.setArg(place, value.get<cl_float>());
}

/// Runs an fp32 kernel on small whole numbers, knowing only what docs/exports.md says. Gives the operands afterwards.
HostOperands launch_from_json(const nlohmann::json& described) {
  use_kernel_cache();
  const cl::Context context(CL_DEVICE_TYPE_CPU);
  const cl::CommandQueue queue(context);
  const cl::Program program(context, described["source"].get<std::string>());
  program.build(described["options"].get<std::string>().c_str());
  HostOperands host;
  std::map<std::string, cl::Buffer> buffers;
  for (const auto& [name, buffer] : described["buffers"].items()) {
    std::vector<float>& values = host[buffer["operand"]];
    while (4 * values.size() < buffer["bytes"].get<std::size_t>())
      values.push_back(static_cast<float>((values.size() * values.size() + host.size()) % 7) - 3);
    buffers[name] = cl::Buffer(context, CL_MEM_COPY_HOST_PTR, 4 * values.size(), values.data());
  }
  for (const auto& [name, bytes] : described["scratch_bytes"].items())
    buffers[name] = cl::Buffer(context, CL_MEM_READ_WRITE, bytes.get<std::size_t>());
  for (const nlohmann::json& launch : described["launches"]) {
    cl::Kernel kernel(program, launch["kernel"].get<std::string>().c_str());
    for (cl_uint i = 0; i < launch["arguments"].size(); ++i)
      set_from_json(kernel, i, launch["argument_types"][i], launch["arguments"][i], buffers);
    const std::vector<std::size_t> global = launch["global"];
    const std::vector<std::size_t> local = launch["local"];
    EXPECT_EQ(clEnqueueNDRangeKernel(queue(), kernel(), global.size(), nullptr, global.data(),
                                     local.empty() ? nullptr : local.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
  }
  queue.enqueueReadBuffer(buffers.at("c"), CL_TRUE, 0, 4 * host["c"].size(), host["c"].data());
  return host;
}

TEST(JsonExport, IsEnoughToLaunchEachKernel) {
  const Folder folder;
  table_from(folder,
             "run --size 9x5x7 --layout col --alpha 2 --bias none|m --variant transposed --evals 1 --device cpu");
  ASSERT_EQ(gemmtune(folder, "export --as json --out winners.json").status, 0);
  const nlohmann::json rows = nlohmann::json::parse(folder.read("winners.json"));
  ASSERT_EQ(rows.size(), 2);
  for (const nlohmann::json& row : rows) {
    HostOperands host = launch_from_json(row["kernel"]);
    std::vector<float> expected;
    for (int place = 0; place < 9 * 5; ++place) {
      const int i = place % 9;
      expected.push_back(row["bias"] == "m" ? host.at("bias").at(i) : 0);
      for (int d = 0; d < 7; ++d) expected.back() += 2 * host["a"].at(d * 9 + i) * host["b"].at(place / 9 * 7 + d);
    }
    EXPECT_EQ(host["c"], expected) << row["bias"];
  }
}

}  // namespace
}  // namespace gemmtune
