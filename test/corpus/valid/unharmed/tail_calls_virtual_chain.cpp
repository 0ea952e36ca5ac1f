// KIND: none
// FLAGS: -O2
// A state machine whose states hand over by a virtual call in tail position. An optimised build runs in constant stack.
struct State {
  State *next;
  virtual long step(long left, long sum) = 0;
  virtual ~State() {}
};
struct Add : State {
  long step(long left, long sum) override { return left ? next->step(left - 1, sum + 1) : sum; }
};
struct Skip : State {
  long step(long left, long sum) override { return left ? next->step(left - 1, sum) : sum; }
};
int main(int argc, char **) {
  Add a;
  Skip b;
  a.next = &b;
  b.next = &a;
  State *volatile first = &a;
  return first->step(2000000, 0) != 1000000;
}
