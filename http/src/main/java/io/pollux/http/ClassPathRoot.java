package io.pollux.http;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemNotFoundException;
import java.nio.file.FileSystems;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.HashMap;
import java.util.Map;

/** Finds a directory of the class path or the module path as a {@link Path}, also inside a jar. */
final class ClassPathRoot {
  /** A jar stays open for good, as it does for its class loader. */
  private static final Map<Path, FileSystem> JARS = new HashMap<>();

  private ClassPathRoot() {}

  static Path of(String directory, ClassLoader loader) throws IOException {
    String name = directory.replaceAll("^/+|/+$", "");
    if (name.isEmpty()) {
      throw new IllegalArgumentException(
          "name a directory: the root of the class path holds the program's classes");
    }
    // Some jars have no entries for their directories, and a linked image has none.
    URL index = loader.getResource(name + "/index.html");
    URL found = index == null ? loader.getResource(name) : index;
    if (found == null) {
      throw new NoSuchFileException(name, null, "there is no such directory on the class path");
    }
    try {
      Path path = pathOf(found);
      return index == null ? path : requireNonNull(path.getParent());
    } catch (URISyntaxException
        | IllegalArgumentException
        | FileSystemNotFoundException
        | ProviderNotFoundException e) {
      throw new IOException(
          found + " is not in a directory, or in a plain jar with the module jdk.zipfs at hand", e);
    }
  }

  private static synchronized Path pathOf(URL url) throws IOException, URISyntaxException {
    if (!(url.openConnection() instanceof JarURLConnection entry)) {
      return Path.of(url.toURI());
    }
    Path jar = Path.of(entry.getJarFileURL().toURI());
    FileSystem files = JARS.get(jar);
    if (files == null) {
      files = FileSystems.newFileSystem(jar);
      JARS.put(jar, files);
    }
    return files.getPath("/", entry.getEntryName());
  }
}
