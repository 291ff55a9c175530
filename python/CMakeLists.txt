# The wheel holds the library alone, under the one name that PETSc loads, since it cannot hold links.
set_property(TARGET slant PROPERTY VERSION)
set_property(TARGET slant PROPERTY SOVERSION)
set_property(TARGET slant PROPERTY PUBLIC_HEADER)
install(TARGETS slant LIBRARY DESTINATION _slant COMPONENT wheel)
install(FILES slant.py DESTINATION . COMPONENT wheel)
