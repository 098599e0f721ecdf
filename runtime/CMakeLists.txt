file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
nzc_library(runtime ${sources} USES nzc::ir Boost::boost ${ASMJIT} ${GIFLIB} ${LODEPNG})
