cmake_minimum_required(VERSION 3.18)
project(worker C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
add_compile_options(-Wall -Wextra)

option(LEAK_SANITIZER "Fail on exit if memory was leaked" OFF)
if(LEAK_SANITIZER)
  add_link_options(-fsanitize=leak)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rhumb REQUIRED IMPORTED_TARGET rhumb>=1.0)

add_library(host STATIC column.cpp host.cpp)
target_include_directories(host PUBLIC .)
target_link_libraries(host PUBLIC PkgConfig::rhumb Threads::Threads)

add_executable(worker main.cpp aggregate.cpp area.cpp join.cpp scalar.cpp)
target_link_libraries(worker host)

# The tests need a second GEOS to stand for a host's own. `make worker-test` fetches one.
set(HOST_GEOS "" CACHE PATH "The prefix of a static GEOS of another version than rhumb's")
if(HOST_GEOS)
  enable_testing()
  add_subdirectory(tests)
endif()
