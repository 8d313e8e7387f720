package io.pollux.linux;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Makes some of this process's system calls always fail, until it is closed. A name is one of
 * {@link #calls}, or {@code SPLICE_OUT} or {@code SOCKET_INET6} for that use of the call alone.
 */
public final class Refusals implements AutoCloseable, Syscall.Interceptor {
  private final List<String> names;
  private final int errno;
  private final Set<String> met = ConcurrentHashMap.newKeySet();
  private volatile long pipeReadFd = -1;

  /** Takes names that are separated by spaces. */
  public Refusals(String names, int errno) {
    this.names = List.of(names.split(" "));
    this.errno = errno;
    Syscall.interceptor = this;
  }

  public static List<String> calls() {
    return Stream.of(Syscall.values()).map(Syscall::name).toList();
  }

  /** Returns whether every one of the calls has been tried. */
  public boolean wereAllMet() {
    return met.containsAll(names);
  }

  @Override
  public long call(Syscall call, long a, long b, long c, long d, long e, long f) {
    String name = names.contains(call.name()) ? call.name() : useOf(call, a);
    if (names.contains(name)) {
      met.add(name);
      return -errno;
    }
    long result = call.invoke(a, b, c, d, e, f);
    if (call == Syscall.PIPE2 && result == 0) {
      pipeReadFd = intAt(a);
    }
    return result;
  }

  private String useOf(Syscall call, long first) {
    if (call == Syscall.SPLICE && first == pipeReadFd) {
      return "SPLICE_OUT";
    }
    return call == Syscall.SOCKET && first == Sockets.AF_INET6 ? "SOCKET_INET6" : "";
  }

  @SuppressWarnings("restricted")
  private static int intAt(long address) {
    return MemorySegment.ofAddress(address).reinterpret(Integer.BYTES).get(ValueLayout.JAVA_INT, 0);
  }

  @Override
  public void close() {
    Syscall.interceptor = null;
  }
}
