struct Quest {
  virtual ~Quest() {}
  long n[4];
};
extern "C" void on_tick() {
  Quest *volatile q = new Quest; // FAULT
}
