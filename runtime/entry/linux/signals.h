/* entry/linux/signals.h: the runtime's handler of fault signals. */
#pragma once

/* Installs the handler. Call it once, at start-up. */
void signals_start(void);
