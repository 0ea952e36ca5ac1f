static void *held;
void queue_push(void *item) { held = item; }
void queue_pop(void **item) { *item = held; }
