# The library is static, so a program that links it needs these too. None shows in its headers.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(LibXml2)
find_dependency(TBB)
find_dependency(tomlplusplus)
include(${CMAKE_CURRENT_LIST_DIR}/plain_libraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/mallownet-targets.cmake)
