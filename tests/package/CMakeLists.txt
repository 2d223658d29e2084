cmake_minimum_required(VERSION 3.22)
project(outside CXX)

find_package(mallownet 0.1 REQUIRED)
add_executable(outside outside.cpp)
target_link_libraries(outside PRIVATE mallownet::mallownet)
