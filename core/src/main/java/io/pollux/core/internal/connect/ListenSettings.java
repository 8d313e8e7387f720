package io.pollux.core.internal.connect;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;

import io.pollux.core.internal.socket.StreamSettings;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a listening socket.
 *
 * @param maxConnections zero for as many as the descriptor limit leaves room for
 * @param permissions of a Unix socket's file; null to leave them to the umask
 */
public record ListenSettings(
    int backlog,
    boolean reusePort,
    boolean ipv6Only,
    int maxConnections,
    @Nullable Set<PosixFilePermission> permissions,
    StreamSettings stream) {
  private static final int RESERVED_DESCRIPTORS_MAX = 256;

  /** The reserve is for the program's files and outgoing connections, and for the JVM's own. */
  public int connectionLimit() {
    if (maxConnections > 0) {
      return maxConnections;
    }
    int descriptors = DESCRIPTORS.limit();
    return descriptors < 0
        ? Integer.MAX_VALUE
        : descriptors - Math.min(descriptors / 2, RESERVED_DESCRIPTORS_MAX);
  }
}
