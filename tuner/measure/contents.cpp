#include "tuner/measure/contents.h"

#include <algorithm>
#include <cstring>
#include "tuner/backends/target.h"
#include "tuner/core/measurement.h"
#include "tuner/measure/elements.h"
#include "tuner/measure/inputs.h"

namespace gemmtune {
namespace {

template <typename Function>
void with_type(ElementType type, const Function& function) {
  using Types = std::tuple<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
                           std::int64_t, std::uint64_t, Half, float, double>;
  int place = 0;
  std::apply([&](auto... each) { ((place++ == static_cast<int>(type) ? function(each) : void()), ...); }, Types());
}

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
double compare(const BufferForm& form, ElementType type, std::span<const Element> found,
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

}  // namespace

Elements make_elements(const Contents& contents, ElementType type, std::int64_t count, std::vector<Value> facts,
                       const Variant& variant) {
  Elements result{type, std::vector(count * bytes_of(type), std::byte{kPoison})};
  if (contents.kind == Contents::Kind::file) {
    const std::string& file = variant.files.at(contents.file);
    if (file.size() != result.bytes.size()) {
      throw InputError("{} has {} bytes, and {} elements of {} need {}", contents.file, file.size(), count,
                       name_of(type), result.bytes.size());
    }
    std::memcpy(result.bytes.data(), file.data(), file.size());
  } else if (contents.kind != Contents::Kind::none) {
    facts.emplace_back();
    with_type(type, [&]<typename Element>(Element) {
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

double compare_elements(const BufferForm& form, const Elements& found, const Elements& expected) {
  double error = 0;
  with_type(found.type, [&]<typename Element>(Element) {
    error = compare(form, found.type, view_of<Element>(found), view_of<Element>(expected));
  });
  return error;
}

}  // namespace gemmtune
