package io.pollux.linux;

import java.io.IOException;

/** An epoll(7) instance, with room for the events of one wait. */
public final class Epoll implements AutoCloseable {
  // <sys/epoll.h>
  public static final int EPOLLIN = 0x001;
  public static final int EPOLLOUT = 0x004;
  public static final int EPOLLERR = 0x008;
  public static final int EPOLLHUP = 0x010;
  public static final int EPOLLRDHUP = 0x2000;
  public static final int EPOLLET = 1 << 31;
  static final int EPOLL_CTL_ADD = 1;
  static final int EPOLL_CTL_DEL = 2;
  static final int EPOLL_CTL_MOD = 3;

  /** A timeout that never ends. */
  public static final long FOREVER = Long.MAX_VALUE;

  private static final int TOKEN_OFFSET = tokenOffset(Arch.CURRENT);
  private static final int EVENT_BYTES = eventBytes(Arch.CURRENT);

  private final int fd;
  private final int capacity;
  private final NativeBuffer ready;
  private boolean hasNanosecondWait = true;

  /** Opens an instance that reports at most {@code capacity} events a wait. */
  public Epoll(int capacity) throws IOException {
    this.capacity = capacity;
    ready = NativeBuffer.allocate(capacity * EVENT_BYTES);
    fd = Syscall.EPOLL_CREATE1.call(Descriptors.O_CLOEXEC);
    if (fd < 0) {
      ready.close();
      throw Errno.exception(-fd, "epoll_create1");
    }
  }

  // struct epoll_event { uint32_t events; uint64_t data; }. Only x86-64 packs it.
  static int tokenOffset(Arch arch) {
    return arch == Arch.X86_64 ? 4 : 8;
  }

  static int eventBytes(Arch arch) {
    return tokenOffset(arch) + Long.BYTES;
  }

  public int fd() {
    return fd;
  }

  public int add(int target, int events, long token) {
    return control(EPOLL_CTL_ADD, target, events, token);
  }

  public int modify(int target, int events, long token) {
    return control(EPOLL_CTL_MOD, target, events, token);
  }

  public int remove(int target) {
    return control(EPOLL_CTL_DEL, target, 0, 0);
  }

  private int control(int operation, int target, int events, long token) {
    try (Scratch scratch = Scratch.borrow()) {
      scratch.bytes.putInt(0, events).putLong(TOKEN_OFFSET, token);
      return Syscall.EPOLL_CTL.call(fd, operation, target, scratch.address);
    }
  }

  /** Keeps to epoll_pwait from now on, and so rounds each timeout up to a millisecond. */
  public void avoidNanosecondWait() {
    hasNanosecondWait = false;
  }

  /** Waits for events and returns their number. A signal ends the wait with {@code -EINTR}. */
  public int await(long timeoutNanos) {
    if (hasNanosecondWait && timeoutNanos != 0 && timeoutNanos != FOREVER) {
      try (Scratch scratch = Scratch.borrow()) {
        Timespec.put(scratch.bytes, 0, timeoutNanos);
        int result = Syscall.EPOLL_PWAIT2.call(fd, ready.address(), capacity, scratch.address);
        if (result >= 0 || result == -Errno.EINTR) {
          return result;
        }
        hasNanosecondWait = false; // before Linux 5.11 it is ENOSYS; old sandboxes say EPERM
      }
    }
    return Syscall.EPOLL_PWAIT.call(fd, ready.address(), capacity, timeoutMillis(timeoutNanos));
  }

  /** Rounds up: rounding down would spin through the last millisecond before a deadline. */
  static int timeoutMillis(long timeoutNanos) {
    return timeoutNanos == FOREVER
        ? -1
        : Math.clamp(Math.ceilDiv(timeoutNanos, 1_000_000), 0, Integer.MAX_VALUE);
  }

  /** Returns the event bits of entry {@code index} of the last wait. */
  public int events(int index) {
    return ready.bytes().getInt(index * EVENT_BYTES);
  }

  /** Returns the token of entry {@code index} of the last wait. */
  public long token(int index) {
    return ready.bytes().getLong(index * EVENT_BYTES + TOKEN_OFFSET);
  }

  @Override
  public void close() {
    Descriptors.close(fd);
    ready.close();
  }
}
