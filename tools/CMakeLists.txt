file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp)
nzc_library(driver ${sources} USES nzc::frontend nzc::backends)

add_subdirectory(ide)

file(GLOB sources CONFIGURE_DEPENDS nzc/*.cpp)
add_executable(nzc ${sources})
nzc_configure(nzc)
target_link_libraries(nzc PRIVATE nzc::driver nzc::ide)
target_compile_definitions(nzc PRIVATE NZC_VERSION="${PROJECT_VERSION}")
# Loading the C++ library takes longer than running a small program.
target_link_options(nzc PRIVATE -static-libstdc++ -static-libgcc)
