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

  /**
   * Up to JDK 26, /admin also got /adminx, which a guard in front lets pass. JDK 27 matches whole
   * segments, and has this property for the old way.
   */
  private final boolean matchesAnyPrefix =
      "stringPrefix".equals(System.getProperty("sun.net.httpserver.pathMatcher"));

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

  /** Returns the context with the longest path that {@code path} is at or under, or null. */
  @Nullable Context find(String path) {
    // Its prefixes all sort before it, and the longest comes last.
    var entry = byPath.floorEntry(path);
    while (entry != null && !covers(entry.getKey(), path)) {
      String key = entry.getKey();
      entry =
          path.startsWith(key)
              ? byPath.lowerEntry(key)
              : byPath.floorEntry(path.substring(0, sharedLength(path, key)));
    }
    return entry == null ? null : entry.getValue();
  }

  private boolean covers(String prefix, String path) {
    return path.startsWith(prefix)
        && (matchesAnyPrefix
            || prefix.endsWith("/")
            || path.length() == prefix.length()
            || path.charAt(prefix.length()) == '/');
  }

  private static int sharedLength(String one, String other) {
    return Arrays.mismatch(one.toCharArray(), other.toCharArray());
  }
}
