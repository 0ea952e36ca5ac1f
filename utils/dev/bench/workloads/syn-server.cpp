// Synthetic: the tick of a game server, whose entities, events and packets all live in pools.
#include "bench.h"
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace {

// A pool of equal slots, with a free list that runs through the unused ones.
template <size_t Size, size_t Count> class Pool {
public:
  Pool() {
    for (Slot &slot : slots)
      slot.next = std::exchange(unused, &slot);
  }
  template <class T, class... Arguments> T *create(Arguments... arguments) {
    static_assert(sizeof(T) <= Size);
    require(unused != nullptr, "the pool has room");
    return new (std::exchange(unused, unused->next)) T(arguments...);
  }
  template <class T> void destroy(T *object) {
    object->~T();
    auto *slot = reinterpret_cast<Slot *>(object);
    slot->next = std::exchange(unused, slot);
  }

private:
  union Slot {
    Slot *next;
    alignas(16) std::array<char, Size> bytes;
  };
  std::array<Slot, Count> slots{};
  Slot *unused = nullptr;
};

struct Position {
  int32_t x, y;
};

// The pooled class without a vptr.
struct Packet {
  Packet(uint32_t entity, Position at) : entity(entity), at(at) {}
  uint32_t entity;
  Position at;
  std::array<uint8_t, 20> padding{};
};

struct World;

struct Entity {
  Entity(uint32_t id, uint32_t seed)
      : id(id), health(static_cast<int32_t>(20 + seed % 60)),
        at{static_cast<int32_t>(seed % 1000), static_cast<int32_t>(seed / 1000 % 1000)} {}
  virtual ~Entity() = default;
  virtual void tick(World &world) = 0;
  virtual void hurt(int32_t amount) { health -= amount; }
  uint32_t id;
  int32_t health;
  Position at;
};

struct Event {
  virtual ~Event() = default;
  virtual void apply() const = 0;
};

struct Damage : Event {
  Damage(Entity *victim, int32_t amount) : victim(victim), amount(amount) {}
  void apply() const override { victim->hurt(amount); }
  Entity *victim;
  int32_t amount;
};

constexpr size_t ENTITIES = 2000, ENTITY_BYTES = 64;

struct World {
  Pool<ENTITY_BYTES, ENTITIES> entity_pool;
  Pool<sizeof(Damage), ENTITIES> event_pool;
  Pool<sizeof(Packet), ENTITIES> packet_pool;
  std::vector<Entity *> entities;
  std::vector<Event *> events;
  std::vector<Packet *> packets;
  uint64_t random = 1;
  uint32_t next_id = 0;

  Entity *any_entity() { return entities[next_random(&random) % entities.size()]; }
};

struct Monster : Entity {
  using Entity::Entity;
  void tick(World &world) override {
    Entity *prey = world.any_entity();
    at.x += prey->at.x > at.x ? 1 : -1;
    at.y += prey->at.y > at.y ? 1 : -1;
    if (++rage % 3 == 0)
      world.events.push_back(world.event_pool.create<Damage>(prey, 9));
  }
  uint32_t rage = 0;
};

struct Player : Entity {
  using Entity::Entity;
  void tick(World &world) override {
    at.x = (at.x + items[id % items.size()] + 1) % 1000;
    world.packets.push_back(world.packet_pool.create<Packet>(id, at));
  }
  void hurt(int32_t amount) override {
    items[health % 8 & 7]++;
    Entity::hurt(amount / 2);
  }
  std::array<int32_t, 8> items{};
};

Entity *spawn(World &world) {
  const uint32_t seed = next_random(&world.random);
  if (seed % 4)
    return world.entity_pool.create<Monster>(world.next_id++, seed);
  return world.entity_pool.create<Player>(world.next_id++, seed);
}

uint64_t run_tick(World &world, uint64_t sum) {
  for (Entity *entity : world.entities)
    entity->tick(world);
  for (Event *event : world.events) {
    event->apply();
    world.event_pool.destroy(event);
  }
  for (Packet *packet : world.packets) {
    sum = mix(sum, packet->entity + packet->at.x + packet->at.y);
    world.packet_pool.destroy(packet);
  }
  world.events.clear();
  world.packets.clear();
  return sum;
}

void replace_the_dead(World &world) {
  for (Entity *&entity : world.entities)
    if (entity->health <= 0) {
      world.entity_pool.destroy(entity);
      entity = spawn(world);
    }
}

} // namespace

int main(int argc, char **argv) {
  const auto world = std::make_unique<World>();
  while (world->entities.size() < ENTITIES)
    world->entities.push_back(spawn(*world));
  std::vector<char> snapshot(sizeof world->entity_pool);
  uint64_t sum = 0;
  for (long tick = scaled(argc, argv, 20000); tick > 0; tick--) {
    // Each tick saves the entities, and every eighth is rolled back and run again.
    std::memcpy(snapshot.data(), static_cast<void *>(&world->entity_pool), snapshot.size());
    sum = run_tick(*world, sum);
    if (tick % 8 == 0) {
      std::memcpy(static_cast<void *>(&world->entity_pool), snapshot.data(), snapshot.size());
      sum = run_tick(*world, sum);
    }
    replace_the_dead(*world);
  }
  for (Entity *entity : world->entities)
    world->entity_pool.destroy(entity);
  return finish(sum);
}
