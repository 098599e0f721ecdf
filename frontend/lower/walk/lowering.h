// Type inference and lowering, in one walk.
//
// The walk runs the program on types instead of values, and writes IR as it goes. What it cannot know on the way (the
// elements of a list that is still empty, the result of a recursive call, what a loop does to a variable) it takes
// from the facts of the pass before. Passes repeat until no fact changes; the last one's IR and errors count.
//
// Only integers and control flow are built in. Everything else is a call into the library, by Python's own protocol:
// `a + b` calls `__add__`, and `for` calls `__iter__`.
//
// This class knows what Python's forms mean. How values lie in memory, what branches do to types, what the library
// offers and how text is formatted are the business of the parts that it owns. Each section below is implemented in
// the file that it names.
#pragma once

#include "frontend/constants.h"
#include "frontend/lower/primitives.h"
#include "frontend/lower/text/input_fusion.h"
#include "frontend/lower/tracer.h"

namespace nzc::frontend {

class Lowering final : Part, Walk {
public:
  explicit Lowering(Shared& shared);
  /// False if it found that something must be stored in another way, and inference has to start afresh.
  bool run();

private:
  using Code = ir::Builder::Code;
  using Join = TypeFlow::Join;

  // passes.cpp
  void runPass();
  bool allocatesRepeatedly() const;
  void guardGenerators();
  bool hasWorkedTooLong();
  bool runsAgain(Repetition& repetition);

  // conversions.cpp
  Value coerce(const Value& value, TypeRef type) override;
  Value settle(const Value& value) override;
  Value length(const Value& value) override;
  ir::Expr truth(const Value& value);
  Value negation(const Value& value) { return boolean(compute(ir::Op::Eq, truth(value), 0)); }
  void checkUnreachable();

  // conditions.cpp
  /// A value, and whether it counts as true.
  struct Tested {
    Value value;
    ir::Expr truth;
  };
  ir::Expr condition(const Node& expression) override;
  /// One that is neither `and` nor `or`.
  ir::Expr simpleCondition(const Node& expression);
  void jumpIf(const Node& condition, bool sense, Join& target);
  Value lowerLogical(ast::Logical logical);
  Tested lowerAndTest(const Node& expression);
  Value forEachTypeTested(const Node& test, Producer lower);

  // variables.cpp
  void runFrame(Frame& inner, Code body);
  Frame* activeFrameOf(const Context* home);
  Context& contextOf(const Scope& scope);
  Value readName(llvm::StringRef name);
  Value readLocal(llvm::StringRef name);
  std::optional<Value> readFlag(const Scope* owner, llvm::StringRef name);
  Value readInClassBody(llvm::StringRef name);
  Value readOrBuiltin(llvm::StringRef name, const Scope& owner, TypeRef type, const ir::Expr& isBound, Producer read);
  void writeName(llvm::StringRef name, Value value);
  void deleteName(llvm::StringRef name);
  void unbindName(llvm::StringRef name);
  void allowUnassigned(const Node& statement);
  void raiseIfUnbound(llvm::StringRef name, const Scope& owner, const ir::Expr& isBound);
  void checkAnnotation(const Node& annotation);

  // cells.cpp
  Value boxOf(llvm::StringRef name, const Scope& owner);
  Value readCell(Cell& cell) override;
  Value loadCell(Cell& cell) override;
  void writeCell(Cell& cell, const Value& value) override;
  void unbindCell(Cell& cell);
  ir::Expr isBound(const Cell& cell);
  void noteCellRead(Cell& cell);
  void noteCellsRead(const Instance& callee);
  void noteCellsLeftUnbound() override;
  void flagCellsThatOutliveTheirFunctions();
  void shareByReference(Scope& owner, llvm::StringRef name);
  void forEachCopiedCapture(TypeRef type, llvm::function_ref<void(Scope&, llvm::StringRef)> visit);

  // modules.cpp
  Context& contextOf(SourceModule& source);
  Value evaluateIn(SourceModule& source, const Node& expression) override;
  std::optional<Value> builtinName(llvm::StringRef name);
  Value importModule(llvm::StringRef name);
  void runWithPackages(SourceModule& source);
  void lowerImport(ast::Alias alias);
  void setModuleMember(SourceModule& source, llvm::StringRef name, const Value& value);
  bool surelyLacksMember(const Value& imported, llvm::StringRef name);
  Value moduleMember(const Value& imported, llvm::StringRef name);
  Value libraryMember(SourceModule& source, llvm::StringRef name);
  void lowerFromImport(ast::FromImport from);
  void importIfBound(SourceModule& source, llvm::StringRef name);

  // statements.cpp
  void lowerSuite(const Node& suite);
  void lowerStatement(const Node& node);
  void lowerIf(ast::If branch);
  void lowerWhile(ast::While loop);
  void lowerFor(ast::For loop);
  void lowerLoopBody(const Node& body, Join& onBreak);
  void lowerReturn(const Value& value);

  // handlers.cpp
  void lowerRaise(ast::Raise statement);
  bool lowerPlainRaise(const Node& name, ast::Nodes arguments);
  void lowerAssert(ast::Assert statement);
  void lowerTry(ast::Try statement);
  void lowerHandlers(ast::Try statement, const Value& exception);
  void lowerHandler(ast::Handler handler, const Value& caught);
  void lowerWith(llvm::ArrayRef<ast::WithItem> items, const Node& body);
  void withCleanUp(Classes awaited, Code body, Code cleanUp, Consumer onException);
  void addAwaited(const Node& classes, Classes& awaited);
  Classes anyException();
  bool raiseIfAwaited(Hook raised, const llvm::Twine& message = "");

  // patterns.cpp
  /// What the pattern of one case will assign.
  struct Captures {
    struct Captured {
      Row row;
      TypeRef* type = nullptr;
    };
    Spot spot;
    std::map<llvm::StringRef, Captured> byName = {};
  };
  void lowerMatch(ast::Match statement);
  void matchPattern(const Node& pattern, const Value& subject, Captures& captures, Join& failed);
  void matchSequence(ast::Nodes items, const Value& subject, Captures& captures, Join& failed);
  void matchMapping(ast::Nodes entries, const Value& subject, Captures& captures, Join& failed);
  void matchClass(ast::ClassPattern pattern, const Value& subject, Captures& captures, Join& failed);
  void keepCaptured(ast::Capture capture, const Value& value, Captures& captures);
  bool failUnless(const Value& test, Join& failed);

  // assignments.cpp
  void lowerAssign(ast::Assign assignment);
  void lowerAugmentedAssign(ast::AugmentedAssign assignment);
  void assign(const Node& target, const Value& value);
  void assignStarred(ast::Nodes targets, const Value& value);
  std::vector<Value> unpack(const Value& iterable, size_t count) override { return unpack(iterable, count, false); }
  std::vector<Value> unpack(const Value& iterable, size_t count, bool isAssignment);
  Value takeExactly(const Value& iterable, size_t count, bool isAssignment);
  void deleteTarget(const Node& target);

  // iteration.cpp
  Value lowerIterable(const Node& node);
  Value callIter(const Value& iterable);
  Value beginIteration(const Value& iterable) override;
  void iterate(const Value& iterable, Consumer body) override;
  void iterateTuple(const Value& tuple, Consumer body);

  // generators.cpp
  void inlineGenerator(const Value& generator, Consumer body, Consumer onResult = {}, Cell* inbox = nullptr);
  void runGeneratorBody(Context& home, llvm::ArrayRef<Value> closureAndArguments, Consumer onYield, Consumer onResult,
                        Cell* inbox);
  Value receive(Cell* inbox, Hook reader);
  Value lowerYield(const Node& node);
  Value delegateTo(const Value& iterable, Consumer yield, bool wantsResult, Cell* inbox);
  Value delegateToStored(const Value& iterator, Consumer yield, bool wantsResult, Cell* inbox);
  Cell& require(std::optional<Cell>& cell);
  Value startIterator(const Value& generator);
  Value resume(const Value& iterator) override;
  Value resumeWith(const Value& iterator, const Value& message) override;

  // expressions.cpp
  Value evaluate(const Node& expression) override;
  void reachWhole() override { tracer.reachWhole(); }
  Value lowerExpression(const Node& node);
  TypeRef peekType(const Node& expression) override;
  Value lowerIntegerConstant(const Constant& constant);
  Value lowerNumber(const Node& node);
  std::optional<Value> foldConversion(ast::Call call, const Value& callee);
  Value lowerDisplay(ast::Display display);
  Value lowerTable(ast::Display display, Hook tableClass);

  // lists.cpp
  bool savesHeap() const { return program.options.spendsRoom && takesShortcuts(); }
  Value newUnsetList();
  Value gather(TypeRef type, llvm::ArrayRef<Value> first, const Value& iterable);
  Value gatherList(llvm::ArrayRef<Value> first, const Value& iterable);
  std::optional<Value> lowerGatheredDisplay(ast::Display display);
  const Node* soleSourceOf(const Node& list);
  bool isNewList(const Node& expression);
  void discardIfNew(const Node& expression, const Value& value);
  std::optional<Value> lowerSortOfNewList(ast::Call syntax, const Value& callee);
  std::optional<Value> lowerNextOfGenerator(ast::Call syntax, const Value& callee);
  std::optional<Value> lowerCallWithoutList(ast::Call syntax, const Value& callee);
  std::optional<Value> lowerJoinOfLists(ast::Binary sum);
  void assignEndsAndRest(ast::Nodes targets, int64_t star, const Value& list);
  void reserveForAppends(ast::For loop, const Value& iterable);
  void withGrowingText(const Node& loop, Code lowerLoop);
  bool allocatesWhileTextGrows() const;

  // subscripts.cpp
  /// What stands in the brackets: one value, or the three bounds of a slice.
  struct Index {
    std::vector<Value> values;

    bool isSlice() const { return values.size() > 1; }
    /// Such as `__getitem__`, for `get`.
    std::string method(llvm::StringRef verb) const { return ("__" + verb + (isSlice() ? "slice__" : "item__")).str(); }
  };
  Index lowerIndex(const Node& index);
  Value lowerSubscript(ast::Subscript subscript);
  Value getItem(const Value& container, const Index& index);
  Value callItemMethod(const Value& container, llvm::StringRef verb, Index index, llvm::ArrayRef<Value> stored = {});
  Value slice(const Value& container, llvm::ArrayRef<Value> bounds) override { return getItem(container, {bounds}); }
  void setItem(const Value& container, Index index, const Value& value);
  Value tupleItem(const Value& tuple, const Value& index);
  std::optional<Value> tupleSlice(const Value& source, llvm::ArrayRef<Value> bounds);

  // operators.cpp
  /// One way to carry out an operator: `receiver.method(other)`.
  struct Attempt {
    const Value &receiver, &other;
    std::string method;
    bool isNegated = false;
  };
  Value lowerBinary(ast::Binary operation);
  Value lowerRepeatedItem(const Node& item, const Node& count);
  Value lowerUnary(ast::Unary operation);
  Value binary(llvm::StringRef symbol, const Value& left, const Value& right) override {
    return operate(symbol, left, right, false);
  }
  Value operate(llvm::StringRef symbol, const Value& left, const Value& right, bool inPlace);
  Value tryInTurn(llvm::ArrayRef<Attempt> attempts, Producer otherwise);
  void raiseIfUndefined(ir::Op op, const Value& right);
  bool raiseIfMismatched(const Value& left, const Value& right);

  // comparisons.cpp
  Value lowerComparisons(ast::Compare chain, size_t link, const Value& left, bool wantsOnlyTruth);
  Value lowerMembership(const Value& item, const Node& container);
  Value contains(const Value& container, const Value& item);
  Value compare(llvm::StringRef symbol, const Value& left, const Value& right);
  Value equalByDefault(const Value& left, const Value& right);
  Value identical(const Value& left, const Value& right);
  Value sameItem(const Value& stored, const Value& wanted) override;

  // functions.cpp
  Value defineFunction(ast::Function syntax);
  std::vector<Value> capture(Definition& definition);
  Value lowerCall(ast::Call syntax);
  Value call(const Value& callee, Arguments arguments) override;
  Value callMethodValue(const Value& method, Arguments arguments);
  Value callBound(std::optional<std::vector<Value>> closureAndArguments);

  // arguments.cpp
  /// For a device, a string literal takes no memory: its address is the complement of its number in `Module::texts`.
  Arguments lowerArguments(ast::Nodes nodes, bool isForDevice = false);
  Arguments lowerElements(ast::Nodes elements) override;
  void addPositional(Arguments& arguments, const Value& value, bool isStarred);
  void moveIntoSpread(Arguments& arguments, size_t kept);
  void addKeyword(Arguments& arguments, const Node& node);
  Value takeKeywords(Arguments& arguments);
  Value literalDefaultOf(ast::Parameter parameter, const Definition& definition);
  Value callWithSpread(const Value& function, Arguments arguments);
  std::optional<std::vector<Value>> bindArguments(const Value& function, Arguments arguments);
  Value takeArgument(const Value& value, ast::Parameter parameter, const Definition& definition);

  // instances.cpp
  Instance* instanceFor(std::vector<Value>& closureAndArguments);
  void noteCall(Instance& instance);
  void prepare(Instance& instance, llvm::function_ref<void(llvm::ArrayRef<Value>)> body);
  void prepareFunction(Instance& instance);
  void enterFunction(Frame inner, llvm::ArrayRef<Value> closureAndArguments, Code body);
  void runModule(SourceModule& source);
  ir::FunctionId prepareAllocator();

  // classes.cpp
  Value defineClass(ast::Class syntax);
  Value defineBareClass(ast::Class syntax);
  bool findLineage(Class& made);
  Value runClassBody(ast::Class syntax, Class& made, const std::optional<Value>& base);
  Value classThatIsMissing(ast::Class syntax, const std::string& reason);
  /// The class of a value as a value, with its members if it repeats.
  Value classValueOf(const Value& value);
  Value ancestorOf(Value userClass, const Class& wanted);
  Value construct(const Value& constructed, Arguments arguments);
  Value constructException(const Value& constructed, Arguments arguments);
  Value allPositional(Arguments& arguments);
  Value isSubclass(const Value& derived, const Value& classes) override;
  Value isInstance(const Value& value, const Value& classes) override;
  Value typeOf(const Value& value) override;
  Value textOfClass(const Value& value) override;

  // subclasses.cpp
  bool extendsTuple(TypeRef type) const;
  llvm::StringRef unsupportedOverride(const Class& made);
  /// The container within an object of its subclass, unless that has its own such method. Otherwise the value.
  Value builtinPartFor(const Value& value, llvm::StringRef method);
  Value newBuiltinPart(const Value& constructed, Arguments& arguments);
  Value bindInherited(const Value& function, const Value& object);

  // members.cpp
  /// Gives `found` of the class's member or else `missing`, and the run may decide which. With `after`, looks only in
  /// the classes that follow that one.
  Value withMember(const Value& owner, llvm::StringRef name, Action found, Producer missing,
                   const Class* after = nullptr);
  std::optional<Value> findMember(const Value& owner, llvm::StringRef name, const Class* after = nullptr);
  TypeRef typeOfMember(const Value& receiver, llvm::StringRef name);
  bool hasMember(const Value& receiver, llvm::StringRef name) override { return typeOfMember(receiver, name); }
  bool surelyLacks(const Value& value, llvm::StringRef name) override;
  std::optional<Value> findMethod(const Value& receiver, llvm::StringRef name);
  Value bindMember(const Value& member, const Value& receiver);
  Value callMethod(const Value& receiver, llvm::StringRef name, std::vector<Value> arguments) override;
  Value lowerSuperAttribute(ast::Nodes superArguments, llvm::StringRef name);

  // attributes.cpp
  /// What becomes of an attribute that is there, and of one that is not, if that is no error.
  struct Lookup {
    Action found;
    Producer missing = {};
  };
  Value lowerAttribute(ast::Attribute attribute);
  std::optional<Value> lowerAttributeFunction(ast::Call syntax, const Value& callee);
  Value getAttribute(const Value& object, llvm::StringRef name);
  Value lookUp(const Value& object, llvm::StringRef name, Lookup lookup);
  Value lookUpOrdinarily(const Value& object, llvm::StringRef name, Lookup lookup);
  Value computeAttribute(const Value& function, const Value& argument, Lookup lookup);
  std::optional<Value> nameOf(const Value& object, llvm::StringRef attribute);
  Value lacksAttribute(const Value& object, llvm::StringRef name, Producer missing);
  void raiseUnlessSet(const ir::Expr& isSet, const Value& object, llvm::StringRef name);

  // changed_attributes.cpp
  void setAttribute(const Value& object, llvm::StringRef name, const Value& value);
  void deleteAttribute(const Value& object, llvm::StringRef name);
  void setClassMember(const Value& userClass, llvm::StringRef name, const Value& value);
  void deleteClassMember(const Value& userClass, llvm::StringRef name);
  Value changeUserField(const Value& object, llvm::StringRef name, llvm::StringRef accessor,
                        llvm::ArrayRef<Value> given, Code change);
  Value refuseChange(const Value& object, llvm::StringRef verb, llvm::StringRef name);

  Library library;
  Heap heap;
  Exceptions exceptions;
  Integers integers;
  Formatter formatter;
  Printer printer;
  InputFusion inputFusion;
  Primitives primitives;
  Tracer tracer;

  std::map<const SourceModule*, Instance> moduleInstances; ///< Of the user's modules.
  std::map<const Definition*, std::deque<Instance>> instances;
  unsigned pass = 0, globals = 0;
  std::set<const Node*> listsThatMustBeMade;    ///< Though they are only the argument of such as `max`.
  std::set<const Definition*> renamedFunctions; ///< By `functools.wraps`.
  size_t statementsLowered = 0;                 ///< In all passes.
  /// Changes to how things are stored, which make every fact stale, and so wait for the end of the pass.
  std::vector<std::function<void()>> restartWith;

  // Renewed in every pass:
  /// The names that act as literals, where the device says that they do.
  std::map<std::pair<const Scope*, llvm::StringRef>, int64_t> namedConstants;
  /// Such as `DEBUG = False`: those that are only ever `True`, `False`, 1 or 0. What a test of one rules out is not
  /// lowered.
  std::map<std::pair<const Scope*, llvm::StringRef>, Value> flags;
  size_t flagsRead = 0;
  std::set<ir::FunctionId> calledWhileTextGrows, allocators, amortized;
  std::set<ir::Place> lastingPlaces; ///< Of `SourceModule::lastingStatements`.
  std::vector<const Instance*> storedGenerators;
  /// Where a starred call gave errors for one number of arguments, and has others left to try.
  std::optional<Program::StarredCount> doubtfulCount;
  bool isPeeking = false;
  const Node* discarded = nullptr; ///< The expression that is a statement, and whose value nothing wants.
};

} // namespace nzc::frontend
