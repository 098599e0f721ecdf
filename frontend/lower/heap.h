// How objects, arrays and texts lie in memory.
//
// An object is its fields in the order of their names, each after a word that says whether it is set, if it may not
// be. An array is its items side by side. Words get their regions from the shapes of their types, so that a store into
// one kind of list leaves the others alone.
//
// In a program that spends room, lists and long tuples that are made many times and keep their length are *packed*:
// there is no object, and the word that stands for one holds its size and the address of its items.
//
// In a module with pools, each word of each site has a region to itself, and the markers of ir/pools/markers.h stand
// for all that depends on the layout.
#pragma once

#include "frontend/lower/library.h"
#include "frontend/lower/lone_objects.h"
#include "ir/resumable.h"

namespace nzc::frontend {

/// Where the field's words start, or with no name the object's size.
int64_t offsetOf(const Site& site, llvm::StringRef name = {});

class Heap : Part {
public:
  Heap(Shared& shared, Walk& walk, Library& library) : Part(shared), walk(walk), library(library) {}

  void startPass();
  /// Once the types have settled: looks for words, after the first, that are the same in all the items of a shape, as
  /// the size is in a list of characters. If it finds any, another pass will leave them out of memory.
  bool findConstantItemWords();
  /// After the last pass. Returns whether the arrays can be tracks, if they are to be.
  bool finish() { return loneObjects.settle(); }

  /// A literal `str` or `bytes`.
  Value text(llvm::StringRef bytes, Hook kind = Hook::Str);
  /// The bytes of a `str` that is known while compiling.
  std::optional<std::string> constantText(const Value& value) const;
  /// The address of that many new words.
  ir::Expr allocate(ir::Expr words, bool holdsAddresses);

  ir::FrameLayout layoutOfFrames(const Instance& generator);
  /// A frame that starts with these words.
  ir::Expr newFrame(const Instance& generator, llvm::ArrayRef<ir::Expr> words);
  ir::Expr isUnstarted(const Value& iterator);

  /// The type of the objects that are made where the walk is. `variant` tells those of one class apart.
  TypeRef siteHere(const Class& objectClass, const void* variant = nullptr);
  Value newObject(TypeRef type);
  /// Keeps the values of the type from being packed.
  void requireAddress(TypeRef type);
  /// The word of a value of the type is about to be used as a number.
  void exposeAddress(TypeRef type);
  Value copyObject(const Value& object);
  ir::Expr hasField(const Value& object, llvm::StringRef name);
  /// Stops the program if the field is not set.
  Value loadField(const Value& object, llvm::StringRef name);
  void storeField(const Value& object, llvm::StringRef name, const Value& value);
  void unsetField(const Value& object, llvm::StringRef name) { storeSetFlag(object, name, false); }
  /// Visits each field, in code that runs if it is set.
  void forEachSetField(const Value& object, llvm::function_ref<void(llvm::StringRef)> visit);

  Value newArray(const ir::Expr& length) { return newArray(siteHere(*types.arrayClass), length); }
  /// A longer array that starts with the first `used` items of this one.
  Value resizeArray(const Value& array, const ir::Expr& used, const ir::Expr& length);
  unsigned wordsOfItem(TypeRef array) const;
  Value loadItem(const Value& array, const ir::Expr& index);
  void storeItem(const Value& array, const ir::Expr& index, const Value& value);
  /// Whether all the words of the value, which must be settled, are zero as an item of the array.
  ir::Expr isBlankItem(const Value& array, const Value& value);

  /// Lets the sequences of the type be packed, if the walk is in code that runs many times.
  void noteIfNumerous(TypeRef type);
  /// A list or a long tuple of the items in the array.
  Value sequenceOf(TypeRef type, const Value& array, const Value& size);
  Value newList(llvm::ArrayRef<Value> elements);
  Value newLongTuple(TypeRef type, llvm::ArrayRef<Value> elements);

private:
  /// The words of one field, or of the items, in all objects of one shape.
  struct Area {
    std::string shape;
    llvm::StringRef field;
    bool isSetFlag = false;
    const Site* site = nullptr; ///< Of an object that may prove to be a lone one.
    bool isCount = false;       ///< Of the items of a sequence.
    std::optional<unsigned> pool = {};
  };

  bool isTrack(const Area& area) const {
    return module.hasTracks && area.site && area.site->objectClass == types.arrayClass;
  }
  /// The maker is a site or a generator.
  unsigned poolOfMaker(const void* maker) const { return pools.try_emplace(maker, pools.size()).first->second; }
  unsigned poolOf(TypeRef type) const { return poolOfMaker(&type->site()); }
  ir::Expr addressOfField(const Value& object, llvm::StringRef name) const;
  ir::Expr addressOfSetFlag(const Value& object, llvm::StringRef name) const;
  ir::Expr addressOfItem(const Value& array, const ir::Expr& index);
  ir::Expr makeInPool(TypeRef type);
  bool mayBeLone(TypeRef type) const;
  Area areaOf(const Value& object, llvm::StringRef field, bool isSetFlag = false) const;
  ir::Region regionOf(const Area& area, unsigned word);
  Value loadValue(TypeRef type, const ir::Expr& address, const Area& area);
  void storeValue(const Value& value, const ir::Expr& address, const Area& area);
  void storeSetFlag(const Value& object, llvm::StringRef name, bool isSet);
  std::optional<int64_t> constantAt(const Area& area, unsigned word) const;
  bool itemsHoldAddresses(TypeRef array) const;
  ir::Expr wordsFor(const ir::Expr& count, TypeRef array);
  Value newArray(TypeRef type, const ir::Expr& length);
  Value newSequence(TypeRef type, TypeRef arrayType, llvm::ArrayRef<Value> elements);
  void setItems(const Value& sequence, const Value& array, const Value& size);
  Value allocateObject(TypeRef type);
  void storeFirst(const Value& object, llvm::StringRef name, const Value& value);

  Walk& walk;
  Library& library;
  std::map<std::pair<std::string, unsigned>, int64_t> constantItemWords; ///< By the array's shape and the word.

  // Renewed in every pass:
  LoneObjects loneObjects{module};
  llvm::StringMap<int64_t> textAddresses;
  mutable std::map<const void*, unsigned> pools;
  std::map<std::tuple<std::string, std::string, bool, unsigned>, ir::Region> regions;
};

} // namespace nzc::frontend
