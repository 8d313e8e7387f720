package io.pollux.scheduler.internal.server;

import io.pollux.core.Connection;
import io.pollux.scheduler.internal.LoopContext;
import org.jspecify.annotations.Nullable;

/** A connection as its server counts and drains it, which goes on after its protocol has left. */
final class Member implements Runnable {
  final LoopContext context;
  final Connection connection;

  /** Null once another handler has the connection for good. */
  volatile @Nullable ServerConnection<?> protocol;

  /** Whether it takes up a place. The registry's lock guards it. */
  boolean counted;

  private final Server server;

  Member(Server server, LoopContext context, Connection connection, ServerConnection<?> protocol) {
    this.server = server;
    this.context = context;
    this.connection = connection;
    this.protocol = protocol;
  }

  /** Any thread. */
  void evict() {
    ServerConnection<?> current = protocol;
    if (current != null) {
      current.evict();
    }
  }

  /** The connection has ended. */
  @Override
  public void run() {
    ServerConnection<?> current = protocol;
    if (current != null) {
      current.finish();
    }
    server.onGone(this);
  }
}
