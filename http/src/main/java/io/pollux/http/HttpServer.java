package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.ListenerOptions;
import io.pollux.core.ServerTls;
import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Pollux;
import io.pollux.scheduler.Protocol;
import io.pollux.scheduler.Protocols;
import io.pollux.scheduler.RequestStats;
import io.pollux.scheduler.Scheduler;
import io.pollux.scheduler.Service;
import io.pollux.scheduler.ServiceBuilder;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A bound address that serves HTTP/1.1.
 *
 * {@snippet :
 * HttpServer.serve(new InetSocketAddress(8080), request -> Response.text("Hello, World!"));
 * }
 */
public final class HttpServer implements AutoCloseable {
  private final Service service;

  private HttpServer(Service service) {
    this.service = service;
  }

  /**
   * Serves on the {@linkplain Pollux#scheduler global scheduler}, which keeps the program alive
   * meanwhile.
   */
  public static HttpServer serve(SocketAddress address, HttpHandler handler) throws IOException {
    return builder(Pollux.scheduler()).serve(address, handler);
  }

  /**
   * Returns the settings from which to serve on {@code scheduler}, whose shutdown drains the
   * server.
   */
  public static Builder builder(Scheduler scheduler) {
    return new Builder(requireNonNull(scheduler, "scheduler"));
  }

  /** Returns the bound address, with the port that the kernel chose for port 0. */
  public SocketAddress address() {
    return service.address();
  }

  /** Returns the port of {@link #address}; zero for a Unix socket. */
  public int port() {
    return service.port();
  }

  /**
   * Returns what this server is doing. A request whose body or response is being streamed is no
   * longer in flight.
   */
  public RequestStats stats() {
    return service.stats();
  }

  /** See {@link Service#shutdown}. The last response on each connection says that it is. */
  public CompletableFuture<Void> shutdown(Duration timeout) {
    return service.shutdown(timeout);
  }

  /** Returns a future that completes when this server has ended. */
  public CompletableFuture<Void> termination() {
    return service.termination();
  }

  /** See {@link Service#close}. */
  @Override
  public void close() {
    service.close();
  }

  @Override
  public String toString() {
    return "HTTP server on " + address();
  }

  /** The settings of an {@link HttpServer}. */
  public static final class Builder {
    private final Scheduler scheduler;
    private Consumer<ServiceBuilder<?, ?>> changes = _ -> {};
    private Limits limits = Limits.DEFAULTS;

    private Builder(Scheduler scheduler) {
      this.scheduler = scheduler;
    }

    /** Serves HTTPS, whatever the listener's options say. */
    public Builder tls(ServerTls settings) {
      return change(service -> service.tls(settings));
    }

    /** Sets the options of the listener and its connections. */
    public Builder listener(ListenerOptions options) {
      return change(service -> service.listener(options));
    }

    /** See {@link ServiceBuilder#maxConnections}. */
    public Builder maxConnections(int count) {
      return change(service -> service.maxConnections(count));
    }

    /** See {@link ServiceBuilder#maxUnfinished}. */
    public Builder maxUnfinished(int requests) {
      return change(service -> service.maxUnfinished(requests));
    }

    /** See {@link ServiceBuilder#maxUnfinishedBytes}. */
    public Builder maxUnfinishedBytes(long bytes) {
      return change(service -> service.maxUnfinishedBytes(bytes));
    }

    /** See {@link ServiceBuilder#idleTimeout}. */
    public Builder idleTimeout(Duration timeout) {
      return change(service -> service.idleTimeout(timeout));
    }

    /** See {@link ServiceBuilder#receiveTimeout}. A slower request gets 408. */
    public Builder receiveTimeout(Duration timeout) {
      return change(service -> service.receiveTimeout(timeout));
    }

    private Builder change(Consumer<ServiceBuilder<?, ?>> change) {
      change.accept(scheduler.service(Protocols.lines())); // so that a bad value is refused now
      changes = changes.andThen(change);
      return this;
    }

    /** Sets the longest request line. A longer one gets 414. Default: 8 KiB. */
    public Builder maxLineBytes(int bytes) {
      limits = limits.withLine(bytes);
      return this;
    }

    /** Sets the longest head, and the longest trailers. Longer ones get 431. Default: 64 KiB. */
    public Builder maxHeadBytes(int bytes) {
      limits = limits.withHead(bytes);
      return this;
    }

    /** Sets the longest body that is read whole. A longer one gets 413. Default: 16 MiB. */
    public Builder maxBodyBytes(int bytes) {
      limits = limits.withBody(bytes);
      return this;
    }

    /**
     * Sets how long a streamed request's body may stand still before it gets 408, and a streamed
     * response once its client has ended its output. Default: 60 seconds.
     */
    public Builder progressTimeout(Duration timeout) {
      limits = limits.withProgress(timeout);
      return this;
    }

    /** Binds {@code address}, and answers each request through {@code handler}. */
    public HttpServer serve(SocketAddress address, HttpHandler handler) throws IOException {
      requireNonNull(handler, "handler");
      Limits fixed = limits;
      Predicate<RequestHead> streamsBody = head -> streamsBody(handler, head);
      ServiceBuilder<ServerCodec.Arrival, Answer> service =
          scheduler.service(Protocol.of(() -> new ServerCodec(fixed, streamsBody)));
      changes.accept(service);
      return new HttpServer(
          service
              .badRequestReply(Builder::refuse)
              .serveAsync(
                  address, (arrival, session) -> Dispatch.run(handler, fixed, arrival, session)));
    }

    private boolean streamsBody(HttpHandler handler, RequestHead head) {
      try {
        return handler.streamsBody(head.toRequest(Body.empty(), null));
      } catch (HttpException refused) {
        throw refused;
      } catch (RuntimeException thrown) {
        scheduler
            .loops()
            .getFirst()
            .report("streamsBody of " + head.method + " " + head.target + " failed", thrown);
        throw new HttpException(500, "the handler failed");
      }
    }

    private static Answer refuse(Throwable cause) {
      Answer refusal = Answer.refusing(null, cause);
      if (refusal == null) {
        throw new IllegalStateException(
            "a request could not be read", cause); // which the service reports
      }
      return refusal;
    }
  }
}
