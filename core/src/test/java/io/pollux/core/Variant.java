package io.pollux.core;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pollux.core.internal.io.BatchedIo;
import io.pollux.core.internal.io.IoPath;
import io.pollux.core.internal.io.SocketIo;
import java.io.IOException;

/** The set-ups over which the socket suite runs. */
enum Variant {
  TCP_PLAIN,
  TCP_BATCHED,
  UNIX_PLAIN,
  UNIX_BATCHED,
  TLS_PLAIN,
  TLS_BATCHED,
  TLS_OPENSSL_PLAIN;

  final IoPath path = name().endsWith("PLAIN") ? IoPath.PLAIN : IoPath.BATCHED;

  boolean isTls() {
    return name().startsWith("TLS");
  }

  boolean isOpenSsl() {
    return name().contains("OPENSSL");
  }

  /** Returns what the budget counts for a connection that holds no bytes. */
  long idleBytes() {
    return isOpenSsl() ? 16 * 1024 : 0;
  }

  boolean isUnix() {
    return name().startsWith("UNIX");
  }

  /** Skips the test where io_uring is refused, except in CI. */
  void assumeAvailable() throws IOException {
    if (path == IoPath.BATCHED && System.getenv("CI") == null) {
      SocketIo io = IoPath.AUTO.open();
      io.close();
      assumeTrue(io instanceof BatchedIo, "io_uring is not available");
    }
  }
}
