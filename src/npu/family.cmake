list(APPEND library_folders aie)
list(APPEND library_dependencies m)
