#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace gemmtune {

/// How one number lies in memory, or one block of numbers that share a scale.
enum class ElementType {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  float32,
  float64,
  bfloat16,
  float8,
  complex64,
  complex128,
  q8_0,
  q4_0
};

struct ElementTraits {
  const char* name;
  const char* opencl_name;
  std::int64_t bytes;
  bool is_floating;
  int cuda_type;           ///< Its cudaDataType.
  std::int64_t parts = 1;  ///< 2 for a complex number, whose real part comes first.
  std::int64_t block = 1;  ///< The neighbours in a line that are stored together in those bytes.

  /// The real numbers that those bytes stand for.
  [[nodiscard]] constexpr std::int64_t reals() const { return parts * block; }
};

inline constexpr auto kElementTypes = std::to_array<ElementTraits>({
    {"int8", "char", 1, false, 3},
    {"uint8", "uchar", 1, false, 8},
    {"int16", "short", 2, false, 20},
    {"uint16", "ushort", 2, false, 22},
    {"int32", "int", 4, false, 10},
    {"uint32", "uint", 4, false, 12},
    {"int64", "long", 8, false, 24},
    {"uint64", "ulong", 8, false, 26},
    {"fp16", "half", 2, true, 2},
    {"fp32", "float", 4, true, 0},
    {"fp64", "double", 8, true, 1},
    {"bf16", "ushort", 2, true, 14},  // OpenCL has no bfloat16, so kernels see its bits.
    {"fp8", "uchar", 1, true, 28},    // E4M3, likewise.
    {"complex64", "float2", 8, true, 4, 2},
    {"complex128", "double2", 16, true, 5, 2},
    {"q8_0", "uchar", 34, true, -1, 1, 32},  // ggml's blocks, which CUDA has no type for.
    {"q4_0", "uchar", 18, true, -1, 1, 32},
});

constexpr const ElementTraits& traits(ElementType type) { return kElementTypes.at(static_cast<std::size_t>(type)); }

/// Whether a real number of this type can be a kernel's argument.
constexpr bool is_scalar_type(ElementType type) { return type <= ElementType::float64 && type != ElementType::float16; }

}  // namespace gemmtune
