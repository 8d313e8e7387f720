package io.pollux.linux;

/** Calls that apply to any file descriptor. */
public final class Descriptors {
  // <fcntl.h>. The SOCK_, EFD_, TFD_ and EPOLL_ forms of these flags have the same values.
  static final int O_NONBLOCK = 0x800;
  static final int O_CLOEXEC = 0x80000;
  static final int F_DUPFD_CLOEXEC = 1030;

  // <sys/resource.h>
  static final int RLIMIT_NOFILE = 7;

  private Descriptors() {}

  /** close(2). Linux frees the number even when it reports an error, so there is no result. */
  public static void close(int fd) {
    Syscall.CLOSE.call(fd);
  }

  /** Returns a second, close-on-exec descriptor for the same open file. */
  public static int duplicate(int fd) {
    return Syscall.FCNTL.call(fd, F_DUPFD_CLOEXEC, 0);
  }

  /** Returns how many descriptors this process may have open. */
  public static int limit() {
    // struct rlimit64 { __u64 rlim_cur; __u64 rlim_max; }
    Scratch scratch = Scratch.ofThisThread();
    int result = Syscall.PRLIMIT64.call(0, RLIMIT_NOFILE, 0, scratch.address);
    return result < 0 ? result : Math.clamp(scratch.bytes.getLong(0), 0, Integer.MAX_VALUE);
  }

  /** Reads and clears the counter of an eventfd or a timerfd. */
  public static long readCounter(int fd) {
    Scratch scratch = Scratch.ofThisThread();
    int result = Syscall.READ.call(fd, scratch.address, Long.BYTES);
    return result < 0 ? result : scratch.bytes.getLong(0);
  }
}
