#pragma once

#ifdef __x86_64__
#include <pmmintrin.h>
#include <boost/core/noncopyable.hpp>
#endif

namespace mallownet {

#ifdef __x86_64__

/// While one lives, this thread rounds subnormal numbers to 0. Some processors take 100 cycles on each.
class FlushToZero : boost::noncopyable {
 public:
  FlushToZero() { _mm_setcsr(saved_ | _MM_FLUSH_ZERO_ON); }
  ~FlushToZero() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

template <class Loop>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] void run_with_avx2(const Loop& loop) {
  loop();
}

/// Runs `loop`, and all that it calls inline, with the best instructions that this processor has.
/// Unlike target_clones, this serves templates and lets exceptions through.
template <class Loop>
void vectorised(const Loop& loop) {
  const FlushToZero flush;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
    return run_with_avx2(loop);
  loop();
}

#else

template <class Loop>
void vectorised(const Loop& loop) {
  loop();
}

#endif

}  // namespace mallownet
