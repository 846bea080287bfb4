add_executable(contract contract.cpp)
target_link_libraries(contract host)
add_test(NAME contract COMMAND contract ${CMAKE_CURRENT_SOURCE_DIR}/../../../conformance/vectors/serialized.jsonl)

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

add_executable(archive archive.c)
target_include_directories(archive PRIVATE ${rhumb_INCLUDE_DIRS})
list(TRANSFORM rhumb_STATIC_LDFLAGS REPLACE "^-lrhumb$" "-l:librhumb.a")
target_link_libraries(archive ${rhumb_STATIC_LDFLAGS})
add_test(NAME archive COMMAND archive)
