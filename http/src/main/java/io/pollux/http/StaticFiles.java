package io.pollux.http;

import io.pollux.http.internal.FileVersion;
import io.pollux.http.internal.MediaTypes;
import io.pollux.http.internal.Syntax;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files under one directory, with their types, ranges and conditional requests. No path leads
 * out of it, by {@code ..} or by a link, and names that begin with a dot are hidden, but for {@code
 * .well-known}. A directory is served by its {@code index.html}, and never listed.
 *
 * @see Router#files
 */
public final class StaticFiles {
  private static final String INDEX = "index.html";

  private final Path root;

  private final Map<String, String> types;
  private final AtomicBoolean toldOfLocale = new AtomicBoolean();

  private StaticFiles(Path root, Map<String, String> types) {
    this.root = root;
    this.types = types;
  }

  /** Returns the files under {@code root}, which may be a link that is later pointed elsewhere. */
  public static StaticFiles under(Path root) throws IOException {
    if (!Files.isDirectory(root)) {
      throw new FileSystemException(root.toString(), null, "not a directory");
    }
    return new StaticFiles(root, Map.of());
  }

  /**
   * Returns a copy that sends files with this extension, such as {@code log}, with exactly this
   * Content-Type. The web's common types are known already.
   */
  public StaticFiles withType(String extension, String type) {
    Map<String, String> more = new HashMap<>(types);
    more.put(MediaTypes.extensionOf("." + extension), Syntax.require(Syntax.VALUE, type, "a type"));
    return new StaticFiles(root, more);
  }

  /**
   * Answers a GET or a HEAD with a file, or with 404.
   *
   * @param path decoded, and taken as under the root; it may come from the client
   */
  public Response respond(Request request, String path) throws IOException {
    Path file = locate(path, request);
    if (file != null && Files.isDirectory(file)) {
      file = locate(path + "/" + INDEX, request);
      if (file != null && !request.rawPath().endsWith("/")) {
        return addSlash(request);
      }
    } else if (path.endsWith("/")) {
      file = null; // only a directory has a slash after its name
    }
    FileVersion version = file == null ? null : open(file, request);
    if (version == null) {
      return Response.error(404, null);
    }
    String extension = MediaTypes.extensionOf(version.path.getFileName().toString());
    return new FileResponse(version, types.getOrDefault(extension, MediaTypes.of(extension)))
        .to(request);
  }

  /** Its size, validators and bytes are all those of one file, whatever replaces it meanwhile. */
  private static @Nullable FileVersion open(Path file, Request request) throws IOException {
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      return null;
    }
    try {
      if (request.exchange() == null) {
        return FileVersion.of(file);
      }
      FileVersion version = FileVersion.open(file);
      var _ = request.ended().thenRun(version::close); // a filter may drop the response
      return version;
    } catch (NoSuchFileException _) {
      return null;
    }
  }

  private @Nullable Path locate(String path, Request request) throws IOException {
    if (Stream.of(path.split("/", -1))
        .anyMatch(name -> name.startsWith(".") && !name.equals(".well-known"))) {
      return null;
    }
    Path realRoot = root.toRealPath();
    try {
      Path file = realRoot.resolve("./" + path);
      return file.toRealPath().startsWith(realRoot) ? file : null;
    } catch (InvalidPathException _) {
      explainLocale(path, request);
      return null;
    } catch (FileSystemException _) {
      return null; // however a name fails to lead anywhere, the client is told the same
    }
  }

  /** The only other name that Linux refuses is one with a NUL. */
  private void explainLocale(String path, Request request) {
    if (path.indexOf(0) < 0 && request.exchange() != null && !toldOfLocale.getAndSet(true)) {
      request
          .peer()
          .loop()
          .report(
              "files under " + root + " whose names are not ASCII get 404",
              new IOException("the JVM's locale cannot spell them: start it with LC_ALL=C.UTF-8"));
    }
  }

  /** The link is relative, since a path that begins with two slashes would name another host. */
  private static Response addSlash(Request request) {
    String path = request.rawPath();
    return Response.of(301)
        .withHeader(
            "Location",
            "./"
                + path.substring(path.lastIndexOf('/') + 1)
                + "/"
                + request.target().substring(path.length()));
  }
}
