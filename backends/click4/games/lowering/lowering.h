#pragma once

#include "backends/click4/games/game.h"
#include "backends/click4/games/nibbles/builder.h"

namespace nzc::click4::nibbles {

/// The native functions of a game, in which all that `nativeSupport` lacks has been expanded.
Program lower(Game& game, Sharing& sharing);

} // namespace nzc::click4::nibbles
