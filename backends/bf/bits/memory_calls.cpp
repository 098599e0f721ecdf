#include "backends/bf/bits/memory_calls.h"

#include "ir/builder.h"
#include "ir/passes/passes.h"

namespace nzc::bf::bits {
namespace {

using ir::Expr;
using ir::Op;

/// Each lane makes every operation longer, and the data is written a plane at a time.
constexpr unsigned mostLanesOfTracks = 40;
constexpr size_t mostData = 256;

struct Servers {
  ir::FunctionId load, store;
};

void declareDevices(ir::Module& module) {
  using enum ir::DeviceOperand;
  using enum ir::DeviceEffect;
  module.deviceOperations = {{device::access.str(), {Word, Word, Word}, 1, Writes},
                             {device::stepUp.str(), {}, 0, Writes},
                             {device::stepDown.str(), {}, 0, Writes},
                             {device::take.str(), {Word}, 1, Reads},
                             {device::put.str(), {Word, Word}, 0, Writes}};
}

/// Turns the loads and stores of the first `callers` functions into calls. Arguments left over are 0 for a load and 1
/// for a store, and a store's call names no result, as it leaves that lane empty.
void callForMemory(ir::Module& module, size_t callers, llvm::function_ref<Servers(ir::Region)> serversOf) {
  for (size_t id = 0; id < callers; ++id) {
    ir::Function& function = module.functions[id];
    ir::hoistNodes(
        module, function, [](const Expr& node) { return node.op == Op::Load; },
        [&](ir::Builder& code, Expr node) -> Expr {
          ir::FunctionId load = serversOf(node.immediate).load;
          node.operands.resize(module.functions[load].parameters, 0);
          return code.call(load, std::move(node.operands))[0];
        });
    ir::forEachStmt(function.body, [&](ir::Stmt& stmt) {
      if (stmt.op != Op::Store)
        return;
      stmt.op = Op::Call;
      stmt.immediate = serversOf(stmt.immediate).store;
      stmt.operands.resize(module.functions[stmt.immediate].parameters, 1);
    });
    ir::buildTrees(function);
  }
}

/// All that each region ever holds.
std::map<ir::Region, ir::Range> findStoredValues(const ir::Module& module) {
  std::map<ir::Region, ir::Range> stored;
  auto note = [&](ir::Region region, ir::Range values) {
    ir::Range& all = stored.try_emplace(region, ir::Range{0, 1}).first->second;
    all = join(all, meet(values, module.word()));
  };
  for (const ir::Function& function : module.functions) {
    ir::forEachStmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.op == Op::Store)
        note(stmt.immediate, stmt.operands[1].range);
    });
    ir::forEachExpr(function.body, [&](const Expr& node) {
      if (node.op == Op::Load)
        note(node.immediate, {0, 1});
    });
  }
  if (stored.contains(ir::textRegion))
    for (int64_t word : module.data)
      note(ir::textRegion, ir::Range::exactly(word));
  return stored;
}

class Walk {
public:
  explicit Walk(ir::Module& module) : module(module), seek(module.addFunction("memory", 1, 0)) { buildSeek(); }

  /// For a region with so many tracks, from the one of that index on.
  Servers serve(size_t firstTrack, int tracks, ir::Range values) {
    Servers servers{module.addFunction("memory", 1, 1), module.addFunction("memory", 2, 0)};
    ir::Builder loading(module, module.functions[servers.load]), storing(module, module.functions[servers.store]);
    reach(loading, firstTrack, tracks, [&](int64_t track) {
      loading.returnValues({{Op::Local, loading.useDevice(device::take, {track})[0].id, values}});
    });
    reach(storing, firstTrack, tracks, [&](int64_t track) {
      storing.useDevice(device::put, {track, {Op::Local, 1, values}});
      storing.returnValues({});
    });
    return servers;
  }

private:
  Expr asAddress(Expr value) const {
    value.range = module.addresses();
    return value;
  }

  /// Walks to the address, and there writes `visit`, which must return.
  void reach(ir::Builder& code, size_t firstTrack, int tracks, llvm::function_ref<void(int64_t track)> visit) const {
    Expr address = asAddress(ir::Variable{0});
    for (int track = tracks - 1; track > 0; --track)
      code.when(!less(address, track * ir::wordsInTextTrack), [&] {
        code.call(seek, {asAddress(address + -track * ir::wordsInTextTrack)});
        visit(int64_t(firstTrack) + track);
      });
    code.call(seek, {address});
    visit(int64_t(firstTrack));
  }

  void buildSeek() {
    ir::Builder code(module, module.functions[seek]);
    Expr position = asAddress({Op::Global, module.globals++});
    ir::Variable distance = code.let(asAddress(ir::Variable{0}) - position);
    auto walk = [&](llvm::StringRef step) {
      code.loopWhile(distance, [&] {
        code.useDevice(step);
        code.set(distance, asAddress(Expr(Op::Local, distance.id, {1, module.addresses().high}) - 1));
        code.setGlobal(position.immediate, asAddress(position + (step == device::stepUp ? 1 : -1)));
      });
    };
    code.when(less(distance, 0), [&] {
      code.set(distance, asAddress(0 - distance));
      walk(device::stepDown);
    });
    walk(device::stepUp);
    code.returnValues({});
  }

  ir::Module& module;
  ir::FunctionId seek;
};

} // namespace

void sendCourierForMemory(ir::Module& module) {
  declareDevices(module);
  ir::FunctionId access = module.addFunction("memory", 3, 1);
  callForMemory(module, access, [&](ir::Region) { return Servers{access, access}; });
  ir::Builder code(module, module.functions[access]);
  code.returnValues({code.useDevice(device::access, {ir::Variable{0}, ir::Variable{1}, ir::Variable{2}})[0]});
}

std::optional<std::vector<Track>> walkForMemory(ir::Module& module, int textTracks) {
  std::map<ir::Region, ir::Range> stored = findStoredValues(module);
  if (stored.contains(ir::anyRegion) || (stored.contains(ir::textRegion) && module.data.size() >= mostData))
    return {};
  if (!stored.contains(ir::textRegion))
    module.data.clear();
  // This memory has no end of its own: an interpreter's tape gives out long before the addresses do.
  for (ir::Function& function : module.functions) {
    ir::forEachExpr(function.body, [](Expr& node) {
      if (node.op == Op::Lt && node.operands[1].op == Op::HeapEnd && !node.canTrap())
        node = 1;
    });
    ir::simplifyControl(function);
  }
  declareDevices(module);
  size_t callers = module.functions.size();
  Walk walk(module);
  std::vector<Track> tracks;
  std::map<ir::Region, Servers> servers;
  for (auto [region, values] : stored) {
    int count = region == ir::textRegion ? textTracks : 1;
    servers[region] = walk.serve(tracks.size(), count, values);
    for (int track = 0; track < count; ++track)
      tracks.emplace_back(values, tracks.empty() ? 0 : tracks.back().endLane());
    if (tracks.back().endLane() > mostLanesOfTracks)
      return {};
  }
  callForMemory(module, callers, [&](ir::Region region) { return servers.at(region); });
  return tracks;
}

} // namespace nzc::bf::bits
