package io.pollux.scheduler;

import io.pollux.core.ClientTls;
import io.pollux.core.ConnectionOptions;
import io.pollux.scheduler.internal.Lane;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A target's connections and the claims that wait for them. Every method is for any thread. Under
 * its lock it only posts to loops, so no user code runs there.
 */
final class Pool<In, Out> {
  final Communicator communicator;
  final Settings<In, Out> settings;
  final SocketAddress address;
  final String name;
  final Tally tally = Tally.ofTarget();

  /** How many requests one connection takes. */
  final int depth;

  /** Completes once it is closed, and its last claim and connection have gone. */
  final CompletableFuture<Void> ended = new CompletableFuture<>();

  private final Set<Link<In, Out>> links = new HashSet<>();
  private final LinkedHashSet<Link<In, Out>> opening = new LinkedHashSet<>();

  /** For each loop, the links with room; the one used last comes last. */
  private final List<LinkedHashSet<Link<In, Out>>> available;

  private final LinkedHashSet<Claim<In, Out, ?>> waiters = new LinkedHashSet<>();

  /** How many places the waiters want. */
  private long demand;

  /** Links that have given their slot up, and whose connections have yet to end. */
  private final Set<Link<In, Out>> leaving = new HashSet<>();

  private volatile int load;
  private volatile int availableCount;
  private volatile boolean closed;

  record Settings<In, Out>(
      Protocol<In, Out> protocol,
      ConnectionOptions connections,
      @Nullable ClientTls tls,
      int maxConnections,
      int maxPerConnection,
      int maxWaiting,
      long requestNanos,
      long loginNanos,
      long idleNanos,
      long lifetimeNanos,
      Consumer<? super In> onPush) {}

  Pool(Communicator communicator, Settings<In, Out> settings, SocketAddress address) {
    this.communicator = communicator;
    this.settings = settings;
    this.address = address;
    name = nameOf(address);
    depth = settings.protocol.depth(settings.maxPerConnection);
    available =
        Stream.generate(LinkedHashSet<Link<In, Out>>::new)
            .limit(communicator.lanes.size())
            .toList();
  }

  static String nameOf(SocketAddress address) {
    if (!(address instanceof InetSocketAddress inet)) {
      return address.toString();
    }
    String host = inet.getHostString();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + inet.getPort();
  }

  // Claims

  /**
   * Returns null if it has taken the claim, or else why not. One that comes first was taken before.
   */
  synchronized @Nullable String offer(Claim<In, Out, ?> claim, boolean first) {
    if (claim.hasEnded()) {
      return null;
    }
    if (closed && !first) {
      return "the target is closed";
    }
    Link<In, Out> link = waiters.isEmpty() ? pick(claim) : null;
    if (link != null) {
      load++;
      assign(claim, link);
      return null;
    }
    long placesToCome = (long) (settings.maxConnections - links.size() + opening.size()) * depth;
    if (!first && demand - placesToCome >= settings.maxWaiting) {
      return "maxWaiting (" + settings.maxWaiting + ") is reached, with " + describeFullness();
    }
    load++;
    demand += weight(claim);
    claim.onQueued();
    if (first) {
      waiters.addFirst(claim);
    } else {
      waiters.addLast(claim);
    }
    serveWaiters();
    return null;
  }

  /** Takes an ended claim out, wherever it is, and then runs {@code after}. */
  void withdraw(Claim<In, Out, ?> claim, boolean late, Runnable after) {
    Link<In, Out> link;
    synchronized (this) {
      link = claim.link;
      if (waiters.contains(claim)) {
        unqueue(claim);
        load--;
        serveWaiters();
      }
    }
    if (link == null) {
      claim.cancelDeadline();
      endIfEmpty();
      after.run();
    } else if (!link.lane.post(
        () -> {
          link.exchange().abandon(claim, late);
          after.run();
        })) {
      after.run();
    }
  }

  /** A claim has finished with its place. */
  void release(Link<In, Out> link, Claim<In, Out, ?> claim) {
    synchronized (this) {
      load--;
      link.places -= weight(claim);
      link.usedNanos = link.places == 0 ? System.nanoTime() : link.usedNanos;
      reconsider(link);
      serveWaiters();
      if (!closed) {
        return;
      }
    }
    endIfEmpty();
  }

  private void serveWaiters() {
    while (!waiters.isEmpty()) {
      Claim<In, Out, ?> claim = waiters.getFirst();
      Link<In, Out> link = pick(claim);
      if (link == null) {
        while (links.size() < settings.maxConnections && (long) opening.size() * depth < demand) {
          open(opening.isEmpty() ? claim.home : communicator.lanes.nearest());
        }
        return;
      }
      unqueue(claim);
      assign(claim, link);
    }
  }

  private @Nullable Link<In, Out> pick(Claim<In, Out, ?> claim) {
    for (int i = 0; i < available.size() && availableCount > 0; i++) {
      LinkedHashSet<Link<In, Out>> candidates =
          available.get((claim.home.index + i) % available.size());
      if (!claim.isExclusive() && !candidates.isEmpty()) {
        return candidates.getLast();
      }
      for (Link<In, Out> link : candidates.reversed()) {
        if (link.places == 0) {
          return link;
        }
      }
    }
    return null;
  }

  /** Posting under the lock keeps a connection's requests in the order in which they were made. */
  private void assign(Claim<In, Out, ?> claim, Link<In, Out> link) {
    claim.link = link;
    link.places += weight(claim);
    if (link.places == depth) {
      setAvailable(link, false);
    }
    if (!link.lane.post(claim)) {
      Thread.startVirtualThread(
          () -> {
            release(link, claim);
            claim.fail(Phase.SEND, "its loop has stopped", null);
          });
    }
  }

  private void unqueue(Claim<In, Out, ?> claim) {
    waiters.remove(claim);
    demand -= weight(claim);
    claim.onUnqueued();
  }

  private int weight(Claim<In, Out, ?> claim) {
    return claim.isExclusive() ? depth : 1;
  }

  // Links

  private void open(Lane lane) {
    Link<In, Out> link = new Link<>(this, lane);
    links.add(link);
    opening.add(link);
    if (!lane.post(link::connect)) {
      Thread.startVirtualThread(() -> link.failToOpen(new SocketException("its loop has stopped")));
    }
  }

  /** Opens links until there are {@code count}, and returns the futures of those not ready yet. */
  synchronized List<CompletableFuture<Void>> warmUp(int count) {
    if (closed) {
      return List.of(
          CompletableFuture.failedFuture(
              new RequestException(name, Phase.QUEUE, false, "the target is closed", null)));
    }
    while (links.size() < Math.min(count, settings.maxConnections)) {
      open(communicator.lanes.next());
    }
    return opening.stream().map(link -> link.ready).toList();
  }

  /** Returns whether a claim was waiting for it. */
  synchronized boolean onReady(Link<In, Out> link) {
    opening.remove(link);
    link.usedNanos = System.nanoTime();
    reconsider(link);
    serveWaiters();
    return link.places > 0;
  }

  synchronized boolean isRetiring(Link<In, Out> link) {
    return link.retiring;
  }

  /**
   * Fails as many waiters as the link would have served, so that a dead target cannot cause a spin.
   */
  void onFailedToOpen(Link<In, Out> link, Phase phase, Throwable cause) {
    List<Claim<In, Out, ?>> failed = new ArrayList<>();
    synchronized (this) {
      opening.remove(link);
      // Those that the other opening links will serve are left to them.
      long excess = Math.min(depth, demand - (long) opening.size() * depth);
      while (excess > 0 && !waiters.isEmpty()) {
        failed.add(waiters.getFirst());
        excess -= weight(failed.getLast());
        unqueue(failed.getLast());
        load--;
      }
      drop(link);
    }
    failed.forEach(claim -> claim.onUnreachable(phase, cause));
  }

  /** Gives the link no more claims, and closes it after those that it has. */
  synchronized void retire(Link<In, Out> link) {
    link.retiring = true;
    reconsider(link);
    serveWaiters();
  }

  synchronized void noteUse(Link<In, Out> link) {
    link.usedNanos = System.nanoTime();
  }

  /** Retires the link if it has been unused for too long, and else returns when to ask again. */
  synchronized long retireIfIdle(Link<In, Out> link) {
    long left = settings.idleNanos - (link.places > 0 ? 0 : System.nanoTime() - link.usedNanos);
    if (left <= 0) {
      retire(link);
    }
    return left;
  }

  /**
   * One pooled connection has turned out dead. Those that have been idle for longer probably are.
   */
  synchronized void retireIdle() {
    links.stream()
        .filter(link -> link.places == 0 && !opening.contains(link))
        .toList()
        .forEach(this::retire);
  }

  /** Frees the link's slot now. Whoever calls this ends its connection. */
  synchronized void drop(Link<In, Out> link) {
    if (links.remove(link)) {
      leaving.add(link);
      setAvailable(link, false);
      serveWaiters();
    }
  }

  void onGone(Link<In, Out> link) {
    synchronized (this) {
      drop(link);
      leaving.remove(link);
    }
    endIfEmpty();
  }

  private void reconsider(Link<In, Out> link) {
    if (!links.contains(link) || opening.contains(link)) {
      return;
    }
    link.retiring |= closed && waiters.isEmpty();
    setAvailable(link, !link.retiring && link.places < depth);
    if (link.retiring && link.places == 0) {
      drop(link);
      link.lane.post(link::close);
    }
  }

  private synchronized void setAvailable(Link<In, Out> link, boolean hasRoom) {
    LinkedHashSet<Link<In, Out>> ofLane = available.get(link.lane.index);
    int before = ofLane.size();
    if (hasRoom) {
      ofLane.addLast(link);
    } else {
      ofLane.remove(link);
    }
    availableCount += ofLane.size() - before;
  }

  // State

  /** Returns how many claims are here, waiting or placed. */
  int load() {
    return load;
  }

  boolean isClosed() {
    return closed;
  }

  boolean isWarm() {
    return availableCount > 0;
  }

  synchronized RequestStats stats() {
    return new RequestStats(name, links.size(), load - waiters.size(), waiters.size(), tally);
  }

  synchronized Phase phaseOf(Claim<In, Out, ?> claim) {
    Link<In, Out> link = claim.link;
    if (link != null) {
      return link.exchange().phaseOf(claim);
    }
    Iterator<Claim<In, Out, ?>> inTurn = waiters.iterator();
    for (Link<In, Out> coming : opening) {
      for (int i = 0; i < depth && inTurn.hasNext(); i++) {
        if (inTurn.next().equals(claim)) {
          return coming.openingPhase();
        }
      }
    }
    return Phase.QUEUE;
  }

  String describeFullness() {
    return "all of maxConnections (" + settings.maxConnections + ") in use";
  }

  // Ending

  /** Refuses new claims, and closes each connection once nothing needs it. */
  void close() {
    synchronized (this) {
      closed = true;
      for (Link<In, Out> link : links) {
        link.lane.post(link::drainLease);
      }
    }
    endIfEmpty();
  }

  void force() {
    List<Claim<In, Out, ?>> failed;
    synchronized (this) {
      closed = true;
      failed = List.copyOf(waiters);
      failed.forEach(this::unqueue);
      load -= failed.size();
      Stream.concat(links.stream(), leaving.stream()).forEach(link -> link.lane.post(link::abort));
    }
    failed.forEach(claim -> claim.fail(Phase.QUEUE, "the scheduler has closed", null));
    endIfEmpty();
  }

  private void endIfEmpty() {
    synchronized (this) {
      if (!closed || !waiters.isEmpty()) {
        return;
      }
      opening.forEach(link -> link.lane.post(link::abortIfOpening));
      List.copyOf(links).forEach(this::reconsider);
      if (load > 0 || !links.isEmpty() || !leaving.isEmpty()) {
        return;
      }
    }
    ended.complete(null);
  }
}
