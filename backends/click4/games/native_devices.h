// The console's own operations, as native code.
#pragma once

#include "backends/click4/games/clock.h"
#include "backends/click4/games/native_values.h"

namespace nzc::click4 {

class NativeDevices {
public:
  NativeDevices(NativeValues& values, Clock& clock)
      : code(values.code), digits(values.digits), values(values), clock(clock) {}

  /// The start of a game that fills. R2 and R4 must be 0.
  void paintPatches();
  /// Leaves any result in R0.
  void emit(const ir::Stmt& device);
  void writeByte(DigitsRef byte);
  void exit(unsigned status);
  /// There is no font to name an error with, so the screen shows a corner of the code.
  void showFailure();

  std::optional<std::pair<ir::Place, std::string>> assemblyError;

private:
  void draw(llvm::ArrayRef<ir::Expr> operands, bool coversScreen);
  void access(llvm::ArrayRef<ir::Expr> operands, bool isPoke);
  void drawEverywhere();
  void emitAssembly(llvm::StringRef text, ir::Place place);

  Assembler& code;
  DigitArithmetic& digits;
  NativeValues& values;
  Clock& clock;
};

} // namespace nzc::click4
