package io.pollux.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.core.EventLoop;
import io.pollux.core.Timer;
import io.pollux.http.BodyFeed;
import io.pollux.http.Request;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The events to one client. Every method is for any thread, and none blocks. */
public final class EventStream implements AutoCloseable {
  final EventLoop loop;

  private final BodyFeed feed;
  private final @Nullable String lastEventId;
  private volatile boolean quiet = true;

  private EventStream(EventLoop loop, BodyFeed feed, @Nullable String lastEventId) {
    this.loop = loop;
    this.feed = feed;
    this.lastEventId = lastEventId;
  }

  static EventStream open(Request request, BodyFeed feed, Duration heartbeat) {
    String id = request.header("Last-Event-ID");
    EventStream stream =
        new EventStream(
            request.peer().loop(),
            feed,
            id == null ? null : new String(id.getBytes(ISO_8859_1), UTF_8));
    Timer beats = stream.loop.scheduleAtFixedRate(heartbeat, heartbeat, stream::beat);
    var _ = stream.closed().thenRun(beats::cancel);
    var _ = request.draining().thenRun(stream::close);
    var _ = request.cancelled().thenRun(stream::close); // waiting for it finds a client that left
    return stream;
  }

  private void beat() {
    if (quiet && feed.queuedBytes() == 0) {
      feed.offer(":\n\n");
    }
    quiet = true;
  }

  /** Returns the id of the last event that the client had before it reconnected, or null. */
  public @Nullable String lastEventId() {
    return lastEventId;
  }

  /** Sends an event with no name or id. */
  public boolean send(String data) {
    return send(ServerEvent.of(data));
  }

  /** Returns false if the stream has ended, as it does when the client is 16 MiB behind. */
  public boolean send(ServerEvent event) {
    quiet = false;
    return feed.offer(event.encoded);
  }

  /** Returns about how many bytes of events wait for the client to read earlier ones. */
  public long queuedBytes() {
    return feed.queuedBytes();
  }

  /** Returns false while the client is behind, and once the stream has ended. */
  public boolean isWritable() {
    return feed.isWritable();
  }

  /** Runs {@code action} once, when the client is ready for more. It must not block. */
  public void whenWritable(Runnable action) {
    feed.whenWritable(action);
  }

  /** Ends the stream after the events so far. A browser then reconnects. */
  @Override
  public void close() {
    feed.finish();
  }

  /** Returns a future that completes when the stream has ended, for whatever reason. */
  public CompletableFuture<Void> closed() {
    return feed.closed().exceptionally(_ -> null);
  }
}
