// A string stream whose text does not depend on the host program.

#ifndef STRUCTURIZE_ENGINE_PLAINSTREAM_H
#define STRUCTURIZE_ENGINE_PLAINSTREAM_H

#include <sstream>

namespace structurize::engine {

/// A default stream would group digits as the global locale does, and would cut
/// its text short when memory runs out. This one throws instead.
inline std::ostringstream makePlainStream() {
  std::ostringstream Out;
  Out.imbue(std::locale::classic());
  Out.exceptions(std::ios::badbit);
  return Out;
}

} // namespace structurize::engine

#endif
