#include "tuner/sweep/headings.h"

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "tuner/core/text.h"
#include "tuner/sweep/rows.h"

namespace gemmtune {
namespace {

/// "Trans B", "trans-b" and "transB" are one heading.
std::string letters_of(const std::string& heading) {
  std::string letters = lower_case(heading);
  std::erase_if(letters, [](char letter) { return letter == ' ' || letter == '_' || letter == '-'; });
  return letters;
}

/// Other words for the columns, without spaces and signs.
const std::map<std::string, std::string>& other_headings() {
  static const std::map<std::string, std::string> words{
      {"name", "label layername problemname"},
      {"size", "shape dim dims dimension dimensions mnk mxnxk problemsize matrixsize gemmsize"},
      {"m", "rows nrows rowsa arows rowsc crows"},
      {"n", "cols columns ncols colsb bcols colsc ccols"},
      {"k", "depth inner reduction colsa acols rowsb brows"},
      {"batch", "b bs bsz batches batched nbatch nbatches minibatch"},
      {"precision",
       "type dtype datatype prec fp floattype elementtype elemtype scalartype numbertype computetype inputtype "
       "intype atype btype ctype typea typeb typec dtypea dtypeb dtypec adtype bdtype cdtype bits"},
      {"layout", "order ordering major rowmajor colmajor columnmajor storage storageorder memoryorder memorylayout"},
      {"trans_a", "ta at opa aop atrans transposea transposeda atranspose atransposed trans transpose transposed"},
      {"trans_b", "tb bt opb bop btrans transposeb transposedb btranspose btransposed"},
      {"lda", "ld ald leading leadinga pitcha"},
      {"ldb", "bld leadingb pitchb"},
      {"ldc", "cld leadingc pitchc"},
      {"alpha", "α scale"},
      {"beta", "β"},
      {"bias", "biasvector hasbias usebias"},
      {"activation", "act activationtype activationfunction nonlinearity epilogue"},
      {"stride_a", "astride batchstridea stride strides"},
      {"stride_b", "bstride batchstrideb"},
      {"stride_c", "cstride batchstridec"},
      {"output", "outtype outputtype outdtype outputdtype outputprecision"},
      {"cache", "cold warm flush flushcache cachestate"},
      {"weight", "count calls ncalls frequency freq occurrences invocations multiplicity"},
      {"variant", "kernel kernels kernelname backend library implementation impl algorithm algo"},
      {"workgroup", "wg wgx wgy local localwork lws block threadblock threadsperblock"},
      {"params", "parameter parameters config configuration defines"},
      {"device", "dev gpu deviceid deviceindex devicename gpuid accelerator"},
      {"iterations", "iter iters niter niters reps repeat repeats repetitions runs samples trials"},
  };
  return words;
}

/// The heading's letters without signs; then also without words like those in "Number of batches".
std::vector<std::string> spellings_of(const std::string& heading) {
  static const std::set<std::string> fillers{"size",   "count", "num", "number", "no",    "of",    "dim", "dimension",
                                             "matrix", "gemm",  "is",  "mode",   "value", "state", "per"};
  std::string spaced;
  char before = ' ';
  for (const char letter : heading) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isupper(byte) != 0 && std::islower(static_cast<unsigned char>(before)) != 0) spaced += ' ';
    spaced += before = std::ispunct(byte) != 0 ? ' ' : letter;
  }
  std::vector<std::string> words = split(lower_case(spaced), ' ');
  const std::string whole = join(words, "");
  std::erase_if(words, [](const std::string& word) { return fillers.contains(word); });
  std::vector<std::string> spellings{whole, join(words, "")};
  for (const std::string_view filler : {"size", "count", "num", "dim"}) {
    if (whole.ends_with(filler)) spellings.push_back(whole.substr(0, whole.size() - filler.size()));
    if (whole.starts_with(filler)) spellings.push_back(whole.substr(filler.size()));
  }
  return spellings;
}

/// Whether so many letters added, dropped, changed or swapped turn one word into the other.
bool within_typos(std::string_view one, std::string_view other, int typos) {
  const auto [left, right] = std::ranges::mismatch(one, other);
  one = {left, one.end()};
  other = {right, other.end()};
  if (one.empty() || other.empty() || typos == 0) return std::ssize(one) + std::ssize(other) <= typos;
  const auto after = [&](std::size_t i, std::size_t j) {
    return within_typos(one.substr(i), other.substr(j), typos - 1);
  };
  const bool swapped = one.size() > 1 && other.size() > 1 && one[0] == other[1] && one[1] == other[0];
  return after(1, 0) || after(0, 1) || after(1, 1) || (swapped && after(2, 2));
}

/// "revision" is no typo of "precision", nor "x" of "m".
bool is_typo_of(const std::string& letters, const std::string& name) {
  if (name.size() < 3 || letters.size() < 3) return false;
  return within_typos(letters, name, name.size() > 7 && letters[0] == name[0] ? 2 : 1);
}

}  // namespace

std::string column_for(const std::string& heading, const Families& families) {
  const std::string letters = letters_of(heading);
  for (const SweepColumn& column : sweep_columns()) {
    if (letters_of(column.name) == letters) return column.name;
  }
  for (const bool exactly : {true, false}) {
    for (const Family& family : families) {
      for (const auto& size : family.custom.sizes) {
        if (exactly ? size.first == heading : letters_of(size.first) == letters) return size.first;
      }
    }
  }
  return {};
}

std::string column_meant_by(const std::string& heading, const Families& families) {
  constexpr std::size_t kLongestHeading = 100;
  if (heading.size() > kLongestHeading) return {};
  // Brackets hold a part of the name in "op(A)", and a remark in "M (rows)".
  std::vector<std::string> spellings = spellings_of(heading);
  if (const std::size_t bracket = heading.find_first_of("(["); bracket != std::string::npos)
    std::ranges::move(spellings_of(heading.substr(0, bracket)), std::back_inserter(spellings));
  for (const std::string& letters : spellings) {
    if (letters.empty()) continue;
    if (std::string column = column_for(letters, families); !column.empty()) return column;
    for (const auto& [column, words] : other_headings()) {
      if (std::ranges::count(split(words, ' '), letters) > 0) return column;
    }
  }
  std::vector<std::string> names;
  for (const Family& family : families) {
    for (const auto& size : family.custom.sizes) names.push_back(size.first);
  }
  for (const SweepColumn& column : sweep_columns()) names.emplace_back(column.name);
  for (const std::string& name : names) {
    if (is_typo_of(spellings[0], letters_of(name)) || is_typo_of(spellings[1], letters_of(name))) return name;
  }
  return {};
}

}  // namespace gemmtune
