package io.pollux.samples.desktop;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.BooleanSupplier;

/** As much of GLib's default main context as a host needs, through java.lang.foreign. */
@SuppressWarnings("restricted")
public final class Glib {
  private static final int G_IO_IN = 1;

  private final Linker linker = Linker.nativeLinker();
  private final SymbolLookup library =
      SymbolLookup.libraryLookup("libglib-2.0.so.0", Arena.global());
  private final MethodHandle addFd =
      function(
          "g_unix_fd_add", FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS));
  private final MethodHandle iterate =
      function("g_main_context_iteration", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));

  /**
   * Calls back whenever {@code fd} is readable, until the callback returns false. GLib mutes a
   * source while its callback runs, as a host must. An exception that escaped the callback would
   * end the JVM.
   */
  public void watch(int fd, BooleanSupplier callback) {
    try {
      MethodHandle body =
          MethodHandles.lookup()
              .findStatic(
                  Glib.class,
                  "onReady",
                  MethodType.methodType(
                      int.class, BooleanSupplier.class, int.class, int.class, MemorySegment.class));
      MemorySegment stub =
          linker.upcallStub(
              body.bindTo(callback),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS),
              Arena.global());
      int _ = (int) addFd.invokeExact(fd, G_IO_IN, stub, MemorySegment.NULL);
    } catch (Throwable e) {
      throw new IllegalStateException("g_unix_fd_add failed", e);
    }
  }

  /** Runs one iteration of GLib's loop, and waits for it if {@code mayBlock}. */
  public void iterate(boolean mayBlock) {
    try {
      int _ = (int) iterate.invokeExact(MemorySegment.NULL, mayBlock ? 1 : 0);
    } catch (Throwable e) {
      throw new IllegalStateException("g_main_context_iteration failed", e);
    }
  }

  @SuppressWarnings({"UnusedMethod", "UnusedVariable"}) // GLib calls it, as a GUnixFDSourceFunc
  private static int onReady(BooleanSupplier callback, int fd, int condition, MemorySegment data) {
    return callback.getAsBoolean() ? 1 : 0;
  }

  private MethodHandle function(String name, FunctionDescriptor signature) {
    return linker.downcallHandle(library.find(name).orElseThrow(), signature);
  }
}
