include(CMakeFindDependencyMacro)
enable_language(C) # LLVM's package tests the C compiler.
find_dependency(Boost)
find_dependency(LLVM CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/nzcTargets.cmake)
