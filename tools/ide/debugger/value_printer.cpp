// This knows the fields of the library's classes. The comparison with CPython in tests/debugger shows when one changes.
#include "tools/ide/debugger/value_printer.h"

#include "ir/long_integers.h"
#include "tools/ide/debugger/literals.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <set>

namespace nzc::ide {
namespace {

using Sort = ir::DebugInfo::Type::Sort;
using Data = std::vector<Datum>;

constexpr llvm::StringLiteral builtinPart = "_builtin_part";

struct Entry {
  Datum key, value;
};

/// Once the text is long enough, each method does next to nothing.
class Printer {
public:
  Printer(const ValueReader& reader, size_t longest) : reader(reader), longest(longest) {}

  void print(const Datum& value) {
    if (text.size() > longest)
      return;
    switch (value.type->sort) {
    case Sort::Bool: text += value.word() ? "True" : "False"; break;
    case Sort::Integer: text += std::to_string(value.word()); break;
    case Sort::LongInteger: printLongInteger(value.word()); break;
    case Sort::Tuple: printTuple(value); break;
    case Sort::Record: printLibraryValue(value); break;
    case Sort::Object: printObject(value); break;
    default: text += value.type->name;
    }
  }

  std::string text;

private:
  /// No more items than this can show.
  int64_t limited(int64_t count) const { return std::clamp<int64_t>(count, 0, int64_t(longest) + 1); }

  /// The layout is that of _limbs.nz.
  void printLongInteger(int64_t word) {
    constexpr int64_t limbBits = 24, lengthTag = (127 << 24) + (1 << 23), headWords = 6, mostLimbs = 1 << 12;
    if (ir::shortIntegers.contains(word))
      return void(text += std::to_string(word));
    int64_t limbs = ((word < 0 ? ~word : word) >> 32) - lengthTag, first = uint32_t(word) + headWords;
    if (limbs < 0 || limbs > mostLimbs)
      return void(text += "<int of about " + std::to_string(limbs * limbBits) + " bits>");
    llvm::APInt number(limbs * limbBits + 1, word < 0 ? -1 : 0, /*isSigned=*/true);
    for (int64_t limb = 0; limb < limbs; ++limb)
      number.insertBits(reader.peek(first + limb), limb * limbBits, limbBits);
    text += llvm::toString(number, 10, /*Signed=*/true);
  }

  /// The layout is that of _floats.nz. An `_Infinity` has no exponent.
  double floatOf(const Datum& value) const {
    constexpr int64_t specialExponent = 9999;
    auto mantissa = double(reader.number(value, "mantissa"));
    int64_t exponent = value.type->name == "float" ? reader.number(value, "exponent") : specialExponent;
    if (exponent == specialExponent)
      return mantissa == 0 ? NAN : std::copysign(INFINITY, mantissa);
    return mantissa == 0 && exponent == 1 ? -0.0 : std::ldexp(mantissa, int(exponent));
  }

  /// A text of one byte is that byte.
  std::string bytesOf(const Datum& value) const {
    int64_t data = reader.number(value, "data"), size = limited(reader.number(value, "size"));
    std::string bytes;
    for (int64_t index = 0; index < size; ++index)
      bytes += char(size == 1 ? data : reader.peek(int64_t(uint64_t(data) + index)));
    return bytes;
  }

  /// Of a tuple of either kind, a list, or a deque, which is a ring.
  Data itemsOf(const Datum& sequence) const {
    Data items;
    if (sequence.type->sort == Sort::Tuple) {
      for (const ir::DebugInfo::Field& field : sequence.type->fields)
        items.push_back(*reader.field(sequence, field));
      return items;
    }
    Datum array = reader.part(sequence, "data");
    uint64_t head = reader.number(sequence, "head"), capacity = reader.number(sequence, "capacity");
    for (int64_t index = 0, size = limited(reader.number(sequence, "size")); index < size; ++index)
      items.push_back(reader.item(array, head && capacity ? int64_t((head + index) % capacity) : index));
    return items;
  }

  /// Of a dict in their order, or of a set. The layout is that of _slots.nz and _tables.nz.
  std::vector<Entry> entriesOf(const Datum& table) const {
    constexpr int64_t emptyTag = 0, deletedTag = 1, mostSlots = 1 << 26;
    Datum rows = reader.part(table, "rows"), tags = reader.part(rows, "tags"), keys = reader.part(rows, "keys"),
          values = reader.part(rows, "values"), order = reader.part(rows, "order");
    bool isDict = order.type->sort == Sort::Object, hasGaps = reader.field(table, "has_deletions").has_value();
    int64_t end = std::min(reader.number(table, !isDict ? "slots" : hasGaps ? "end" : "size"), mostSlots);
    std::vector<Entry> entries;
    for (int64_t index = 0; index < end && entries.size() <= longest; ++index) {
      int64_t slot = isDict ? reader.item(order, index).word() : index, tag = reader.item(tags, slot).word();
      if (tag != emptyTag && !(hasGaps && tag == deletedTag))
        entries.push_back({reader.item(keys, slot), reader.item(values, slot)});
    }
    return entries;
  }

  template <class Items, class Print>
  void printEach(const llvm::Twine& opening, const Items& items, llvm::StringRef closing, Print printOne) {
    text += opening.str();
    llvm::ListSeparator comma;
    for (const auto& item : items) {
      text += comma;
      printOne(item);
    }
    text += closing;
  }

  void printAll(const llvm::Twine& opening, const Data& items, llvm::StringRef closing) {
    printEach(opening, items, closing, [&](const Datum& item) { print(item); });
  }

  void printTuple(const Datum& tuple) {
    Data items = itemsOf(tuple);
    printAll("(", items, items.size() == 1 ? ",)" : ")");
  }

  void printEntries(const llvm::Twine& opening, llvm::ArrayRef<Entry> entries, llvm::StringRef closing) {
    printEach(opening, entries, closing, [&](const Entry& entry) {
      print(entry.key);
      text += ": ";
      print(entry.value);
    });
  }

  void printPairs(const llvm::Twine& opening, llvm::ArrayRef<Entry> entries) {
    printEach(opening, entries, "])", [&](const Entry& entry) { printAll("(", {entry.key, entry.value}, ")"); });
  }

  /// A set has CPython's order only if the program can see it. So integers are shown by size, and others by their text.
  void printSet(const Datum& set) {
    std::vector<std::pair<std::optional<int64_t>, std::string>> members;
    size_t length = 0;
    for (const Entry& entry : entriesOf(set)) {
      if (length > longest)
        break;
      std::string before = std::exchange(text, {});
      print(entry.key);
      length += text.size();
      int64_t number = 0;
      std::optional<int64_t> rank = llvm::to_integer(text, number, 10) ? std::optional(number) : std::nullopt;
      members.emplace_back(rank, std::exchange(text, std::move(before)));
    }
    llvm::sort(members);
    bool isFrozen = set.type->name == "frozenset";
    if (members.empty())
      return void(text += set.type->name + "()");
    printEach(isFrozen ? "frozenset({" : "{", llvm::make_second_range(members), isFrozen ? "})" : "}",
              [&](const std::string& member) { text += member; });
  }

  void printCounter(const Datum& counter) {
    std::vector<Entry> entries = entriesOf(counter);
    llvm::stable_sort(entries, [](const Entry& a, const Entry& b) { return a.value.word() > b.value.word(); });
    entries.empty() ? void(text += "Counter()") : printEntries("Counter({", entries, "})");
  }

  void printOrderedDict(const Datum& table) {
    std::vector<Entry> entries = entriesOf(table);
    entries.empty() ? void(text += "OrderedDict()") : printPairs("OrderedDict([", entries);
  }

  void printDefaultDict(const Datum& table) {
    printAll("defaultdict(", {reader.part(table, "factory")}, ", ");
    printEntries("{", entriesOf(table), "})");
  }

  void printView(const Datum& view) {
    Datum table = reader.part(view, "table");
    std::string opening =
        (table.type->name == "OrderedDict" ? "odict" : "dict") + llvm::StringRef(view.type->name).lower() + "([";
    if (view.type->name == "_Items")
      return printPairs(opening, entriesOf(table));
    printEach(opening, entriesOf(table), "])",
              [&](const Entry& entry) { print(view.type->name == "_Keys" ? entry.key : entry.value); });
  }

  void printDeque(const Datum& deque) {
    Datum limit = reader.part(deque, "limit");
    printAll("deque([", itemsOf(deque), limit.words.empty() ? "])" : "], maxlen=" + std::to_string(limit.word()) + ")");
  }

  /// Its fields are the arguments that make it. A range leaves out a step of 1.
  void printCall(const Datum& record) {
    Data arguments;
    for (const ir::DebugInfo::Field& field : record.type->fields)
      arguments.push_back(*reader.field(record, field));
    if (record.type->name == "range" && arguments.back().word() == 1)
      arguments.pop_back();
    printAll(record.type->name + "(", arguments, ")");
  }

  void printDecimal(const Datum& number) {
    Data lowestFirst = itemsOf(reader.part(number, "digits"));
    std::string digits = lowestFirst.empty() ? "0" : "";
    for (const Datum& digit : llvm::reverse(lowestFirst))
      digits += char('0' + digit.word());
    text += "Decimal('" + decimalNumeral(reader.number(number, "negative"), digits, reader.number(number, "exponent")) +
            "')";
  }

  void printByteArray(const Datum& array) {
    std::string bytes;
    for (const Datum& byte : itemsOf(reader.part(array, "items")))
      bytes += char(byte.word());
    // Unlike `bytes`, it escapes an apostrophe even between double quotes.
    std::string literal = bytesLiteral(bytes);
    text += "bytearray(" + (literal.ends_with('"') ? llvm::join(llvm::split(literal, '\''), "\\'") : literal) + ")";
  }

  void printArray(const Datum& array) {
    Data items = itemsOf(reader.part(array, "items"));
    text += "array('" + std::string(1, char(reader.number(array, "code")));
    items.empty() ? void(text += "')") : printAll("', [", items, "])");
  }

  void printStr(const Datum& value) { text += stringLiteral(bytesOf(value)); }
  void printBytes(const Datum& value) { text += bytesLiteral(bytesOf(value)); }
  void printFloat(const Datum& value) { text += floatLiteral(floatOf(value)); }
  void printComplex(const Datum& value) {
    text += complexLiteral(floatOf(reader.part(value, "real")), floatOf(reader.part(value, "imag")));
  }
  void printList(const Datum& list) { printAll("[", itemsOf(list), "]"); }
  void printDict(const Datum& table) { printEntries("{", entriesOf(table), "}"); }

  /// Python's own errors have their message only if the program reads one.
  void printException(llvm::StringRef name, const Datum& builtin) {
    Datum arguments = reader.part(builtin, "arguments");
    if (arguments.type->sort == Sort::Fixed)
      return void(text += name.str() + "(<message not kept>");
    printAll(name + "(", itemsOf(arguments), "");
  }

  void printLibraryValue(const Datum& value) {
    using Method = void (Printer::*)(const Datum&);
    static const llvm::StringMap<Method> methods{{"str", &Printer::printStr},
                                                 {"bytes", &Printer::printBytes},
                                                 {"float", &Printer::printFloat},
                                                 {"_Infinity", &Printer::printFloat},
                                                 {"complex", &Printer::printComplex},
                                                 {"Decimal", &Printer::printDecimal},
                                                 {"Fraction", &Printer::printCall},
                                                 {"range", &Printer::printCall},
                                                 {"slice", &Printer::printCall},
                                                 {"list", &Printer::printList},
                                                 {"_Tuple", &Printer::printTuple},
                                                 {"deque", &Printer::printDeque},
                                                 {"bytearray", &Printer::printByteArray},
                                                 {"array", &Printer::printArray},
                                                 {"_FloatArray", &Printer::printArray},
                                                 {"set", &Printer::printSet},
                                                 {"frozenset", &Printer::printSet},
                                                 {"dict", &Printer::printDict},
                                                 {"Counter", &Printer::printCounter},
                                                 {"OrderedDict", &Printer::printOrderedDict},
                                                 {"defaultdict", &Printer::printDefaultDict},
                                                 {"_Keys", &Printer::printView},
                                                 {"_Values", &Printer::printView},
                                                 {"_Items", &Printer::printView}};
    if (Method method = methods.lookup(value.type->name)) {
      (this->*method)(value);
    } else if (value.type->isException) {
      printException(value.type->name, value);
      text += ')';
    } else {
      text += "<" + llvm::StringRef(value.type->name).ltrim('_').str() + " object>";
    }
  }

  /// `Name(what it inherits from a built-in class, attribute=value, ...)`
  void printUsersObject(const Datum& object) {
    const ir::DebugInfo::Type& type = *object.type;
    std::vector<std::pair<llvm::StringRef, Datum>> attributes;
    std::optional<Datum> inherited = reader.field(object, builtinPart);
    if (inherited && type.isException)
      printException(type.name, *inherited);
    else if (inherited && type.itemNames.empty())
      printAll(type.name + "(", {*inherited}, "");
    else
      text += type.name + "(";
    Data items = inherited && !type.itemNames.empty() ? itemsOf(*inherited) : Data();
    for (auto [name, item] : llvm::zip(type.itemNames, items))
      attributes.emplace_back(name, item);
    for (const ir::DebugInfo::Field& field : type.fields)
      if (std::optional<Datum> value = reader.field(object, field);
          value && field.name != builtinPart && !field.name.starts_with('.'))
        attributes.emplace_back(field.name, *value);
    printEach(attributes.empty() || text.ends_with('(') ? "" : ", ", attributes, ")", [&](const auto& attribute) {
      text += attribute.first.str() + '=';
      print(attribute.second);
    });
  }

  void printObject(const Datum& object) {
    const ir::DebugInfo::Type& type = *object.type;
    if (!open.insert(object.word()).second)
      return void(text += type.isUsers ? "..." : type.name == "list" ? "[...]" : type.name == "dict" ? "{...}" : "...");
    type.isUsers ? printUsersObject(object) : printLibraryValue(object);
    open.erase(object.word());
  }

  const ValueReader& reader;
  size_t longest;
  std::set<int64_t> open; ///< The objects that hold the one that is being printed.
};

} // namespace

std::string printValue(const ValueReader& reader, const Datum& value, size_t longest) {
  Printer printer(reader, longest);
  printer.print(value);
  if (printer.text.size() <= longest)
    return std::move(printer.text);
  auto continuesCharacter = [](char byte) { return (uint8_t(byte) & 0xC0) == 0x80; };
  while (longest && continuesCharacter(printer.text[longest]))
    --longest;
  return printer.text.substr(0, longest) + "…";
}

} // namespace nzc::ide
