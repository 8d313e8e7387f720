package io.pollux.linux;

/** eventfd(2): a counter that another thread can make readable. */
public final class EventFd {
  private EventFd() {}

  /** Returns a non-blocking, close-on-exec descriptor. */
  public static int create() {
    return Syscall.EVENTFD2.call(0, Descriptors.O_NONBLOCK | Descriptors.O_CLOEXEC);
  }

  /** Adds one to the counter. */
  public static int signal(int fd) {
    Scratch scratch = Scratch.ofThisThread();
    scratch.bytes.putLong(0, 1);
    return Syscall.WRITE.call(fd, scratch.address, Long.BYTES);
  }
}
