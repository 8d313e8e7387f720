package io.pollux.scheduler.internal;

import static java.util.Objects.requireNonNull;

import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import io.pollux.core.internal.control.Durations;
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
  private final LookUp uncached;
  private final long timeoutNanos;
  private final Map<Question, CompletableFuture<List<InetAddress>>> underWay =
      new ConcurrentHashMap<>();

  /** Finds a host's addresses, and may block. */
  public interface LookUp {
    List<InetAddress> resolve(String host) throws IOException, InterruptedException;
  }

  private record Question(String host, LookUp asked) {}

  public NameResolver(LookUp resolver, LookUp uncached, long timeoutNanos) {
    this.uncached = uncached;
    this.resolver = resolver;
    this.timeoutNanos = timeoutNanos;
  }

  /** Returns a future that is shared, and completes on any thread. The loop keeps its deadline. */
  public CompletableFuture<List<InetAddress>> resolve(String host, EventLoop loop) {
    return resolve(new Question(host, resolver), loop);
  }

  /**
   * Like {@link #resolve(String, EventLoop)}, for a caller that keeps the answer for a time of its
   * own.
   */
  public CompletableFuture<List<InetAddress>> resolveAfresh(String host, EventLoop loop) {
    return resolve(new Question(host, uncached), loop);
  }

  private CompletableFuture<List<InetAddress>> resolve(Question question, EventLoop loop) {
    try {
      return CompletableFuture.completedFuture(List.of(InetAddress.ofLiteral(question.host)));
    } catch (IllegalArgumentException _) {
      return lookUp(question, loop);
    }
  }

  private CompletableFuture<List<InetAddress>> lookUp(Question question, EventLoop loop) {
    CompletableFuture<List<InetAddress>> result = new CompletableFuture<>();
    CompletableFuture<List<InetAddress>> earlier = underWay.putIfAbsent(question, result);
    if (earlier != null) {
      return earlier;
    }
    try {
      Timer deadline =
          loop.schedule(
              Duration.ofNanos(timeoutNanos),
              () ->
                  fail(
                      question,
                      result,
                      "no answer within lookUpTimeout (" + Durations.describe(timeoutNanos) + ")"));
      var _ = result.whenComplete((_, _) -> deadline.cancel());
      threads.execute(() -> ask(question, result));
    } catch (RejectedExecutionException _) {
      fail(
          question,
          result,
          threads.isShutdown()
              ? "the scheduler has closed"
              : WAITING_MAX + " look-ups are waiting already");
    }
    return result;
  }

  private void ask(Question question, CompletableFuture<List<InetAddress>> result) {
    if (result.isDone()) {
      return;
    }
    try {
      List<InetAddress> addresses =
          List.copyOf(
              requireNonNull(question.asked.resolve(question.host), "the resolver's answer"));
      if (addresses.isEmpty()) {
        fail(question, result, "it has no address");
      } else {
        underWay.remove(question, result); // first, so that whoever hears can look again
        result.complete(addresses);
      }
    } catch (Throwable thrown) {
      underWay.remove(question, result);
      result.completeExceptionally(thrown);
    }
  }

  private void fail(Question question, CompletableFuture<?> result, String why) {
    underWay.remove(question, result);
    result.completeExceptionally(new UnknownHostException(question.host + ": " + why));
  }

  void close() {
    threads.shutdownNow();
    underWay.forEach((question, result) -> fail(question, result, "the scheduler has closed"));
  }
}
