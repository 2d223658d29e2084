find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# One test program for each folder of *_test.cpp files.
foreach(area ranking inference compile network io learn verify cli)
  file(GLOB sources CONFIGURE_DEPENDS ${area}/*.cpp)
  if(sources)
    add_executable(${area}_test ${sources})
    target_link_libraries(${area}_test PRIVATE test_main mallownet mallownet_internals)
    add_test(NAME ${area} COMMAND ${area}_test)
  endif()
endforeach()
