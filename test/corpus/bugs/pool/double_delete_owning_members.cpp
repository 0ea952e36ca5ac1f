// A pooled object that owns a buffer and a string is deleted twice, so its members are freed twice.
// KIND: double-delete
#include <cstddef>
#include <string>

alignas(16) unsigned char mailSlots[4][96];
int nextSlot;

struct Mail {
  int *attachments = new int[4]();
  std::string subject = "your auction has ended without a buyer";
  virtual ~Mail() { delete[] attachments; }
  static void *operator new(std::size_t) { return mailSlots[nextSlot++]; }
  static void operator delete(void *) {}
};

struct SystemMail : Mail {};

int main() {
  Mail *volatile inbox = new SystemMail;
  Mail *volatile expiring = inbox;
  delete inbox;    // CAUSE
  delete expiring; // FAULT
}
