package io.pollux.http.internal.files;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleReader;
import java.lang.module.ResolvedModule;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/**
 * A search of the class path. It tells a directory that is misspelt from one that a loader cannot
 * show: many jars have no entries for their directories, and a linked image has none.
 */
final class ClassPathSearch {
  private final String prefix;
  private final Set<Path> seen = new HashSet<>();

  ClassPathSearch(String prefix) {
    this.prefix = prefix;
  }

  /** Returns false only if all that the loader has could be listed, and none has the prefix. */
  boolean mayFindIn(ClassLoader loader) {
    try {
      for (ClassLoader each = loader; each != null; each = each.getParent()) {
        if (mayFindInOwn(each)) {
          return true;
        }
      }
      return isInAModule();
    } catch (IOException | IllegalArgumentException | FileSystemNotFoundException _) {
      return true;
    }
  }

  private boolean mayFindInOwn(ClassLoader loader) throws IOException {
    List<Path> jars = new ArrayList<>();
    if (loader.getClass() == URLClassLoader.class) {
      for (URL url : ((URLClassLoader) loader).getURLs()) {
        jars.add(pathOf(url));
      }
    } else if (loader.equals(ClassLoader.getSystemClassLoader())) {
      for (String entry : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
        jars.add(Path.of(entry));
      }
    } else if (!loader.equals(ClassLoader.getPlatformClassLoader())) {
      return true;
    }
    for (Path jar : jars) {
      if (isIn(jar)) {
        return true;
      }
    }
    return false;
  }

  private boolean isIn(Path path) throws IOException {
    if (!Files.isRegularFile(path) || !seen.add(path.toRealPath())) {
      return false;
    }
    try (JarFile jar = new JarFile(path.toFile(), false, JarFile.OPEN_READ, Runtime.version())) {
      Manifest manifest = jar.getManifest();
      String others = manifest == null ? null : manifest.getMainAttributes().getValue("Class-Path");
      for (String other : requireNonNullElse(others, "").split(" ", -1)) {
        if (isIn(Path.of(path.toRealPath().toUri().resolve(other)))) {
          return true;
        }
      }
      return jar.versionedStream().anyMatch(entry -> entry.getName().startsWith(prefix));
    }
  }

  private boolean isInAModule() throws IOException {
    for (ResolvedModule module : ModuleLayer.boot().configuration().modules()) {
      try (ModuleReader reader = module.reference().open();
          Stream<String> names = reader.list()) {
        if (names.anyMatch(name -> name.startsWith(prefix))) {
          return true;
        }
      }
    }
    return false;
  }

  static Path pathOf(URL url) {
    try {
      return Path.of(url.toURI());
    } catch (URISyntaxException _) {
      return Path.of(url.getPath()); // File.toURL escapes nothing
    }
  }
}
