package io.pollux.core;

import static io.pollux.core.internal.sys.Sys.DESCRIPTORS;

import io.pollux.core.internal.process.Child;
import io.pollux.core.internal.sys.Errno;
import java.io.IOException;
import java.net.SocketException;
import org.jspecify.annotations.Nullable;

/**
 * A guard that keeps a child from taking cut-off input for the whole. A pipe has no reset, so this
 * holds it open beyond its connection, until the child has been killed.
 */
final class ChildInput {
  private final int heldFd;

  /** Borrows this process's end of the pipe. */
  ChildInput(int fd) throws IOException {
    heldFd = Errno.check(DESCRIPTORS.duplicate(fd), "a pipe for the child");
  }

  /** On the loop: the connection has ended, or has failed to open if there is no reason. */
  void onEnded(
      EventLoop loop, Child child, @Nullable CloseReason reason, @Nullable Throwable cause) {
    // A write fails only if the child has closed its end, which it is free to do.
    boolean closedByChild =
        CloseReason.IO_FAILED.equals(reason) && cause instanceof SocketException;
    if (cause != null && !closedByChild && !child.gone.isDone()) {
      child.kill();
      if (reason != null && !CloseReason.ABORTED.equals(reason)) {
        loop.report(child + " was killed, since its input was cut off", cause);
      }
    }
    close();
  }

  void close() {
    DESCRIPTORS.close(heldFd);
  }
}
