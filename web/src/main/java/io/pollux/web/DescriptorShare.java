package io.pollux.web;

import io.pollux.core.ListenerOptions;
import io.pollux.http.Request;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The descriptors that proxied exchanges may hold for long, so that some are left for ordinary
 * requests. The limit is the process's, so all proxies have one share. For any thread.
 */
final class DescriptorShare {
  private static final long CONNECTIONS_MAX = ListenerOptions.defaults().maxConnections();
  private static final AtomicLong HELD = new AtomicLong();

  private DescriptorShare() {}

  /** For a WebSocket or an event stream. Returns what gives its part back, or null if refused. */
  static @Nullable Runnable takeForFeed(Request request) {
    return take(request, CONNECTIONS_MAX * 2 / 3);
  }

  /** Likewise for any other response that may last. Feeds alone cannot have it refused. */
  static @Nullable Runnable takeForDownload(Request request) {
    return take(request, CONNECTIONS_MAX * 5 / 6);
  }

  private static @Nullable Runnable take(Request request, long limit) {
    // The backend's, and the client's unless its streams share one.
    int count = request.version().equals("HTTP/2.0") ? 1 : 2;
    if (HELD.getAndUpdate(held -> held + count > limit ? held : held + count) + count > limit) {
      return null;
    }
    AtomicBoolean given = new AtomicBoolean();
    return () -> {
      if (!given.getAndSet(true)) {
        HELD.addAndGet(-count);
      }
    };
  }
}
