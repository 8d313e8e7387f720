package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.http.internal.Field;
import io.pollux.http.internal.RequestLimits;
import io.pollux.http.internal.Syntax;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a handler by method and path. Add every route before serving.
 *
 * {@snippet :
 * Router router = new Router()
 *     .get("/users/{id}", request -> Response.text("user " + request.parameter("id")))
 *     .files("/static", Path.of("public"));
 * }
 *
 * <p>In a pattern, {@code {name}} matches one segment and a final {@code {name...}} all the rest.
 * Where several match, a literal segment wins over a parameter, from left to right. HEAD goes to
 * the handler of GET unless it has its own. Any other request gets 404, or 405 if only its method
 * is wrong.
 */
public final class Router implements HttpHandler {
  private static final String ANY_METHOD = "";

  private static final Pattern SLASHES = Pattern.compile("//+");

  /** Most specific first. */
  private final Map<PathPattern, Map<String, Route>> routes = new TreeMap<>();

  /** The patterns that a path can equal, so that most requests need one look-up. */
  private final Map<String, Map<String, Route>> literal = new HashMap<>();

  private record Route(PathPattern pattern, HttpHandler handler) {}

  private final List<Subtree> subtrees = new ArrayList<>();

  private record FilesHandler(StaticFiles files) implements HttpHandler {
    @Override
    public Reply handle(Request request) throws IOException {
      return files.respondAt(request, request.parameter("path"));
    }
  }

  /** Creates a router with no routes. */
  public Router() {}

  /** Routes GET, and so HEAD. */
  public Router get(String pattern, HttpHandler handler) {
    return route("GET", pattern, handler);
  }

  /** Routes POST. */
  public Router post(String pattern, HttpHandler handler) {
    return route("POST", pattern, handler);
  }

  /** Routes PUT. */
  public Router put(String pattern, HttpHandler handler) {
    return route("PUT", pattern, handler);
  }

  /** Routes PATCH. */
  public Router patch(String pattern, HttpHandler handler) {
    return route("PATCH", pattern, handler);
  }

  /** Routes DELETE. */
  public Router delete(String pattern, HttpHandler handler) {
    return route("DELETE", pattern, handler);
  }

  /** Routes one method. */
  public Router route(String method, String pattern, HttpHandler handler) {
    return add(Syntax.require(Syntax.TOKEN, method, "a method"), pattern, false, handler);
  }

  /** Routes every method that has no route of its own with this pattern. */
  public Router any(String pattern, HttpHandler handler) {
    return add(ANY_METHOD, pattern, false, handler);
  }

  /**
   * Serves the {@linkplain StaticFiles files} under {@code root} at the paths under {@code prefix}.
   */
  public Router files(String prefix, Path root) throws IOException {
    return get(under(prefix), new FilesHandler(StaticFiles.under(root)));
  }

  /**
   * Routes {@code prefix}, and every path under it that has no more specific route, to a handler
   * that sees only the rest of the path. That may be another router. The prefix may have
   * parameters.
   *
   * @see Request#prefix
   */
  public Router mount(String prefix, HttpHandler handler) {
    return add(ANY_METHOD, under(prefix), true, handler);
  }

  /**
   * Puts {@code filter} in front of whatever answers {@code prefix} and the paths under it, a 404
   * included. Of several, the one that was added first sees the request first.
   */
  public Router filter(String prefix, Filter filter) {
    subtrees.add(Subtree.of(prefix, filter));
    return this;
  }

  private static String under(String prefix) {
    return prefix + (prefix.endsWith("/") ? "" : "/") + "{path...}";
  }

  private Router add(String method, String text, boolean mounts, HttpHandler handler) {
    PathPattern pattern = new PathPattern(text, mounts);
    Route route = new Route(pattern, requireNonNull(handler, "handler"));
    Map<String, Route> byMethod = routes.computeIfAbsent(pattern, _ -> new HashMap<>());
    if (byMethod.putIfAbsent(method, route) != null) {
      throw new IllegalArgumentException(
          "there is a route for " + (method + " " + text).trim() + " already");
    }
    if (text.indexOf('{') < 0 && text.indexOf('%') < 0) {
      literal.put(text, byMethod);
    }
    return this;
  }

  @Override
  public Reply handle(Request request) throws Exception {
    Route route = find(request);
    if ((route == null
            || route.handler instanceof FilesHandler
            || route.handler instanceof StaticFiles)
        && request.rawPath().contains("//")) {
      Request merged = request.withTarget(mergeSlashes(request.target()));
      if (request.body().length() == 0 && find(merged) != null) {
        return handleMerged(request, merged);
      }
    }
    return subtrees.isEmpty() ? answer(route, request) : pass(subtrees, request);
  }

  /** A filter may change the path, so after each one the others are asked afresh. */
  private Reply pass(List<Subtree> unseen, Request request) throws Exception {
    List<String> path = unseen.isEmpty() ? List.of() : Subtree.pathOf(request);
    for (int i = 0; i < unseen.size(); i++) {
      if (unseen.get(i).covers(path)) {
        List<Subtree> rest = new ArrayList<>(unseen);
        Filter filter = rest.remove(i).filter();
        HttpHandler next = passed -> pass(rest, passed);
        return next.filteredBy(filter).handle(request);
      }
    }
    return answer(find(request), request);
  }

  private Reply answer(@Nullable Route route, Request request) throws Exception {
    return route == null ? refuse(request) : route.handler.handle(route.pattern.bind(request));
  }

  /**
   * Routes a path with doubled slashes afresh, so that a route which guards it gets it. A filter in
   * front may be such a guard too, and can be shown the path only through the client.
   */
  private Reply handleMerged(Request request, Request merged) throws Exception {
    ServerExchange exchange = request.exchange();
    if (exchange == null || exchange.beginsAt(this)) {
      return handle(merged);
    }
    String target = mergeSlashes(exchange.receivedTarget());
    return target.equals(exchange.receivedTarget())
        ? Response.error(404, null)
        : Response.of(308)
            .withHeader("Location", target.replace("\\", "%5C")); // to browsers, /\ is //
  }

  private static String mergeSlashes(String target) {
    int end = target.contains("?") ? target.indexOf('?') : target.length();
    return SLASHES.matcher(target.substring(0, end)).replaceAll("/") + target.substring(end);
  }

  @Override
  public boolean streamsBody(Request head) {
    Route route = find(head);
    // A client that asks first is spared sending a body that nobody will read.
    return route == null
        ? head.headers().fields.has(Field.EXPECT)
        : route.handler.streamsBody(route.pattern.bind(head));
  }

  Stream<HttpHandler> handlers() {
    return routes.values().stream()
        .flatMap(byMethod -> byMethod.values().stream())
        .map(Route::handler);
  }

  RequestLimits limitsFor(Request head, RequestLimits outer) {
    Route route = find(head);
    return route == null
        ? outer
        : WrappedHandler.limitsFor(route.handler, route.pattern.bind(head), outer);
  }

  private @Nullable Route find(Request request) {
    Map<String, Route> exact = literal.get(request.rawPath());
    Route found = exact == null ? null : choose(exact, request.method());
    if (found != null) {
      return found;
    }
    List<String> segments = PathPattern.segmentsOf(request);
    for (Map.Entry<PathPattern, Map<String, Route>> entry : routes.entrySet()) {
      found = entry.getKey().matches(segments) ? choose(entry.getValue(), request.method()) : null;
      if (found != null) {
        break;
      }
    }
    return found;
  }

  private static @Nullable Route choose(Map<String, Route> byMethod, String method) {
    Route route = byMethod.get(method);
    if (route == null && method.equals("HEAD")) {
      route = byMethod.get("GET");
    }
    return route == null ? byMethod.get(ANY_METHOD) : route;
  }

  private Response refuse(Request request) {
    List<String> segments = PathPattern.segmentsOf(request);
    Set<String> allowed = new TreeSet<>();
    routes.forEach(
        (pattern, byMethod) ->
            allowed.addAll(pattern.matches(segments) ? byMethod.keySet() : Set.of()));
    if (allowed.contains("GET")) {
      allowed.add("HEAD");
    }
    return allowed.isEmpty()
        ? Response.error(404, null)
        : Response.error(405, null).withHeader("Allow", String.join(", ", allowed));
  }
}
