/* entry/linux/option_sources.h: gathers the options from the program, the environment and files. */
#pragma once

/* Sets `options`, and loads the suppression files that they name. Ends the process on an error. */
void option_sources_read(void);
