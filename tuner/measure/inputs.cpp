#include "tuner/measure/inputs.h"

#include <algorithm>
#include <cstring>

#include "tuner/backends/target.h"
#include "tuner/measure/elements.h"

namespace gemmtune {
namespace {

template <typename Element>
void generate_run(const Problem& problem, Matrix matrix, std::int64_t line, std::int64_t place,
                  std::span<Element> run) {
  if (matrix == Matrix::c) {
    for (Element& element : run) element = Element(uniform(matrix, line, place++));
    return;
  }
  const std::int64_t period = matrix == Matrix::a ? kDistinctRows : kDistinctColumns;
  const bool along_k = matrix == Matrix::a ? !problem.trans_a : problem.trans_b;
  if (along_k) {
    const std::int64_t original = line % period;
    const double sign = is_negated(matrix, line) ? -1 : 1;
    for (Element& element : run) element = Element(sign * uniform(matrix, original, place++));
    return;
  }
  std::int64_t across = line / problem.k * storage_of(problem, matrix).length + place;
  std::int64_t original = across % period;
  const std::int64_t depth = line % problem.k;
  for (Element& element : run) {
    element = Element(std::copysign(1.0, uniform(matrix, across++, -1)) * uniform(matrix, original, depth));
    if (++original == period) original = 0;
  }
}

}  // namespace

Storage storage_of(const Problem& problem, Matrix matrix) {
  if (matrix == Matrix::a) return storage_of_a(problem);
  return matrix == Matrix::b ? storage_of_b(problem) : storage_of_c(problem);
}

void generate(const Problem& problem, Matrix matrix, std::int64_t first, std::span<std::byte> into) {
  const Storage storage = storage_of(problem, matrix);
  with_element(problem.precision, [&]<typename Element>(Element) {
    auto* const elements = reinterpret_cast<Element*>(into.data());
    const auto last = first + static_cast<std::int64_t>(into.size() / sizeof(Element));
    for_each_run(first, last, storage.ld, [&](auto line, auto place, auto count, auto offset) {
      const std::int64_t used = std::clamp<std::int64_t>(storage.length - place, 0, count);
      generate_run(problem, matrix, line, place, std::span(elements + offset, used));
      std::memset(static_cast<void*>(elements + offset + used), kPoison, (count - used) * sizeof(Element));
    });
  });
}

}  // namespace gemmtune
