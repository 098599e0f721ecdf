// Each file in tests/ir/passes and tests/ir/lowering is a module whose comments say what to run on it, and what the
// text of the result must be like. Adding a test is adding a file.
//
//   ; run: PASS            one of the table below; there may be several, which run in order
//   ; check: WORDS         these words come next to each other, somewhere after those of the last check
//   ; check-not: WORDS     these words are nowhere
//
// Line ends count as spaces. Ranges and last uses are left out of the result, unless a check has a `[`.
#include "ir/isa/tokens.h"
#include "ir/liveness.h"
#include "ir/lowering/outline.h"
#include "ir/lowering/pipeline.h"
#include "ir/lowering/reserved_memory.h"
#include "ir/lowering/slots.h"
#include "ir/lowering/static_frames.h"
#include "ir/ranges/ranges.h"
#include "ir/shrinking/shrinking.h"
#include "ir/tables/tables.h"
#include "ir/text.h"
#include "ir/verifier.h"
#include "tests/support/testing.h"

#include <boost/test/data/test_case.hpp>

#include <regex>

using namespace nzc;
using namespace nzc::ir;
using namespace nzc::testing;

namespace {

using Pass = std::function<void(Module&)>;

Pass onEach(void (*pass)(Function&)) {
  return [pass](Module& module) { llvm::for_each(module.functions, pass); };
}

/// Of a machine that has every other operation inline.
Capabilities onlyMultiplicationIs(Support support) {
  return [support](Op op, Safety, llvm::ArrayRef<Expr>) { return op == Op::Mul ? support : Support::Inline; };
}

Pass fitting(ReturnStack returnStack) {
  return [=](Module& module) {
    fitToMachine(module, {onlyMultiplicationIs(Support::Inline), returnStack}, Goal::Speed);
  };
}

const std::map<std::string, Pass> passes{
    {"addReservedWordsToRoots", addReservedWordsToRoots},
    {"addShortPaths", [](Module& module) { addShortPaths(module, Goal::Speed); }},
    {"assignSlots", [](Module& module) { assignSlots(module); }},
    {"boundEndlessGrowth", [](Module& module) { boundEndlessGrowth(module); }},
    {"boundEndlessGrowth with write.byte for drawing",
     [](Module& module) {
       boundEndlessGrowth(module, [](const Stmt& stmt, size_t) { return stmt.op == Op::WriteByte; });
     }},
    {"buildTrees", onEach(buildTrees)},
    {"cacheLoopInvariants", cacheLoopInvariants},
    {"coalesceCopies", onEach(coalesceCopies)},
    {"coalesceTemporaries", onEach(coalesceTemporaries)},
    {"compactLocals", onEach(compactLocals)},
    {"countByEquality", countByEquality},
    {"multiplyByAdding", multiplyByAdding},
    {"countRecursionDepth", countRecursionDepth},
    {"expandMissing mul",
     [](Module& module) { expandMissing(module, onlyMultiplicationIs(Support::Missing), Goal::Size); }},
    {"findRootsInMemory 1000", [](Module& module) { findRootsInMemory(module, 1000); }},
    {"fitToMachine with no return stack", fitting(ReturnStack::None)},
    {"fitToMachine with an unbounded return stack", fitting(ReturnStack::Unbounded)},
    {"fixHeapStart", fixHeapStart},
    {"foldConstantChains", onEach(foldConstantChains)},
    {"foldConstantGlobals", foldConstantGlobals},
    {"foldConstantWords", foldConstantWords},
    {"foldExpressions", foldExpressions},
    {"forgetAllocations", onEach(forgetAllocations)},
    {"forgetRegions", forgetRegions},
    {"inferRanges", inferRanges},
    {"inlineCalls", [](Module& module) { inlineCalls(module, Goal::Speed, false); }},
    {"insertForgets", onEach(insertForgets)},
    {"limitStackDepth 2", [](Module& module) { limitStackDepth(module, 2); }},
    {"maskRangeTests", maskRangeTests},
    {"mergeCounters", onEach(mergeCounters)},
    {"mergeFunctions", mergeFunctions},
    {"mergeTests", onEach(mergeTests)},
    {"moveGlobalsToMemory 1", [](Module& module) { moveGlobalsToMemory(module, 1); }},
    {"moveLocalsToMemory 1", [](Module& module) { moveLocalsToMemory(module, module.functions[0], 1); }},
    {"numberRecursiveCalls", numberRecursiveCalls},
    {"numberSymbols", numberSymbols},
    {"optimize", [](Module& module) { optimize(module, Goal::Speed); }},
    {"outline loops",
     [](Module& module) {
       outline(module, module.functions[0], [](const Stmt& stmt) { return stmt.op == Op::Loop; });
     }},
    {"placeObjects", placeObjects},
    {"refineRanges", refineRanges},
    {"releaseAllocator", releaseAllocator},
    {"removeDeadAssignments", onEach(removeDeadAssignments)},
    {"removeUnusedFunctions", removeUnusedFunctions},
    {"removeUnusedReadings", removeUnusedReadings},
    {"replaceWordsByGlobals", [](Module& module) { replaceWordsByGlobals(module); }},
    {"reuseValues", reuseValues},
    {"saveLocalsAcrossRecursion", [](Module& module) { saveLocalsAcrossRecursion(module); }},
    {"shareLargeOperations mul",
     [](Module& module) { shareLargeOperations(module, onlyMultiplicationIs(Support::Shared)); }},
    {"simplifyControl", onEach(simplifyControl)},
    {"simplifyControlKeepingTests", onEach(simplifyControlKeepingTests)},
    {"splitLocals", onEach(splitLocals)},
    {"tabulate", tabulate},
    {"threadJumps", [](Module& module) { threadJumps(module.functions[0], true); }},
    {"trimGlobals", trimGlobals},
    {"trimSignatures", trimSignatures},
    {"trimTables", trimTables},
    {"wrapCounters", wrapCounters},
};

std::vector<std::string> allFiles() { return filesUnder({"tests/ir/passes", "tests/ir/lowering"}); }

/// What follows each comment that starts with this word.
std::vector<std::string> directives(llvm::StringRef text, const std::string& name) {
  std::vector<std::string> found;
  for (llvm::StringRef line : llvm::split(text, '\n'))
    if (line.consume_front("; " + name + ": "))
      found.push_back(line.trim().str());
  return found;
}

/// With one space before and after each word, and no comments.
std::string wordsOf(const std::string& text) {
  return std::regex_replace(" " + text + " ", std::regex(R"((\s|;.*)+)"), " ");
}

void forgetFacts(Module& module) {
  for (Function& function : module.functions)
    forEachExpr(function.body, [](Expr& node) {
      node.range = node.isConstant() ? Range::exactly(node.immediate) : Range();
      node.isLastUse = false;
    });
}

} // namespace

BOOST_AUTO_TEST_SUITE(ir_pass_files)

BOOST_DATA_TEST_CASE(give_what_their_comments_say, boost::unit_test::data::make(allFiles()), path) {
  std::string text = readSource(path);
  Module module = take(parse(text));
  for (const std::string& name : directives(text, "run")) {
    BOOST_REQUIRE_MESSAGE(passes.contains(name), "there is no pass " << name);
    passes.at(name)(module);
    BOOST_REQUIRE_EQUAL(toString(verify(module)), "");
  }
  std::vector<std::string> checks = directives(text, "check");
  BOOST_REQUIRE(!checks.empty());
  if (!mentions(llvm::join(checks, ""), "["))
    forgetFacts(module);
  std::string result = wordsOf(print(module));
  size_t position = 0;
  for (const std::string& check : checks) {
    position = result.find(wordsOf(check), position);
    BOOST_REQUIRE_MESSAGE(position != std::string::npos, "`" << check << "` is missing from" << result);
    position += wordsOf(check).size() - 1;
  }
  for (const std::string& check : directives(text, "check-not"))
    BOOST_CHECK_MESSAGE(!mentions(result, wordsOf(check)), "`" << check << "` is in" << result);
}

BOOST_AUTO_TEST_CASE(cover_every_pass) {
  std::vector<std::string> covered;
  for (const std::string& path : allFiles())
    llvm::append_range(covered, directives(readSource(path), "run"));
  for (const std::string& name : llvm::make_first_range(passes))
    BOOST_CHECK_MESSAGE(llvm::is_contained(covered, name), "no file runs " << name);
}

BOOST_AUTO_TEST_SUITE_END()
