// A string function that runs from a member array into the next member is reported, also in C.
// RUN: %vptrsan_cc -w -g -O0 %s -o %t && %t > %t.out 2>&1; FileCheck %s < %t.out
// RUN: %vptrsan_cc -w -g -O2 %s -o %t && %t > %t.out 2>&1; FileCheck %s < %t.out
// RUN: %vptrsan_cxx -xc++ -w -g -O2 %s -o %t && %t > %t.out 2>&1; FileCheck %s --check-prefixes=CHECK,CXX < %t.out
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#ifdef __cplusplus
#include <array>
#include <sstream>
#endif

const char *__asan_default_options(void) __asm__("__asan_default_options");
const char *__asan_default_options(void) { return "halt_on_error=0"; }

typedef struct {
  char name[8], title[24];
  wchar_t wide[4], wider[8];
  char aliases[2][8];
  char guard[16];
  char text[4];
} account;

static const char *volatile fits = "1234567", *volatile too_long = "12345678";
static volatile size_t sink, nine = 9;

int main(void) {
  account *a = (account *)calloc(1, sizeof *a + 16);
  FILE *empty = fopen("/dev/null", "r+");
  strcpy(a->name, fits);
  strncpy(a->name, too_long, sizeof a->name);
  sink = strlen(a->name); /* The next member supplies the terminator. */
  snprintf(a->name, nine + 9, "%s", fits);
  strcpy(a->aliases[0], too_long);
  strcpy(a->text, too_long);
  memset(a->name, 'x', nine);
  fprintf(empty, "%.8s %p", a->name, a->name);
  sink = !fgets(a->name, 20, empty) + snprintf(a->name + 8, nine - 9, "x");
  // None of these reaches the conversion that would have ended the string.
  int number = 0;
  sink = sscanf("7", "%*c%n%s", &number, a->name) + sscanf("7", "%d %s", &number, a->name);
  const struct tm day = {0};
  sink = strftime(a->name, nine - 1, "xxxxxxx%Y", &day);
  sink = sscanf(too_long, "%7s", a->name);
  fputs("valid calls done\n", stderr);
  // CHECK-NOT: ERROR
  // CHECK: valid calls done

  strcpy(a->name, too_long);
  // CHECK: ERROR: VptrSanitizer: intra-object-overflow
  // CHECK: WRITE of size 9
  // CHECK: Write access by strcpy outside a member array. The string runs past account::name, which has 8 elements. The access lands in account::title.
  // CHECK: #0 {{.*}} in main {{.*}}strings.c:[[@LINE-4]]
  a->name[4] = 0;
  strcat(a->name, fits);
  // CHECK: Write access by strcat
  sprintf(&a->name[nine - 2], "%zu", sink);
  // CHECK: Write access by sprintf
  snprintf(a->name, nine + 9, "%s!", fits);
  // CHECK: Write access by snprintf
  strncpy(a->name, fits, nine);
  // CHECK: Write access by strncpy
  wcscpy(a->wide, L"four");
  // CHECK: Write access by wcscpy {{.*}} account::wider.
  strcpy(a->aliases[nine - 8], too_long);
  // CHECK: Write access by strcpy {{.*}} account::guard.
  sink = sscanf("7 12345678", "%d %s", &number, a->name);
  // CHECK: Write access by sscanf
  sink = sscanf(too_long, "%8[0-9]", a->name);
  // CHECK: Write access by sscanf
  sink = strftime(a->name, nine, "%Y%Y", &day);
  // CHECK: Write access by strftime
  inet_ntop(AF_INET, "abcd", a->name, INET_ADDRSTRLEN);
  // CHECK: Write access by inet_ntop
  struct {
    account users[2], spare;
  } room;
  snprintf(room.users[nine - 8].name, sizeof room.users->name, "%s", fits);
  snprintf(room.users[nine - 7].name, sizeof room.users->name, "%s", fits);
  // CHECK: Index 2 is outside {{.*}}users
  // CHECK: #0 {{.*}} in main {{.*}}strings.c:[[@LINE-2]]
  memset(a->name, 'x', nine);
  sink = strlen(a->name);
  // CHECK: Read access by strlen
  fprintf(empty, "%zu %s", sink, a->name);
  // CHECK: Read access by fprintf
#ifdef __cplusplus
  sink = std::string(a->name).size();
  // CXX: Read access by basic_string
  std::ostringstream out;
  out << a->name;
  // CXX: Read access by operator<<
  struct Login {
    std::array<char, 8> user;
    int rights;
  } login;
  strcpy(login.user.data(), fits);
  strcpy(login.user.data(), too_long);
  // CXX: Write access by strcpy {{.*}} Login::rights.
#endif
  // CHECK-NOT: ERROR
  fclose(empty);
  free(a);
}
