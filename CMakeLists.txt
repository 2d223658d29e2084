cmake_minimum_required(VERSION 3.22)
project(mallownet VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Exact inference and Bayesian networks for Mallows models with partial evidence")

option(MALLOWNET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(MALLOWNET_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${MALLOWNET_WERROR}>:-Werror>)

find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp exporters/*.cpp)
file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.cpp)
list(REMOVE_ITEM library_sources ${program_sources})

add_library(mallownet STATIC ${library_sources})
add_library(mallownet::mallownet ALIAS mallownet)
target_compile_features(mallownet PUBLIC cxx_std_20)
target_include_directories(mallownet PUBLIC include PRIVATE src)
target_link_libraries(mallownet PRIVATE Boost::headers fmt::fmt LibXml2::LibXml2 nlohmann_json::nlohmann_json
                                        TBB::tbb tomlplusplus::tomlplusplus ${CSV_LIBRARY})

if(MALLOWNET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
