package io.pollux.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Every system call that Pollux makes, with its number on x86-64 and on aarch64.
 *
 * <p>All go through libc's {@code syscall(2)}. Its two downcall handles link several times faster
 * than one per function, and no symbol or struct is needed that glibc has and musl lacks.
 */
enum Syscall {
  // <asm/unistd_64.h>, <asm-generic/unistd.h>
  READ(0, 63),
  WRITE(1, 64),
  CLOSE(3, 57),
  LSEEK(8, 62),
  MMAP(9, 222),
  MUNMAP(11, 215),
  IOCTL(16, 29),
  PREAD64(17, 67),
  SENDFILE(40, 71),
  SOCKET(41, 198),
  CONNECT(42, 203),
  SENDTO(44, 206),
  RECVFROM(45, 207),
  SENDMSG(46, 211),
  RECVMSG(47, 212),
  SHUTDOWN(48, 210),
  BIND(49, 200),
  LISTEN(50, 201),
  GETSOCKNAME(51, 204),
  SOCKETPAIR(53, 199),
  SETSOCKOPT(54, 208),
  GETSOCKOPT(55, 209),
  KILL(62, 129),
  FCNTL(72, 25),
  EPOLL_CTL(233, 21),
  WAITID(247, 95),
  INOTIFY_ADD_WATCH(254, 27),
  INOTIFY_RM_WATCH(255, 28),
  OPENAT(257, 56),
  PPOLL(271, 73),
  SPLICE(275, 76),
  TEE(276, 77),
  EPOLL_PWAIT(281, 22),
  TIMERFD_CREATE(283, 85),
  TIMERFD_SETTIME(286, 86),
  ACCEPT4(288, 242),
  EVENTFD2(290, 19),
  EPOLL_CREATE1(291, 20),
  PIPE2(293, 59),
  INOTIFY_INIT1(294, 26),
  RECVMMSG(299, 243),
  PRLIMIT64(302, 261),
  SENDMMSG(307, 269),
  IO_URING_SETUP(425, 425),
  IO_URING_ENTER(426, 426),
  PIDFD_OPEN(434, 434),
  EPOLL_PWAIT2(441, 441);

  /** Where tests put faults. It is set only while no call is being made. */
  static @Nullable Interceptor interceptor;

  /** Stands between Pollux and the kernel, which it reaches by {@link Syscall#invoke}. */
  interface Interceptor {
    long call(Syscall call, long a, long b, long c, long d, long e, long f);
  }

  private final int x86Number;
  private final int armNumber;

  Syscall(int x86Number, int armNumber) {
    this.x86Number = x86Number;
    this.armNumber = armNumber;
  }

  int number(Arch arch) {
    return arch == Arch.X86_64 ? x86Number : armNumber;
  }

  int call(long a) {
    return call(a, 0, 0, 0, 0, 0);
  }

  int call(long a, long b) {
    return call(a, b, 0, 0, 0, 0);
  }

  int call(long a, long b, long c) {
    return call(a, b, c, 0, 0, 0);
  }

  int call(long a, long b, long c, long d) {
    return call(a, b, c, d, 0, 0);
  }

  int call(long a, long b, long c, long d, long e, long f) {
    return (int) callForLong(a, b, c, d, e, f);
  }

  /** Returns the call's result, or -errno. */
  long callForLong(long a, long b, long c, long d, long e, long f) {
    Interceptor between = interceptor;
    return between == null ? invoke(a, b, c, d, e, f) : between.call(this, a, b, c, d, e, f);
  }

  long invoke(long a, long b, long c, long d, long e, long f) {
    long number = number(Arch.CURRENT);
    try (Scratch scratch = Scratch.borrow()) {
      long result = (long) Libc.syscall.invokeExact(scratch.callState, number, a, b, c, d, e, f);
      return result == -1 ? -scratch.errno() : result;
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(this + " binding", impossible);
    }
  }

  /** For a call that cannot fail. Capturing no errno, it needs no memory of any kind. */
  void callUnchecked(long a, long b, long c) {
    Interceptor between = interceptor;
    if (between != null) {
      between.call(this, a, b, c, 0, 0, 0);
      return;
    }
    try {
      var _ =
          (long) Libc.WITHOUT_ERRNO.invokeExact((long) number(Arch.CURRENT), a, b, c, 0L, 0L, 0L);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(this + " binding", impossible);
    }
  }

  /** Linked on the first call, so that {@link Platform#require} gets to speak first. */
  private static final class Libc {
    private static final Linker.Option VARIADIC = Linker.Option.firstVariadicArg(1);

    /**
     * Not final, so that the JIT compiles the handle by itself. Inlined into a deep caller, it can
     * pass the inlining limit, and then a slice that it makes of the call state becomes garbage.
     */
    static MethodHandle syscall = link(VARIADIC, Linker.Option.captureCallState("errno"));

    static final MethodHandle WITHOUT_ERRNO = link(VARIADIC);

    @SuppressWarnings("restricted")
    private static MethodHandle link(Linker.Option... options) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().find("syscall").orElseThrow(),
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG,
              JAVA_LONG),
          options);
    }
  }
}
