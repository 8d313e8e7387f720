package io.pollux.httpserver;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import com.sun.net.httpserver.spi.HttpServerProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Makes the servers. {@link HttpServer#create} finds it as a service, so few programs name it. */
public final class PolluxServerProvider extends HttpServerProvider {
  /** Makes the provider, which holds nothing. */
  public PolluxServerProvider() {}

  @Override
  public HttpServer createHttpServer(@Nullable InetSocketAddress address, int backlog)
      throws IOException {
    return bound(new PlainServer(), address, backlog);
  }

  @Override
  public HttpsServer createHttpsServer(@Nullable InetSocketAddress address, int backlog)
      throws IOException {
    return bound(new SecureServer(), address, backlog);
  }

  private static <S extends HttpServer> S bound(
      S server, @Nullable InetSocketAddress address, int backlog) throws IOException {
    if (address != null) {
      server.bind(address, backlog);
    }
    return server;
  }
}
