// Which lane or header cell holds what.
#pragma once

#include "backends/bf/bytes/words.h"
#include "backends/bf/control/machine.h"

namespace nzc::bf::bytes {

/// A variable's lane. A short one is never written above its planes, so it can be read as a whole word too.
struct Home {
  Lane lane;
  int planes;
  unsigned index = 0; ///< Among all the lanes for words.
};

class Places {
public:
  explicit Places(const Blueprint& blueprint);

  const TapeLayout layout;

  /// Temporaries take the lanes nearest to the scratch cells. Those of a draft lie beyond the plane, where at least
  /// they are not mistaken for variables.
  Lane temporary(unsigned index) const { return layout.word(index < temporaries ? index : layout.wordLanes + index); }
  const Home& slot(ir::Local local) const;
  const Home& global(unsigned index) const { return globals[index]; }
  Home home(unsigned index) const;
  /// The header cell of a local that is only ever 0 or 1.
  std::optional<Cell> flag(ir::Local local) const;
  /// The lanes of all slots, and then those of the globals.
  std::vector<Lane> variables() const;

private:
  void giveLanes(const ir::Module& module);

  unsigned temporaries, firstFlag;
  std::vector<Home> words, shorts, globals;
};

} // namespace nzc::bf::bytes
