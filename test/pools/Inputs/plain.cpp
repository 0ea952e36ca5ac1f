#include "pooled.h"

Pooled *make_in_plain_code() { return new Pooled; }
