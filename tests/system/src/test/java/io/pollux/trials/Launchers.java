package io.pollux.trials;

import io.pollux.testing.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Small C programs that start a JVM in surroundings that Java cannot set up. */
final class Launchers {
  private Launchers() {}

  /** Compiles one, and returns it with {@code arguments} in front of {@code command}. */
  static List<String> command(
      Path directory, String name, List<String> arguments, List<String> command) throws Exception {
    Files.copy(Path.of("src/test/resources", name + ".c"), directory.resolve(name + ".c"));
    Tool.run(directory, "cc -o %s %1$s.c".formatted(name));
    command.addAll(0, arguments);
    command.addFirst(directory.resolve(name).toString());
    return command;
  }
}
