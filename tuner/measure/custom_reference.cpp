#include "tuner/measure/custom_reference.h"

#include <algorithm>
#include <cstring>
#include "tuner/backends/target.h"
#include "tuner/core/measurement.h"
#include "tuner/measure/elements.h"
#include "tuner/measure/inputs.h"
#include "tuner/opencl/devices.h"
#include "tuner/space/manifest/facts.h"
#include "tuner/space/variant_space.h"

namespace gemmtune {
namespace {

struct Elements {
  ElementType type = ElementType::float32;
  std::vector<std::byte> bytes;
};

template <typename Element>
std::span<const Element> view_of(const Elements& elements) {
  return {reinterpret_cast<const Element*>(elements.bytes.data()), elements.bytes.size() / sizeof(Element)};
}

template <typename Element>
Element converted(const Value& value) {
  if constexpr (std::is_integral_v<Element>) {
    return static_cast<Element>(whole_number(apply(Operator::floor_divide, value, 1)));
  } else {
    return Element(real_number(value));
  }
}

double random_value(const Contents& contents, std::int64_t index) {
  const std::uint64_t bits =
      scramble(scramble(contents.seed + 1) + 0x9e3779b97f4a7c15U * static_cast<std::uint64_t>(index + 1));
  return contents.low + (contents.high - contents.low) * static_cast<double>(bits >> 11U) * 0x1p-53;
}

template <typename Element>
double root_mean_square(std::span<const Element> elements) {
  double sum = 0;
  for (const Element element : elements) {
    if (const auto value = static_cast<double>(element); std::isfinite(value)) sum += value * value;
  }
  return std::sqrt(sum / static_cast<double>(elements.size()));
}

/// Room for another order of a few thousand sums. Whole numbers must be equal.
double usual_tolerance(ElementType type) {
  return type == ElementType::float64   ? 1e-10
         : type == ElementType::float32 ? 1e-4
         : type == ElementType::float16 ? 1e-2
                                        : 0;
}

template <typename Element>
double compare_elements(const BufferForm& form, ElementType type, std::span<const Element> found,
                        std::span<const Element> expected) {
  const double typical = root_mean_square(expected);
  const bool stated = form.absolute_tolerance || form.total_tolerance;
  const double relative = form.tolerance.value_or(stated ? 0 : usual_tolerance(type));
  const double absolute = form.absolute_tolerance.value_or(form.total_tolerance.value_or(relative * typical));
  double largest = 0;
  double total = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto value = static_cast<double>(found[i]);
    const auto wanted = static_cast<double>(expected[i]);
    // A NaN that nothing has put there on purpose is an element that was never written.
    if (std::isnan(wanted) && form.initial.kind == Contents::Kind::none) {
      throw CandidateFailure(
          Status::wrong,
          fmt::format("{}[{}] is NaN or unwritten in what it is compared with; give the buffer a fill if that is meant",
                      form.name, i));
    }
    double error = std::abs(value - wanted);
    if constexpr (std::is_integral_v<Element>) {
      if (found[i] != expected[i]) error = std::max(error, 1.0);
    } else if (value == wanted || (std::isnan(value) && std::isnan(wanted))) {
      continue;
    }
    const double allowed = absolute + relative * std::abs(wanted);
    if (!std::isfinite(error) || error > allowed) {
      throw CandidateFailure(Status::wrong, fmt::format("{}[{}] is {:.9g}, and should be {:.9g} within {:.2g}",
                                                        form.name, i, value, wanted, allowed));
    }
    largest = std::max(largest, error);
    total += error;
  }
  if (form.total_tolerance && total > *form.total_tolerance) {
    throw CandidateFailure(Status::wrong, fmt::format("the errors in {} add up to {:.3g}, and {:.3g} is allowed",
                                                      form.name, total, *form.total_tolerance));
  }
  return typical > 0 ? largest / typical : largest;
}

/// Throws InputError if a formula has no value or a file has the wrong length. Without contents, there are none.
Elements make_elements(const Contents& contents, ElementType type, std::int64_t count, std::vector<Value> facts,
                       const Variant& variant) {
  if (contents.kind == Contents::Kind::none) return {type};
  Elements result{type, std::vector<std::byte>(count * traits(type).bytes)};
  if (contents.kind == Contents::Kind::file) {
    const std::string& file = variant.files.at(contents.file);
    if (file.size() != result.bytes.size()) {
      throw InputError("{} has {} bytes, and {} elements of {} need {}", contents.file, file.size(), count,
                       traits(type).opencl_name, result.bytes.size());
    }
    std::memcpy(result.bytes.data(), file.data(), file.size());
  } else {
    facts.emplace_back();
    with_element(type, [&]<typename Element>(Element) {
      auto* const elements = reinterpret_cast<Element*>(result.bytes.data());
      for (std::int64_t i = 0; i < count; ++i) {
        facts.back() = i;
        elements[i] =
            converted<Element>(contents.kind == Contents::Kind::random ? Value(random_value(contents, i))
                                                                       : contents.formula.evaluate({facts, {}}));
      }
    });
  }
  return result;
}

class CustomReference : public Reference {
 public:
  CustomReference(const Task& task, const std::vector<Operand>& operands)
      : variant_(task.candidate.variant), operands_(operands) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const auto make = [&](const Contents& contents) {
        return make_elements(contents, operands[i].type, operands[i].storage.length,
                             facts_of(task.problem, task.device), *variant_);
      };
      initial_.push_back(make(form(i).initial));
      expected_.push_back(make(form(i).expected));
    }
  }

  [[nodiscard]] bool has_contents(std::size_t operand) const override { return !initial_[operand].bytes.empty(); }

  void generate(std::size_t operand, std::int64_t first, std::span<std::byte> into) const override {
    std::memcpy(into.data(), &initial_[operand].bytes[first * traits(operands_[operand].type).bytes], into.size());
  }

  double compare(std::size_t operand, const std::function<void(const PieceWork&)>& read) override {
    const ElementType type = operands_[operand].type;
    Elements found{type, std::vector<std::byte>(static_cast<std::size_t>(operands_[operand].bytes()))};
    read([&](std::int64_t first, std::span<std::byte> piece) {
      std::memcpy(&found.bytes[first * traits(type).bytes], piece.data(), piece.size());
    });
    if (learning) {
      if (expected_[operand].bytes.empty()) expected_[operand] = std::move(found);
      return 0;
    }
    double error = 0;
    with_element(type, [&]<typename Element>(Element) {
      error = compare_elements(form(operand), type, view_of<Element>(found), view_of<Element>(expected_[operand]));
    });
    return error;
  }

  bool learning = false;  ///< An output that has no expected values takes those that it is shown.

 private:
  [[nodiscard]] const BufferForm& form(std::size_t operand) const {
    return variant_->manifest->custom.value().buffers[operand];
  }

  SharedVariant variant_;
  std::vector<Operand> operands_;
  std::vector<Elements> initial_;
  std::vector<Elements> expected_;
};

void run_reference(Backend& backend, const Task& task, Workspace& workspace, const Announce& announce) {
  const Manifest& manifest = *task.candidate.variant->manifest;
  const VariantSpace options = variant_space(manifest, task.problem, task.device, {});
  const Configuration usual = options.starts.empty() ? options.refused.front().configuration
                                                     : options.space.configuration(options.starts.front());
  CallData data = workspace.data();
  data.for_reference = !manifest.reference_launches.empty();
  workspace.reset();
  announce(Phase::building);
  const auto solver = backend.prepare({task.candidate.variant, usual}, data);
  backend.target().time([&] { solver->first_call(announce); });
  announce(Phase::preparing);
  workspace.check();
}

}  // namespace

std::unique_ptr<Workspace> custom_workspace(Backend& backend, const Task& task, std::vector<Operand> operands,
                                            const Announce& announce) {
  if (const double bytes = kCopiesOfCustomBuffers * total_bytes(operands);
      bytes > static_cast<double>(std::min(task.device.global_memory, host_device().global_memory))) {
    throw CandidateFailure(
        Status::unsupported,
        fmt::format("too large: the buffers and their copies for checking need {:.1f} GiB", bytes / (1U << 30U)));
  }
  auto owned = naming_mistakes([&] { return std::make_unique<CustomReference>(task, operands); });
  CustomReference& reference = *owned;
  auto workspace = std::make_unique<Workspace>(backend.target(), task.problem, std::move(operands), std::move(owned));
  const Variant& variant = *task.candidate.variant;
  if (!variant.checks_itself && variant.manifest->reference_launches.empty()) return workspace;
  try {
    reference.learning = true;
    run_reference(backend, task, *workspace, announce);
    reference.learning = false;
  } catch (const CandidateFailure& failure) {
    throw CandidateFailure(
        failure.status,
        fmt::format("in the {}: {}", variant.checks_itself ? "default configuration" : "reference", failure.what()),
        failure.log);
  }
  return workspace;
}

}  // namespace gemmtune
