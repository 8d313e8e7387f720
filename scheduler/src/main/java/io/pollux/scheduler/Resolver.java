package io.pollux.scheduler;

import io.pollux.scheduler.internal.SystemResolver;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/** Finds a host's addresses. It runs on threads of its own, so it may block. */
@FunctionalInterface
public interface Resolver {
  /**
   * Returns the addresses in the order to begin trying them. It is asked afresh for each new
   * connection.
   */
  List<InetAddress> resolve(String host) throws IOException, InterruptedException;

  /**
   * Returns the JDK's resolver, which caches answers for {@code networkaddress.cache.ttl}. A group
   * that follows a name goes past that cache.
   */
  static Resolver system() {
    return SystemResolver.INSTANCE;
  }
}
