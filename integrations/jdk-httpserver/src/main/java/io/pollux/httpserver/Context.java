package io.pollux.httpserver;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Authenticator;
import com.sun.net.httpserver.Filter;
import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The filters, the authenticator and the handler of one path, which run in that order. */
final class Context extends HttpContext {
  private final HttpServer server;
  private final String path;
  private final Map<String, Object> attributes = new ConcurrentHashMap<>();
  private final List<Filter> filters = new CopyOnWriteArrayList<>();
  private volatile @Nullable HttpHandler handler;
  private volatile @Nullable Authenticator authenticator;

  Context(HttpServer server, String path, @Nullable HttpHandler handler) {
    this.server = server;
    this.path = path;
    this.handler = handler;
  }

  /** Filters may pass on a wrapper of what they are shown, so the principal goes to {@code own}. */
  void serve(HttpExchange shown, PlainExchange own) throws IOException {
    new Filter.Chain(filters, filtered -> authenticateAndHandle(filtered, own)).doFilter(shown);
  }

  private void authenticateAndHandle(HttpExchange exchange, PlainExchange own) throws IOException {
    Authenticator guard = authenticator;
    if (guard == null) {
      requireNonNull(handler).handle(exchange);
      return;
    }
    switch (guard.authenticate(exchange)) {
      case Authenticator.Success success -> {
        own.setPrincipal(success.getPrincipal());
        requireNonNull(handler).handle(exchange);
      }
      case Authenticator.Retry retry -> refuse(exchange, retry.getResponseCode());
      case Authenticator.Failure failure -> refuse(exchange, failure.getResponseCode());
      case null, default ->
          throw new IllegalStateException("the authenticator gave no Success, Retry or Failure");
    }
  }

  /** Many clients read nothing until they have sent all, so an earlier close would reset them. */
  private static void refuse(HttpExchange exchange, int status) throws IOException {
    exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
    exchange.sendResponseHeaders(status, -1);
  }

  @Override
  public @Nullable HttpHandler getHandler() {
    return handler;
  }

  @Override
  public synchronized void setHandler(HttpHandler chosen) {
    requireNonNull(chosen, "handler");
    if (handler != null) {
      throw new IllegalArgumentException("the context for " + path + " already has a handler");
    }
    handler = chosen;
  }

  @Override
  public String getPath() {
    return path;
  }

  @Override
  public HttpServer getServer() {
    return server;
  }

  @Override
  public Map<String, Object> getAttributes() {
    return attributes;
  }

  @Override
  public List<Filter> getFilters() {
    return filters;
  }

  @Override
  public synchronized @Nullable Authenticator setAuthenticator(@Nullable Authenticator chosen) {
    Authenticator former = authenticator;
    authenticator = chosen;
    return former;
  }

  @Override
  public @Nullable Authenticator getAuthenticator() {
    return authenticator;
  }
}
