/* os/stack_switch.h: runs a function on another stack. Unwinders find their way back. */
#pragma once

void stack_switch(void *argument, void (*function)(void *argument), void *stack_top);
