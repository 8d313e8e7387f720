package io.pollux.httpserver;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A {@link PlainServer} with TLS. Programs tell the two apart by their classes. */
final class SecureServer extends HttpsServer {
  private final PlainServer plain = new PlainServer(this);
  private volatile @Nullable HttpsConfigurator configurator;

  @Override
  public void setHttpsConfigurator(HttpsConfigurator chosen) {
    requireNonNull(chosen, "the configurator");
    plain.requireNotStarted();
    configurator = chosen;
  }

  @Override
  public @Nullable HttpsConfigurator getHttpsConfigurator() {
    return configurator;
  }

  @Override
  public void start() {
    HttpsConfigurator chosen = configurator;
    if (chosen == null) {
      throw new IllegalStateException("an HttpsServer needs setHttpsConfigurator before it starts");
    }
    plain.start(ClientParameters.tlsOf(chosen));
  }

  @Override
  public void bind(InetSocketAddress address, int backlog) throws IOException {
    plain.bind(address, backlog);
  }

  @Override
  public void setExecutor(@Nullable Executor executor) {
    plain.setExecutor(executor);
  }

  @Override
  public @Nullable Executor getExecutor() {
    return plain.getExecutor();
  }

  @Override
  public void stop(int delay) {
    plain.stop(delay);
  }

  @Override
  public HttpContext createContext(String path, HttpHandler handler) {
    return plain.createContext(path, handler);
  }

  @Override
  public HttpContext createContext(String path) {
    return plain.createContext(path);
  }

  @Override
  public void removeContext(String path) {
    plain.removeContext(path);
  }

  @Override
  public void removeContext(HttpContext context) {
    plain.removeContext(context);
  }

  @Override
  public @Nullable InetSocketAddress getAddress() {
    return plain.getAddress();
  }
}
