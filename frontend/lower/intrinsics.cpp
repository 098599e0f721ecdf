// The functions that cannot be written in nz: a few built-ins that look at types, and the library's primitives.
#include "frontend/lower/lowering.h"

namespace nzc::frontend {
namespace {

using ir::Op;

/// A primitive that is one IR operation on integers.
struct Primitive {
  llvm::StringLiteral name;
  Op op;
  int64_t immediate = 0;
};

constexpr Primitive primitives[] = {{"_peek", Op::Load, ir::anyRegion},  {"_poke", Op::Store, ir::anyRegion},
                                    {"_byte", Op::Load, ir::textRegion}, {"_set_byte", Op::Store, ir::textRegion},
                                    {"_heap_start", Op::HeapStart},      {"_heap_end", Op::HeapEnd},
                                    {"_root_count", Op::RootCount},      {"_root", Op::Root},
                                    {"_read_byte", Op::ReadByte},        {"_read_int", Op::ReadInt},
                                    {"_write_byte", Op::WriteByte},      {"_write_int", Op::WriteInt}};

/// Here `object` stands for whatever lives on the heap.
bool isOfClass(TypeRef type, const Class* wanted) {
  return wanted->name == "object" ? type->is(TypeKind::Object) : type->ownClass() && type->ownClass()->inherits(wanted);
}

/// Whether every value of the type is of that class, or is a tuple with such a value in it.
bool alwaysHolds(TypeRef type, const Class* wanted) {
  auto holds = [&](TypeRef part) { return alwaysHolds(part, wanted); };
  if (type->is(TypeKind::Union))
    return llvm::all_of(type->parts, holds);
  return type->is(TypeKind::Tuple) ? llvm::any_of(type->parts, holds) : isOfClass(type, wanted);
}

} // namespace

bool Lowering::isIntrinsic(llvm::StringRef name) {
  return name.startswith("_") || IntFormat::named(name) ||
         llvm::is_contained(std::array{"len", "print", "isinstance", "type", "exit", "quit", "format", "super"}, name);
}

Value Lowering::asOneValue(llvm::ArrayRef<Value> results) {
  return results.empty() ? none() : results.size() == 1 ? results[0] : tuple(results);
}

/// Those that need the text of their arguments.
std::optional<Value> Lowering::lowerSyntacticIntrinsic(llvm::StringRef name, const Node& node) {
  if (name == "print")
    return lowerPrint(node.from(1));
  if (name == "format" && node.size() == 3 && !node[1].is(Kind::Starred)) {
    Value value = evaluate(node[1]);
    std::optional<std::vector<Piece>> spec =
        node[2].is(Kind::String) ? std::vector<Piece>{{node[2].value}} : lowerPieces(node[2]);
    return spec ? concatenate(fieldPiece(value, "", *spec)) : error("the format must be a literal or an f-string");
  }
  if (name == "_refuse")
    return typeError(node[1].value, node.size() > 2 ? node[2].value : "");
  if (name == "_device") {
    std::vector<ir::Expr> operands;
    for (const Node& argument : node.from(3)) {
      std::optional<ir::Expr> word = asInteger(evaluate(argument));
      if (!word)
        return unknown();
      operands.push_back(code().share(*word));
    }
    std::vector<Value> results;
    for (ir::Variable result :
         code().perform(Op::Device, module.internText(node[1].value), std::move(operands), std::stoi(node[2].value)))
      results.push_back(integer(result));
    code().function.isForDevice = true;
    return asOneValue(results);
  }
  if (name == "_trait")
    return boolean(traits.contains(node[1].value));
  if (name == "_note_trait") {
    traitsSeen.insert(node[1].value);
    return none();
  }
  if (name == "_has")
    return dispatch(evaluate(node[1]), [&](const Value& value) { return boolean(hasMember(value, node[2].value)); });
  if (name == "_has_field")
    return dispatch(evaluate(node[1]),
                    [&](const Value& object) { return boolean(object.type->site().fields.contains(node[2].value)); });
  if (name == "_set_recursion_limit") {
    constexpr int64_t largestLimit = 1 << 20;
    if (module.recursionLimit)
      module.recursionLimit = std::min(largestLimit, module.word().high / 2);
    return none();
  }
  return {};
}

Value Lowering::lowerExit(const Value& status) {
  return dispatch(status, [&](const Value& alternative) {
    if (alternative.type->isInteger() && !alternative.constant())
      code().when(alternative.words[0], [&] { code().perform(Op::Exit, 1); });
    bool isMessage = !alternative.type->isInteger() && !alternative.is(TypeKind::None);
    code().perform(Op::Exit, uint8_t(alternative.constant().value_or(isMessage)));
    flow().isReachable = false;
    return unknown();
  });
}

Value Lowering::callIntrinsic(llvm::StringRef name, Arguments given) {
  llvm::ArrayRef<Value> arguments = given.positional;
  if (name.startswith("_"))
    return callPrimitive(name, arguments);
  if (given.spread || !given.keywords.empty())
    return typeError("`" + name + "` takes only plain arguments here");
  if (name == "print") {
    std::vector<std::vector<Piece>> items;
    for (const Value& argument : arguments)
      items.push_back({{.value = argument}});
    return printTo(none(), items, {{" "}}, {{"\n"}});
  }
  if ((name == "exit" || name == "quit") && arguments.size() <= 1)
    return lowerExit(arguments.empty() ? none() : arguments[0]);
  if (name == "isinstance" && arguments.size() == 2)
    return isInstance(arguments[0], arguments[1]);
  if (name == "super")
    return error("`super()` must be followed by the name of a method");
  if (arguments.size() != 1)
    return typeError("`" + name + "` takes one argument");
  if (name == "format")
    return concatenate(fieldPiece(arguments[0], "", {}));
  if (std::optional<IntFormat> format = IntFormat::named(name)) {
    std::optional<ir::Expr> word = asInteger(arguments[0]);
    return word ? sized(*format, wrap(*word, *format)) : unknown();
  }
  return name == "len" ? length(arguments[0]) : typeOf(arguments[0]);
}

/// The primitives that let the library choose its code by what a value can hold.
std::optional<Value> Lowering::askAboutType(llvm::StringRef name, llvm::ArrayRef<Value> arguments) {
  auto wanted = [&] { return arguments[1].type->as<const Class*>(); };
  if (name == "_is_fixed_tuple")
    return dispatch(arguments[0], [&](const Value& value) { return boolean(value.is(TypeKind::Tuple)); });
  if (name == "_is_users_object")
    return dispatch(arguments[0], [&](const Value& value) { return boolean(bool(classOf(value.type)->members)); });
  if (name == "_may_run_user_code")
    return boolean(reachesUserCode(arguments[0].type));
  if (name == "_may_hold")
    return boolean(reaches(arguments[0].type, [&](TypeRef type) { return isOfClass(type, wanted()); }));
  if (name == "_items_always_hold")
    return boolean(alwaysHolds(types.field(arguments[0].type, itemField), wanted()));
  return {};
}

Value Lowering::callPrimitive(llvm::StringRef name, llvm::ArrayRef<Value> arguments) {
  if (name == "_record")
    return record(arguments[0].type->as<const Class*>(), arguments.drop_front());
  if (name == "_settle")
    return settle(arguments[0]);
  if (name == "_resume")
    return dispatch(arguments[0], [&](const Value& iterator) {
      return iterator.is(TypeKind::Iterator) ? resume(iterator)
                                             : typeError("`" + describe(iterator.type) + "` is not an iterator");
    });
  if (std::optional<Value> answer = askAboutType(name, arguments))
    return *answer;
  if (name == "_begin")
    return beginIteration(arguments[0]);
  if (name == "_same_item")
    return sameItem(arguments[0], arguments[1]);
  if (name == "_new_object")
    return newObject(siteHere(arguments[0].type->as<const Class*>()));
  if (name == "_copy_object")
    return copyObject(arguments[0]);
  if (name == "_map_fields")
    return mapFields(arguments[0], arguments[1]), none();
  if (name == "_note_reading_to_end") {
    module.readsToEnd = module.readsToEnd.value_or(userPlace);
    return none();
  }
  // What has no address, such as a function, still has to be hashed.
  if (name == "_address")
    return integer(arguments[0].words.empty() || arguments[0].type->holds(TypeKind::Function) ? 0
                                                                                              : arguments[0].words[0]);
  if (name == "_at_address")
    return {arguments[0].type, arguments[1].words};
  if (name == "_nothing")
    return unknown();
  if (name == "_word_max")
    return integer(module.word().high);
  if (name == "_address_limit")
    return integer(module.addresses().high);
  if (name == "_int_bits")
    return integer(program.options.intBits);
  if (name == "_each_type")
    return dispatch(arguments[1], [&](const Value& value) { return call(arguments[0], {{value}}); });

  bool onArray = name == "_load" || name == "_store" || name == "_resized";
  std::vector<ir::Expr> words;
  for (const Value& argument : arguments.drop_front(onArray).drop_back(name == "_store")) {
    std::optional<ir::Expr> word = asInteger(argument);
    if (!word)
      return unknown();
    words.push_back(*word);
  }
  if (name == "_array")
    return newArray(siteHere(types.arrayClass), words[0]);
  if (name == "_resized")
    return resizeArray(arguments[0], words[0], words[1]);
  if (name == "_load")
    return loadItem(arguments[0], words[0]);
  if (name == "_store")
    return storeItem(arguments[0], words[0], arguments[2]), none();
  if (name == "_integer")
    return integer(words[0]);
  if (name == "_assume") {
    if (!words[0].isConstant())
      words[0].range = {words[1].immediate, words[2].immediate};
    return integer(words[0]);
  }
  if (name == "_bounded")
    return bounded({words[1].immediate, words[2].immediate}, words[0]);
  if (name == "_fit")
    return integer(fitInt(words[0]));
  if (name == "_index")
    return integer(
        compute(Op::Index, words[0], words[1], program.options.checked ? ir::Safety::Checked : ir::Safety::Wrapping));
  const auto* primitive = llvm::find_if(primitives, [&](const Primitive& row) { return row.name == name; });
  if (primitive == std::end(primitives))
    return error("`" + name + "` is not defined");
  if (ir::isValue(primitive->op)) {
    ir::Expr node(primitive->op, primitive->immediate);
    node.operands = std::move(words);
    return integer(std::move(node));
  }
  std::vector<Value> results;
  for (ir::Variable result : code().perform(primitive->op, primitive->immediate, std::move(words)))
    results.push_back(results.empty() ? integer(result) : boolean(result));
  return asOneValue(results);
}

} // namespace nzc::frontend
