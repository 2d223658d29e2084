find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)

# One test program for each folder of *_test.cpp files.
foreach(area ranking inference compile network io learn verify cli)
  file(GLOB sources CONFIGURE_DEPENDS ${area}/*.cpp)
  if(sources)
    add_executable(${area}_test ${sources})
    target_include_directories(${area}_test PRIVATE . ../src)
    target_link_libraries(${area}_test PRIVATE test_main mallownet fmt::fmt)
    add_test(NAME ${area} COMMAND ${area}_test)
  endif()
endforeach()
