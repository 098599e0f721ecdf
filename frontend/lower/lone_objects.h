// Keeps the fields of an object in globals, if it is the only one that its site ever makes.
//
// Most lists and dicts of a program are such, and an item then costs one trip to memory, not three. While lowering,
// each site's words have regions of their own. Afterwards those become globals, or join the region of their shape.
#pragma once

#include "frontend/types.h"
#include "ir/builder.h"

#include <llvm/ADT/MapVector.h>

namespace nzc::frontend {

class LoneObjects {
public:
  explicit LoneObjects(ir::Module& module) : module(module) {}

  void startPass();
  /// The site's part of a region that all objects of its shape share.
  ir::Region partOf(ir::Region shared, const Site& site);
  /// Marks the place in the code where an object is made.
  void noteMade(ir::Builder& code, const Site& site) { code.store(0, 0, partOf(madeRegion, site)); }
  /// After the last pass. The parts of an array stay, as its track. Returns whether none of those is made twice.
  bool settle();

private:
  /// What the marks' regions are parts of. No field is in it.
  static constexpr ir::Region madeRegion = ir::anyRegion;

  struct Part {
    const Site* site;
    ir::Region shared;
    std::optional<unsigned> global = {};
  };

  struct Use {
    unsigned made = 0;
    double accesses = 0;
  };
  using Uses = llvm::MapVector<const Site*, Use>;

  Uses findUses() const;

  ir::Module& module;
  std::map<ir::Region, Part> parts;
  std::map<std::pair<const Site*, ir::Region>, ir::Region> regions;
};

} // namespace nzc::frontend
