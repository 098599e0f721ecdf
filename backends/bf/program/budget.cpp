#include "backends/bf/program/budget.h"

#include "backends/bf/bytes/plan.h"
#include "backends/bf/program/generator.h"

namespace nzc::bf {
namespace {

using backends::Artifact;

/// How many statements to write for speed, in order of preference. The last are about those that all accesses share.
constexpr size_t hotStatements[] = {60, 24, 8}, noHotStatements[] = {0};
/// A hop that is longer than this gains less than those statements do.
constexpr int longEnoughHop = 4096;
/// For a hop that is shorter than this, cold statements become orders, but not so many that less than `leastInPlace`
/// bytes of statements are left.
constexpr int goodHop = 2816;
/// For one that is shorter than this, even the busiest statements do.
constexpr int shortHop = 1024;
constexpr double leastInPlace = 130'000;
/// About what is left of a statement's bytes as orders, and the bytes of the code that obeys them.
constexpr double shareLeftByOrders = 0.3, bytesToObey = 30'000;

class Budget {
public:
  Budget(const Plan& plan, const backends::EmitOptions& options) : plan(plan), options(options), writer(plan) {}

  /// The size of all but the hops, with few hot statements.
  size_t leanSize() { return sizeWithoutHops(hotChoices().back()); }

  /// What the code may take beside hops of that length.
  double roomBeside(int hopLength) const {
    return double(options.maxSize) - double(hasCourier() ? writer.bytesOfHops(hopLength) : 0);
  }

  /// Long hops make far memory quick. A judge's limit is there to be used; otherwise they may double the size.
  Artifact spend() {
    for (int length : llvm::ArrayRef(plan.hopLengths).take_back(hasCourier() ? plan.hopLengths.size() : 1))
      for (size_t hot : hotChoices().take_front(length > longEnoughHop ? 1 : hotChoices().size())) {
        size_t rest = sizeWithoutHops(hot), hops = hasCourier() ? writer.bytesOfHops(length) : 0;
        if (rest + hops > options.maxSize || (!options.isForContest && 2 * hops > 3 * rest && length != shortest()))
          continue;
        if (Artifact artifact = write(length, hot); artifact.size <= options.maxSize)
          return artifact;
      }
    return write(shortest(), hotChoices().back());
  }

private:
  bool hasCourier() const { return !plan.storedValues.isEmpty(); }
  int shortest() const { return plan.hopLengths.back(); }
  llvm::ArrayRef<size_t> hotChoices() const {
    return plan.isForBytes && !options.isForDebugging ? llvm::ArrayRef(hotStatements) : noHotStatements;
  }

  const Artifact& draft(size_t hot) {
    auto [entry, isNew] = drafts.try_emplace(hot);
    return isNew ? entry->second = writer.write({shortest(), hot}) : entry->second;
  }

  size_t sizeWithoutHops(size_t hot) { return draft(hot).size - (hasCourier() ? writer.bytesOfHops(shortest()) : 0); }

  Artifact write(int hopLength, size_t hot) {
    Artifact artifact = hopLength == shortest() ? draft(hot) : writer.write({hopLength, hot});
    artifact.isCramped = hasCourier() && hopLength == shortest() && plan.hopLengths.size() > 1 &&
                         sizeWithoutHops(hot) + writer.bytesOfHops(plan.hopLengths.end()[-2]) > options.maxSize;
    artifact.instructionSet = print(plan.module, plan.pieces);
    return artifact;
  }

  const Plan& plan;
  const backends::EmitOptions& options;
  Writer writer;
  std::map<size_t, Artifact> drafts; ///< With the shortest hops, by the number of hot statements.
};

} // namespace

Artifact writeWithin(const Plan& plan, const backends::EmitOptions& options) {
  Budget inPlace(plan, options);
  if (!plan.isForBytes || options.isForDebugging)
    return inPlace.spend();
  if (options.settings.count("orders"))
    return Budget(bytes::withOrders(plan, 1), options).spend();
  // The services and the dispatch loop cannot become orders.
  constexpr double shareOfStatements = 0.8, step = 0.1;
  auto size = double(inPlace.leanSize());
  double statements = shareOfStatements * size,
         excess = size - inPlace.roomBeside(std::min(goodHop, plan.hopLengths.front()));
  double share = std::min((excess + bytesToObey) / (1 - shareLeftByOrders), statements - leastInPlace) / statements;
  bool isWorthIt = excess > 0 && share * statements * (1 - shareLeftByOrders) >= 2 * bytesToObey;
  double shortRoom = inPlace.roomBeside(std::min(shortHop, plan.hopLengths.front()));
  if (!isWorthIt && size <= shortRoom)
    return inPlace.spend();
  for (share = std::max(share, step);; share += step) {
    Plan ordered = bytes::withOrders(plan, share);
    if (Budget budget(ordered, options); double(budget.leanSize()) <= shortRoom)
      return budget.spend();
    else if (share >= 1)
      return budget.leanSize() < inPlace.leanSize() ? budget.spend() : inPlace.spend();
  }
}

} // namespace nzc::bf
