package io.pollux.samples;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** One libuv loop, through java.lang.foreign. */
@SuppressWarnings("restricted")
final class Libuv {
  static final int RUN_DEFAULT = 0;
  static final int RUN_NOWAIT = 2;

  /** More than any of libuv's structs takes. */
  private static final int STRUCT_BYTES = 2048;

  private final Arena arena = Arena.ofAuto();
  private final List<MemorySegment> kept = new ArrayList<>();
  private final SymbolLookup library = SymbolLookup.libraryLookup("libuv.so.1", Arena.global());
  private final MemorySegment loop = struct();

  Libuv() {
    call("uv_loop_init", loop);
  }

  /** Calls back whenever {@code fd} is readable, until the callback returns false. */
  void poll(int fd, BooleanSupplier callback) {
    MemorySegment handle = struct();
    call("uv_poll_init", loop, handle, fd);
    call(
        "uv_poll_start",
        handle,
        1,
        stub(
            () -> {
              if (!callback.getAsBoolean()) {
                call("uv_close", handle, 0);
              }
            }));
  }

  void after(int millis, Runnable callback) {
    MemorySegment handle = struct();
    call("uv_timer_init", loop, handle);
    call(
        "uv_timer_start",
        handle,
        stub(
            () -> {
              call("uv_close", handle, 0);
              callback.run();
            }),
        millis,
        0);
  }

  /** Returns whether anything is still open. */
  boolean run(int mode) {
    return call("uv_run", loop, mode) != 0;
  }

  int backendFd() {
    return call("uv_backend_fd", loop);
  }

  int backendTimeoutMillis() {
    return call("uv_backend_timeout", loop);
  }

  void close() {
    assertThat(call("uv_loop_close", loop)).isZero();
  }

  private MemorySegment struct() {
    kept.add(arena.allocate(STRUCT_BYTES, 16));
    return kept.getLast();
  }

  /** Both processors let a function ignore the arguments that it is called with. */
  private MemorySegment stub(Runnable body) {
    try {
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class));
      kept.add(
          Linker.nativeLinker().upcallStub(run.bindTo(body), FunctionDescriptor.ofVoid(), arena));
      return kept.getLast();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** And both pass pointers and integers in the same registers. */
  private int call(String name, Object... arguments) {
    MemoryLayout[] words = Stream.of(arguments).map(_ -> JAVA_LONG).toArray(MemoryLayout[]::new);
    try {
      return (int)
          Linker.nativeLinker()
              .downcallHandle(
                  library.find(name).orElseThrow(), FunctionDescriptor.of(JAVA_INT, words))
              .invokeWithArguments(
                  Stream.of(arguments)
                      .map(
                          it ->
                              it instanceof MemorySegment segment
                                  ? segment.address()
                                  : ((Number) it).longValue())
                      .toList());
    } catch (Throwable e) {
      throw new AssertionError(name, e);
    }
  }
}
