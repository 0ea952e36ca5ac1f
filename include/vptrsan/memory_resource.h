// vptrsan/memory_resource.h: a std::pmr::memory_resource that makes another one's blocks checkable.
// Needs C++17. In a build without the sanitizer, it only passes calls on.
#ifndef VPTRSAN_MEMORY_RESOURCE_H
#define VPTRSAN_MEMORY_RESOURCE_H
#include <memory_resource>
#include <vptrsan/vptrsan.h>

#ifdef __SANITIZE_VPTR__
#include <mutex>
#include <unordered_map>

namespace vptrsan {
// The two forms differ in layout, so they must not share symbols.
inline namespace checked {

// This resource gives each block a redzone, and delays the block's return to `upstream`. Threads
// may share it.
class checking_resource : public std::pmr::memory_resource {
public:
  explicit checking_resource(std::pmr::memory_resource *upstream, const char *name = "pmr",
                             std::size_t delay = 256)
      : upstream_(upstream), pool_ VPTRSAN_POOL_INIT_WITH_DELAY(name, delay) {}
  checking_resource(const checking_resource &) = delete;
  checking_resource &operator=(const checking_resource &) = delete;
  ~checking_resource() override { release(); }

  // Returns the delayed blocks to upstream, and stops checking the others. Call it before
  // upstream's release().
  void release() {
    const std::lock_guard<std::mutex> guard(mutex_);
    while (void *block = vptrsan_pool_reclaim(&pool_))
      give_back(block);
    for (const auto &[block, request] : blocks_)
      vptrsan_pool_forget(&pool_, block, padded(request.size));
    blocks_.clear();
  }

  [[nodiscard]] std::pmr::memory_resource *upstream_resource() const { return upstream_; }

private:
  struct request {
    std::size_t size, alignment;
  };
  static constexpr std::size_t granule = 8, redzone = 16;

  static std::size_t padded(std::size_t size) {
    return (size + redzone + granule - 1) / granule * granule;
  }

  void give_back(void *block) {
    const request asked = blocks_.extract(block).mapped();
    vptrsan_pool_forget(nullptr, block, padded(asked.size));
    upstream_->deallocate(block, padded(asked.size), asked.alignment);
  }

  void *do_allocate(std::size_t size, std::size_t alignment) override {
    const std::lock_guard<std::mutex> guard(mutex_);
    alignment = alignment < granule ? granule : alignment;
    // If the padding makes the size wrap, upstream gets the original size, which it will refuse.
    void *block = upstream_->allocate(padded(size) < size ? size : padded(size), alignment);
    blocks_[block] = {size, alignment};
    vptrsan_pool_reset(&pool_, block, padded(size));
    vptrsan_pool_allocated(&pool_, block, size ? size : 1);
    return block;
  }

  void do_deallocate(void *block, std::size_t size, std::size_t alignment) override {
    const std::lock_guard<std::mutex> guard(mutex_);
    if (!blocks_.count(block)) // The block was allocated before release().
      upstream_->deallocate(block, padded(size), alignment < granule ? granule : alignment);
    else if (void *older = vptrsan_pool_quarantine(&pool_, block, size ? size : 1))
      give_back(older);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource &other) const noexcept override {
    return this == &other;
  }

  std::pmr::memory_resource *upstream_;
  vptrsan_pool pool_;
  std::mutex mutex_;
  std::unordered_map<void *, request> blocks_; // The live blocks and the delayed ones.
};

} // namespace checked
} // namespace vptrsan

#else

namespace vptrsan {

class checking_resource : public std::pmr::memory_resource {
public:
  explicit checking_resource(std::pmr::memory_resource *upstream, const char * /*name*/ = "pmr",
                             std::size_t /*delay*/ = 0)
      : upstream_(upstream) {}
  checking_resource(const checking_resource &) = delete;
  checking_resource &operator=(const checking_resource &) = delete;

  void release() {}
  [[nodiscard]] std::pmr::memory_resource *upstream_resource() const { return upstream_; }

private:
  void *do_allocate(std::size_t size, std::size_t alignment) override {
    return upstream_->allocate(size, alignment);
  }
  void do_deallocate(void *block, std::size_t size, std::size_t alignment) override {
    upstream_->deallocate(block, size, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource &other) const noexcept override {
    return this == &other;
  }

  std::pmr::memory_resource *upstream_;
};

} // namespace vptrsan

#endif
#endif
