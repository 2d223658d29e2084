cmake_minimum_required(VERSION 3.22)
project(mallownet VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "Exact inference and Bayesian networks for Mallows models with partial evidence")

option(MALLOWNET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MALLOWNET_FUZZERS "Build the fuzzers; needs clang and MALLOWNET_SANITIZE" OFF)
option(MALLOWNET_SANITIZE "Build with ASan and UBSan" OFF)
option(MALLOWNET_INCREMENTAL "Compile each source by itself: a slower first build, and quicker rebuilds" OFF)
option(MALLOWNET_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${MALLOWNET_WERROR}>:-Werror>)
# g++ takes a source that is included in a joined unit for a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
if(MALLOWNET_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(tsl-robin-map REQUIRED)
include(.packaging/plain_libraries.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp exporters/*.cpp)
file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
file(GLOB binding_sources src/python/*.cpp)
list(REMOVE_ITEM library_sources ${program_sources} ${binding_sources})
include(.packaging/join_by_folder.cmake)
join_by_folder(library_sources)
join_by_folder(program_sources)

# What code inside the project sees, and its users do not.
add_library(mallownet_internals INTERFACE)
target_include_directories(mallownet_internals INTERFACE src .)
target_link_libraries(mallownet_internals INTERFACE Boost::headers fmt::fmt nlohmann_json::nlohmann_json
                                                    tsl::robin_map)

add_library(mallownet STATIC ${library_sources})
add_library(mallownet::mallownet ALIAS mallownet)
target_compile_features(mallownet PUBLIC cxx_std_20)
# So that it can go into a shared library, such as the Python module, and lose no inlining by that.
set_target_properties(mallownet PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(mallownet PRIVATE -fno-semantic-interposition)
target_include_directories(mallownet PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(mallownet PRIVATE $<BUILD_INTERFACE:mallownet_internals> fmt::fmt LibXml2::LibXml2
                                        TBB::tbb tomlplusplus::tomlplusplus mallownet::csv mallownet::utf8proc)

add_executable(mallownet_program ${program_sources})
set_target_properties(mallownet_program PROPERTIES OUTPUT_NAME mallownet)
target_compile_definitions(mallownet_program PRIVATE MALLOWNET_VERSION="${PROJECT_VERSION}")
target_link_libraries(mallownet_program PRIVATE mallownet mallownet_internals)

set(common_headers <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set>
                   <span> <sstream> <string> <vector> <fmt/format.h> <fmt/ranges.h>)

# optimise_folders(LEVEL PATTERN): the sources of the folders that match take that level, unless this is a debug build.
function(optimise_folders level pattern)
  set(sources ${library_sources} ${program_sources})
  list(FILTER sources INCLUDE REGEX "/(${pattern})/[a-z_]+\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:${level}>)
endfunction()

if(MALLOWNET_SANITIZE)
  # Instrumented code is slow to optimise, so only the folders with the inner loops are.
  optimise_folders(-O1 "src/(estimate|learn|network|plan|query|ranking|sweep)(/[a-z]+)?")
else()
  target_precompile_headers(mallownet PRIVATE ${common_headers} <boost/dynamic_bitset.hpp> <tsl/robin_map.h>)
  target_precompile_headers(mallownet_program PRIVATE ${common_headers})
  # The folders at -O1 have no inner loop, and those at -O2 run no faster at -O3. Both compile sooner.
  optimise_folders(-O1 "src/(cli(/[a-z]+)?|generate|options|results|verify)")
  optimise_folders(-O2 "src/(compile|io/problems|query|support|work)")
endif()

if(MALLOWNET_FUZZERS)
  # Only the parsers report coverage, so that the same build runs the tests at full speed.
  set(parser_sources ${library_sources})
  list(FILTER parser_sources INCLUDE REGEX "/(exporters|src/io|src/support)/")
  set_source_files_properties(${parser_sources} PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(.packaging/install.cmake)
endif()

if(MALLOWNET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
