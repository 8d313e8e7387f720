package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.http.internal.Field;
import io.pollux.http.internal.RealHeaders;
import io.pollux.http.internal.Syntax;
import io.pollux.http.internal.body.WholeBody;
import io.pollux.http.internal.message.RealRequest;
import io.pollux.http.internal.message.RequestPath;
import io.pollux.http.internal.routing.PathPattern;
import io.pollux.http.internal.routing.PatternSpelling;
import io.pollux.http.internal.routing.RealRouteLimits;
import io.pollux.http.internal.routing.Subtree;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A handler that chooses another by method and path. Every method is for any thread.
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
 * is wrong. A pattern in another syntax, such as {@code /api/*} or {@code /users/:id}, is refused
 * with the right spelling.
 *
 * <p>Patterns are matched against the {@linkplain Request#path canonical path}. An encoded slash
 * stays inside its segment. Since a backend may take it for a separator, a path gets 400 if it
 * would then have another route. So does a path that misses a route only by its letter case, and
 * would fall to a mount or a {@code {name...}}. A directory's path that would fall to one goes to
 * the route of its {@code index.html}, if there is one.
 */
public final class Router implements HttpHandler {
  private static final String ANY_METHOD = "";
  private static final Pattern PLAIN = Pattern.compile("(/[\\w~-][\\w.~-]*+)*+/?");

  /** Stands for GET, in a route that gives way to any other with its pattern. */
  private static final String SPARE_GET = "spare GET";

  /** Most specific first. */
  private final Map<PathPattern, Map<String, Route>> routes = new ConcurrentSkipListMap<>();

  /** The patterns with one reading, which a target can equal, so that most need one look-up. */
  private final Map<String, Map<String, Route>> literal = new ConcurrentHashMap<>();

  private final List<Subtree> subtrees = new CopyOnWriteArrayList<>();

  private record Route(PathPattern pattern, HttpHandler handler) {
    /** Returns a matching request as the handler sees it. */
    Request bind(Request request) {
      RealRequest bound = pattern.bind((RealRequest) request, RequestPath.of(request).segments);
      return pattern.isPrefix ? pattern.withoutPrefix(bound) : bound;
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
    String capitals = Syntax.require(Syntax.TOKEN, method, "a method").toUpperCase(Locale.ROOT);
    if (!method.equals(capitals)) {
      throw new IllegalArgumentException("clients send " + method + " as " + capitals);
    }
    return add(method, pattern, PathPattern.route(pattern), handler);
  }

  /** Routes every method that has no route of its own with this pattern. */
  public Router any(String pattern, HttpHandler handler) {
    return add(ANY_METHOD, pattern, PathPattern.route(pattern), handler);
  }

  /**
   * Serves the {@linkplain StaticFiles files} under {@code root} at the paths under {@code prefix}.
   */
  public Router files(String prefix, Path root) throws IOException {
    PatternSpelling.check(prefix, true);
    StaticFiles files = StaticFiles.under(root);
    get(
        PathPattern.under(prefix, "path"),
        request ->
            files.respondAt(
                request, requireNonNull(((RealRequest) request).extras.parameters().get("path"))));
    String bare = prefix.replaceFirst("/$", "");
    return bare.isEmpty()
        ? this
        : add(SPARE_GET, bare, PathPattern.route(bare), request -> files.respondAt(request, ""));
  }

  /**
   * Routes {@code prefix}, and every path under it that has no more specific route, to a handler
   * that sees only the rest of the path. That may be another router. The prefix may have
   * parameters.
   *
   * @see Request#prefix
   */
  public Router mount(String prefix, HttpHandler handler) {
    return add(ANY_METHOD, prefix, PathPattern.prefix(prefix), handler);
  }

  /**
   * Puts {@code filter} in front of whatever answers {@code prefix} and the paths under it, a 404
   * included. The prefix may have parameters, and covers any letter case. Of several filters, the
   * one that was added first sees the request first. A path gets 400 if an encoded slash, a
   * backslash or a semicolon leaves the value of a parameter in doubt.
   */
  public Router filter(String prefix, Filter filter) {
    subtrees.add(Subtree.of(prefix, filter));
    return this;
  }

  private Router add(String method, String text, PathPattern pattern, HttpHandler handler) {
    Route route = new Route(pattern, requireNonNull(handler, "handler"));
    Map<String, Route> byMethod = routes.computeIfAbsent(pattern, _ -> new ConcurrentHashMap<>());
    if (byMethod.putIfAbsent(method, route) != null) {
      throw new IllegalArgumentException(
          "there is a route for " + (method + " " + text).trim() + " already");
    }
    if (!pattern.isPrefix && PLAIN.matcher(text).matches()) {
      literal.put(text, byMethod);
    }
    return this;
  }

  @Override
  public Reply handle(Request request) throws Exception {
    return pass(subtrees, request);
  }

  /** A filter may change the path, so after each one the others are asked afresh. */
  private Reply pass(List<Subtree> unseen, Request request) throws Exception {
    for (int i = 0; i < unseen.size(); i++) {
      Request covered = unseen.get(i).cover((RealRequest) request);
      if (covered != null) {
        List<Subtree> rest = new ArrayList<>(unseen);
        Filter filter = rest.remove(i).filter();
        HttpHandler next = passed -> pass(rest, passed);
        return next.filteredBy(filter).handle(covered);
      }
    }
    Route plain = findLiteral(request.target(), request.method());
    if (plain != null) {
      return plain.handler.handle(RealRouteLimits.settle(request, plain.handler));
    }
    Route route = find(request);
    if (route == null) {
      return refuse(request);
    }
    requireOneRoute(request, route);
    return route.handler.handle(RealRouteLimits.settle(route.bind(request), route.handler));
  }

  /**
   * A route may be a guard, which {@code /admin%2Fusers} must not get round on its way to a
   * backend, nor {@code /ADMIN}. A parameter of one segment may still hold an encoded slash, unless
   * a name hides behind that.
   */
  private void requireOneRoute(Request request, Route chosen) {
    RequestPath path = RequestPath.of(request);
    requireOneCase(path.segments, request.method(), chosen);
    for (List<String> reading : path.looseReadings) {
      Route other = find(reading, request.method(), String::equals);
      if (other != null
          && !other.equals(chosen)
          && !other.pattern.matches(path.segments)
          && (chosen.pattern.isOpenEnded()
              || other.pattern.literalCount() > chosen.pattern.literalCount())) {
        throw new HttpException(
            400, "the path has another route if its %2F, %5C or ; is taken for a separator");
      }
      requireOneCase(reading, request.method(), chosen);
    }
  }

  private void requireOneCase(List<String> path, String method, Route chosen) {
    Route other =
        chosen.pattern.isOpenEnded() ? find(path, method, String::equalsIgnoreCase) : null;
    if (other != null && other.pattern.isNarrowerThan(chosen.pattern)) {
      throw new HttpException(400, "the path has another route if its letter case is ignored");
    }
  }

  @Override
  public RouteLimits limitsFor(Request head) {
    Route route = findLiteral(head.target(), head.method());
    if (route != null) {
      return route.handler.limitsFor(head);
    }
    try {
      route = find(head);
    } catch (HttpException _) {
      return RealRouteLimits.UNWANTED_BODY; // handling it refuses the path
    }
    if (route != null) {
      return route.handler.limitsFor(route.bind(head));
    }
    return subtrees.isEmpty() && RealHeaders.fieldsOf(head.headers()).has(Field.EXPECT)
        ? RealRouteLimits.UNWANTED_BODY
        : RealRouteLimits.NONE;
  }

  @Override
  public boolean streamsBody(Request head) {
    return RealRouteLimits.of(this, head.withBody(WholeBody.AWAITED)).streamsBody;
  }

  private @Nullable Route find(Request request) {
    RequestPath path = RequestPath.of(request);
    Route found = findLiteral(path.raw, request.method());
    return found == null ? find(path.segments, request.method(), String::equals) : found;
  }

  private @Nullable Route findLiteral(String path, String method) {
    Map<String, Route> byMethod = literal.get(path);
    return byMethod == null ? null : choose(byMethod, method);
  }

  /** Files and backends answer a directory by its index page, which a route may guard. */
  private @Nullable Route find(
      List<String> path, String method, BiPredicate<String, String> isSame) {
    Route found = first(path, method, isSame);
    if (found == null || !found.pattern.seesDirectory(path)) {
      return found;
    }
    Route page = first(RequestPath.withIndex(path), method, isSame);
    return page != null && page.pattern.namesIndex ? page : found;
  }

  private @Nullable Route first(
      List<String> path, String method, BiPredicate<String, String> isSame) {
    for (Map.Entry<PathPattern, Map<String, Route>> entry : routes.entrySet()) {
      Route found = entry.getKey().matches(path, isSame) ? choose(entry.getValue(), method) : null;
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static @Nullable Route choose(Map<String, Route> byMethod, String method) {
    Route route = byMethod.get(method);
    if (route == null && method.equals("HEAD")) {
      route = byMethod.get("GET");
    }
    if (route == null) {
      route = byMethod.get(ANY_METHOD);
    }
    return route == null && (method.equals("GET") || method.equals("HEAD"))
        ? byMethod.get(SPARE_GET)
        : route;
  }

  private Response refuse(Request request) {
    List<String> segments = RequestPath.of(request).segments;
    Set<String> allowed = new TreeSet<>();
    routes.forEach(
        (pattern, byMethod) ->
            allowed.addAll(pattern.matches(segments) ? byMethod.keySet() : Set.of()));
    if (allowed.remove(SPARE_GET) || allowed.contains("GET")) {
      allowed.addAll(List.of("GET", "HEAD"));
    }
    return allowed.isEmpty()
        ? Response.error(404, null)
        : Response.error(405, null).withHeader("Allow", String.join(", ", allowed));
  }
}
