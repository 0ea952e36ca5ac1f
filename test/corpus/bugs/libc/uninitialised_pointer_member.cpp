// KIND: SEGV|not-an-object
// A pointer member is never set. If new blocks read as zeros, the null test hides that.
struct Entity {
  virtual void hit() {}
};
struct Turret {
  int id;
  Entity *target;
  Turret() : id(1) {}
};
int main() {
  Turret *volatile t = new Turret;
  if (t->target)
    t->target->hit(); // FAULT
  delete t;
}
