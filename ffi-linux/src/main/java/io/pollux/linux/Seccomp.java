package io.pollux.linux;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** seccomp(2). A filter's rules cannot be read, and some kill a process for a call they lack. */
public final class Seccomp {
  private Seccomp() {}

  /** Returns whether this thread is under a filter, as the threads that it starts will be. */
  public static boolean isFiltering() throws IOException {
    return Files.readString(Path.of("/proc/thread-self/status"), StandardCharsets.ISO_8859_1)
        .contains("\nSeccomp:\t2");
  }
}
