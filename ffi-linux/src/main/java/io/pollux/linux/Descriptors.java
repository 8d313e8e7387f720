package io.pollux.linux;

import java.lang.foreign.Arena;
import java.nio.file.Path;

/** Calls that apply to any file descriptor. */
public final class Descriptors {
  // <fcntl.h>. The SOCK_, EFD_, TFD_ and EPOLL_ forms of these flags have the same values.
  static final int O_NONBLOCK = 0x800;
  static final int O_CLOEXEC = 0x80000;
  public static final int O_WRONLY = 1;
  public static final int O_RDWR = 2;
  public static final int O_CREAT = 0x40;
  public static final int O_TRUNC = 0x200;
  public static final int O_APPEND = 0x400;
  static final int O_NOCTTY = 0x100;
  static final int F_GETFL = 3;
  static final int F_DUPFD_CLOEXEC = 1030;
  static final int F_SETFD = 2;
  static final int F_SETFL = 4;
  static final int FD_CLOEXEC = 1;
  static final int AT_FDCWD = -100;

  // <unistd.h>
  static final int SEEK_END = 2;

  // <poll.h>
  static final int POLLIN = 1;
  static final int POLLOUT = 4;

  // <sys/ioctl.h>
  static final int TCGETS = 0x5401;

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

  /** Makes an inherited descriptor non-blocking and close-on-exec, like those that Pollux opens. */
  public static int adopt(int fd) {
    int result = Syscall.FCNTL.call(fd, F_SETFD, FD_CLOEXEC);
    return result < 0 ? result : Syscall.FCNTL.call(fd, F_SETFL, O_NONBLOCK);
  }

  /** Opens a file for reading. Were it a named pipe, this would not wait for a writer. */
  public static int openToRead(Path file) {
    return open(file, 0);
  }

  /** Returns a non-blocking, close-on-exec descriptor. */
  public static int open(Path file, int flags) {
    try (Arena arena = Arena.ofConfined()) {
      return Syscall.OPENAT.call(
          AT_FDCWD,
          Platform.terminated(arena, file),
          flags | O_NONBLOCK | O_CLOEXEC | O_NOCTTY,
          0666);
    }
  }

  /**
   * Puts the two non-blocking, close-on-exec ends of a new pipe in {@code fds}, the reading one
   * first.
   */
  public static int pipe(int[] fds) {
    try (Scratch scratch = Scratch.borrow()) {
      int result = Syscall.PIPE2.call(scratch.address, O_NONBLOCK | O_CLOEXEC);
      fds[0] = scratch.bytes.getInt(0);
      fds[1] = scratch.bytes.getInt(Integer.BYTES);
      return result;
    }
  }

  public static void makeBlocking(int fd) {
    Syscall.FCNTL.call(fd, F_SETFL, Syscall.FCNTL.call(fd, F_GETFL) & ~O_NONBLOCK);
  }

  public static int read(int fd, long address, int capacity) {
    return Syscall.READ.call(fd, address, capacity);
  }

  /** It can raise SIGPIPE, which the JVM ignores. */
  public static int write(int fd, long address, int length) {
    return Syscall.WRITE.call(fd, address, length);
  }

  /** Returns whether a write, or else a read, would return at once. */
  public static boolean isReady(int fd, boolean toWrite) {
    try (Scratch scratch = Scratch.borrow()) {
      // A struct pollfd, and then a struct timespec of zero
      scratch
          .bytes
          .putInt(0, fd)
          .putInt(4, toWrite ? POLLOUT : POLLIN)
          .putLong(8, 0)
          .putLong(16, 0);
      return Syscall.PPOLL.call(scratch.address, 1, scratch.address + 8) > 0;
    }
  }

  public static boolean isTerminal(int fd) {
    try (Scratch scratch = Scratch.borrow()) {
      return Syscall.IOCTL.call(fd, TCGETS, scratch.address) == 0;
    }
  }

  /** pread(2). Returns the bytes read, or 0 at the end of the file. */
  public static int readAt(int fd, long position, long address, int capacity) {
    return Syscall.PREAD64.call(fd, address, capacity, position);
  }

  /** Waits until either descriptor is readable, and takes nothing from it. */
  public static int awaitReadable(int first, int second) {
    // struct pollfd { int fd; short events; short revents; }
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putInt(0, first).putInt(4, POLLIN).putInt(8, second).putInt(12, POLLIN);
      return Syscall.PPOLL.call(scratch.address, 2);
    }
  }

  /** Returns how many descriptors this process may have open. */
  public static int limit() {
    // struct rlimit64 { __u64 rlim_cur; __u64 rlim_max; }
    try (Scratch scratch = Scratch.borrow()) {
      int result = Syscall.PRLIMIT64.call(0, RLIMIT_NOFILE, 0, scratch.address);
      return result < 0 ? result : Math.clamp(scratch.bytes.getLong(0), 0, Integer.MAX_VALUE);
    }
  }

  /** Reads and clears the counter of an eventfd or a timerfd. */
  public static long readCounter(int fd) {
    try (Scratch scratch = Scratch.borrow()) {
      int result = Syscall.READ.call(fd, scratch.address, Long.BYTES);
      return result < 0 ? result : scratch.bytes.getLong(0);
    }
  }

  /** Returns the size of an open file, or -errno. It moves the file's offset. */
  public static long size(int fd) {
    return Syscall.LSEEK.callForLong(fd, 0, SEEK_END, 0, 0, 0);
  }
}
