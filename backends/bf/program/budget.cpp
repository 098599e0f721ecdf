#include "backends/bf/program/budget.h"

#include "backends/bf/bytes/plan.h"
#include "backends/bf/program/generator.h"

#include <cmath>

namespace nzc::bf {
namespace {

using backends::Artifact;

/// How many statements to write for speed, in order of preference. The last are about those that all accesses share.
constexpr size_t hotStatements[] = {60, 24, 8}, noHotStatements[] = {0};
/// A hop that is longer than this gains less than those statements do.
constexpr int longEnoughHop = 4096;
/// Statements that run at most so often may become orders, in order of preference.
constexpr double mostRunsOfOrders[] = {30, 300, 1500, 4000, 15'000, 100'000},
                 allRuns = std::numeric_limits<double>::infinity();
/// Guesses at the seconds that a large input takes: for each estimated run of an order, and for the hops between pages
/// if those were one word long.
constexpr double secondsOfOrder = 1.6e-6, secondsOfHops = 3200;

class Budget {
public:
  Budget(Plan whole, const backends::EmitOptions& options) : plan(std::move(whole)), options(options), writer(plan) {}

  bool fitsTape() const { return writer.fitsTape(); }
  bool hasCourier() const { return !plan.storedValues.isEmpty(); }
  double secondsOfHopsOf(int length) const { return plan.needsLongHops ? secondsOfHops / length : 0; }

  /// The size of all but the hops, with few hot statements.
  size_t leanSize() { return sizeWithoutHops(hotChoices().back()); }

  /// The time that orders and short hops are likely to cost. Infinite if the program does not fit.
  double guessSeconds() {
    double ofOrders = plan.orderRuns * secondsOfOrder;
    for (int length : hopLengths())
      if (sizeWithoutHops(hotChoicesBeside(length).back()) + bytesOfHops(length) <= options.maxSize)
        return ofOrders + secondsOfHopsOf(length);
    return std::numeric_limits<double>::infinity();
  }

  /// Long hops make far memory quick. A judge's limit is there to be used; otherwise they may double the size.
  Artifact spend() {
    for (int length : hopLengths())
      for (size_t hot : hotChoicesBeside(length)) {
        size_t rest = sizeWithoutHops(hot), hops = bytesOfHops(length);
        if (rest + hops > options.maxSize || (!options.isForContest && 2 * hops > 3 * rest && length != shortest()))
          continue;
        if (Artifact artifact = write(length, hot); artifact.size <= options.maxSize)
          return artifact;
      }
    return write(shortest(), hotChoices().back());
  }

private:
  int shortest() const { return plan.hopLengths.back(); }
  llvm::ArrayRef<int> hopLengths() const {
    return llvm::ArrayRef(plan.hopLengths).take_back(hasCourier() && !plan.wantsSmallest ? plan.hopLengths.size() : 1);
  }
  size_t bytesOfHops(int length) const { return hasCourier() ? writer.bytesOfHops(length) : 0; }
  llvm::ArrayRef<size_t> hotChoicesBeside(int length) const {
    return hotChoices().take_front(length > longEnoughHop ? 1 : hotChoices().size());
  }
  llvm::ArrayRef<size_t> hotChoices() const {
    return plan.isForBytes && !plan.wantsSmallest ? llvm::ArrayRef(hotStatements) : noHotStatements;
  }

  const Artifact& draft(size_t hot) {
    auto [entry, isNew] = drafts.try_emplace(hot);
    return isNew ? entry->second = writer.write({shortest(), hot}) : entry->second;
  }

  size_t sizeWithoutHops(size_t hot) { return draft(hot).size - bytesOfHops(shortest()); }

  Artifact write(int hopLength, size_t hot) {
    Artifact artifact = hopLength == shortest() ? draft(hot) : writer.write({hopLength, hot});
    // The shortest hops reach little memory.
    int roomyHop = llvm::ArrayRef(plan.hopLengths).take_back(3).front();
    artifact.isCramped =
        hasCourier() && hopLength < roomyHop && sizeWithoutHops(hot) + bytesOfHops(roomyHop) > options.maxSize;
    artifact.secondsLost = plan.orderRuns * secondsOfOrder + secondsOfHopsOf(hopLength);
    artifact.instructionSet = print(plan.module, plan.pieces);
    return artifact;
  }

  const Plan plan;
  const backends::EmitOptions& options;
  Writer writer;
  std::map<size_t, Artifact> drafts; ///< With the shortest hops, by the number of hot statements.
};

} // namespace

std::optional<Artifact> writeWithin(const Plan& plan, const backends::EmitOptions& options) {
  if (plan.isForBytes && options.settings.count("orders"))
    return Budget(bytes::withOrders(plan, allRuns), options).spend();
  auto best = std::make_unique<Budget>(plan, options);
  if (plan.mostCells && !best->fitsTape())
    return {};
  if (!plan.isForBytes || plan.wantsSmallest)
    return best->spend();
  if (std::isinf(best->guessSeconds())) {
    // If not even this fits, nothing in between is worth writing.
    auto smallest = std::make_unique<Budget>(bytes::withOrders(plan, allRuns), options);
    if (smallest->leanSize() < best->leanSize())
      best = std::move(smallest);
    if (std::isinf(best->guessSeconds()))
      return best->spend();
  }
  for (double mostRuns : mostRunsOfOrders) {
    Plan ordered = bytes::withOrders(plan, mostRuns);
    double least = ordered.orderRuns * secondsOfOrder + best->secondsOfHopsOf(plan.hopLengths[0]);
    if (least >= best->guessSeconds())
      break;
    auto next = std::make_unique<Budget>(std::move(ordered), options);
    if (next->guessSeconds() < best->guessSeconds())
      best = std::move(next);
  }
  return best->spend();
}

} // namespace nzc::bf
