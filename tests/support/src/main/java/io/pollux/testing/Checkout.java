package io.pollux.testing;

import java.nio.file.Files;
import java.nio.file.Path;

/** The project's own files, as a test in any of its modules finds them. */
public final class Checkout {
  private Checkout() {}

  /** Takes a path from the project's root, and returns an absolute one. */
  public static Path file(String path) {
    for (Path up = Path.of("").toAbsolutePath(); up != null; up = up.getParent()) {
      if (Files.exists(up.resolve("CHANGELOG.md"))) {
        return up.resolve(path);
      }
    }
    throw new IllegalStateException("this test has to run inside the project's folder");
  }
}
