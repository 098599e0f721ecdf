#include "backends/click4/assembly/label_table.h"

namespace nzc::click4 {

LabelTable::Entry& LabelTable::find(llvm::StringRef name) {
  auto [entry, isNew] = entries.try_emplace(name);
  if (isNew)
    entry->second = {code.newLabel(), name};
  return entry->second;
}

void LabelTable::define(llvm::StringRef name) {
  Entry& entry = find(name);
  if (std::exchange(entry.isDefined, true))
    return diagnostics.error(name, "the label `" + name + "` is defined twice");
  code.bind(entry.label);
}

Label LabelTable::use(llvm::StringRef name) { return find(name).label; }

void LabelTable::skipTo(llvm::StringRef name) {
  use(name);
  code.emit(Opcode::Rjmp, {0U});
  skips.emplace_back(name, code.here());
}

void LabelTable::reportUndefined() {
  for (const auto& entry : entries)
    if (!entry.second.isDefined)
      diagnostics.error(entry.second.firstUse, "there is no label `" + entry.first() + "`",
                        "define it with `@" + entry.first() + "`");
}

Image LabelTable::finish(const std::map<unsigned, llvm::StringRef>& lines) {
  reportUndefined();
  if (diagnostics.hasErrors())
    return {};
  Image image = code.finish();
  for (auto [name, after] : skips) {
    unsigned from = image.addresses[after.id], distance = image.addresses[use(name).id] - from;
    if (distance < 1 || distance > 16)
      diagnostics.error(name, "a relative jump goes 1 to 16 nibbles forwards, and cannot reach `" + name + "`",
                        "use an absolute jump");
    image.nibbles[from - 1] = (distance - 1) & 15;
  }
  auto last = std::ranges::find_if(image.marks.rbegin(), image.marks.rend(),
                                   [](const auto& mark) { return mark.place.line && mark.address <= cartridgeSize; });
  if (image.collision && image.collision->place.line)
    diagnostics.error(lines.at(image.collision->place.line), "the code runs into the heap or the sprites here");
  else if (image.nibbles.size() > cartridgeSize && last != image.marks.rend())
    diagnostics.error(lines.at(last->place.line), "the cartridge is full here");
  return image;
}

} // namespace nzc::click4
