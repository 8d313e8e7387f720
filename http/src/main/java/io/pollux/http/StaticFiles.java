package io.pollux.http;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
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

  private StaticFiles(Path root) {
    this.root = root;
  }

  /** Returns the files under {@code root}, which may be a link that is later pointed elsewhere. */
  public static StaticFiles under(Path root) throws IOException {
    if (!Files.isDirectory(root)) {
      throw new FileSystemException(root.toString(), null, "not a directory");
    }
    return new StaticFiles(root);
  }

  /**
   * Answers a GET or a HEAD with a file, or with 404.
   *
   * @param path decoded, and taken as under the root; it may come from the client
   */
  public Response respond(Request request, String path) throws IOException {
    Path file = locate(path);
    if (file != null && Files.isDirectory(file)) {
      file = locate(path + "/" + INDEX);
      if (file != null && !request.rawPath().endsWith("/")) {
        return addSlash(request);
      }
    } else if (path.endsWith("/")) {
      file = null; // only a directory has a slash after its name
    }
    if (file == null || !Files.isRegularFile(file) || !Files.isReadable(file)) {
      return Response.error(404, null);
    }
    return new FileResponse(file).to(request);
  }

  private @Nullable Path locate(String path) throws IOException {
    if (Stream.of(path.split("/", -1))
        .anyMatch(name -> name.startsWith(".") && !name.equals(".well-known"))) {
      return null;
    }
    Path realRoot = root.toRealPath();
    try {
      Path file = realRoot.resolve("./" + path);
      return file.toRealPath().startsWith(realRoot) ? file : null;
    } catch (InvalidPathException | FileSystemException _) {
      return null; // however a name fails to lead anywhere, the client is told the same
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
