// The instructions that branch, call, read and write, and the ways between tokens and a game's native code.
#include "backends/click4/tables.h"
#include "backends/click4/tokens/token_machine.h"

namespace nzc::click4 {

using ir::Op;

void TokenMachine::raise(llvm::StringRef error) {
  if (memory.isInGame) {
    code.jump(nativeTrap);
    return code.noteFailure(error.str());
  }
  setToLabel(operand, tokenLabels[program.errorLabels.find(error)->second]);
  code.jump(handler(Op::Jump));
}

void TokenMachine::pointAtReturnStack(int change) {
  if (change > 0)
    code.inc(returnTop);
  if (hasDeepCalls) {
    pointAtState(code, ReturnRow);
    code.load(page);
    code.ifZero(returnTop, [&] {
      change > 0 ? code.inc(R0) : code.dec(R0);
      code.save();
      if (change > 0) {
        code.copy(page, R0);
        code.ifZero(R0, [&] { raise(ir::error::recursion); });
      }
    });
  }
  hasDeepCalls ? code.copy(R4, page) : code.set(R4, 0U);
  code.set(R1, memory.returnSquare());
  code.copy(R2, returnTop);
  if (change < 0)
    code.dec(returnTop);
}

void TokenMachine::emitControl() {
  code.mark("branches and calls");
  Label test = code.newLabel();
  const std::array tests{Op::JumpIf, Op::JumpUnless, Op::Not};
  for (unsigned index = 0; index < tests.size(); ++index)
    if (begin(tests[index])) {
      code.set(mode, index);
      code.jump(test);
    }
  code.bind(test);
  emitZeroTest();
  code.dec(stackTop);
  code.ifZero(mode, [&] {
    code.jumpIfZero(page, next);
    code.jump(handler(Op::Jump));
  });
  code.dec(mode);
  if (uses(Op::Not))
    code.ifNonZero(mode, [&] {
      code.inc(stackTop);
      code.set(operand[0], 0U);
      code.ifZero(page, [&] { code.inc(operand[0]); });
      code.jump(replaceByFlag);
    });
  code.jumpIfZero(page, handler(Op::Jump));
  code.jump(next);

  for (Op op : {Op::Call, Op::Return}) {
    if (memory.isInGame) {
      code.bind(op == Op::Call ? nativeCall : nativeReturn);
      pointAtState(code, ReturnColumn);
      code.load(returnTop);
      handler(op);
    }
    if (begin(op)) {
      pointAtReturnStack(op == Op::Call ? 1 : -1);
      for (unsigned index = 0; index < counter.size(); ++index) {
        code.set(R3, memory.returnPage() + index);
        op == Op::Call ? code.save(counter[index]) : code.load(counter[index]);
      }
      code.jump(op == Op::Call ? handler(Op::Jump) : next);
    }
  }
  if (begin(Op::Exit)) {
    TextConsole::pointAtPort(code, Port::Exit);
    code.save(operand[0]);
    code.jump(code.here());
  }
}

void TokenMachine::emitConsole() {
  code.mark("output");
  Label moreText = code.newLabel();
  unsigned toNext = console.addContinuation(next);
  if (begin(Op::WriteByte)) {
    readOperand(2);
    code.dec(stackTop);
    code.set(afterWriting, toNext);
    code.jump(console.write);
  }
  // Each byte of a text is fetched as an operand, and the dispatch's jump still leads here.
  if (begin(Op::WriteText)) {
    code.set(afterWriting, console.addContinuation(moreText));
    code.jumpIfNonZero(highNibble, console.write);
    code.jumpIfZero(lowNibble, next);
    code.jump(console.write);
    code.bind(moreText);
    code.set(page, 2U);
    code.set(half, 1U);
    code.jump(fetch);
  }
  if (begin(Op::ReadByte)) {
    code.jump(console.read);
    console.emitRead(pushByte);
  }
  if ((usesConsole = uses(Op::WriteByte) || uses(Op::WriteText) || uses(Op::ReadByte)))
    console.emitWrite();
}

void TokenMachine::emitNativeHandler() {
  code.bind(nativeHandler);
  pointAtState(code, ReturnColumn);
  code.save(returnTop);
  code.copy(operand[1], counter[2]);
  code.copy(operand[2], counter[0]);
  code.copy(R0, counter[1]);
  code.set(page, 0U);
  code.jump(aim);
}

void TokenMachine::jumpToEntry() {
  setToLabel(operand, tokenLabels[0]);
  code.jump(handler(Op::Jump));
}

void TokenMachine::callFromNative(ir::FunctionId callee) {
  Label back = code.newLabel();
  setToLabel(counter, back);
  setToLabel(operand, tokenLabels[callee]);
  code.set(stackTop, module.functions[callee].parameters);
  code.jump(nativeCall);
  code.bind(back);
  code.data(nativeOpcode);
  code.known = {};
}

void TokenMachine::enterNative(ir::FunctionId function) {
  code.bind(tokenLabels[function]);
  code.data(nativeOpcode);
}

void TokenMachine::returnFromNative(ir::FunctionId function) {
  code.set(stackTop, module.functions[function].results);
  code.jump(nativeReturn);
}

} // namespace nzc::click4
