package io.pollux.core;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.pollux.core.internal.io.BatchedIo;
import io.pollux.core.internal.io.IoPath;
import io.pollux.core.internal.io.SocketIo;
import java.io.IOException;

/** The set-ups over which the socket suite runs. */
enum Variant {
  TCP_PLAIN(IoPath.PLAIN),
  TCP_BATCHED(IoPath.BATCHED);

  final IoPath path;

  Variant(IoPath path) {
    this.path = path;
  }

  boolean isTls() {
    return false;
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
