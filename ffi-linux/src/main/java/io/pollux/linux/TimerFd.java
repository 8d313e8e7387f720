package io.pollux.linux;

/** timerfd_create(2): a descriptor that turns readable at a time on the monotonic clock. */
public final class TimerFd {
  // <time.h>
  static final int CLOCK_MONOTONIC = 1;

  private TimerFd() {}

  /** Returns a non-blocking, close-on-exec descriptor. */
  public static int create() {
    return Syscall.TIMERFD_CREATE.call(
        CLOCK_MONOTONIC, Descriptors.O_NONBLOCK | Descriptors.O_CLOEXEC);
  }

  /** Clears the descriptor and makes it readable again once the delay has passed. */
  public static int arm(int fd, long delayNanos) {
    return set(fd, Math.max(1, delayNanos)); // zero would disarm it
  }

  /** Clears the descriptor and leaves it so. */
  public static int disarm(int fd) {
    return set(fd, 0);
  }

  private static int set(int fd, long delayNanos) {
    // struct itimerspec { struct timespec it_interval; struct timespec it_value; }
    try (Scratch scratch = Scratch.borrow()) {
      Timespec.put(scratch.bytes, 0, 0);
      Timespec.put(scratch.bytes, Timespec.BYTES, delayNanos);
      return Syscall.TIMERFD_SETTIME.call(fd, 0, scratch.address, 0);
    }
  }
}
