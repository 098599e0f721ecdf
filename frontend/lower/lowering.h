// Type inference and lowering, in one walk.
//
// The walk runs the program on types instead of values, and writes IR as it goes. What it cannot know on the way (the
// elements of a list that is still empty, the result of a recursive call, what a loop does to a variable) it takes
// from the facts of the pass before. Passes repeat until no fact changes; the last one's IR and errors count.
//
// Only integers and control flow are built in. Everything else is a call into the library, by Python's own protocol:
// `a + b` calls `__add__`, and `for` calls `__iter__`. Each section below is implemented in the file that it names.
#pragma once

#include "frontend/lower/facts.h"
#include "ir/builder.h"

namespace nzc::frontend {

ir::Module lower(Program& program);

/// The result of an expression. Its words are constants, or locals that are never assigned again.
struct Value {
  TypeRef type = nullptr;
  std::vector<ir::Expr> words = {};

  bool is(TypeKind kind) const { return type->is(kind); }
  bool isUnknown() const { return is(TypeKind::Unknown); }
  Value part(size_t index) const;
  std::vector<Value> parts() const;
  std::optional<int64_t> constant() const;
};

struct Arguments {
  std::vector<Value> positional = {};
  std::vector<std::pair<llvm::StringRef, Value>> keywords = {};
  /// Present for `f(*xs)` when only the run knows how many there are: a new list of those after `positional`.
  std::optional<Value> spread = {};
};

struct FormatSpec;

class Lowering {
public:
  explicit Lowering(Program& program);
  /// Empty if it found that a variable must be stored in another way, and inference has to start afresh.
  std::optional<ir::Module> run();

private:
  using Consumer = llvm::function_ref<void(const Value&)>;
  using Producer = llvm::function_ref<Value()>;
  using Code = ir::Builder::Code;

  struct Flow {
    std::vector<Binding> bindings;
    bool isReachable = true;
  };

  /// A point where paths meet.
  struct Join {
    std::map<unsigned, Binding>& changes;
    size_t variables;
    ir::Label label = 0;
    Flow flow = {{}, false};
  };

  struct Storage {
    VariableFacts* facts;
    std::vector<ir::Variable> words;
    ir::Variable boundFlag;
  };

  /// One running function, module or class body. An inlined generator has a frame inside its consumer's function.
  struct Frame {
    Context* home;
    SourceModule* module;
    const Definition* definition = nullptr;
    Frame* caller = nullptr; ///< Within the same IR function.
    size_t firstVariable = 0;
    llvm::StringMap<Value> captured = {};
    Join *onBreak = nullptr, *onContinue = nullptr, *onReturn = nullptr;
    Consumer onYield = {};
    Consumer onResult = {};            ///< Takes what a generator returns, if something wants that.
    std::optional<Value> members = {}; ///< Of the body of a class that repeats.
  };

  /// The state of the IR function that is being written.
  struct Activation {
    Instance* instance;
    ir::Builder code;
    Activation* caller;
    Frame* frame = nullptr;
    Context* context = nullptr;
    Flow flow = {};
    std::vector<Storage> storage = {};
    unsigned loopDepth = 0;
    /// Set while one alternative of a union is lowered, where an error of type waits for the run.
    std::optional<Diagnostic>* deferredError = nullptr;
  };

  /// A part of a string that is being put together or printed.
  struct Piece {
    std::string text = {};
    std::optional<Value> value = {};
    bool isSpread = false;
  };

  /// One way to carry out an operator: `receiver.method(other)`.
  struct Attempt {
    const Value &receiver, &other;
    std::string method;
    bool isNegated = false;
  };

  /// A value, and whether it counts as true.
  struct Tested {
    Value value;
    ir::Expr truth;
  };

  // passes.cpp
  void runPass();
  bool updateTraits();
  bool allocatesRepeatedly() const;
  void flagCellsThatOutliveTheirFunctions();
  void guardGenerators();
  void warn(const llvm::Twine& message);
  bool runsAgain(Repetition& repetition);
  /// The library relies on its shortcuts, so only the user's can be turned off.
  bool takesShortcuts() { return program.options.takesShortcuts || inLibrary(); }
  Value error(const llvm::Twine& message, const llvm::Twine& advice = "");
  Value typeError(const llvm::Twine& message, const llvm::Twine& advice = "");
  Value refuse(llvm::StringRef name);
  void lookAt(const Node& node);
  void learn(bool& fact) { types.changed |= !std::exchange(fact, true); }
  ir::Builder& code() { return active->code; }
  Frame& frame() { return *active->frame; }
  Flow& flow() { return active->flow; }
  bool inLibrary() { return frame().module->isLibrary; }

  // values.cpp
  Value unknown() const { return {types.unknown}; }
  Value none() const { return {types.none}; }
  Value integer(ir::Expr word) { return {types.integer, {code().share(std::move(word))}}; }
  Value boolean(ir::Expr word) { return {types.boolean, {code().share(std::move(word))}}; }
  Value compound(TypeKind kind, Type::Identity identity, llvm::ArrayRef<Value> parts);
  Value tuple(llvm::ArrayRef<Value> elements) { return compound(TypeKind::Tuple, {}, elements); }
  Value record(const Class* recordClass, llvm::ArrayRef<Value> fields) {
    return compound(TypeKind::Record, recordClass, fields);
  }
  Value text(llvm::StringRef bytes, bool isBytes = false);
  Value coerce(const Value& value, TypeRef type);
  void setWords(std::vector<ir::Variable>& words, const Value& value);
  Value getWords(TypeRef type, std::vector<ir::Variable>& words);
  Value dispatch(const Value& value, llvm::function_ref<Value(const Value&)> action);
  Value dispatchBoth(const Value& left, const Value& right,
                     llvm::function_ref<Value(const Value&, const Value&)> action);
  std::optional<ir::Expr> asInteger(const Value& value);
  ir::Expr truth(const Value& value);
  Value negation(const Value& value) { return boolean(compute(ir::Op::Eq, truth(value), 0)); }
  Value length(const Value& value);

  // control_flow.cpp
  Join newJoin(const void* variant);
  TypeRef meetTypes(unsigned variable, TypeRef a, TypeRef b);
  void convertVariable(unsigned variable, TypeRef type);
  void arrive(Join& join);
  void jump(Join& join);
  void withJoin(const void* variant, llvm::function_ref<void(Join&)> body);
  void loopForever(llvm::function_ref<void(Join&)> body);
  Value select(llvm::ArrayRef<ir::Expr> conditions, llvm::function_ref<Value(size_t)> arm);
  Value choose(ir::Expr condition, Producer then, Producer otherwise);
  void jumpIf(ir::Expr condition, Join& target);
  void jumpIf(const Node& condition, bool sense, Join& target);
  ir::Expr condition(const Node& node);
  void trap(llvm::StringRef message);
  void checkUnreachable();

  // variables.cpp
  void runFrame(Frame& frame, Code body);
  bool isBoxed(const Scope& owner, llvm::StringRef name) const;
  Frame* activeFrameOf(const Context* home);
  Context* contextOf(const Scope* scope);
  Cell& cellOf(Context& owner, llvm::StringRef name);
  Value readName(llvm::StringRef name);
  Value readLocal(llvm::StringRef name);
  Value readInClassBody(llvm::StringRef name);
  Value readOrBuiltin(llvm::StringRef name, const Scope& owner, TypeRef type, ir::Expr isBound, Producer read);
  Value readCell(Cell& cell);
  Value loadCell(Cell& cell);
  void noteCellsLeftUnbound();
  void checkAnnotation(const Node& annotation);
  Value boxOf(llvm::StringRef name, const Scope& owner);
  void mirror(const std::string& function, llvm::StringRef name, const Value& value);
  void writeName(llvm::StringRef name, Value value);
  void writeCell(Cell& cell, const Value& value);
  void deleteName(llvm::StringRef name);
  void noteCellRead(Cell& cell);
  Value forEachTypeTested(const Node& test, Producer lower);
  void shareByReference(Scope& owner, llvm::StringRef name);
  void forEachCopiedCapture(TypeRef type, llvm::function_ref<void(Scope&, llvm::StringRef)> visit);
  Value settle(const Value& value);

  // modules.cpp
  Context& contextOf(SourceModule& module);
  std::optional<Value> libraryName(SourceModule& module, llvm::StringRef name);
  std::optional<Value> builtinName(llvm::StringRef name);
  Value evaluateIn(SourceModule& module, const Node& expression);
  Value hook(llvm::StringRef name);
  const Class* hookClass(llvm::StringRef name);
  Value importModule(llvm::StringRef name);
  Value moduleMember(const Value& module, llvm::StringRef name);
  void lowerImport(const Node& node);
  void importIfBound(SourceModule& source, llvm::StringRef name);

  // statements.cpp
  void lowerSuite(const Node& suite);
  void lowerStatement(const Node& node);
  void lowerIf(const Node& node);
  void lowerWhile(const Node& node);
  void lowerFor(const Node& node);
  void lowerLoopBody(const Node& body, Join& onBreak);
  void lowerReturn(const Value& value);
  void lowerRaise(const Node& exception);

  // assignments.cpp
  void lowerAssign(const Node& node);
  void lowerAugmentedAssign(const Node& node);
  void assign(const Node& target, const Value& value);
  void deleteTarget(const Node& target);
  std::vector<Value> unpack(const Value& value, size_t count);
  void assignStarred(const Node& target, size_t star, const Value& value);

  // iteration.cpp
  void iterate(const Value& iterable, Consumer body);
  void iterateTuple(const Value& tuple, Consumer body);
  Value beginIteration(const Value& iterable);
  Value callIter(const Value& iterable);
  void inlineGenerator(const Value& generator, Consumer body, Consumer onResult = {});
  Value delegateTo(const Value& iterable, Consumer yield);
  Value lowerIterable(const Node& node);
  Value lowerYield(const Node& node);
  Value startIterator(const Value& generator);
  Value resume(const Value& iterator);

  // expressions.cpp
  Value evaluate(const Node& node);
  Value lowerExpression(const Node& node);
  Value lowerNumber(const Node& node);
  Value lowerFloat(double number);
  Value lowerLogical(const Node& node);
  Tested lowerAndTest(const Node& node);
  Value lowerDisplay(const Node& node);
  Value lowerTable(const Node& node, llvm::StringRef className);
  /// The method suffix (`item__` or `slice__`) and the arguments of a subscript.
  std::pair<std::string, std::vector<Value>> lowerIndex(const Node& index);
  Value lowerSubscript(const Node& node);
  Value subscript(const Value& container, const std::string& suffix, const std::vector<Value>& arguments);
  Value tupleItem(const Value& tuple, const Value& index);
  std::optional<Value> tupleSlice(const Value& tuple, llvm::ArrayRef<Value> bounds);

  // operators.cpp
  Value lowerBinary(const Node& node);
  Value lowerUnary(const Node& node);
  Value binary(llvm::StringRef symbol, const Value& left, const Value& right, bool inPlace = false);
  Value tryInTurn(llvm::ArrayRef<Attempt> attempts, Producer otherwise);

  // comparisons.cpp
  Value lowerComparisons(const Node& node, size_t index, const Value& left);
  Value lowerMembership(const Value& item, const Node& container);
  Value contains(const Value& container, const Value& item);
  Value compare(llvm::StringRef symbol, const Value& left, const Value& right);
  Value identical(const Value& left, const Value& right);
  Value sameItem(const Value& stored, const Value& wanted);

  // integers.cpp
  Value integerOperation(ir::Op op, const Value& left, const Value& right, bool inPlace = false);
  Value compareIntegers(ir::Op op, const Value& left, const Value& right);
  ir::Expr compute(ir::Op op, ir::Expr left, ir::Expr right, ir::Safety safety = ir::Safety::Proven);
  ir::Expr wrap(ir::Expr word, IntFormat format);
  ir::Expr fitInt(ir::Expr word);
  Value sized(IntFormat format, ir::Expr word);
  Value bounded(ir::Range range, ir::Expr word) { return {types.make(TypeKind::Int, range), {std::move(word)}}; }
  Value conform(const Value& value, const Node* annotation);

  // functions.cpp
  Value defineFunction(const Node& node);
  Value lowerCall(const Node& node);
  Value call(const Value& callee, Arguments arguments);
  Value callHook(llvm::StringRef name, std::vector<Value> arguments) {
    return call(hook(name), {std::move(arguments)});
  }
  Value callMethodValue(const Value& function, const Value& receiver, Arguments arguments);
  Value callFunction(const Value& function, Arguments arguments);
  Value callBound(std::optional<std::vector<Value>> closureAndArguments);

  // arguments.cpp
  /// For a device, a string literal takes no memory: its address is the complement of its number in `Module::texts`.
  Arguments lowerArguments(llvm::ArrayRef<Node> nodes, bool isForDevice = false);
  /// Like `lowerArguments`, but a `spread` has all the positional ones.
  Arguments lowerElements(llvm::ArrayRef<Node> nodes);
  void addPositional(Arguments& arguments, const Value& value, bool isStarred);
  void moveIntoSpread(Arguments& arguments, size_t kept);
  Value callWithSpread(const Value& function, Arguments arguments);
  std::optional<std::vector<Value>> bindArguments(const Value& function, Arguments arguments);
  Value takeArgument(const Value& value, const Node& parameter, const Definition& definition);

  // instances.cpp
  Instance* instanceFor(std::vector<Value>& closureAndArguments);
  void prepare(Instance& instance, llvm::function_ref<void(llvm::ArrayRef<Value>)> body);
  void prepareFunction(Instance& instance);
  void enterFunction(Context& home, llvm::ArrayRef<Value> closureAndArguments, Frame frame, Code body);
  void noteCall(Instance& instance);
  void noteCellsRead(const Instance& callee);
  void runModule(SourceModule& module);
  ir::FunctionId prepareAllocator();

  // classes.cpp
  const Class* libraryClass(SourceModule& module, const Node& node);
  Value defineClass(const Node& node);
  Value classThatIsMissing(const Node& node, const std::string& reason);
  const Class* classOf(TypeRef type);
  /// The class of a value as a value, with its members if it repeats.
  Value classValueOf(const Value& value);
  Value baseOf(const Value& userClass);
  Value construct(const Value& objectClass, Arguments arguments);
  Value construct(const Class* libraryClass, Arguments arguments) {
    return construct({types.make(TypeKind::Class, libraryClass)}, std::move(arguments));
  }
  Value isInstance(const Value& value, const Value& classes);
  Value typeOf(const Value& value);

  // attributes.cpp
  std::optional<Value> findLibraryMember(const Class& owner, llvm::StringRef name);
  std::optional<Value> findMember(const Value& owner, llvm::StringRef name);
  bool hasMember(const Value& receiver, llvm::StringRef name);
  std::optional<Value> findMethod(const Value& receiver, llvm::StringRef name);
  Value bindMember(const Value& member, const Value& receiver);
  Value callMethod(const Value& receiver, llvm::StringRef name, std::vector<Value> arguments = {});
  Value lowerSuperAttribute(const Node& superCall, llvm::StringRef name);
  Value getAttribute(const Value& object, llvm::StringRef name);
  void setAttribute(const Value& object, llvm::StringRef name, const Value& value);
  Value setUserField(const Value& object, llvm::StringRef name, const Value& value);

  // heap.cpp
  TypeRef siteHere(const Class* objectClass, const void* variant = nullptr);
  ir::Expr allocate(ir::Expr words, bool holdsAddresses);
  Value newObject(TypeRef type);
  Value loadValue(TypeRef type, const ir::Expr& address, const std::string& region);
  void storeValue(const Value& value, const ir::Expr& address, const std::string& region);
  ir::Region regionNamed(const std::string& name);
  ir::Expr hasField(const Value& object, llvm::StringRef name);
  Value loadField(const Value& object, llvm::StringRef name);
  void storeField(const Value& object, llvm::StringRef name, const Value& value);
  Value copyObject(const Value& object);
  void mapFields(const Value& object, const Value& function);
  void forEachSetField(const Value& object, llvm::function_ref<void(llvm::StringRef)> visit);
  ir::Expr wordsFor(const ir::Expr& count, TypeRef item);
  Value newArray(TypeRef type, const ir::Expr& length);
  Value resizeArray(const Value& array, const ir::Expr& used, const ir::Expr& length);
  Value loadItem(const Value& array, const ir::Expr& index);
  void storeItem(const Value& array, const ir::Expr& index, const Value& value);
  void setItems(const Value& sequence, const Value& array, int64_t length);
  Value newSequence(TypeRef type, TypeRef arrayType, llvm::ArrayRef<Value> elements);
  Value newList(llvm::ArrayRef<Value> elements);
  Value filledList(const Value& item, int64_t length);

  // intrinsics.cpp
  bool isIntrinsic(llvm::StringRef name);
  Value asOneValue(llvm::ArrayRef<Value> results);
  std::optional<Value> lowerSyntacticIntrinsic(llvm::StringRef name, const Node& call);
  Value callIntrinsic(llvm::StringRef name, Arguments arguments);
  Value callPrimitive(llvm::StringRef name, llvm::ArrayRef<Value> arguments);
  std::optional<Value> askAboutType(llvm::StringRef name, llvm::ArrayRef<Value> arguments);
  Value lowerExit(const Value& status);

  // formatting.cpp
  Value applyFormat(const Value& value, const FormatSpec& spec);
  Value convertAndFormat(Value value, llvm::StringRef conversion, llvm::ArrayRef<Piece> spec);
  Piece fieldPiece(const Value& value, llvm::StringRef conversion, llvm::ArrayRef<Piece> spec);
  std::vector<Piece> formatStringPieces(const Node& node);
  std::vector<Piece> percentPieces(llvm::StringRef format, const Value& operand);
  std::vector<Piece> bracePieces(llvm::StringRef format, const Arguments& arguments, size_t& nextArgument);
  std::optional<std::vector<Piece>> lowerPieces(const Node& node);
  Value concatenate(llvm::ArrayRef<Piece> pieces);

  // printing.cpp
  Value lowerPrint(llvm::ArrayRef<Node> arguments);
  std::vector<Piece> printedPieces(const Node& node);
  std::vector<Piece> separatorPieces(const Node& node, llvm::StringRef usual);
  void fixItems(Piece& spread);
  Value printTo(const Value& file, llvm::ArrayRef<std::vector<Piece>> items, llvm::ArrayRef<Piece> separator,
                llvm::ArrayRef<Piece> end);
  void writePieces(llvm::ArrayRef<Piece> pieces);
  void writeLine(llvm::ArrayRef<std::vector<Piece>> items, llvm::ArrayRef<Piece> separator, llvm::ArrayRef<Piece> end);

  // input_fusion.cpp
  TypeRef peekType(const Node& node);
  const Node* readerCalledBy(const Node& node, llvm::StringRef& name);
  void noteFusedRead(const Node& reader);
  bool isArithmeticOnWord(const Node& element, llvm::StringRef word, bool& convertsWord);
  bool onlyConvertsItsWords(const Node& comprehension);
  std::optional<Value> fuseIntegerReading(const Node& node);
  std::optional<Value> fuseCall(const Node& node, const Value& callee);
  Value evaluateForImmediateUse(const Node& node);

  Program& program;
  Types types;
  std::map<SourceModule*, Instance> moduleInstances;
  std::map<const Definition*, std::deque<Instance>> instances;
  llvm::StringMap<const Class*> hookClasses;
  unsigned pass = 0, globals = 0, endOfFixedObjects = 0;
  /// Changes to where variables live, which make every fact stale, and so wait for the end of the pass.
  std::vector<std::function<void()>> scopeChanges;
  /// What the program as a whole does, by name: as the last pass found, and as this one has so far.
  std::set<std::string, std::less<>> traits, traitsSeen;

  // Renewed in every pass:
  ir::Module module;
  std::vector<Diagnostic> errors;
  llvm::StringMap<int64_t> textAddresses;
  /// In a program for a device, a name for a number acts as a literal, and so fits the sized types.
  std::map<std::pair<const Scope*, llvm::StringRef>, int64_t> namedConstants;
  bool usesDevice = false;
  llvm::StringMap<ir::Region> regions;
  std::set<ir::FunctionId> allocators, amortized, generators;
  /// Where a starred call gave errors for one number of arguments, and has others left to try.
  std::optional<Program::StarredCount> doubtfulCount;
  ir::Place userPlace; ///< Of the user's statement that is being lowered.
  Activation* active = nullptr;
  const Node* here = nullptr;      ///< What is being lowered.
  const Node* userNode = nullptr;  ///< The user's code that led to it.
  const Node* discarded = nullptr; ///< The expression that is a statement, and whose value nothing wants.
};

} // namespace nzc::frontend
