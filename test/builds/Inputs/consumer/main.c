void serve(int deletes);

int main(int argc, char **argv) {
  (void)argv;
  serve(argc);
  return 0;
}
