package io.pollux.httpserver;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.pollux.core.BoundSocket;
import io.pollux.core.ServerTls;
import io.pollux.http.HttpHandler;
import io.pollux.http.HttpServer;
import io.pollux.http.Outcome;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import io.pollux.scheduler.Handlers;
import io.pollux.scheduler.Peer;
import io.pollux.scheduler.Scheduler;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A running server. Its loops read the requests, and one thread gives them to the executor. That
 * may block or run the handler itself, and a loop can do neither.
 */
final class Dispatcher implements HttpHandler {
  /** The JDK's default. */
  private static final int HEAD_BYTES_MAX = 384 * 1024;

  /** For responses that are complete to reach their clients, before a reset could destroy them. */
  private static final Duration DELAY_MIN = Duration.ofMillis(250);

  private final Contexts contexts;
  private final Executor executor;
  private final Scheduler scheduler;
  private final ThreadPoolExecutor queue;
  private final Set<Thread> handling = ConcurrentHashMap.newKeySet();
  private final Unsent unsent = new Unsent();
  private volatile @Nullable Thread thread;

  private Dispatcher(Contexts contexts, @Nullable Executor executor) {
    this.contexts = contexts;
    this.executor = executor == null ? Runnable::run : executor;
    int loops = Math.max(1, Runtime.getRuntime().availableProcessors() / 4);
    scheduler =
        Scheduler.builder()
            .loops(Integer.getInteger("pollux.httpserver.loops", loops))
            .loopOptions(
                it ->
                    it.threadFactory(
                        Thread.ofPlatform().name("pollux-httpserver-", 0).daemon().factory()))
            .handlers(Handlers.onLoop())
            .start();
    queue = new ThreadPoolExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>(), this::newThread);
  }

  /** Takes {@code socket}. */
  static Dispatcher start(
      BoundSocket socket, @Nullable ServerTls tls, Contexts contexts, @Nullable Executor executor)
      throws IOException {
    Dispatcher dispatcher = new Dispatcher(contexts, executor);
    try {
      dispatcher.queue.prestartCoreThread();
      dispatcher.unsent.setAwaitedAtExit(true);
      HttpServer.Builder server = dispatcher.settings();
      // Under TLS the HttpsConfigurator alone says which protocols ALPN offers.
      var _ = (tls == null ? server : server.tls(tls).http2(false)).serve(socket, dispatcher);
      return dispatcher;
    } catch (IOException | RuntimeException e) {
      dispatcher.stop(Duration.ZERO);
      throw e;
    }
  }

  /**
   * It takes after the caller of {@code start}, and so keeps the program alive unless that is a
   * daemon.
   */
  private Thread newThread(Runnable work) {
    Thread made = new Thread(null, work, "pollux-dispatcher", 0, false);
    made.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    thread = made;
    return made;
  }

  private HttpServer.Builder settings() {
    int headBytes = positive("sun.net.httpserver.maxReqHeaderSize", HEAD_BYTES_MAX);
    HttpServer.Builder server =
        HttpServer.builder(scheduler)
            .maxHeadBytes(headBytes)
            .maxLineBytes(headBytes)
            .idleTimeout(Duration.ofSeconds(positive("sun.net.httpserver.idleInterval", 30)));
    int connections = positive("jdk.httpserver.maxConnections", 0);
    return connections > 0 ? server.maxConnections(connections) : server;
  }

  private static int positive(String property, int otherwise) {
    int value = Integer.getInteger(property, 0);
    return value > 0 ? value : otherwise;
  }

  /** A small body arrives before its handler starts, so that a slow sender holds no thread. */
  @Override
  public boolean streamsBody(Request head) {
    long length = head.headers().contentLength();
    return length < 0 || length > ResponseStream.WHOLE_BYTES_MAX;
  }

  @Override
  public Reply handle(Request request) {
    URI uri;
    try {
      uri = new URI(request.target());
    } catch (URISyntaxException e) {
      return Response.error(400, e.getReason());
    }
    // The decoded path, which is what handlers go by: /%61dmin must not get past a guard on /admin.
    Context context = uri.getPath() == null ? null : contexts.find(uri.getPath());
    if (context == null) {
      return Response.error(404, null);
    }
    if (context.getHandler() == null) {
      return Response.error(500, "the context has no handler");
    }
    CompletableFuture<Response> reply = new CompletableFuture<>();
    CompletableFuture<Outcome> ended = request.ended();
    Peer<?> peer = request.peer();
    CompletableFuture<Void> sent = ended.thenCompose(_ -> peer.flushed());
    ResponseStream response = new ResponseStream(request, reply, () -> unsent.add(sent));
    // Once its client has left, no limit counts a request, so it must not stay in a queue.
    var waiting =
        new AtomicReference<@Nullable PlainExchange>(
            new PlainExchange(request, uri, context, response));
    var _ = ended.thenRun(() -> waiting.set(null));
    queue.execute(() -> dispatch(waiting));
    return Reply.later(reply);
  }

  private void dispatch(AtomicReference<@Nullable PlainExchange> waiting) {
    try {
      executor.execute(() -> serve(waiting.getAndSet(null)));
    } catch (RuntimeException refused) {
      PlainExchange exchange = waiting.getAndSet(null);
      if (exchange != null) {
        exchange.fail(refused);
      }
    }
  }

  private void serve(@Nullable PlainExchange exchange) {
    if (exchange != null) {
      handling.add(Thread.currentThread());
      try {
        exchange.serve();
      } finally {
        handling.remove(Thread.currentThread());
      }
    }
  }

  void stop(Duration delay) {
    long startNanos = System.nanoTime();
    try {
      unsent.await();
      scheduler.shutdown(delay.compareTo(DELAY_MIN) < 0 ? DELAY_MIN : delay).get();
      // A handler can outlast its response, or its client.
      while (handling.stream().anyMatch(other -> !other.equals(Thread.currentThread()))
          && System.nanoTime() - startNanos < delay.toNanos()) {
        Thread.sleep(10);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      scheduler.shutdown(Duration.ZERO).join();
    } catch (ExecutionException e) {
      throw new IllegalStateException("a loop of the server failed", e.getCause());
    } finally {
      queue.shutdown();
      unsent.setAwaitedAtExit(false);
    }
    awaitThread();
  }

  private void awaitThread() {
    Thread own = thread;
    try {
      if (own != null && !own.equals(Thread.currentThread())) {
        own.join();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
