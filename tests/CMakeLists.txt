find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(test_main PUBLIC $<$<CONFIG:Release>:-O1>)  # Tests take longer to build than to run.

# One test program for each folder of *_test.cpp files. Cases in the suite "long" take minutes under sanitizers.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_DUPLICATES areas)
foreach(area ${areas})
  file(GLOB sources CONFIGURE_DEPENDS ${area}/*.cpp)
  join_by_folder(sources)
  add_executable(${area}_test ${sources})
  target_link_libraries(${area}_test PRIVATE test_main mallownet mallownet_internals)
  add_test(NAME ${area} COMMAND ${area}_test $<$<BOOL:${MALLOWNET_SANITIZE}>:--test-suite-exclude=long>)
endforeach()

target_compile_definitions(verify_test PRIVATE
                           MALLOWNET_WEKA_DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/verify/Marginals.java")

add_dependencies(cli_test mallownet_program)
target_compile_definitions(cli_test PRIVATE MALLOWNET_PROGRAM_FOLDER="$<TARGET_FILE_DIR:mallownet_program>"
                                            MALLOWNET_SAMPLES="${PROJECT_SOURCE_DIR}/samples"
                                            MALLOWNET_RELEASED="${CMAKE_CURRENT_SOURCE_DIR}/released"
                                            $<$<BOOL:${MALLOWNET_SANITIZE}>:MALLOWNET_SANITIZED>)

# One program for each benchmarks/*_benchmark.cpp. The target `benchmarks` builds them all.
find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_custom_target(benchmarks)
  file(GLOB sources CONFIGURE_DEPENDS benchmarks/*_benchmark.cpp)
  foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE mallownet mallownet_internals benchmark::benchmark_main)
    add_dependencies(benchmarks ${name})
  endforeach()
  add_dependencies(commands_benchmark mallownet_program)
  target_compile_definitions(commands_benchmark PRIVATE MALLOWNET_PROGRAM="$<TARGET_FILE:mallownet_program>"
                             MALLOWNET_PYTHON_CALLS="${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/python_calls.py")
endif()

if(MALLOWNET_FUZZERS)
  add_executable(fuzzer fuzz/fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE mallownet mallownet_internals)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
