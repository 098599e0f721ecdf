// The example games, played by bots that look only at the screen.
#include "runtime/click4/console.h"
#include "runtime/click4/picture.h"
#include "tests/support/testing.h"

using namespace nzc;
using namespace nzc::testing;
using namespace nzc::runtime::click4;

namespace {

enum Key : uint8_t { None = 0, Up = 1, Right = 2, Down = 4, Left = 8 };

struct Game {
  explicit Game(const std::string& name)
      : artifact(take(driver::buildArtifact(jobFor(readSource("examples/" + name + ".nz"), "click4")))),
        console(take(decodeCartridge(artifact.bytes))) {}

  /// Runs until `frame()` has stopped waiting.
  void update(uint8_t keys) {
    console.keys = keys;
    do
      console.step();
    while (!llvm::is_contained(artifact.game->frameEnds, console.pc));
    durations.push_back(console.ticks - std::exchange(lastFrame, console.ticks));
  }

  /// Of the first pixel of this colour, from that row down.
  std::optional<std::pair<int, int>> find(uint8_t colour, unsigned firstRow) const {
    size_t index = std::find(console.screen.begin() + size_t(firstRow) * side, console.screen.end(), colour) -
                   console.screen.begin();
    return index < cartridgeSize ? std::optional(std::pair<int, int>(index % side, index / side)) : std::nullopt;
  }

  size_t count(uint8_t note) const { return std::ranges::count(console.sounds, note, &Console::Sound::note); }

  void checkRate(const char* name, size_t mostNibbles = cartridgeSize * 7 / 10) {
    std::vector<uint64_t> played(durations.begin() + 1, durations.end());
    uint64_t mean = std::accumulate(played.begin(), played.end(), uint64_t(0)) / played.size();
    uint64_t longest = std::ranges::max(played);
    BOOST_TEST_MESSAGE(name << ": " << artifact.size << " nibbles; an update takes " << mean << " ticks, at most "
                            << longest);
    BOOST_CHECK_GT(mean, ticksPerUpdate * 9 / 10);
    BOOST_CHECK_LE(longest, ticksPerUpdate);
    BOOST_CHECK_LT(artifact.size, mostNibbles);
  }

  backends::Artifact artifact;
  Console console;
  std::vector<uint64_t> durations;
  uint64_t lastFrame = 0;
};

Key towards(int from, int to) { return to < from - 1 ? Left : to > from + 1 ? Right : None; }

/// Tries each turn of a piece in each column, and takes the one that lies lowest, touches most and covers the fewest
/// gaps.
class TetrisPlayer {
public:
  explicit TetrisPlayer(Game& game) : game(game) { game.update(None); }

  void placePiece() {
    std::vector<Blocks> turns;
    for (int turn = 0; turn < 4; ++turn) {
      turns.push_back(piece());
      press(Up);
    }
    std::tuple best(INT_MIN, 0, 0);
    for (int turn = 0; turn < 4; ++turn)
      for (int shift = -columns; shift < columns; ++shift)
        best = std::max(best, {worthOf(turns[turn], shift), turn, shift});
    auto [worth, turn, shift] = best;
    while (turn--)
      press(Up);
    for (int step = 0; step < std::abs(shift); ++step)
      press(shift < 0 ? Left : Right);
    // It goes out of the open rows, and then the next appears.
    for (bool isSeen : {true, false})
      for (int row = 0; row < rows && piece().empty() != isSeen; ++row)
        game.update(Down);
    game.update(None);
  }

private:
  using Blocks = std::vector<std::pair<int, int>>;
  /// The pile must stay below the rows where a piece is steered.
  static constexpr int columns = 10, rows = 15, openRows = 5;

  bool isFull(int column, int row) const { return game.console.screen[size_t(4) * (row * side + column + 1)]; }

  Blocks piece() const {
    Blocks blocks;
    for (int row = 0; row < openRows; ++row)
      for (int column = 0; column < columns; ++column)
        if (isFull(column, row))
          blocks.emplace_back(column, row);
    return blocks;
  }

  void press(Key key) {
    game.update(key);
    game.update(None);
  }

  int worthOf(const Blocks& blocks, int shift) const {
    auto isTaken = [&](int column, int row) {
      return column < 0 || column >= columns || row >= rows || (row >= openRows && isFull(column, row));
    };
    int fall = -1, worth = 0;
    while (llvm::none_of(blocks, [&](auto block) { return isTaken(block.first + shift, block.second + fall + 1); }))
      ++fall;
    for (auto [column, row] : blocks) {
      bool coversGap =
          !isTaken(column + shift, row + fall + 1) && !llvm::is_contained(blocks, std::pair(column, row + 1));
      worth += row + fall + isTaken(column + shift - 1, row + fall) + isTaken(column + shift + 1, row + fall) -
               9 * coversGap;
    }
    return fall < 0 ? INT_MIN : worth;
  }

  Game& game;
};

} // namespace

BOOST_AUTO_TEST_SUITE(tools_games)

BOOST_AUTO_TEST_CASE(raining_cats) {
  constexpr uint8_t meow = 13, missed = 1, eyes = 8, basket = 3, red = 1;
  Game game("raining_cats");
  for (int update = 0; update < 3000 && game.count(meow) < 25; ++update) {
    auto cat = game.find(eyes, 7), own = game.find(basket, 56);
    game.update(cat && own ? towards(own->first + 4, cat->first) : None);
  }
  BOOST_CHECK_EQUAL(game.count(meow), 25U);
  game.checkRate("raining_cats");
  for (int update = 0; update < 1500; ++update)
    game.update(Left);
  BOOST_CHECK_EQUAL(game.count(missed), 3U);
  BOOST_CHECK(game.find(red, 20));
  game.update(Up);
  game.update(Up);
  BOOST_CHECK(!game.find(red, 20));
}

BOOST_AUTO_TEST_CASE(snake) {
  constexpr uint8_t eaten = 8, died = 1;
  Game game("snake");
  for (int update = 0; update < 3000 && game.count(eaten) < 10 && !game.count(died); ++update) {
    auto head = game.find(15, 16), apple = game.find(1, 16);
    if (!head || !apple) {
      game.update(None);
      continue;
    }
    auto cost = [&](Key key) {
      int x = head->first + 4 * ((key == Right) - (key == Left)), y = head->second + 4 * ((key == Down) - (key == Up));
      uint8_t ahead = game.console.screen[(y + 1) * side + x];
      return ahead > 1 ? 1000 : std::abs(x - apple->first) + std::abs(y + 1 - apple->second);
    };
    game.update(std::min({Up, Right, Down, Left}, [&](Key a, Key b) { return cost(a) < cost(b); }));
  }
  BOOST_CHECK_EQUAL(game.count(eaten), 10U);
  game.checkRate("snake");
  for (int update = 0; update < 100; ++update)
    game.update(None);
  BOOST_CHECK_EQUAL(game.count(died), 1U);
}

BOOST_AUTO_TEST_CASE(breakout) {
  constexpr uint8_t won = 13, lost = 1;
  Game game("breakout");
  std::mt19937 random(1);
  for (int update = 0; update < 30000 && !game.count(won) && game.count(lost) < 3; ++update) {
    auto ball = game.find(15, 8), bat = game.find(8, 60);
    // Sliding as it strikes sends the ball that way, which breaks a path that repeats.
    game.update(Up | (ball && bat ? towards(bat->first + 7, ball->first + int(random() % 7) - 3) : None));
  }
  BOOST_CHECK_EQUAL(game.count(won), 1U);
  game.checkRate("breakout");
}

BOOST_AUTO_TEST_CASE(tetris) {
  constexpr uint8_t removed = 8, red = 1;
  Game game("tetris");
  TetrisPlayer player(game);
  for (int piece = 0; piece < 60 && game.count(removed) < 10; ++piece)
    player.placePiece();
  BOOST_CHECK_GE(game.count(removed), 10U);
  auto isOver = [&] { return game.console.screen[28 * side + 48] == red; };
  BOOST_CHECK(!isOver());
  // To remove a row takes many updates, so the rate is that of a piece that falls by itself.
  game.durations.clear();
  for (int update = 0; update < 60; ++update)
    game.update(None);
  game.durations.erase(game.durations.begin());
  game.checkRate("tetris", cartridgeSize * 9 / 10);
  for (int update = 0; update < 1000 && !isOver(); ++update)
    game.update(Down);
  BOOST_CHECK(isOver());
}

BOOST_AUTO_TEST_SUITE_END()
