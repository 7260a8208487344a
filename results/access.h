#pragma once

namespace gemmtune {

enum class Access {
  read_only,  ///< Never touches the file, not even to undo a killed run's write.
  read,
  write,
};

}  // namespace gemmtune
