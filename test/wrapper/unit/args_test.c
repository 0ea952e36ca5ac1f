/* Unit tests of the rewriting of a wrapper's arguments. */
#include "wrapper/args.h"
#include "wrapper/response.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define PASS(option) "-Xclang=-mllvm -Xclang=" option
#define QUIET(flags) "--start-no-unused-arguments " flags " --end-no-unused-arguments"
#define COMPILE(mode)                                                                             \
  QUIET("-specs=/p/lib/vptrsan.specs -fplugin=/p/lib/VptrSanitizerVersion.so "                    \
        "-fplugin=/p/lib/VptrSanitizer.so -fplugin=/p/lib/VptrSanitizerFrontend.so "              \
        "-fpass-plugin=/p/lib/VptrSanitizer.so -fno-discard-value-names "                         \
        "-fno-omit-frame-pointer -Wno-pass-failed -D__SANITIZE_VPTR__ -idirafter/p/include " mode \
        " -Xclang=-fdepfile-entry=/p/lib/VptrSanitizer.so"                                        \
        " -Xclang=-fdepfile-entry=/p/lib/VptrSanitizerFrontend.so")
#define FULL COMPILE("-Xclang=-fsanitize-address-use-after-scope")
#define OBJECTS COMPILE(PASS("-vptrsan-mode=objects"))
#define LINK(heap, heap_hooks)                                                             \
  QUIET("-Wl,--push-state,--no-as-needed,-Bdynamic " heap "-Wl,/p/lib/libvptrsan_core.so " \
        "-Wl,--pop-state -Wl,-rpath=/p/lib -Wl,--wrap=__sanitizer_set_death_callback,"     \
        "--wrap=__sanitizer_set_report_fd,--wrap=__sanitizer_set_report_path" heap_hooks)
#define CORE LINK("", "")
#define WITH_HEAP(thrower)                                                                        \
  LINK("-Wl,/p/lib/libvptrsan_heap.so ", " -Wl,--wrap=__sanitizer_install_malloc_and_free_hooks," \
                                         "--wrap=__sanitizer_acquire_crash_state" thrower " -fno-sanitize=leak")
#define RUNTIME WITH_HEAP(" -Wl,--undefined=_ZSt17__throw_bad_allocv")
#define LIBRARY_RUNTIME WITH_HEAP("")

/* Returns the new command, or "error: " and the reason, until the next call. */
static const char *rewrite_for(struct toolchain toolchain, const char *command) {
  static char text[4096];
  struct list in = {0}, out = {0};
  response_split(command, &in);
  bool is_query;
  char *error = args_rewrite(&toolchain, &in, &out, &is_query);
  text[0] = '\0';
  if (error) snprintf(text, sizeof text, "error: %s", error);
  for (size_t i = 0; i < out.count; i++) {
    size_t used = strlen(text);
    snprintf(text + used, sizeof text - used, "%s%s", i ? " " : "", out.items[i]);
  }
  free(error);
  list_free(&in);
  list_free(&out);
  return text;
}

static const char *rewrite(const char *command) {
  return rewrite_for((struct toolchain){"/p", 19}, command);
}

#define EXPECT(command, result) assert_string_equal(rewrite(command), result)
#define EXPECT_PART(command, part) assert_non_null(strstr(rewrite(command), part))
#define EXPECT_UNCHANGED(command) EXPECT(command, command)
#define EXPECT_COMPILE(command) EXPECT(command, FULL " " command)
#define EXPECT_LINK(command) EXPECT(command, command " " RUNTIME)
#define EXPECT_SHARED(command) EXPECT(command, command " " LIBRARY_RUNTIME)
#define EXPECT_BOTH(command) EXPECT(command, FULL " " command " " RUNTIME)
#define TEST(name) static void name(__attribute__((unused)) void **state)

TEST(probes_pass_through) {
  EXPECT_UNCHANGED("");
  EXPECT_UNCHANGED("-v");
  EXPECT_UNCHANGED("--version a.c");
  EXPECT_UNCHANGED("-static -print-file-name=libc.a -lm");
  EXPECT_UNCHANGED("-O2 -o out -I include -MF a.c");
  EXPECT_UNCHANGED("-cc1 a.c");
  EXPECT_UNCHANGED("a.c -o");
  EXPECT("-fvptrsan=objects -dumpversion", "-dumpversion");
}

TEST(early_stops_get_no_runtime) {
  EXPECT_COMPILE("-c a.c -o a.o");
  EXPECT_COMPILE("-S a.cpp");
  EXPECT_COMPILE("-M a.c");
  EXPECT_COMPILE("-MM a.c");
  EXPECT_COMPILE("-fsyntax-only a.cc -lm");
  EXPECT_COMPILE("-c -static a.S");
  EXPECT_COMPILE("-r a.c");
  EXPECT_UNCHANGED("-r a.o b.o");
  EXPECT_UNCHANGED("-nostdlib -Wl,-r a.o");
  EXPECT_UNCHANGED("-c a.s");
  EXPECT_UNCHANGED("-c -x assembler a.c");
}

TEST(headers_are_not_linked) {
  EXPECT_COMPILE("a.hpp -o a.pch");
  EXPECT_COMPILE("-x c++-header a.cxx -o a.pch");
  EXPECT_COMPILE("-xc-header a");
  EXPECT_BOTH("-x c a.h");
  EXPECT_BOTH("-x c-header a.h -x none b.o");
}

TEST(links_get_the_runtime) {
  EXPECT_BOTH("a.c");
  EXPECT_BOTH("-v -MD -x c++ -");
  EXPECT_SHARED("-shared a.o libb.so.1 -o liba.so");
  EXPECT_LINK("-lmain");
  EXPECT_SHARED("-shared -Wl,--whole-archive,liba.a,--no-whole-archive");
  EXPECT_LINK("-static-libstdc++ a.o");
  EXPECT("-- a.o -c", "a.o ./-c " RUNTIME);
}

TEST(values_are_not_options) {
  EXPECT_LINK("a.o -Xlinker -E -o -c");
  EXPECT_LINK("a.o -o -fvptrsan=x");
  EXPECT_BOTH("a.c -MT -static -Xclang -fsanitize=address");
}

TEST(runtime_precedes_system_libraries) {
  EXPECT("a.o -lown -lstdc++ -lm -lc", "a.o -lown " RUNTIME " -lstdc++ -lm -lc");
  EXPECT("a.o -lcurl -l c++abi", "a.o -lcurl " RUNTIME " -l c++abi");
}

#define EXPECT_RUNTIME_BEFORE(library) EXPECT("a.o " library, "a.o " RUNTIME " " library)

TEST(runtime_precedes_allocators) {
  EXPECT_RUNTIME_BEFORE("-ljemalloc_pic -lm");
  EXPECT_RUNTIME_BEFORE("-l tcmalloc_minimal");
  EXPECT_RUNTIME_BEFORE("-l:libmimalloc.a");
  EXPECT_RUNTIME_BEFORE("/opt/lib/libjemalloc.a");
  EXPECT_RUNTIME_BEFORE("-Wl,-Bstatic,-ljemalloc,-Bdynamic");
  EXPECT_RUNTIME_BEFORE("-Xlinker libtbbmalloc_proxy.so");
  EXPECT_LINK("libjemalloc/test.o");
}

TEST(runtime_precedes_libfuzzers_static_cxx_library) {
  EXPECT("-fsanitize=undefined,fuzzer -static-libstdc++ a.o",
         "-fsanitize=undefined,fuzzer -static-libstdc++ a.o " RUNTIME
         " -nostdlib++ -Wl,--push-state,-Bstatic,-lstdc++,--pop-state");
  EXPECT_PART("-fsanitize=fuzzer -static-libstdc++ -stdlib=libc++ a.o", "-Bstatic,-lc++,");
  EXPECT_COMPILE("-fsanitize=fuzzer -static-libstdc++ -c a.c");
  EXPECT_LINK("-fsanitize=fuzzer a.o");
  EXPECT_LINK("-fsanitize=fuzzer-no-link -static-libstdc++ a.o");
  EXPECT_LINK("-fsanitize=fuzzer -fno-sanitize=all -static-libstdc++ a.o");
  EXPECT_SHARED("-fsanitize=fuzzer -shared -static-libstdc++ a.o");
  EXPECT_LINK("-fsanitize=fuzzer -nostdlib++ -static-libstdc++ a.o");
  EXPECT("-fsanitize=fuzzer,address a.o", "-fsanitize=fuzzer,address a.o " CORE);
}

TEST(our_flags_become_plugin_options) {
  EXPECT("-fvptrsan=full -c a.c -fvptrsan=objects", OBJECTS " -c a.c");
  EXPECT("-fvptrsan=objects -c a.c -fvptrsan=full", FULL " -c a.c");
  EXPECT("-fvptrsan=objects -fvptrsan-bypass-pools a.o", "a.o " RUNTIME);
  const char *both = PASS("-vptrsan-check-members") " -fplugin-arg-vptrsan-casts";
  EXPECT_PART("-fvptrsan-check=casts,members a.c", both);
  EXPECT_PART("-fvptrsan-check=members -fvptrsan-check=casts a.c", both);
  EXPECT_PART("-fvptrsan-check=casts a.c", "-scope -fplugin-arg-vptrsan-casts");
  EXPECT_PART("-fvptrsan-bypass-pools a.c", PASS("-vptrsan-bypass-pools"));
  EXPECT_PART("-fvptrsan-ignorelist=/dev/null -fvptrsan-ignorelist=/dev/./null a.c",
              PASS("-vptrsan-ignorelist=/dev/null") " " PASS("-vptrsan-ignorelist=/dev/./null"));
}

TEST(asan_compat_defines_the_macro_once) {
  const char *command = "-fvptrsan-asan-compat a.c";
  EXPECT_PART(command, PASS("-vptrsan-asan-compat") " " PASS("-asan-globals=0"));
  EXPECT_PART(command, "-fsanitize=kernel-address -D__SANITIZE_ADDRESS__");
  assert_null(strstr(rewrite_for((struct toolchain){"/p", 22}, command), "__SANITIZE_ADDRESS__"));
}

TEST(another_sanitizer_owns_the_heap) {
  EXPECT("-fsanitize=undefined,address a.c", OBJECTS " -fsanitize=undefined,address a.c " CORE);
  EXPECT_LINK("-fsanitize=leak,thread -fno-sanitize=thread a.o");
  EXPECT("a.o -lc -fsanitize=leak", "a.o " RUNTIME " -lc -fsanitize=leak -fno-sanitize=leak");
  EXPECT_BOTH("-fsanitize=memory -fno-sanitize=vptr,memory a.c");
  EXPECT_BOTH("-fsanitize=hwaddress -fno-sanitize=all a.c");
  EXPECT_BOTH("-fsanitize=undefined -fsanitize-recover=address a.c");
}

TEST(printed_flags_leave_out_the_rest) {
  EXPECT("-fvptrsan-print=compile", FULL);
  EXPECT("-fvptrsan-print=link -O2 -lc", LIBRARY_RUNTIME);
  EXPECT("-fvptrsan-print=link -static-libstdc++", RUNTIME);
  EXPECT("-fsanitize=thread -E -fvptrsan-print=compile a.c", OBJECTS);
  EXPECT("-fsanitize=thread -fvptrsan-print=link", CORE);
}

TEST(afl_runtime_stays_out_of_libraries) {
  EXPECT("-fvptrsan-afl -shared a.o", "-shared a.o " LIBRARY_RUNTIME " -fno-sanitize=fuzzer,fuzzer-no-link");
  EXPECT("-fvptrsan-afl --version", "--version");
}

TEST(refusals_name_the_cause) {
  EXPECT_PART("-fvptrsan", "error: unknown flag '-fvptrsan'; the valid ones are");
  EXPECT_PART("-fvptrsan=fast", "error: unknown mode 'fast'");
  EXPECT_PART("-fvptrsan=", "error: unknown mode ''");
  EXPECT_PART("-fvptrsan-check=members,cast", "error: unknown check 'cast'");
  EXPECT_PART("-fvptrsan-check=members,", "error: unknown check ''");
  EXPECT_PART("-fvptrsan-ignorelist=", "error: -fvptrsan-ignorelist= needs a file name");
  EXPECT_PART("-static a.o", "error: -static is not supported");
  EXPECT_PART("-static-pie a.c", "error: -static-pie is not supported");
  EXPECT_PART("-fvptrsan=full -fsanitize=thread -c a.c", "error: -fvptrsan=full cannot be combined with -fsanitize=thread");
  EXPECT_PART("-fvptrsan-asan-compat -fsanitize=address a.c", "error: -fvptrsan-asan-compat cannot");
  EXPECT_PART("-fvptrsan-bypass-pools -fsanitize=address a.c", "error: -fvptrsan-bypass-pools cannot");
  assert_non_null(strstr(rewrite_for((struct toolchain){"/a:b", 19}, "a.o"), "colon or semicolon in '/a:b'"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(probes_pass_through),
      cmocka_unit_test(early_stops_get_no_runtime),
      cmocka_unit_test(headers_are_not_linked),
      cmocka_unit_test(links_get_the_runtime),
      cmocka_unit_test(values_are_not_options),
      cmocka_unit_test(runtime_precedes_system_libraries),
      cmocka_unit_test(runtime_precedes_allocators),
      cmocka_unit_test(runtime_precedes_libfuzzers_static_cxx_library),
      cmocka_unit_test(our_flags_become_plugin_options),
      cmocka_unit_test(asan_compat_defines_the_macro_once),
      cmocka_unit_test(another_sanitizer_owns_the_heap),
      cmocka_unit_test(printed_flags_leave_out_the_rest),
      cmocka_unit_test(afl_runtime_stays_out_of_libraries),
      cmocka_unit_test(refusals_name_the_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
