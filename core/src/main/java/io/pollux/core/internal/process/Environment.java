package io.pollux.core.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.linux.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Makes a child's environment. What it inherits passes as bytes, so that nothing is lost to an
 * encoding.
 */
public final class Environment {
  private Environment() {}

  /** A change to null removes its variable. */
  public static List<byte[]> of(boolean inherits, Map<String, @Nullable String> changes)
      throws IOException {
    List<byte[]> entries = new ArrayList<>();
    if (inherits) {
      for (String entry :
          Files.readString(Path.of("/proc/self/environ"), ISO_8859_1).split("\0", -1)) {
        if (entry.contains("=") && !changes.containsKey(entry.substring(0, entry.indexOf('=')))) {
          entries.add(entry.getBytes(ISO_8859_1));
        }
      }
    }
    changes.forEach(
        (name, value) -> {
          if (value != null) {
            entries.add(Platform.encode(name + "=" + value));
          }
        });
    return entries;
  }
}
