struct Session {
  virtual ~Session() = default;
};

extern "C" void serve(int deletes) {
  Session *volatile session = new Session;
  while (deletes--) delete session;
}
