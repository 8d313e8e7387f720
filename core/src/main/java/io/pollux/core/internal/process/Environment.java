package io.pollux.core.internal.process;

import static io.pollux.core.internal.sys.Sys.PROCESSES;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A child's environment. What it inherits passes as bytes, so that nothing is lost to an encoding.
 */
public final class Environment {
  private Environment() {}

  /** A change to null removes its variable. */
  public static List<byte[]> of(boolean inherits, Map<String, @Nullable String> changes) {
    List<byte[]> entries = new ArrayList<>();
    if (inherits) {
      entries.addAll(PROCESSES.environment());
      for (String name : changes.keySet()) {
        byte[] start = PROCESSES.encode(name + "=");
        entries.removeIf(
            entry -> Arrays.mismatch(entry, start) == start.length || Arrays.equals(entry, start));
      }
    }
    changes.forEach(
        (name, value) -> {
          if (value != null) {
            entries.add(PROCESSES.encode(name + "=" + value));
          }
        });
    return entries;
  }
}
