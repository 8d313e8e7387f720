package io.pollux.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;

/** eventfd(2): a counter that another thread can make readable. */
public final class EventFd {
  private static final long ADDRESS_OF_ONE = Arena.global().allocateFrom(JAVA_LONG, 1).address();

  static {
    // The JDK links a handle at its first call and specialises it by its 128th. Both take heap,
    // which a real signal might not find.
    for (int i = 0; i < 128; i++) {
      signal(-1);
    }
  }

  private EventFd() {}

  /** Returns a non-blocking, close-on-exec descriptor. */
  public static int create() {
    return Syscall.EVENTFD2.call(0, Descriptors.O_NONBLOCK | Descriptors.O_CLOEXEC);
  }

  /** Adds one to the counter, and allocates nothing. Only 2^64 unread signals make it fail. */
  public static void signal(int fd) {
    Syscall.WRITE.callUnchecked(fd, ADDRESS_OF_ONE, Long.BYTES);
  }
}
