# The extension module. pip builds this folder, and the C++ build never reads it.
cmake_minimum_required(VERSION 3.22)
project(mallownet_python CXX)

option(MALLOWNET_INSTALLED "Link an installed library of this same commit, instead of building it" OFF)
if(MALLOWNET_INSTALLED)
  find_package(mallownet REQUIRED)
else()
  add_subdirectory(../.. library EXCLUDE_FROM_ALL)
endif()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(_core PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${MALLOWNET_WERROR}>:-Werror>)
target_include_directories(_core PRIVATE ..)
target_link_libraries(_core PRIVATE mallownet::mallownet)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
nanobind_add_stub(stub MODULE _core OUTPUT _core.pyi PYTHON_PATH $<TARGET_FILE_DIR:_core> DEPENDS _core)

install(TARGETS _core DESTINATION mallownet)
install(FILES ${PROJECT_BINARY_DIR}/_core.pyi DESTINATION mallownet)
