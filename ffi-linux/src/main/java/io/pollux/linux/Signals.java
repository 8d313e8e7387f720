package io.pollux.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** sigaction(2), for signals that a parent has left ignored. */
public final class Signals {
  // struct sigaction begins with its handler, in glibc and musl. Zeroes in the rest ask for
  // nothing.
  private static final int STRUCT_BYTES = 256;
  private static final MemorySegment SIG_DFL = MemorySegment.NULL;
  private static final MemorySegment SIG_IGN = MemorySegment.ofAddress(1);

  /** The kernel's own call would need a trampoline on x86-64, which the C library supplies. */
  @SuppressWarnings("restricted")
  private static final MethodHandle SIGACTION =
      Linker.nativeLinker()
          .downcallHandle(
              find("sigaction"), FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));

  private Signals() {}

  public static boolean isIgnored(int signal) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment action = arena.allocate(STRUCT_BYTES, Long.BYTES);
      sigaction(signal, MemorySegment.NULL, action);
      return action.get(ADDRESS, 0).equals(SIG_IGN);
    }
  }

  /** Gives a signal its default effect. */
  public static void reset(int signal) {
    setHandler(signal, SIG_DFL);
  }

  /** Gives a signal a handler that does nothing, so that it is harmless without being ignored. */
  public static void absorb(int signal) {
    setHandler(signal, find("getpid"));
  }

  private static void setHandler(int signal, MemorySegment handler) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment action = arena.allocate(STRUCT_BYTES, Long.BYTES);
      action.set(ADDRESS, 0, handler);
      sigaction(signal, action, MemorySegment.NULL);
    }
  }

  private static MemorySegment find(String function) {
    return Linker.nativeLinker().defaultLookup().find(function).orElseThrow();
  }

  /** It fails only for a signal that cannot be caught, and then changes nothing. */
  private static void sigaction(int signal, MemorySegment next, MemorySegment former) {
    try {
      var _ = (int) SIGACTION.invokeExact(signal, next, former);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError("sigaction binding", impossible);
    }
  }
}
