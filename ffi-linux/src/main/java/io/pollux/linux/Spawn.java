package io.pollux.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** posix_spawn(3), which starts a program without copying the JVM's address space. */
public final class Spawn {
  // <spawn.h>
  static final int POSIX_SPAWN_SETPGROUP = 2;
  static final int POSIX_SPAWN_SETSIGDEF = 4;
  static final int POSIX_SPAWN_SETSIGMASK = 8;

  /** More than any of the C library's structs here needs. */
  private static final int STRUCT_BYTES = 512;

  /** Each function returns an int, and ignores the arguments that it does not have. */
  @SuppressWarnings("restricted")
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private static final Map<String, Optional<MemorySegment>> FUNCTIONS = new ConcurrentHashMap<>();

  @SuppressWarnings("restricted")
  private static final MemorySegment ENVIRON =
      Linker.nativeLinker().defaultLookup().find("environ").orElseThrow().reinterpret(Long.BYTES);

  private Spawn() {}

  /**
   * Returns the child's id, or -errno if it cannot be run. It has no signal blocked or ignored, and
   * no descriptor but those given.
   *
   * @param environment entries of the form {@code NAME=value}
   * @param descriptors for each of the child's from 0 up, the one to copy; -1 keeps this process's
   *     own
   */
  public static int start(
      List<String> command,
      List<byte[]> environment,
      @Nullable Path directory,
      int[] descriptors,
      boolean ownGroup)
      throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long actions = arena.allocate(STRUCT_BYTES, Long.BYTES).address();
      long attributes = arena.allocate(STRUCT_BYTES, Long.BYTES).address();
      require("posix_spawn_file_actions_init", actions);
      try {
        for (int fd = 0; fd < descriptors.length; fd++) {
          if (descriptors[fd] >= 0) {
            require("posix_spawn_file_actions_adddup2", actions, descriptors[fd], fd);
          }
        }
        // The JDK's own descriptors are not close-on-exec.
        require("posix_spawn_file_actions_addclosefrom_np", actions, descriptors.length);
        if (directory != null) {
          require(
              "posix_spawn_file_actions_addchdir_np",
              actions,
              Platform.terminated(arena, directory));
        }
        require("posix_spawnattr_init", attributes);
        require(
            "posix_spawnattr_setsigmask",
            attributes,
            arena.allocate(STRUCT_BYTES, Long.BYTES).address());
        require(
            "posix_spawnattr_setsigdefault",
            attributes,
            arena.allocate(STRUCT_BYTES, Long.BYTES).fill((byte) -1).address());
        require(
            "posix_spawnattr_setflags",
            attributes,
            POSIX_SPAWN_SETSIGMASK
                | POSIX_SPAWN_SETSIGDEF
                | (ownGroup ? POSIX_SPAWN_SETPGROUP : 0));

        MemorySegment pid = arena.allocate(JAVA_INT);
        MemorySegment words = pointersTo(arena, command.stream().map(Platform::encode).toList());
        int errno =
            call(
                "posix_spawnp",
                pid.address(),
                words.get(JAVA_LONG, 0),
                actions,
                attributes,
                words.address(),
                pointersTo(arena, environment).address());
        return errno == 0 ? pid.get(JAVA_INT, 0) : -errno;
      } finally {
        call("posix_spawn_file_actions_destroy", actions);
      }
    }
  }

  /** Returns environ(7). A process that is not dumpable may not read its own in {@code /proc}. */
  @SuppressWarnings("restricted")
  public static List<byte[]> environment() {
    MemorySegment pointers = ENVIRON.get(ADDRESS, 0).reinterpret(Long.MAX_VALUE);
    List<byte[]> entries = new ArrayList<>();
    for (int i = 0; pointers.getAtIndex(JAVA_LONG, i) != 0; i++) {
      MemorySegment entry = pointers.getAtIndex(ADDRESS, i).reinterpret(Long.MAX_VALUE);
      long length = 0;
      while (entry.get(JAVA_BYTE, length) != 0) {
        length++;
      }
      entries.add(entry.asSlice(0, length).toArray(JAVA_BYTE));
    }
    return entries;
  }

  private static MemorySegment pointersTo(Arena arena, List<byte[]> strings) {
    MemorySegment pointers = arena.allocate(JAVA_LONG, strings.size() + 1L);
    for (int i = 0; i < strings.size(); i++) {
      pointers.setAtIndex(JAVA_LONG, i, Platform.terminated(arena, strings.get(i)));
    }
    return pointers;
  }

  private static void require(String function, long... arguments) throws IOException {
    Errno.check(-call(function, arguments), function);
  }

  private static int call(String function, long... arguments) throws IOException {
    MemorySegment address =
        FUNCTIONS
            .computeIfAbsent(function, Linker.nativeLinker().defaultLookup()::find)
            .orElseThrow(
                () ->
                    new IOException(
                        "child processes need glibc 2.34 or newer: the C library lacks "
                            + function));
    long[] all = Arrays.copyOf(arguments, 6);
    try {
      return (int) CALL.invokeExact(address, all[0], all[1], all[2], all[3], all[4], all[5]);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new AssertionError(function + " binding", impossible);
    }
  }
}
