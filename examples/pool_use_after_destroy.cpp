// A turret keeps aiming at a monster that has gone back to its pool. The pool's memory is never
// freed, so a detector that watches only malloc and free sees nothing wrong.
#include <cstdio>
#include <new>

struct Entity {
  virtual ~Entity() = default;
  virtual void take_damage(int points) = 0;
};

struct Monster : Entity {
  void take_damage(int points) override { std::printf("%d hp left\n", hp -= points); }
  int hp = 100;
};

class MonsterPool {
public:
  Monster *spawn() { return new (slots[used++]) Monster; }
  void despawn(Monster *monster) { monster->~Monster(); }

private:
  alignas(Monster) unsigned char slots[16][sizeof(Monster)];
  int used = 0;
};

struct Turret {
  void fire() const { target->take_damage(60); }
  Entity *target;
};

int main() {
  static MonsterPool pool;
  Monster *monster = pool.spawn();
  const Turret turret{monster};
  while (monster->hp > 0)
    turret.fire();
  pool.despawn(monster);
  turret.fire();
}
