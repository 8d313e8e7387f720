package io.pollux.scheduler.internal;

import static java.util.Objects.requireNonNull;

import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/** Looks names up on bounded threads of its own. Those who ask for one name share one look-up. */
public final class NameResolver {
  private static final int THREADS = 16;
  private static final int WAITING_MAX = 1024;

  final ExecutorService threads = Workers.pool("pollux-resolver", THREADS, WAITING_MAX);
  private final LookUp resolver;
  private final long timeoutNanos;
  private final Map<String, CompletableFuture<List<InetAddress>>> underWay =
      new ConcurrentHashMap<>();

  /** Finds a host's addresses, and may block. */
  public interface LookUp {
    List<InetAddress> resolve(String host) throws IOException, InterruptedException;
  }

  public NameResolver(LookUp resolver, long timeoutNanos) {
    this.resolver = resolver;
    this.timeoutNanos = timeoutNanos;
  }

  /** Returns a future that is shared, and completes on any thread. The loop keeps its deadline. */
  public CompletableFuture<List<InetAddress>> resolve(String host, EventLoop loop) {
    try {
      return CompletableFuture.completedFuture(List.of(InetAddress.ofLiteral(host)));
    } catch (IllegalArgumentException _) {
      return lookUp(host, loop);
    }
  }

  private CompletableFuture<List<InetAddress>> lookUp(String host, EventLoop loop) {
    CompletableFuture<List<InetAddress>> result = new CompletableFuture<>();
    CompletableFuture<List<InetAddress>> earlier = underWay.putIfAbsent(host, result);
    if (earlier != null) {
      return earlier;
    }
    try {
      Timer deadline =
          loop.schedule(
              Duration.ofNanos(timeoutNanos),
              () ->
                  fail(
                      host,
                      result,
                      "no answer within lookUpTimeout (" + Durations.describe(timeoutNanos) + ")"));
      var _ = result.whenComplete((_, _) -> deadline.cancel());
      threads.execute(() -> ask(host, result));
    } catch (RejectedExecutionException _) {
      fail(
          host,
          result,
          threads.isShutdown()
              ? "the scheduler has closed"
              : WAITING_MAX + " look-ups are waiting already");
    }
    return result;
  }

  private void ask(String host, CompletableFuture<List<InetAddress>> result) {
    if (result.isDone()) {
      return;
    }
    try {
      List<InetAddress> addresses =
          List.copyOf(requireNonNull(resolver.resolve(host), "the resolver's answer"));
      if (addresses.isEmpty()) {
        fail(host, result, "it has no address");
      } else {
        underWay.remove(host, result); // first, so that whoever hears can look again
        result.complete(addresses);
      }
    } catch (Throwable thrown) {
      underWay.remove(host, result);
      result.completeExceptionally(thrown);
    }
  }

  private void fail(String host, CompletableFuture<?> result, String why) {
    underWay.remove(host, result);
    result.completeExceptionally(new UnknownHostException(host + ": " + why));
  }

  void close() {
    threads.shutdownNow();
    underWay.forEach((host, result) -> fail(host, result, "the scheduler has closed"));
  }
}
