# Tests the installed library, as a user's build finds it. `make worker-test` runs this.
cmake_minimum_required(VERSION 3.18)
project(tests C CXX)
enable_testing()

set(HOST_GEOS "" CACHE PATH "The prefix of a static GEOS of another version than rhumb's")
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
add_compile_options(-Wall -Wextra)
add_link_options(-fsanitize=leak)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(rhumb REQUIRED IMPORTED_TARGET rhumb>=1.1)

add_library(host STATIC column.cpp host.cpp)
target_link_libraries(host PUBLIC PkgConfig::rhumb Threads::Threads)

add_executable(contract contract.cpp)
target_link_libraries(contract host)
add_test(NAME contract COMMAND contract ${CMAKE_CURRENT_SOURCE_DIR}/../../conformance/vectors/serialized.jsonl)

add_executable(loader loader.c)
target_include_directories(loader PRIVATE ${rhumb_INCLUDE_DIRS})
target_link_libraries(loader ${CMAKE_DL_LIBS})
add_test(NAME dlopen COMMAND loader ${rhumb_LINK_LIBRARIES})

add_test(NAME symbols COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh ${rhumb_LINK_LIBRARIES} ${rhumb_INCLUDE_DIRS}/rhumb.h)

# The same host is linked twice. The second shows that the flag is what keeps the two GEOS apart.
add_library(own_geos OBJECT own_geos.cpp)
target_include_directories(own_geos SYSTEM PRIVATE ${HOST_GEOS}/include)
target_link_libraries(own_geos PUBLIC host)
foreach(program geos_hidden geos_exposed)
  add_executable(${program})
  target_link_libraries(${program} own_geos ${HOST_GEOS}/lib/libgeos_c.a ${HOST_GEOS}/lib/libgeos.a)
  target_link_options(${program} PRIVATE -rdynamic)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
target_link_options(geos_hidden PRIVATE -Wl,--exclude-libs,libgeos.a:libgeos_c.a)
set_tests_properties(geos_exposed PROPERTIES PASS_REGULAR_EXPRESSION "rhumb was built for GEOS .* but loaded 3\\.7")

add_executable(example_shared ../../examples/worker/area.c)
target_link_libraries(example_shared PkgConfig::rhumb)

add_executable(example_archive ../../examples/worker/area.c)
target_include_directories(example_archive PRIVATE ${rhumb_INCLUDE_DIRS})
list(TRANSFORM rhumb_STATIC_LDFLAGS REPLACE "^-lrhumb$" "-l:librhumb.a")
target_link_libraries(example_archive ${rhumb_STATIC_LDFLAGS})

foreach(program example_shared example_archive)
  add_test(NAME ${program} COMMAND ${program})
  set_tests_properties(${program} PROPERTIES PASS_REGULAR_EXPRESSION "^4\n$")
endforeach()
