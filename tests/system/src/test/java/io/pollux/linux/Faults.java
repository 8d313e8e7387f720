package io.pollux.linux;

import java.util.Random;
import java.util.SplittableRandom;

/** Makes this process's system calls misbehave, as a seed decides, until it is closed. */
public final class Faults implements AutoCloseable, Syscall.Interceptor {
  private static final int[] PASSING = {Errno.EAGAIN, Errno.EINTR, Errno.ENOBUFS, Errno.ENOMEM};

  private final Random random;
  private final int shortPercent;
  private final int passingPercent;
  private final int fatalPerMille;
  private int injected;
  private boolean costsConnections;

  public Faults(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    shortPercent = random.nextInt(90);
    passingPercent = random.nextInt(40);
    fatalPerMille = random.nextBoolean() ? 0 : 1 + random.nextInt(30);
    Syscall.interceptor = this;
  }

  /** Whether a fault has been injected that no connection could be expected to survive. */
  public synchronized boolean costsConnections() {
    return costsConnections;
  }

  public synchronized int injected() {
    return injected;
  }

  @Override
  public long call(Syscall call, long a, long b, long c, long d, long e, long f) {
    int errno = errnoFor(call, b, d);
    if (errno != 0) {
      return -errno;
    }
    return switch (call) {
      case RECVFROM, SENDTO -> call.invoke(a, b, shorten(c), d, e, f);
      case SENDFILE -> call.invoke(a, b, c, shorten(d), e, f);
      case SPLICE -> call.invoke(a, b, c, d, shorten(e), f);
      case IO_URING_ENTER -> call.invoke(a, shorten(b), c, d, e, f);
      default -> call.invoke(a, b, c, d, e, f);
    };
  }

  private synchronized int errnoFor(Syscall call, long operation, long flags) {
    int errno =
        switch (call) {
          case RECVFROM, SENDTO, SENDFILE, SPLICE ->
              Math.max(passing(PASSING), fatal(1, Errno.ECONNRESET, Errno.EPIPE, Errno.ETIMEDOUT));
          case IO_URING_ENTER ->
              flags == 0 ? passing(Errno.EAGAIN, Errno.EBUSY, Errno.EINTR, Errno.ENOMEM) : 0;
          case EPOLL_PWAIT, EPOLL_PWAIT2 -> passing(Errno.EINTR);
          // Each of these makes a listener rest for a tenth of a second, so they are rare.
          case ACCEPT4 ->
              random.nextInt(200) == 0
                  ? oneOf(Errno.EMFILE, Errno.ENFILE, Errno.ENOBUFS, Errno.ENOMEM)
                  : passing(Errno.EINTR, Errno.ECONNABORTED);
          case SOCKET, OPENAT -> fatal(3, Errno.EMFILE, Errno.ENOMEM);
          case PIPE2 -> passing(Errno.EMFILE);
          case CONNECT -> fatal(3, Errno.EADDRNOTAVAIL, Errno.ECONNREFUSED);
          case EPOLL_CTL ->
              operation == Epoll.EPOLL_CTL_ADD ? fatal(3, Errno.ENOMEM, Errno.ENOSPC) : 0;
          default -> 0;
        };
    injected += errno == 0 ? 0 : 1;
    return errno;
  }

  private int passing(int... errnos) {
    return random.nextInt(100) < passingPercent ? oneOf(errnos) : 0;
  }

  private int fatal(int weight, int... errnos) {
    boolean strikes = random.nextInt(1000) < weight * fatalPerMille;
    costsConnections |= strikes;
    return strikes ? oneOf(errnos) : 0;
  }

  private int oneOf(int... errnos) {
    return errnos[random.nextInt(errnos.length)];
  }

  private synchronized long shorten(long length) {
    if (length < 2 || random.nextInt(100) >= shortPercent) {
      return length;
    }
    injected++;
    return Math.min(length, 1 + random.nextInt(1 << random.nextInt(17)));
  }

  @Override
  public void close() {
    Syscall.interceptor = null;
  }
}
