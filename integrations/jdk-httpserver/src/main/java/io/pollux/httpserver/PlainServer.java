package io.pollux.httpserver;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.pollux.core.BoundSocket;
import io.pollux.core.ListenerOptions;
import io.pollux.core.ServerTls;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A server's life: it is bound, set up, started and stopped, each once. */
final class PlainServer extends HttpServer {
  private final Contexts contexts;
  private volatile @Nullable InetSocketAddress address;
  private volatile @Nullable Executor executor;
  private @Nullable BoundSocket socket;
  private @Nullable Dispatcher dispatcher;
  private boolean stopped;

  PlainServer() {
    contexts = new Contexts(this);
  }

  /** Makes the inside of {@code outer}, which is the server that its contexts show. */
  PlainServer(HttpServer outer) {
    contexts = new Contexts(outer);
  }

  @Override
  public synchronized void bind(InetSocketAddress wanted, int backlog) throws IOException {
    if (socket != null || stopped) {
      throw new BindException(
          stopped ? "the server has stopped" : "the server is already bound to " + address);
    }
    ListenerOptions options =
        backlog > 0
            ? ListenerOptions.builder().backlog(backlog).build()
            : ListenerOptions.defaults();
    socket = BoundSocket.bind(wanted, options);
    address = (InetSocketAddress) socket.address();
  }

  @Override
  public void start() {
    start(null);
  }

  synchronized void start(@Nullable ServerTls tls) {
    requireNotStarted();
    if (socket == null || stopped) {
      throw new IllegalStateException(
          stopped ? "the server has stopped" : "the server is not bound");
    }
    try {
      dispatcher = Dispatcher.start(socket, tls, contexts, executor);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void requireNotStarted() {
    if (dispatcher != null) {
      throw new IllegalStateException("the server has already started");
    }
  }

  @Override
  public synchronized void setExecutor(@Nullable Executor forHandlers) {
    requireNotStarted();
    executor = forHandlers;
  }

  @Override
  public @Nullable Executor getExecutor() {
    return executor;
  }

  @Override
  public void stop(int delay) {
    if (delay < 0) {
      throw new IllegalArgumentException("the delay must not be negative, and is " + delay);
    }
    Dispatcher running;
    synchronized (this) {
      stopped = true;
      running = dispatcher;
      if (socket != null) {
        socket.close();
      }
    }
    if (running != null) {
      running.stop(Duration.ofSeconds(delay));
    }
  }

  @Override
  public HttpContext createContext(String path, HttpHandler handler) {
    return contexts.add(path, requireNonNull(handler, "handler"));
  }

  @Override
  public HttpContext createContext(String path) {
    return contexts.add(path, null);
  }

  @Override
  public void removeContext(String path) {
    contexts.remove(path);
  }

  @Override
  public void removeContext(HttpContext context) {
    contexts.remove(context);
  }

  @Override
  public @Nullable InetSocketAddress getAddress() {
    return address;
  }
}
