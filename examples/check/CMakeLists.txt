add_executable(slant-check check.cpp)
target_link_libraries(slant-check PRIVATE slant_driver slant_problems)
install(TARGETS slant-check DESTINATION bin)
