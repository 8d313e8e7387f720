package io.pollux.httpserver;

import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.util.Arrays;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** A server's contexts, by their paths. Safe for any thread. */
final class Contexts {
  private final HttpServer server;
  private final ConcurrentNavigableMap<String, Context> byPath = new ConcurrentSkipListMap<>();

  Contexts(HttpServer server) {
    this.server = server;
  }

  Context add(String path, @Nullable HttpHandler handler) {
    if (!path.startsWith("/")) {
      throw new IllegalArgumentException("the path of a context must begin with /, unlike " + path);
    }
    Context context = new Context(server, path, handler);
    if (byPath.putIfAbsent(path, context) != null) {
      throw new IllegalArgumentException("there is already a context for " + path);
    }
    return context;
  }

  void remove(String path) {
    if (byPath.remove(path) == null) {
      throw new IllegalArgumentException("there is no context for " + path);
    }
  }

  void remove(HttpContext context) {
    if (!byPath.remove(context.getPath(), context)) {
      throw new IllegalArgumentException(
          "this server does not have that context for " + context.getPath());
    }
  }

  /** Returns the context with the longest path that {@code path} begins with, or null. */
  @Nullable Context find(String path) {
    // Its prefixes all sort before it, and the longest comes last.
    var entry = byPath.floorEntry(path);
    while (entry != null && !path.startsWith(entry.getKey())) {
      entry = byPath.floorEntry(path.substring(0, sharedLength(path, entry.getKey())));
    }
    return entry == null ? null : entry.getValue();
  }

  private static int sharedLength(String one, String other) {
    return Arrays.mismatch(one.toCharArray(), other.toCharArray());
  }
}
