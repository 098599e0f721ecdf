#include "ir/pools/slot_finder.h"

namespace nzc::ir {
namespace {

void leaveIfHeld(Builder& code, const SlotSearch& search, const Expr& slot, Label held) {
  for (unsigned global : search.globals)
    code.leaveIf(equal(slot, {Op::Global, global}), held);
  // A word that was never written may look like a slot, which at worst keeps that one from being used.
  for (const SlotSearch::Scan& scan : search.scans)
    countUpTo(code, scan.shape.slots, [&](const Expr& owner) {
      Expr items = scan.longest ? Expr(Op::Global, *scan.longest, {0, scan.shape.items}) : Expr(scan.shape.items);
      countUpTo(code, items, [&](const Expr& index) {
        code.leaveIf(equal(slot, load(scan.shape.address(owner, index), scan.region)), held);
      });
    });
}

} // namespace

void countUpTo(Builder& code, const Expr& count, llvm::function_ref<void(Expr)> body) {
  if (count.is(1))
    return body(0);
  Variable counter = code.let(0);
  code.loopWhile(less(counter, count), [&] {
    body(counter);
    code.set(counter, counter + 1);
  });
}

FunctionId addSlotFinder(Module& module, const SlotSearch& search) {
  FunctionId id = module.addFunction("finding room for objects", 0, 1);
  Builder code(module, module.functions[id]);
  Range slots = search.slots;
  if (search.scans.empty() && search.globals.size() == 1) {
    code.returnValues({equal({Op::Global, search.globals[0]}, slots.low) + slots.low});
    return id;
  }
  // To go on from the last slot finds a free one at the first try, as most objects are soon dropped.
  Range offsets{0, slots.high - slots.low};
  unsigned last = module.globals++;
  Variable offset = code.let({Op::Global, last, offsets});
  code.loop([&](Label) {
    code.when(
        less(offset, offsets.high), [&] { code.set(offset, offset + 1); }, [&] { code.set(offset, 0); });
    Expr slot = code.share(offset + slots.low);
    code.block([&](Label held) {
      leaveIfHeld(code, search, slot, held);
      code.setGlobal(last, offset);
      code.returnValues({slot});
    });
    if (search.mayRunOut)
      code.trapIf(equal(offset, {Op::Global, last}), "MemoryError");
  });
  return id;
}

} // namespace nzc::ir
