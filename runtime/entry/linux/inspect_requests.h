/* entry/linux/inspect_requests.h: lets `vptrsan inspect` look into the running program. */
#pragma once

/* The heap library's constructor calls this once. */
void inspect_requests_start(void);
