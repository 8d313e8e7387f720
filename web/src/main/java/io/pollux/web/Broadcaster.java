package io.pollux.web;

import io.pollux.core.EventLoop;
import io.pollux.http.websocket.WebSocket;
import io.pollux.http.websocket.WebSocketMessage;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * Sends each message to many WebSockets and event streams. A subscriber leaves when it closes, and
 * a slow one never delays the rest. Every method is for any thread, and what one thread sends
 * arrives in order.
 */
public final class Broadcaster {
  private static final int POLICY_VIOLATION = 1008;

  private final Map<Object, Lag> lags = new ConcurrentHashMap<>();
  private final Set<WebSocket> sockets = ConcurrentHashMap.newKeySet();
  private final Set<EventStream> streams = ConcurrentHashMap.newKeySet();
  private final long maxBacklogBytes;
  private final boolean closes;

  /** Makes one that closes a subscriber who stays more than 256 KiB behind. */
  public Broadcaster() {
    this(256 * 1024, true);
  }

  private Broadcaster(long maxBacklogBytes, boolean closes) {
    if (maxBacklogBytes < 0) {
      throw new IllegalArgumentException("maxBacklogBytes cannot be negative");
    }
    this.maxBacklogBytes = maxBacklogBytes;
    this.closes = closes;
  }

  /**
   * Returns one that closes a subscriber who is further behind than this and gains nothing for a
   * second, a WebSocket with 1008. Only time in which its loop runs counts. Nobody who stays has
   * missed anything.
   */
  public static Broadcaster closingSlow(long maxBacklogBytes) {
    return new Broadcaster(maxBacklogBytes, true);
  }

  /** Returns one that drops whole messages for a subscriber who is further behind than this. */
  public static Broadcaster droppingForSlow(long maxBacklogBytes) {
    return new Broadcaster(maxBacklogBytes, false);
  }

  /** Subscribes a socket. */
  public void add(WebSocket socket) {
    if (sockets.add(socket)) {
      var _ = socket.closed().thenRun(() -> remove(socket));
    }
  }

  /** Subscribes a stream. */
  public void add(EventStream stream) {
    if (streams.add(stream)) {
      var _ = stream.closed().thenRun(() -> remove(stream));
    }
  }

  /** Unsubscribes a socket, and leaves it open. */
  public void remove(WebSocket socket) {
    sockets.remove(socket);
    endLag(socket);
  }

  /** Unsubscribes a stream, and leaves it open. */
  public void remove(EventStream stream) {
    streams.remove(stream);
    endLag(stream);
  }

  /** Returns how many subscribers there are. */
  public int size() {
    return sockets.size() + streams.size();
  }

  /** Sends a text message to the sockets, and an event with that data to the streams. */
  public void send(String text) {
    sendToSockets(WebSocketMessage.of(text));
    if (!streams.isEmpty()) {
      sendToStreams(ServerEvent.of(text));
    }
  }

  /** Sends an event to the streams, and its data as a text message to the sockets. */
  public void send(ServerEvent event) {
    sendToStreams(event);
    if (!sockets.isEmpty()) {
      sendToSockets(WebSocketMessage.of(event.data));
    }
  }

  /** Sends a binary message, which only the sockets can take. */
  public void send(byte[] bytes) {
    sendToSockets(WebSocketMessage.of(bytes));
  }

  private boolean keepsUp(WebSocket socket) {
    return isWithinLimit(socket, socket.queuedBytes())
        || (closes && mayCatchUp(socket, socket.loop(), socket::queuedBytes));
  }

  private boolean keepsUp(EventStream stream) {
    return isWithinLimit(stream, stream.queuedBytes())
        || (closes && mayCatchUp(stream, stream.loop, stream::queuedBytes));
  }

  private boolean isWithinLimit(Object subscriber, long backlogBytes) {
    boolean within = backlogBytes <= maxBacklogBytes;
    if (within && !lags.isEmpty()) {
      endLag(subscriber);
    }
    return within;
  }

  /** A burst puts everyone behind until their loops have had the time to send it. */
  private boolean mayCatchUp(Object subscriber, EventLoop loop, LongSupplier backlog) {
    long backlogBytes = backlog.getAsLong();
    Lag lag =
        lags.compute(
            subscriber,
            (_, known) ->
                known == null || known.isOutdated(backlogBytes)
                    ? Lag.watch(loop, backlog, maxBacklogBytes)
                    : known);
    if (!sockets.contains(subscriber) && !streams.contains(subscriber)) {
      endLag(subscriber); // it has left meanwhile
    }
    return !lag.isStuck(backlogBytes);
  }

  private void endLag(Object subscriber) {
    Lag lag = lags.remove(subscriber);
    if (lag != null) {
      lag.end();
    }
  }

  private void sendToSockets(WebSocketMessage message) {
    for (WebSocket socket : sockets) {
      if (keepsUp(socket)) {
        socket.send(message);
      } else if (closes) {
        remove(socket);
        socket.close(POLICY_VIOLATION, "too far behind");
      }
    }
  }

  private void sendToStreams(ServerEvent event) {
    for (EventStream stream : streams) {
      if (keepsUp(stream)) {
        stream.send(event);
      } else if (closes) {
        remove(stream);
        stream.close();
      }
    }
  }
}
