// The server loads this. Each build names its function otherwise, and has it at another line.
#include <cstdlib>
#include <thread>

#if BUILD == 1
static void first_build() { *static_cast<volatile char *>(malloc(111)) = 1; }
extern "C" void on_tick() { std::thread(first_build).join(); }
#else
static void second_build() { *static_cast<volatile char *>(malloc(222)) = 1; }
extern "C" void on_tick() { std::thread(second_build).join(); }
#endif
