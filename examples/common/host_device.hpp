// Marks a function that loops call (see loop.hpp). Code without loops may call it too.
#pragma once

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif
