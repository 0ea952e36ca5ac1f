#pragma once

#define WITH_REPLAYS
