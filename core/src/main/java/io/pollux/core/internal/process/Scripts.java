package io.pollux.core.internal.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a text with no {@code #!} line in the shell, as execvp does and posix_spawnp does not. */
final class Scripts {
  /** As many as shells look at for a NUL. */
  private static final int SAMPLE_BYTES = 80;

  private Scripts() {}

  /** Takes a command that has got ENOEXEC. Returns null unless its program is text. */
  static @Nullable List<String> inShell(List<String> command, @Nullable Path directory) {
    for (String path : placesOf(command.getFirst())) {
      File file =
          path.startsWith("/") || directory == null
              ? new File(path)
              : new File(directory.toFile(), path);
      if (file.isFile() && file.canExecute()) {
        return isText(file)
            ? Stream.concat(Stream.of("/bin/sh", "--", path), command.stream().skip(1)).toList()
            : null;
      }
    }
    return null;
  }

  private static List<String> placesOf(String program) {
    return program.contains("/")
        ? List.of(program)
        : Stream.of(requireNonNullElse(System.getenv("PATH"), "/bin:/usr/bin").split(":", -1))
            .map(entry -> (entry.isEmpty() ? "." : entry) + "/" + program)
            .toList();
  }

  /** A program for another processor gets the same errno. */
  private static boolean isText(File file) {
    try (InputStream in = new FileInputStream(file)) {
      return new String(in.readNBytes(SAMPLE_BYTES), ISO_8859_1).split("\n", 2)[0].indexOf(0) < 0;
    } catch (IOException _) {
      return false;
    }
  }
}
