/* members/member_use.h: an access to a member or a call of one, and the verdict on it. */
#pragma once
#include "trace/depot.h"
#include "vptrsan/abi.h"

struct member_use {
  const struct vptrsan_path *path;
  uintptr_t address; /* The first byte that is accessed or, for a call, `this`. */
  size_t size;       /* The bytes that are accessed or, for a call, those that are looked at. */
};

enum member_state {
  MEMBER_USABLE,
  MEMBER_DESTROYED,
  MEMBER_DESTROYED_TWICE,
  MEMBER_OF_OTHER_CLASS,
  MEMBER_OF_OTHER_LAYOUT,
};

struct member_verdict {
  enum member_state state;
  struct member_use use;
  uintptr_t object;                   /* The start of the complete object. */
  const struct vptrsan_class *actual; /* The object's class. */
  /* For another class or layout: the one that the code expects, and where that would start. */
  const struct vptrsan_class *expected;
  uintptr_t expected_at;
  const struct vptrsan_step *step; /* The step of the path that names the object's member. */
  trace_id constructed;
  trace_id cause;   /* The destruction, or the downcast. */
  bool was_member;  /* The destructor of the enclosing object has destroyed it. */
  bool names_whole; /* The path names the object's class or a base, and not only a member's. */
  /* It names an aggregate base at the object's start, with which other classes may begin too. */
  bool names_header;
  /* With -fvptrsan-check=recycled: the object that has taken this one's slot. */
  const struct vptrsan_class *successor_class;
  trace_id successor;
  bool was_alive; /* No destruction was seen before that happened. */
};
