// With ROCBLAS_LAYER=2 or HIPBLASLT_LOG_MASK=32, each call is logged as a command that would repeat it:
//   ./rocblas-bench -f gemm -r f32_r --transposeA T --transposeB N -m 320 -n 48 -k 96 --lda 96 --ldb 96 --ldc 320
// People's scripts hold the same commands, with a shell's comments, quotes, pipes and continued lines.

#include <vector>

#include "tuner/sweep/logs/formats.h"
#include "tuner/sweep/logs/rocm.h"

namespace gemmtune {
namespace {

/// Where the first command starts. The programs' own messages start with their names too, but have no options.
std::size_t start_of_command(std::string_view line) {
  constexpr std::string_view kEnding = "-bench";
  for (std::size_t at = line.find(kEnding); at != std::string_view::npos; at = line.find(kEnding, at + 1)) {
    std::string_view rest = line.substr(at);
    take_until(rest, " \t");
    if (rest = trim(rest); !rest.starts_with('-') && !rest.starts_with('\\')) continue;
    for (const std::string_view library : {"rocblas", "hipblaslt"}) {
      if (line.substr(0, at).ends_with(library)) return at - library.size();
    }
  }
  return std::string_view::npos;
}

std::string_view find_bench(std::string_view line) {
  const std::size_t start = start_of_command(line);
  if (start == std::string_view::npos) return {};
  const std::size_t next = start_of_command(line.substr(start + 1));
  return line.substr(start, next == std::string_view::npos ? next : next + 1);
}

bool continues_bench(std::string_view record, std::string_view /*line*/) { return record.ends_with('\\'); }

/// The command's words without their quotes, up to a comment, a pipe, a redirection or the next command.
std::vector<std::string_view> words_of_command(std::string_view record) {
  std::string_view command = record.substr(0, record.find_first_of("#;|&>`"));
  if (record.substr(command.size()).starts_with('>') && (command.ends_with(" 1") || command.ends_with(" 2")))
    command.remove_suffix(1);
  std::vector<std::string_view> words;
  while (!command.empty()) {
    if (const std::string_view word = take_until(command, " \t\n\\=\"'"); !word.empty()) words.push_back(word);
  }
  return words;
}

bool is_option(std::string_view word) { return word.starts_with('-') && !to_double(word); }

std::optional<LoggedCall> read_bench(std::string_view record) {
  const std::vector<std::string_view> words = words_of_command(record);
  LoggedArguments arguments;
  if (record.starts_with("rocblas")) arguments.set("function", "gemm");
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (!is_option(word)) throw UnusableCall{"a word of the command belongs to no option", std::string(word)};
    const std::string_view name = word.substr(std::min(word.find_first_not_of('-'), word.size()));
    if (is_one_of(name, "yaml data")) throw UnusableCall{"the command reads its calls from a file; import that"};
    if (!word.starts_with("--") && name.size() > 1 && to_integer(name.substr(1))) {
      arguments.set(name.substr(0, 1), name.substr(1));
    } else {
      arguments.set(name, i + 1 < words.size() && !is_option(words[i + 1]) ? words[++i] : "");
    }
  }
  return rocm_call(arguments);
}

}  // namespace

const LogFormat kRocblasBenchFormat{find_bench, continues_bench, read_bench};

}  // namespace gemmtune
