package io.pollux.http;

import io.pollux.scheduler.RequestStats;
import io.pollux.scheduler.Target;
import io.pollux.scheduler.TargetGroup;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;

/**
 * Origins that can each answer the same requests, balanced as a {@link TargetGroup} is. A request
 * names only a path, and keeps its Host header if it has one. No redirect is followed.
 *
 * @see HttpClient.Builder#backends
 */
public final class Backends extends HttpRequester {
  private final Map<Origin, Target<ClientCodec.Outcome, Question>> members = new LinkedHashMap<>();
  private final TargetGroup<ClientCodec.Outcome, Question> group;
  private volatile boolean closed;

  Backends(ClientSettings settings, Collection<String> urls) {
    super(settings);
    group = settings.scheduler().group(List.of());
    urls.stream().map(Backends::originOf).toList().forEach(this::add);
  }

  /** Adds an origin. Returns false if it is a member already. */
  public boolean add(String url) {
    return add(originOf(url));
  }

  private synchronized boolean add(Origin origin) {
    requireOpen();
    return group.add(members.computeIfAbsent(origin, settings::newTarget));
  }

  /**
   * Sends an origin nothing more, and lets its requests finish. Returns false if it is not a
   * member.
   */
  public synchronized boolean remove(String url) {
    Target<ClientCodec.Outcome, Question> target = members.remove(originOf(url));
    if (target != null) {
      group.remove(target);
      target.close();
    }
    return target != null;
  }

  /** See {@link TargetGroup#setAsideAfter}. */
  public Backends setAsideAfter(int failures, Duration coolDown) {
    group.setAsideAfter(failures, coolDown);
    return this;
  }

  /** Returns the origins that are members now. */
  public synchronized List<String> members() {
    return members.keySet().stream().map(Origin::toString).toList();
  }

  /** Returns the members that are set aside now. */
  public synchronized List<String> membersSetAside() {
    var aside = group.membersSetAside();
    return members.entrySet().stream()
        .filter(it -> aside.contains(it.getValue()))
        .map(it -> it.getKey().toString())
        .toList();
  }

  /** Returns the state of each member's pool. */
  public List<RequestStats> stats() {
    return group.members().stream().map(Target::stats).toList();
  }

  private static Origin originOf(String url) {
    Request probe = Request.get(url);
    Origin origin = probe.origin();
    if (origin == null || !probe.target().equals("/")) {
      throw new IllegalArgumentException("a backend is a scheme, a host and a port, unlike " + url);
    }
    return origin;
  }

  @Override
  CompletableFuture<ClientCodec.Outcome> ask(Question question, Duration timeout) {
    if (question.request().origin() != null) {
      throw new IllegalArgumentException(
          "a request to Backends names only a path, unlike " + question.request());
    }
    requireOpen();
    return group.request(question, timeout);
  }

  private void requireOpen() {
    if (closed) {
      throw new RejectedExecutionException("the backends are closed");
    }
  }

  @Override
  int maxRedirects() {
    return 0;
  }

  @Override
  public synchronized void close() {
    closed = true;
    members.values().forEach(Target::close);
  }
}
