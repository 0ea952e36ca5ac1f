// A coroutine type for generated programs, with as much of <coroutine> as the compiler needs.
#pragma once
#include "prelude.h"

#ifdef STANDARD_LIBRARY
#include <coroutine>
#else
namespace std {
template <class Result> struct coroutine_traits {
  using promise_type = typename Result::promise_type;
};

template <class Promise = void> struct coroutine_handle {
  void *frame;

  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
  template <class Own> static coroutine_handle from_promise(Own &promise) {
    return {__builtin_coro_promise(&promise, alignof(Own), true)};
  }
  bool done() const { return __builtin_coro_done(frame); }
  void resume() const { __builtin_coro_resume(frame); }
  void destroy() const { __builtin_coro_destroy(frame); }
};
} // namespace std
#endif

struct Pause {
  bool await_ready() noexcept { return false; }
  template <class Handle> void await_suspend(Handle) noexcept {}
  void await_resume() noexcept {}
};

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    Pause initial_suspend() { return {}; }
    Pause final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;

  void finish() const {
    while (!handle.done())
      handle.resume();
    handle.destroy();
  }
};
