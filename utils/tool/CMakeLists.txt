add_compile_options(${system_root})
add_link_options(${system_root})

add_library(tool_records STATIC records.c records_version_1.c)
target_include_directories(tool_records PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(tool_records PUBLIC utils_common)

# The tool compiles some of the runtime's files, so that it draws layouts just as reports do.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
add_executable(vptrsan-tool
  bugs.c catalog.c compile_commands.c core_file.c describe.c growth.c heap_text.c html.c inspect.c layouts.c log.c main.c
  massif.c options.c paths.c preload.c print.c procfs.c program.c run.c sarif.c scan.c structs.c
  summary.c target.c
  ${runtime}/base/bytes.c ${runtime}/base/text.c ${runtime}/objects/layout.c
  ${runtime}/objects/shared_structs.c)
set_target_properties(vptrsan-tool PROPERTIES OUTPUT_NAME vptrsan)
target_include_directories(vptrsan-tool PRIVATE ${runtime})
target_compile_definitions(vptrsan-tool PRIVATE TOOL_VERSION="${PROJECT_VERSION}"
  TOOL_LLVM_BIN="${VPTRSAN_LLVM_PREFIX}/bin" TOOL_LLVM=${VPTRSAN_LLVM})
target_link_libraries(vptrsan-tool PRIVATE tool_records wrapper_logic elf jansson)
install(TARGETS vptrsan-tool DESTINATION bin)

configure_file(../gdb/vptrsan-gdb.py ${PROJECT_BINARY_DIR}/share/vptrsan/vptrsan-gdb.py COPYONLY)
install(FILES ../gdb/vptrsan-gdb.py DESTINATION share/vptrsan)
