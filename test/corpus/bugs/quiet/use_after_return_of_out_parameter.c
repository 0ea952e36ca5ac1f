// KIND: stack-use-after-return
// The function ignores an out-parameter, whose address an asynchronous request keeps.
static int *pending;
__attribute__((noinline)) static void start_request(int *status) { pending = status; }
__attribute__((noinline)) static void fire_and_forget(void) {
  int status;
  start_request(&status);
}
int main(void) {
  fire_and_forget();
  *pending = 200; // FAULT
  return 0;
}
